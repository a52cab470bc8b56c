//! The paths that a rule's patterns and classes stand for.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::ground::Ground;
use crate::base::patterns::Patterns;
use crate::config::PathClass;

/// Follows the links in a path from a resolved folder.
pub type Resolver<'a> = &'a dyn Fn(&Path, &Path) -> PathBuf;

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
    /// the disk's for any other.
    pub fn new(patterns: &[String], ground: &'a Ground, resolve: Resolver) -> Self {
        let classes = Vec::from_iter(patterns.iter().filter_map(|pattern| PathClass::named(pattern)));
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with(':')) {
            let (negation, body) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let is_own = !body.starts_with("~/") && !body.starts_with("../");
            inside.extend(is_own.then(|| pattern.clone()));
            for whole in whole_spellings(body, ground, resolve) {
                inside.extend(
                    ground.name_of(Path::new(&whole)).map(|name| format!("{negation}/{}", name.display())),
                );
                outside.push(format!("{negation}{whole}"));
            }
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

/// What else the pattern can mean, from the top of the disk: a path outside, or where a link at its start leads.
fn whole_spellings(pattern: &str, ground: &Ground, resolve: Resolver) -> Vec<String> {
    let spelt = |base: &Path, rest: &str, only_if_moved: bool| {
        let fixed = Patterns::fixed_start(rest);
        let start = Some(resolve(base, Path::new(fixed)))
            .filter(|start| !only_if_moved || *start != base.join(fixed))?;
        let (start, wild) = (start.to_string_lossy(), rest[fixed.len()..].trim_start_matches('/'));
        Some(if wild.is_empty() {
            start.into_owned()
        } else {
            format!("{}/{wild}", start.trim_end_matches('/'))
        })
    };
    if let Some(rest) = pattern.strip_prefix("~/") {
        return ground.home.iter().filter_map(|home| spelt(home, rest, false)).collect();
    }
    let from_roots =
        ground.roots.iter().filter_map(|root| spelt(&root.path, pattern.trim_start_matches('/'), true));
    from_roots.chain(pattern.strip_prefix('/').and_then(|rest| spelt(Path::new("/"), rest, false))).collect()
}
