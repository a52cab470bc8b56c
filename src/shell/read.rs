//! What a call reads. Reads change nothing, so they stand beside its effects, and are followed only on demand.

use std::path::PathBuf;

use super::Search;

/// A call gets at the content of a file, or of files below a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    /// Absolute, with `..` and links resolved. It need not exist.
    pub path: PathBuf,
    /// The link by which it is reached, if the name that the call gives ends in one.
    pub link: Option<PathBuf>,
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// The file, or all that is below the folder.
    Whole,
    /// The version of it that git has stored, whether or not it is on the disk.
    Stored,
    /// Those files below the folder that a search picks. The path may also be one file, which a link led to.
    Searched(Search),
}
