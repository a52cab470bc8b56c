//! A call as the acts that rules can be about: foreseen from its text, or observed once it has run.

use std::path::Path;

use crate::config::Trigger;
use crate::rules::{Seen, Situation};
use crate::shell::{Command, Effect, Extent, Repo, Search, WriteKind};

#[derive(Debug)]
pub struct Act<'a> {
    /// The narrowest trigger that it sets off.
    pub kind: Trigger,
    pub deed: Deed<'a>,
    /// `None` for a tool that is no shell, a bare redirection, and whatever was observed.
    pub command: Option<&'a Command>,
}

#[derive(Debug)]
pub enum Deed<'a> {
    File(FileDeed<'a>),
    /// `None` for a detached HEAD, a tag, or a branch that is not known.
    Branch(&'a Repo, Option<&'a str>),
    Run(&'a Command),
    Tool(&'a str),
}

#[derive(Debug)]
pub struct FileDeed<'a> {
    pub path: &'a Path,
    /// The link by which the call reaches it.
    pub link: Option<&'a Path>,
    pub files: Files<'a>,
}

/// Which files at a path an act is about.
#[derive(Clone, Copy, Debug)]
pub enum Files<'a> {
    /// That one, whether or not it is there.
    One,
    /// That one, which the call has made.
    New,
    /// The file if it is there, or all below the folder.
    All,
    /// The same, and whatever comes to be there earlier in the call.
    Removed,
    /// Those below the folder that git has no copy of.
    Untracked,
    /// Some below the folder, but nobody knows which.
    Some,
    Searched(&'a Search),
}

impl<'a> Act<'a> {
    /// A write includes a delete, and a push a forced one.
    pub fn sets_off(&self, trigger: Trigger) -> bool {
        self.kind == trigger
            || matches!(
                (self.kind, trigger),
                (Trigger::Delete, Trigger::Write) | (Trigger::ForcePush, Trigger::Push)
            )
    }

    fn on_file(kind: Trigger, path: &'a Path, files: Files<'a>, command: Option<&'a Command>) -> Self {
        Self { kind, deed: Deed::File(FileDeed { path, link: None, files }), command }
    }
}

/// All that the upcoming call is known to do.
pub fn predicted<'a>(situation: &Situation<'a>) -> Vec<Act<'a>> {
    let analysis = situation.analysis();
    let mut acts = Vec::from_iter(analysis.caused().filter_map(write_act).chain(branch_acts(situation)));
    for (command, read) in analysis.reads() {
        let files = match &read.extent {
            Extent::Whole => Files::All,
            Extent::Stored => Files::One,
            Extent::Searched(search) => Files::Searched(search),
        };
        let deed = Deed::File(FileDeed { path: &read.path, link: read.link.as_deref(), files });
        acts.push(Act { kind: Trigger::Read, deed, command });
    }
    acts.extend(analysis.commands().map(|command| Act {
        kind: Trigger::Run,
        deed: Deed::Run(command),
        command: Some(command),
    }));
    acts.extend(situation.facts.event.call().map(|call| Act {
        kind: Trigger::Tool,
        deed: Deed::Tool(&call.name),
        command: None,
    }));
    acts
}

/// The commits, pushes and switches among them. Pulling a branch's own upstream adds no work to any branch.
pub fn branch_acts<'a>(situation: &Situation<'a>) -> impl Iterator<Item = Act<'a>> + use<'a> {
    situation.analysis().caused().filter_map(|(command, effect)| {
        let (kind, repo, branch) = match effect {
            Effect::Commit { repo, pulls_upstream: true, .. } => (Trigger::Commit, repo, None),
            Effect::Commit { repo, branch, .. } => (Trigger::Commit, repo, branch.as_deref()),
            Effect::Push { repo, branch, is_forced: true, .. } => {
                (Trigger::ForcePush, repo, branch.as_deref())
            }
            Effect::Push { repo, branch, .. } => (Trigger::Push, repo, branch.as_deref()),
            Effect::Switch { repo, branch, .. } => (Trigger::Switch, repo, Some(branch.as_str())),
            _ => return None,
        };
        Some(Act { kind, deed: Deed::Branch(repo, branch), command })
    })
}

/// What was seen to happen during the call that has just ended.
pub fn observed(seen: &Seen) -> Vec<Act<'_>> {
    let files = [
        (Trigger::Write, Files::New, &seen.made),
        (Trigger::Write, Files::One, &seen.changed),
        (Trigger::Delete, Files::One, &seen.deleted),
    ];
    let branches = [(Trigger::Commit, &seen.committed_on), (Trigger::Switch, &seen.visited)];
    let mut acts = Vec::new();
    for (kind, files, paths) in files {
        acts.extend(paths.iter().map(|path| Act::on_file(kind, path, files, None)));
    }
    for (kind, names) in branches {
        acts.extend(names.iter().map(|name| Act {
            kind,
            deed: Deed::Branch(&seen.source, Some(name)),
            command: None,
        }));
    }
    acts
}

fn write_act<'a>((command, effect): (Option<&'a Command>, &'a Effect)) -> Option<Act<'a>> {
    let Effect::Write(write) = effect else { return None };
    let (kind, files) = match write.kind {
        WriteKind::File => (Trigger::Write, Files::One),
        WriteKind::Folder if command.is_some_and(|command| command.program == "mkdir") => {
            (Trigger::Write, Files::New)
        }
        WriteKind::Folder | WriteKind::Within => (Trigger::Write, Files::Some),
        WriteKind::Remove if command.is_some_and(removes_clean_tree) => (Trigger::Delete, Files::Untracked),
        WriteKind::Remove => (Trigger::Delete, Files::Removed),
    };
    Some(Act::on_file(kind, &write.path, files, command))
}

/// Unless it is forced, git removes a work tree only if all its tracked files are committed.
fn removes_clean_tree(command: &Command) -> bool {
    let is_forced = command.has_option("-f") || command.has_option("--force");
    command.program == "git" && command.subcommand() == Some("worktree") && !is_forced
}
