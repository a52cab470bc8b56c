//! What a file is known by, without reading it.

use std::fs::Metadata;
use std::path::Path;

use crate::base::digest::Digest;
use crate::sys::file_info::FileInfo;
use crate::sys::moment::Moment;

/// Stands for a path in a stored file.
pub fn name_key(path: &Path) -> Digest {
    Digest::of_bytes(path.as_os_str().as_encoded_bytes())
}

/// Stays the same when the file is moved. The time tells it from a later file that is given its inode.
pub fn identity(file: &Metadata) -> Digest {
    match Moment::of_birth(file) {
        Some(birth) => Digest::of(&(FileInfo::of(file).inode, birth.0)),
        None => identity_until_edited(file),
    }
}

/// The form that `dirtyAtStart` in `state.json` has.
pub fn identity_until_edited(file: &Metadata) -> Digest {
    let FileInfo { inode, modified: (seconds, nanos), .. } = FileInfo::of(file);
    Digest::of_bytes(format!("{inode} {seconds}.{nanos}").as_bytes())
}
