//! What a file is known by, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::activity::Moment;
use crate::digest::Digest;

/// Stands for a path in a stored file.
pub fn name_key(path: &Path) -> Digest {
    Digest::of_bytes(path.as_os_str().as_encoded_bytes())
}

/// Changes whenever the file does.
pub fn stamp(file: &Metadata) -> Digest {
    Digest::of(&(file.ino(), file.len(), Moment::of_change(file).0))
}

/// Stays the same when the file is moved. The time tells it from a later file that is given its inode.
pub fn identity(file: &Metadata) -> Digest {
    match Moment::of_birth(file) {
        Some(birth) => Digest::of(&(file.ino(), birth.0)),
        None => identity_until_edited(file),
    }
}

/// The form that `dirtyAtStart` in `state.json` has.
pub fn identity_until_edited(file: &Metadata) -> Digest {
    Digest::of_bytes(format!("{} {}.{}", file.ino(), file.mtime(), file.mtime_nsec()).as_bytes())
}
