//! What zsh adds to a glob: choices such as `*.(js|ts)`, and qualifiers such as `*(.N)`.

use super::Machine;
use super::shell::ShellScope;
use crate::shell::disk::PathKind;
use crate::shell::pattern::{self, GlobOptions};
use crate::shell::text::{self, SOME_NAME};

const MAX_CHOICES: usize = 64;

impl Machine<'_> {
    /// The names that a field with parentheses matches. Qualifiers that are not followed rule out no file.
    pub(super) fn qualified_names(&self, field: &str, scope: &ShellScope) -> Vec<String> {
        let (glob, qualifiers) = split_qualifiers(field);
        let unknown = || vec![pattern::plain(glob).replace(['*', '?'], SOME_NAME)];
        let Some(choices) = choices(glob).filter(|_| text::is_known(glob)) else { return unknown() };
        let flags = leading_flags(qualifiers);
        let options = GlobOptions { dots: scope.globs.dots || flags.contains('D'), ..scope.globs };
        let mut names = Vec::new();
        for choice in &choices {
            let Some(found) = self.disk.glob(scope.cwd.as_deref(), choice, options) else { return unknown() };
            names.extend(found);
        }
        names.retain(|name| self.qualifies(name, flags, scope));
        names.sort();
        names.dedup();
        let may_be_empty = scope.globs.may_be_empty || flags.contains('N');
        // The field stays a pattern that matches nothing, so that no model takes it for a file.
        if names.is_empty() && !may_be_empty { vec![pattern::plain(field)] } else { names }
    }

    fn qualifies(&self, name: &str, flags: &str, scope: &ShellScope) -> bool {
        let cwd = scope.cwd.as_deref();
        let mut is_negated = false;
        let mut follows_links = false;
        flags.chars().all(|flag| {
            is_negated ^= flag == '^';
            follows_links ^= flag == '-';
            let wanted = match flag {
                '.' | '*' => PathKind::File,
                '/' => PathKind::Folder,
                '@' => PathKind::Link,
                _ => return true,
            };
            let path =
                if follows_links { self.disk.resolve(cwd, name) } else { self.disk.resolve_entry(cwd, name) };
            path.is_none_or(|path| (self.disk.kind(&path) == wanted) != is_negated)
        })
    }
}

/// A glob, and what is in the parentheses at its end if that is no choice.
fn split_qualifiers(field: &str) -> (&str, &str) {
    let split = field.strip_suffix(')').and_then(|open| open.rsplit_once('('));
    split.filter(|(_, inside)| !inside.contains('|')).unwrap_or((field, ""))
}

/// The qualifiers before the first that takes an argument. A list of alternatives has none that is sure to hold.
fn leading_flags(qualifiers: &str) -> &str {
    let end = qualifiers.find(|flag| !"./@*^-ND".contains(flag)).unwrap_or(qualifiers.len());
    if qualifiers.contains(',') { "" } else { &qualifiers[..end] }
}

/// The plain globs that one with choices stands for; `None` if there are too many.
fn choices(glob: &str) -> Option<Vec<String>> {
    let mut open = vec![glob.to_owned()];
    let mut plain = Vec::new();
    for _ in 0..MAX_CHOICES {
        let Some(glob) = open.pop() else { return Some(plain) };
        let innermost =
            glob.split_once(')').and_then(|(start, after)| Some((start.rsplit_once('(')?, after)));
        match innermost {
            Some(((before, inside), after)) => open
                .extend(inside.split('|').take(MAX_CHOICES).map(|choice| [before, choice, after].concat())),
            None => plain.push(glob),
        }
    }
    None
}
