//! The probe that answers the rules' questions from the disk and from git.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::listing::{self, Depth};
use super::{Arguments, ToolRead, losses};
use crate::base::digest::Digest;
use crate::base::ids::RunId;
use crate::config::{Check, PathClass, Trigger};
use crate::duty::{Debt, Duty, Focus};
use crate::gate::Gate;
use crate::gate::frozen::{FrozenTests, Hashes};
use crate::pipeline::discovery;
use crate::pipeline::run::{Run, STATE_FILE, read_state};
use crate::project::Root;
use crate::project::ground::Ground;
use crate::project::path_set::PathSet;
use crate::project::places::{Classifier, PathAction, Place, Target};
use crate::rules::event::Tool;
use crate::rules::{Facts, GateResult, Judged, Loss, Observation, Probe, RunFate, Seen};
use crate::shell::{self, Analysis, Extent, Read, Search, Write, WriteKind};
use crate::sys::env::Env;
use crate::sys::{files, paths};
use crate::tree::{ContentHash, Tree};

pub struct DiskProbe<'a> {
    pub facts: &'a Facts,
    pub memo: &'a Memo<'a>,
}

/// The answers so far. An event may be decided up to three times, the last with the ledger locked.
pub struct Memo<'a> {
    pub env: &'a Env,
    /// Set once the gates have been asked to run.
    pub gate_results: OnceCell<Vec<Judged>>,
    pub arguments: Option<Box<dyn Arguments + 'a>>,
    pub seen_for_rules: Vec<Seen>,
    observations: Vec<Observation>,
    ground: OnceCell<Ground>,
    analysis: OnceCell<Analysis>,
    call_digest: OnceCell<Option<Digest>>,
    /// With the tree that each was found in.
    debts: OnceCell<(Vec<Debt>, Vec<Tree>)>,
    /// By the root that was asked about.
    places: RefCell<BTreeMap<PathBuf, HashMap<Write, Place>>>,
    losses: RefCell<BTreeMap<RunId, Vec<Loss>>>,
    frozen_tests: RefCell<BTreeMap<RunId, Hashes>>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Memo<'a> {
    pub fn new(
        env: &'a Env,
        arguments: Option<Box<dyn Arguments + 'a>>,
        observations: Vec<Observation>,
    ) -> Self {
        Self {
            env,
            gate_results: OnceCell::new(),
            arguments,
            observations,
            seen_for_rules: Vec::new(),
            ground: OnceCell::new(),
            analysis: OnceCell::new(),
            call_digest: OnceCell::new(),
            debts: OnceCell::new(),
            places: RefCell::default(),
            losses: RefCell::default(),
            frozen_tests: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    pub fn warn(&self, warning: String) {
        self.warnings.borrow_mut().push(warning);
    }
}

impl DiskProbe<'_> {
    /// `None` without a session.
    pub fn duty(&self) -> Option<Duty<'_>> {
        let mut duty = Duty::new(&self.facts.project, self.facts.caller.session.as_ref()?, self.memo.env);
        duty.leaves_no_trace = self.facts.manual;
        Some(duty)
    }

    /// The tree as it was when its debt was found.
    pub fn tree_seen(&self, root: &Root) -> Option<&Tree> {
        let (debts, trees) = self.memo.debts.get()?;
        trees.get(debts.iter().position(|debt| debt.root.path == root.path)?)
    }

    pub fn gate(&self, root: &Root) -> Gate<'_> {
        let mut gate = Gate::new(&self.facts.project, root.clone());
        if self.facts.manual {
            gate.leave_no_trace();
        }
        gate
    }

    /// Warns of a tree that could not be read, and of checks that no change in it would call for.
    fn with_warnings(&self, found: anyhow::Result<(Debt, Tree)>) -> Option<(Debt, Tree)> {
        let unread =
            |error| self.memo.warn(format!("the gate did not run, and the work is unproved: {error:#}"));
        let (debt, tree) = found.map_err(unread).ok()?;
        for check in self.facts.config().gate.checks() {
            if !check.is_of_whole_project() && !tree.has_files_for(&check) {
                let command = check.run.join(", ");
                self.memo.warn(format!(
                    "a check never runs, since its dir or paths match no file from the project's root: `{command}`"
                ));
            }
        }
        Some((debt, tree))
    }

    fn tool_read(&self) -> Option<Read> {
        let ToolRead { path, search } = self.memo.arguments.as_ref()?.reading()?;
        let spelt = self.facts.project.cwd.join(path);
        let entry = || Some(self.real_path(spelt.parent()?).join(spelt.file_name()?));
        let extent = search.map_or(Extent::Whole, |search| Extent::Searched(Search::of_tool(&search)));
        Some(Read { path: self.real_path(&spelt), link: spelt.is_symlink().then(entry).flatten(), extent })
    }

    fn classifier<'c>(&'c self, root: &'c Root) -> Classifier<'c> {
        let workspaces = self.facts.runs.unfinished.iter().map(|run| run.workspace.as_path()).collect();
        Classifier::new(&self.facts.project, self.memo.env, root, workspaces)
    }

    fn classify(&self, writes: &[&Write], root: &Root) -> Vec<Place> {
        let classifier = self.classifier(root);
        let targets: Vec<_> = writes.iter().map(|write| target_of(write)).collect();
        classifier.places(&targets).unwrap_or_else(|error| {
            self.memo.warn(format!("{error:#}; files that git ignores count as the project's"));
            targets.iter().map(|target| classifier.place_by_path(*target)).collect()
        })
    }
}

impl Probe for DiskProbe<'_> {
    fn analysis(&self) -> &Analysis {
        let cwd = &self.facts.project.cwd;
        let wants_reads = || self.facts.config().rules.iter().any(|rule| rule.has(Trigger::Read));
        self.memo.analysis.get_or_init(|| {
            match self.facts.event.call().map(|call| (&call.tool, &call.name)) {
                Some((Tool::Edit(path), _)) => {
                    Analysis::of_write(Write { path: paths::resolve(cwd, path), kind: WriteKind::File })
                }
                Some((Tool::Shell(command), _)) if wants_reads() => {
                    shell::analyse_with_reads(command, cwd, self.memo.env)
                }
                Some((Tool::Shell(command), _)) => self.analyse(command, cwd),
                Some((Tool::External | Tool::OtherShell, name)) => Analysis::of_unknown(name),
                Some((Tool::Reading, _)) if wants_reads() => {
                    self.tool_read().map(Analysis::of_read).unwrap_or_default()
                }
                _ => Analysis::default(),
            }
        })
    }

    fn analyse(&self, command: &str, cwd: &Path) -> Analysis {
        shell::analyse(command, cwd, self.memo.env)
    }

    fn call_digest(&self) -> Option<Digest> {
        *self.memo.call_digest.get_or_init(|| self.memo.arguments.as_ref()?.digest())
    }

    fn text_after_edit(&self, old: &str) -> Option<String> {
        self.memo.arguments.as_ref()?.applied_to(old)
    }

    fn places(&self, writes: &[&Write], root: &Root) -> Vec<Place> {
        let mut by_root = self.memo.places.borrow_mut();
        let known = by_root.entry(root.path.clone()).or_default();
        let new: Vec<_> = writes.iter().copied().filter(|write| !known.contains_key(write)).collect();
        known.extend(new.iter().copied().cloned().zip(self.classify(&new, root)));
        writes.iter().map(|write| known[write]).collect()
    }

    fn place_by_path(&self, write: &Write, root: &Root) -> Place {
        self.classifier(root).place_by_path(target_of(write))
    }

    fn losses(&self, run: &Run, free_writes: &[&Write]) -> Vec<Loss> {
        let find = || losses::of_call(run, self.facts, self.analysis(), free_writes);
        self.memo.losses.borrow_mut().entry(run.id.clone()).or_insert_with(find).clone()
    }

    fn observations(&self) -> &[Observation] {
        &self.memo.observations
    }

    fn seen_for_rules(&self) -> &[Seen] {
        &self.memo.seen_for_rules
    }

    fn argument_texts(&self) -> Vec<String> {
        self.memo.arguments.as_ref().map(|arguments| arguments.texts()).unwrap_or_default()
    }

    fn replaced_text(&self) -> Option<(String, String)> {
        self.memo.arguments.as_ref()?.replaced()
    }

    fn ground(&self) -> &Ground {
        self.memo.ground.get_or_init(|| Ground::of(&self.facts.project, self.memo.env))
    }

    fn path_set(&self, patterns: &[String]) -> PathSet<'_> {
        PathSet::new(patterns, self.ground(), &paths::resolve_in)
    }

    fn files_below(&self, folder: &Path, wanted: &PathSet) -> Vec<PathBuf> {
        let narrowed = |point: PathBuf| match point.starts_with(folder) {
            true => Some(point),
            false => folder.starts_with(point).then(|| folder.to_owned()),
        };
        let starts = wanted.starting_points();
        // `*.pem` is about the project's keys, not the samples in its dependencies.
        let is_meant = |packages: &Path| {
            wanted.may_have(&packages.join("any")) || starts.iter().any(|start| start.starts_with(packages))
        };
        let is_wanted =
            |file: &Path| wanted.may_have(file) && listing::packages_around(file).is_none_or(is_meant);
        listing::files_at(
            starts.iter().cloned().filter_map(narrowed).collect(),
            Depth::Everything,
            &is_wanted,
        )
    }

    fn in_class(&self, class: PathClass, files: &[PathBuf]) -> HashSet<PathBuf> {
        listing::in_class(class, files).unwrap_or_else(|error| {
            self.memo.warn(format!("{error:#}; for the rules, no file is ignored or untracked"));
            HashSet::new()
        })
    }

    fn picks(&self, search: &Search, folder: &Path, files: Vec<PathBuf>) -> Vec<PathBuf> {
        search.picks(folder, files)
    }

    fn branch_of(&self, root: &Root) -> Option<String> {
        root.repo.as_ref()?.branch()
    }

    fn default_branches(&self) -> Vec<String> {
        let defaults = self.facts.project.root.repo.iter().flat_map(|repo| repo.default_branches());
        defaults.map(|(_, branch)| branch).collect()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|about| about.is_dir())
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        paths::resolve(Path::new("/"), path)
    }

    fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn read(&self, path: &Path) -> Option<String> {
        files::read_text(path).ok()
    }

    fn content_hash(&self, path: &Path) -> Option<ContentHash> {
        ContentHash::of_file(path)
    }

    fn user_config(&self) -> Option<PathBuf> {
        self.memo.env.user_config()
    }

    fn user_settings(&self) -> Vec<PathBuf> {
        self.facts.client.user_settings_files(self.memo.env)
    }

    fn run_named(&self, workspace: &Path, cwd: &Path) -> Option<Run> {
        discovery::named(&self.facts.project, cwd, workspace).ok()
    }

    fn fate_of(&self, run: &RunId) -> RunFate {
        let workspace = Path::new(&run.0);
        if !self.exists(&workspace.join(STATE_FILE)) {
            return RunFate::Gone;
        }
        // A last batch commit may still need what the ledger has on the run.
        match read_state(workspace) {
            Ok(state) if state.is_finished() && !state.needs_batch_commit => RunFate::Finished,
            _ => RunFate::Unknown,
        }
    }

    fn frozen_tests(&self, run: &Run) -> Hashes {
        let read = || match FrozenTests::read(&run.workspace) {
            Ok(record) => record.unwrap_or_default().frozen,
            Err(error) => {
                self.memo.warn(format!("{error:#}; no test is frozen"));
                Hashes::new()
            }
        };
        self.memo.frozen_tests.borrow_mut().entry(run.id.clone()).or_insert_with(read).clone()
    }

    fn is_followed(&self) -> bool {
        self.duty().is_some_and(|duty| duty.is_followed())
    }

    fn debts(&self, focus: Focus) -> &[Debt] {
        let find = || match self.duty() {
            Some(duty) => duty.look(focus).into_iter().filter_map(|found| self.with_warnings(found)).unzip(),
            None if self.facts.event.call().is_some() => Default::default(),
            None => (vec![Debt::of_everything(self.facts.project.gate_root())], Vec::new()),
        };
        &self.memo.debts.get_or_init(find).0
    }

    fn has_passed(&self, root: &Root, check: &Check) -> bool {
        self.tree_seen(root).is_some_and(|tree| self.gate(root).has_passed(check, tree))
    }

    fn root_in(&self, tree: &Path) -> Option<Root> {
        self.facts.project.work_trees().into_iter().find(|root| root.tree() == tree)
    }

    fn unproved_in(&self, root: &Root, revision: &str) -> Vec<String> {
        // Git fails on a revision that does not exist, which holds nothing.
        self.duty().and_then(|duty| duty.unproved_in(root, revision).ok()).unwrap_or_default()
    }

    fn unstaged(&self, root: &Root) -> Vec<String> {
        let files = root.repo.iter().flat_map(|repo| repo.unstaged_files().unwrap_or_default());
        files.map(|file| paths::shown(&root.tree().join(file), &root.path)).collect()
    }

    fn gate_result(&self) -> GateResult<'_> {
        self.memo.gate_results.get().map_or(GateResult::NotRun, |results| GateResult::Judged(results))
    }

    fn warnings(&self) -> Vec<String> {
        self.memo.warnings.borrow().clone()
    }
}

fn target_of(write: &Write) -> Target<'_> {
    let action = match write.kind {
        WriteKind::File => PathAction::WriteFile,
        WriteKind::Folder => PathAction::MakeFolder,
        WriteKind::Within => PathAction::WriteInside,
        WriteKind::Remove => PathAction::Remove,
    };
    Target { path: &write.path, action }
}
