//! Which files of a folder a search or a copy gets content from. The analysis only describes a search. It is
//! tried on the few files that a rule protects.

mod lines;
mod names;
mod repository;

use std::path::{Path, PathBuf};

pub(super) use self::lines::{LinePattern, RegexSyntax};
pub(super) use self::names::{FilterStyle, NameFilter, NameRule};
pub(super) use self::repository::GitSelection;
use super::text;

/// A search through a folder, or a copy of it that leaves some files out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Search {
    pub(super) names: NameFilter,
    /// The folder's name as the filter sees it; `None` for its full path.
    pub(super) spelling: Option<String>,
    /// `None` if a file is taken whatever it holds.
    pub(super) lines: Option<Box<LinePattern>>,
    pub(super) git: Option<GitSelection>,
    pub(super) skips_ignored: bool,
}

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
    /// The tool searches hidden files, but not ignored ones.
    pub fn of_tool(tool: &SearchTool) -> Self {
        let words = tool.glob.iter().flat_map(|globs| globs.split_whitespace());
        let globs = words.flat_map(|word| word.split(|letter| letter == ',' && !word.contains('{')));
        let mut rules: Vec<_> = globs.filter(|glob| !glob.is_empty()).map(NameRule::of_ripgrep).collect();
        // A glob starts at the client's folder, which may be any above the file.
        for rule in &mut rules {
            rule.glob = format!("**/{}", rule.glob.trim_start_matches('/'));
        }
        let types = tool.file_type.iter().map(|name| NameRule::of_type(name, true)).collect();
        let lines = LinePattern {
            patterns: vec![tool.pattern.clone()],
            syntax: RegexSyntax::Perl,
            ignores_case: tool.ignores_case,
            spans_lines: tool.is_multiline,
            ..LinePattern::default()
        };
        Self {
            names: NameFilter { style: FilterStyle::Ripgrep, rules, types, ..NameFilter::default() },
            lines: Some(Box::new(lines)),
            skips_ignored: true,
            ..Self::default()
        }
    }

    /// Those of `files`, which lie below `folder`, that it gets content from. This may read them, and ask git.
    pub fn picks(&self, folder: &Path, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        let start = self.spelling.clone().unwrap_or_else(|| folder.display().to_string());
        let below = |file: &Path| file.strip_prefix(folder).unwrap_or(file).display().to_string();
        let is_named = |file: &Path| self.spelling.is_none() && file == folder;
        files.retain(|file| is_named(file) || self.names.admits(&start, &below(file)));
        if let Some(lines) = &self.lines {
            lines.keep_matching(&mut files, |file| text::joined(&start, &below(file)));
        }
        if self.skips_ignored {
            let is_asked_for = |file: &Path| self.names.asks_for(&start, &below(file));
            repository::drop_ignored(folder, &mut files, is_asked_for);
        }
        if let Some(selection) = &self.git {
            selection.keep_selected(&mut files);
        }
        files
    }
}
