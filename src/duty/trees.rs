//! Which of a repository's work trees a call acts in.

use std::path::{Path, PathBuf};

use crate::project::{Project, Root};

/// Where a call's text says that it acts.
#[derive(Debug, Default)]
pub struct Whereabouts {
    /// The folders in which it runs, and the paths that it writes.
    pub paths: Vec<PathBuf>,
    /// Whether it may act elsewhere too.
    pub is_vague: bool,
}

/// `text` gives the call's arguments, in which a call with unknown effects may mention a work tree.
pub fn of_call(project: &Project, call: &Whereabouts, text: impl FnOnce() -> String) -> Vec<Root> {
    let mut trees = project.work_trees();
    // One work tree may lie inside another, and then has the paths below it.
    trees.sort_by_key(|root| std::cmp::Reverse(root.tree().as_os_str().len()));
    let holders: Vec<_> = call
        .paths
        .iter()
        .filter_map(|path| trees.iter().position(|root| path.starts_with(root.tree())))
        .collect();
    let mut text = if call.is_vague && trees.len() > 1 { text() } else { String::new() };
    let is_wanted = |(index, root): &(usize, Root)| {
        let is_default = call.is_vague && holders.is_empty() && root.path == project.root.path;
        take_mentions(&mut text, root.tree()) || holders.contains(index) || is_default
    };
    trees.into_iter().enumerate().filter(is_wanted).map(|(_, root)| root).collect()
}

/// Whether `text` has a path that leads through `tree`. Full paths are taken out of it.
fn take_mentions(text: &mut String, tree: &Path) -> bool {
    let step = format!("/{}", tree.file_name().unwrap_or_default().to_string_lossy());
    let goes_on = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let is_mentioned = text.match_indices(&step).any(|(at, _)| !text[at + step.len()..].starts_with(goes_on));
    *text = text.replace(&*tree.to_string_lossy(), "");
    is_mentioned
}
