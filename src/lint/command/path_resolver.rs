//! Where the paths in a piece of code lead. Only those inside the project or the plugin are known.

use std::path::{Path, PathBuf};

use super::code::Code;
use crate::lint::HookFile;
use crate::shell::outline::{Call, Word};

/// How an outline writes any command substitution.
const SUBSTITUTION: &str = "$(…)";

/// Resolves paths while it follows the `cd`s in a piece of code.
pub struct PathResolver<'a> {
    code: &'a Code,
    place: &'a HookFile,
    /// Where relative paths lead, if that is known.
    folder: Option<PathBuf>,
    pub has_moved: bool,
}

impl<'a> PathResolver<'a> {
    pub fn at_start_of(code: &'a Code, place: &'a HookFile) -> Self {
        let has_moved = code.run_context.has_moved;
        let folder = if has_moved { None } else { place.project.clone() };
        Self { code, place, folder, has_moved }
    }

    pub fn follow(&mut self, call: &Call) {
        if matches!(call.program(), "cd" | "pushd") {
            let is_certain = call.context.condition.is_none() && !self.has_moved && !self.code.is_script();
            self.folder = match call.arguments().first() {
                Some(word) if is_certain => self.resolve(word),
                _ => None,
            };
            self.has_moved = true;
        }
    }

    pub fn resolve(&self, word: &Word) -> Option<PathBuf> {
        let (base, rest) = if is_relative(&word.text) {
            (self.folder.clone()?, word.text.as_str())
        } else {
            self.expand_start(word).filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))?
        };
        let is_plain = !rest.contains(['$', '*', '?', '{', '<', '\\']);
        let parts = rest.split('/').filter(|part| !matches!(*part, "" | "."));
        is_plain.then(|| base.iter().chain(parts.map(AsRef::as_ref)).collect())
    }

    /// The folder for which the word's leading variable or substitution stands, and what follows that.
    fn expand_start<'w>(&self, word: &'w Word) -> Option<(PathBuf, &'w str)> {
        if let Some(rest) = word.text.strip_prefix(SUBSTITUTION) {
            return Some((self.own_folder(word)?, rest));
        }
        let (name, rest) = word.text.strip_prefix("${")?.split_once('}')?;
        let folder = match (name, self.code.only_value_of(name)) {
            ("CLAUDE_PROJECT_DIR", None) => self.place.project.clone(),
            ("CLAUDE_PLUGIN_ROOT", None) => self.place.plugin.clone(),
            (_, Some(value)) if value.text == SUBSTITUTION => self.own_folder(value),
            (_, Some(value)) if value.text.starts_with("${CLAUDE_P") && value.span.end < word.span.start => {
                self.resolve(value)
            }
            _ => None,
        };
        Some((folder?, rest))
    }

    /// The script's folder, if the word begins with one of the usual ways to ask for it.
    fn own_folder(&self, word: &Word) -> Option<PathBuf> {
        let raw = self.code.raw(&word.span).replace(['"', ' ', '{', '}'], "").replace("BASH_SOURCE[0]", "0");
        let asks = raw.starts_with("$(dirname$0)") || raw.starts_with("$(cd$(dirname$0)&&pwd)");
        if asks && self.code.is_script() { self.code.source.path.parent().map(Path::to_owned) } else { None }
    }
}

/// Whether the path is relative, as against an absolute path, a URL, or one that begins with an expansion or a pattern.
pub fn is_relative(path: &str) -> bool {
    path.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_') && !path.contains(':')
}
