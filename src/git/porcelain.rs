//! The one reader of `git status`.

use std::path::PathBuf;

use anyhow::Result;

use super::{ChangeKind, stdout_of};
use crate::sys::paths;
use crate::sys::process::Process;

/// The arguments that make git print what [`read`] expects. Without `--no-renames`, a record could have a
/// second path after it.
pub(super) const STATUS: [&str; 5] = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];

/// What `git status` lists, in its order. Paths are relative to the work tree, and a folder's ends in `/`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct StatusListing {
    pub changed: Vec<(PathBuf, ChangeKind)>,
    /// The ignored paths, if git was given `--ignored`.
    pub ignored: Vec<PathBuf>,
}

/// Runs a git command that begins with [`STATUS`], and parses its output.
pub(super) fn read(git: Process) -> Result<StatusListing> {
    Ok(StatusListing::parse(&stdout_of(git)?))
}

impl StatusListing {
    /// Parses records of the form `XY path`, where X is the path's state in the index, and Y that on disk.
    fn parse(output: &[u8]) -> Self {
        let mut listing = Self::default();
        for record in output.split(|&byte| byte == 0) {
            let [in_index, on_disk, b' ', path @ ..] = record else { continue };
            let path = paths::from_bytes(path).to_owned();
            match (in_index, on_disk) {
                (b'!', b'!') => listing.ignored.push(path),
                (b'D', _) | (_, b'D') => listing.changed.push((path, ChangeKind::Deleted)),
                (b'?' | b'A', _) | (b' ', b'A') => listing.changed.push((path, ChangeKind::New)),
                _ => listing.changed.push((path, ChangeKind::Modified)),
            }
        }
        listing
    }

    pub fn changed_paths(&self) -> Vec<PathBuf> {
        self.changed.iter().map(|(path, _)| path.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{ChangeKind, StatusListing};

    #[test]
    fn each_record_gives_its_path_and_kind() {
        let listing = StatusListing::parse(b" M a b\0AD gone\0?? new\nline\0 A intended\0!! target/\0");
        let changed = vec![
            ("a b".into(), ChangeKind::Modified),
            ("gone".into(), ChangeKind::Deleted),
            ("new\nline".into(), ChangeKind::New),
            ("intended".into(), ChangeKind::New),
        ];
        assert_eq!(listing, StatusListing { changed, ignored: vec!["target/".into()] });
    }
}
