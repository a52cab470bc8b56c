//! What a subcommand's pathspecs reach: single files, or whatever lies in a folder or matches a glob.

use super::Git;
use crate::shell::disk::PathKind;
use crate::shell::{Effect, WriteKind, text};

/// How many of the files that a folder or a glob reaches get an effect of their own.
const MOST_LISTED: usize = 2000;

impl Git<'_, '_, '_> {
    /// Notes that uncommitted work leaves the work tree, or that the branch changes under it.
    pub(super) fn discard(&mut self) {
        let elsewhere = self.work_tree.and_then(|_| self.tree());
        let repo = elsewhere.map_or_else(|| self.repo(), |tree| self.call.machine.disk.repo_holding(&tree));
        self.call.machine.note(Effect::Discard { repo });
    }

    /// The full path for a pathspec that starts at the top of the work tree, as `:/src` does.
    pub(super) fn named_from_top(&self, pathspec: &str) -> Option<String> {
        let name = pathspec.strip_prefix(":/").or(pathspec.strip_prefix(":(top)"))?;
        Some(text::joined(self.tree()?.to_str()?, name))
    }

    /// Whether `pathspecs` reach files that they do not name one by one.
    pub(super) fn is_sweeping(&self, pathspecs: &[&str]) -> bool {
        pathspecs.iter().any(|pathspec| {
            let from_top = self.named_from_top(pathspec);
            let pathspec = from_top.as_deref().unwrap_or(pathspec);
            let kind = self.call.entry_kind(pathspec);
            let is_pattern = pathspec.starts_with(':') || pathspec.contains(['*', '?', '[']);
            let is_folder =
                kind == PathKind::Folder || matches!(pathspec, "." | "..") || pathspec.ends_with('/');
            is_folder || (is_pattern && !kind.exists())
        })
    }

    /// Notes that the files which `pathspecs` reach become as they are in `source`, or else in the index.
    /// With `removes`, those that `source` lacks go too.
    pub(super) fn restore_paths(&mut self, pathspecs: &[&str], source: Option<&str>, removes: bool) {
        let is_sweeping = self.is_sweeping(pathspecs);
        self.change_paths(pathspecs);
        if !is_sweeping {
            return;
        }
        self.discard();
        let ask = || {
            let repository = self.call.machine.disk.repository_to_ask(&self.root()?)?;
            repository.differing(self.call.scope.cwd.as_deref()?, source, pathspecs, removes)
        };
        let differing = if self.can_ask_about_paths() { ask() } else { None };
        for path in differing.into_iter().flatten().take(MOST_LISTED) {
            self.call.machine.note_write(&path, WriteKind::File);
        }
    }

    /// Notes that the tracked files which the glob `pathspec` matches are removed.
    pub(super) fn remove_matching(&mut self, pathspec: &str) {
        let ask = || {
            let repository = self.call.machine.disk.repository_to_ask(&self.root()?)?;
            repository.listed(self.call.scope.cwd.as_deref()?, &[], &[pathspec])
        };
        let names = if self.is_sweeping(&[pathspec]) && self.can_ask_about_paths() { ask() } else { None };
        self.change_paths(&[pathspec]);
        for name in names.into_iter().flatten().take(MOST_LISTED) {
            self.call.write(&name, WriteKind::Remove);
        }
    }

    /// Whether git, asked now, would look at the same files as the command will.
    fn can_ask_about_paths(&self) -> bool {
        self.git_dir.is_none() && self.work_tree.is_none() && self.args.iter().all(|arg| text::is_known(arg))
    }
}
