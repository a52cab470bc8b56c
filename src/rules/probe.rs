//! The questions that a rule may ask about the world.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{GateJob, Loss};
use crate::base::digest::Digest;
use crate::base::ids::{RuleName, RunId};
use crate::config::{Check, PathClass};
use crate::duty::{Debt, Focus};
use crate::gate::{self, frozen};
use crate::pipeline::run::Run;
use crate::project::Root;
use crate::project::ground::Ground;
use crate::project::path_set::PathSet;
use crate::project::places::Place;
use crate::shell::{Analysis, Repo, Search, Write};
use crate::tree::ContentHash;

/// Asking changes nothing, and a costly answer is worked out once. A rule asks only when the answer could
/// change what it says, which is what keeps a usual call cheap.
pub trait Probe {
    /// What the event's call does.
    fn analysis(&self) -> &Analysis;
    /// What some other shell command would do.
    fn analyse(&self, command: &str, cwd: &Path) -> Analysis;
    /// The call, whatever words the model describes it in.
    fn call_digest(&self) -> Option<Digest>;
    /// What the call, if it is an editing tool's, makes of a file's text.
    fn text_after_edit(&self, old: &str) -> Option<String>;
    /// The text that it takes out, and the text that it puts in.
    fn replaced_text(&self) -> Option<(String, String)>;
    /// The call's arguments that are strings.
    fn argument_texts(&self) -> Vec<String>;

    /// The project's work trees, and what lies around them.
    fn ground(&self) -> &Ground;
    fn path_set(&self, patterns: &[String]) -> PathSet<'_>;
    /// The files below `folder` that `wanted` may have.
    fn files_below(&self, folder: &Path, wanted: &PathSet) -> Vec<PathBuf>;
    /// Those of `files` that are in one of git's classes.
    fn in_class(&self, class: PathClass, files: &[PathBuf]) -> HashSet<PathBuf>;
    /// Those of `files`, below `folder`, that a search gets content from.
    fn picks(&self, search: &Search, folder: &Path, files: Vec<PathBuf>) -> Vec<PathBuf>;
    fn branch_of(&self, root: &Root) -> Option<String>;
    /// Those of the project's remotes.
    fn default_branches(&self) -> Vec<String>;

    /// The place of each write, in the project or in the work tree of `root`.
    fn places(&self, writes: &[&Write], root: &Root) -> Vec<Place>;
    /// Like [`Probe::places`], without asking git. An ignored file counts as if it were not.
    fn place_by_path(&self, write: &Write, root: &Root) -> Place;
    /// What the call destroys that no commit can bring back, given those of its writes that are no content.
    fn losses(&self, run: &Run, free_writes: &[&Write]) -> Vec<Loss>;
    /// What was seen to change during the call that has just ended.
    fn observations(&self) -> &[Observation];
    /// The same, for the user's rules.
    fn seen_for_rules(&self) -> &[Seen];

    /// `path` with its links resolved.
    fn real_path(&self, path: &Path) -> PathBuf;
    fn exists(&self, path: &Path) -> bool;
    /// A link to one is not.
    fn is_folder(&self, path: &Path) -> bool;
    fn read(&self, path: &Path) -> Option<String>;
    fn content_hash(&self, path: &Path) -> Option<ContentHash>;
    /// The user's own config, outside any project.
    fn user_config(&self) -> Option<PathBuf>;
    /// The user's own settings files for the client.
    fn user_settings(&self) -> Vec<PathBuf>;

    /// The run, finished or not, whose workspace a command in `cwd` names.
    fn run_named(&self, workspace: &Path, cwd: &Path) -> Option<Run>;
    /// What has become of a run that is not among the unfinished ones.
    fn fate_of(&self, run: &RunId) -> RunFate;
    /// The test files that the run has frozen.
    fn frozen_tests(&self, run: &Run) -> frozen::Hashes;

    /// Whether the session's changes are being followed, whatever the config says now.
    fn is_followed(&self) -> bool;
    /// What the session owes the gate. This reads the work trees, so one event asks with one `focus`.
    fn debts(&self, focus: Focus) -> &[Debt];
    /// Whether `check` has passed on the content that the tree of one of those debts has.
    fn has_passed(&self, root: &Root, check: &Check) -> bool;
    /// The project's folder in the work tree at `tree`, if that is one of its own.
    fn root_in(&self, tree: &Path) -> Option<Root>;
    /// The session's files of which unpushed commits at `revision` hold a version that is neither in the work
    /// tree nor has passed a gate.
    fn unproved_in(&self, root: &Root, revision: &str) -> Vec<String>;
    /// The files whose changes are not all in git's index.
    fn unstaged(&self, root: &Root) -> Vec<String>;
    /// The result of the gate that an earlier decision on this event asked for.
    fn gate_result(&self) -> GateResult<'_>;

    /// What could not be found out so far, and what is off because of it.
    fn warnings(&self) -> Vec<String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunFate {
    Finished,
    /// Its workspace is no longer on the disk.
    Gone,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub enum GateResult<'a> {
    NotRun,
    /// A gate that could not start has no result, and nor have those after a failure.
    Judged(&'a [Judged]),
}

/// What came of the gate in one work tree.
#[derive(Debug)]
pub struct Judged {
    /// With all the checks that turned out to be due.
    pub job: GateJob,
    pub outcome: gate::GateRun,
    pub fix_failures: Vec<String>,
}

impl Judged {
    pub fn has_passed(&self) -> bool {
        self.outcome.fault.is_none()
    }
}

/// What happened in one run's work tree during a call whose effects were unknown.
#[derive(Debug)]
pub struct Observation {
    pub run: RunId,
    /// The rules that were in force when the call began.
    pub rules: Vec<RuleName>,
    /// The branch before the call.
    pub branch: Option<String>,
    pub left_branch: bool,
    /// The branches that HEAD was moved onto.
    pub visited: Vec<String>,
    pub committed: bool,
    pub committed_on: Vec<String>,
    /// The files that differ between the commits before and after. This and the next two are empty unless
    /// a rule asked for the files to be compared.
    pub changed_with_head: Vec<PathBuf>,
    /// The files whose uncommitted state has changed.
    pub wrote: Vec<PathBuf>,
    pub lost: Vec<Loss>,
}

/// What happened to the things that the user's rules protect, during a call whose effects were unknown.
#[derive(Debug)]
pub struct Seen {
    /// The places in the config of the rules that it was watched for.
    pub rules: Vec<usize>,
    pub made: Vec<PathBuf>,
    pub changed: Vec<PathBuf>,
    pub deleted: Vec<PathBuf>,
    /// The work tree that these branches got a commit in, or were checked out in.
    pub source: Repo,
    pub committed_on: Vec<String>,
    pub visited: Vec<String>,
}
