//! What a call reads. Reads change nothing, so they stand beside its effects, and are followed only on demand.

use std::path::{Path, PathBuf};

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
    /// Those files below the folder that a search picks.
    Searched(Search),
}

/// A search through a folder, or a copy of it that leaves some files out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Search {}

/// The arguments of a client's own search tool, which works as ripgrep does.
#[derive(Clone, Debug, Default)]
pub struct SearchTool {
    pub pattern: String,
    pub glob: Option<String>,
    pub file_type: Option<String>,
    pub ignores_case: bool,
    pub is_multiline: bool,
}

impl Search {
    pub fn of_tool(_tool: &SearchTool) -> Self {
        Self {}
    }

    /// Those of `files`, which lie below `folder`, that it gets content from. This may read them, and ask git.
    pub fn picks(&self, _folder: &Path, _files: Vec<PathBuf>) -> Vec<PathBuf> {
        Vec::new()
    }
}
