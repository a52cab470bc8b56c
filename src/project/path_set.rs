//! The paths that a rule's patterns and classes stand for.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::ground::Ground;
use crate::base::patterns::Patterns;
use crate::config::PathClass;

pub struct PathSet<'a> {
    ground: &'a Ground,
    /// For names in the project, and for the whole paths of all else.
    inside: Patterns,
    outside: Patterns,
    /// These take in files of the project that only git can tell.
    pub git_classes: Vec<PathClass>,
    takes_outside: bool,
    takes_temp: bool,
}

impl<'a> PathSet<'a> {
    /// A pattern that begins with a slash counts from the project's root for a file in the project, and from
    /// the disk's for any other. `resolve` follows the links in a path.
    pub fn new(patterns: &[String], ground: &'a Ground, resolve: &dyn Fn(&Path) -> PathBuf) -> Self {
        let classes = Vec::from_iter(patterns.iter().filter_map(|pattern| PathClass::named(pattern)));
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with(':')) {
            let (negation, body) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let absolute = absolute(body, ground, resolve);
            let in_project = absolute.as_deref().and_then(|path| ground.name_of(Path::new(path)));
            match in_project {
                Some(name) => inside.push(format!("{negation}/{}", name.display())),
                None if !body.starts_with("~/") && !body.starts_with("../") => inside.push(pattern.clone()),
                None => {}
            }
            outside.extend(absolute.map(|path| format!("{negation}{path}")));
        }
        let compiled = |patterns: Vec<String>| {
            Patterns::new(
                patterns.into_iter().map(|text| if ground.ignores_case { text.to_lowercase() } else { text }),
            )
        };
        Self {
            ground,
            inside: compiled(inside),
            outside: compiled(outside),
            takes_outside: classes.contains(&PathClass::Outside),
            takes_temp: classes.contains(&PathClass::Temp),
            git_classes: classes
                .into_iter()
                .filter(|class| matches!(class, PathClass::Ignored | PathClass::Untracked))
                .collect(),
        }
    }

    /// Whether the path alone puts it in the set. Git may have more to say.
    pub fn has_by_name(&self, path: &Path) -> bool {
        match self.ground.name_of(path) {
            Some(name) => self.inside.matches(&self.spelling(name)),
            None => {
                self.has_by_place(path)
                    || self.outside.matches(&self.spelling(path.strip_prefix("/").unwrap_or(path)))
            }
        }
    }

    /// Whether it is in a class that holds for a folder as it does for all in it.
    pub fn has_by_place(&self, path: &Path) -> bool {
        (self.takes_outside && self.ground.is_outside(path))
            || (self.takes_temp && self.ground.is_temporary(path))
    }

    pub fn may_have(&self, path: &Path) -> bool {
        self.has_by_name(path) || (!self.git_classes.is_empty() && self.ground.root_of(path).is_some())
    }

    /// The files and folders in which all its patterns' files lie, and those of git's classes.
    pub fn starting_points(&self) -> Vec<PathBuf> {
        // The patterns' own letter case need not be the disk's.
        let is_anywhere =
            !self.git_classes.is_empty() || (self.ground.ignores_case && !self.inside.is_empty());
        let inside = if is_anywhere { vec![""] } else { self.inside.fixed_starts().collect() };
        let in_roots =
            self.ground.roots.iter().flat_map(|root| inside.iter().map(|start| root.path.join(start)));
        let elsewhere = self.outside.fixed_starts().filter(|start| !start.is_empty());
        in_roots
            .chain(elsewhere.map(|start| Path::new("/").join(start)))
            .map(|path| path.components().collect())
            .collect()
    }

    fn spelling<'p>(&self, path: &'p Path) -> Cow<'p, [u8]> {
        if self.ground.ignores_case {
            return path.to_string_lossy().to_lowercase().into_bytes().into();
        }
        path.as_os_str().as_encoded_bytes().into()
    }
}

/// The pattern from the top of the disk, if it can be meant that way. Links before its first wildcard are followed.
fn absolute(pattern: &str, ground: &Ground, resolve: &dyn Fn(&Path) -> PathBuf) -> Option<String> {
    let (base, rest) = match pattern.strip_prefix("~/") {
        Some(rest) => (ground.home.as_deref()?, rest),
        None if pattern.starts_with("../") => (ground.roots.last()?.path.as_path(), pattern),
        None => (Path::new("/"), pattern.strip_prefix('/')?),
    };
    let fixed = Patterns::fixed_start(rest);
    let start = resolve(&base.join(fixed));
    let wild = rest[fixed.len()..].trim_start_matches('/');
    let start = start.to_string_lossy();
    Some(if wild.is_empty() { start.into_owned() } else { format!("{}/{wild}", start.trim_end_matches('/')) })
}
