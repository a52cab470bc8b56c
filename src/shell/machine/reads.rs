//! From a name that is opened to the reads that this comes to.

use super::{Machine, ShellScope};
use crate::shell::disk::PathKind;
use crate::shell::{Extent, Read, text};
use crate::sys::paths;

impl Machine<'_> {
    /// The reads of a file that the shell opens itself, for `<` or `source`.
    pub(super) fn reads_by_shell(&self, scope: &ShellScope, name: &str) -> Vec<Read> {
        if !self.follows_reads {
            return Vec::new();
        }
        self.budget.for_reads(|| {
            let mut reads = self.reads_of(scope, name, Extent::Whole);
            reads.retain(|read| self.disk.kind(&read.path) != PathKind::Folder);
            reads
        })
    }

    /// The read of `name`, whether or not it is there. What the command has moved there is also read under its old name.
    pub fn reads_of(&self, scope: &ShellScope, name: &str, extent: Extent) -> Vec<Read> {
        let cwd = scope.cwd.as_deref();
        let Some(path) = self.disk.resolve(cwd, name) else { return Vec::new() };
        let is_known = text::is_known(&path.to_string_lossy());
        if name == "-" || !is_known || paths::is_device(&path) {
            return Vec::new();
        }
        let real_path = self.disk.real_path(&path);
        let was_removed = real_path.is_none() && self.disk.kind(&path) == PathKind::Missing;
        if was_removed {
            return Vec::new();
        }
        let link = self.disk.resolve_entry(cwd, name).filter(|entry| *entry != path);
        let origin = real_path.filter(|origin| *origin != path);
        let mut reads = Vec::from_iter(origin.map(|path| Read { path, link: None, extent: extent.clone() }));
        reads.push(Read { path, link, extent });
        reads
    }
}
