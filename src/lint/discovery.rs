//! Finding the files to lint.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use super::{FileKind, HookFile, Target, parse};
use crate::formats::tree::Node;
use crate::sys::env::Env;
use crate::sys::files;

const MOST_DEPTH: usize = 12;

/// `given` itself if it is a file. In a folder, only what is known to hold hooks, in order of path.
pub fn find(given: &Path, env: &Env) -> io::Result<Vec<Target>> {
    if !given.metadata()?.is_dir() {
        return Ok(vec![Target::of_named(given, env)]);
    }
    let mut candidates = Vec::new();
    collect_candidates(given, 0, &mut candidates)?;
    let mut found: Vec<_> = candidates.iter().filter_map(|path| Target::of_found(path, env)).collect();
    let declared: Vec<_> = found.iter().flat_map(declared_files).collect();
    // In front, so that of two views of one file the manifest's is kept.
    found.splice(..0, declared.into_iter().map(Target::Hooks));
    found.sort_by(|a, b| a.path().cmp(b.path()));
    found.dedup_by(|a, b| a.path() == b.path());
    Ok(found)
}

/// The files in and below `folder` that have this name, which is one that lint looks for.
pub fn files_named(folder: &Path, name: &str) -> Vec<PathBuf> {
    let mut candidates = Vec::new();
    collect_candidates(folder, 0, &mut candidates).ok();
    candidates.retain(|path| path.ends_with(name));
    candidates
}

fn collect_candidates(folder: &Path, depth: usize, candidates: &mut Vec<PathBuf>) -> io::Result<()> {
    let may_all_matter = holds_freely_named_files(folder);
    for entry in fs::read_dir(folder)?.flatten() {
        let name = entry.file_name();
        if !is_folder(&entry) {
            candidates.extend((may_all_matter || has_telling_name(&name)).then(|| entry.path()));
        } else if depth < MOST_DEPTH && !is_skipped(folder, &name) {
            // A folder that the user cannot read is none of theirs.
            collect_candidates(&entry.path(), depth + 1, candidates).ok();
        }
    }
    Ok(())
}

/// A linked .claude is common; other links could lead in circles.
fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| {
        kind.is_dir() || (kind.is_symlink() && entry.file_name() == ".claude" && entry.path().is_dir())
    })
}

/// Nobody keeps their own hooks in these, and they can be huge.
fn is_skipped(parent: &Path, name: &OsStr) -> bool {
    match name.to_str().unwrap_or_default() {
        ".git" | ".specs" | "node_modules" | "target" | "vendor" => true,
        ".venv" | "venv" | "__pycache__" | ".tox" => true,
        "worktrees" | "projects" | "plugins" => parent.ends_with(".claude"),
        _ => false,
    }
}

/// This and the next are quick tests that spare most files the full one.
fn has_telling_name(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    name.starts_with("settings") || name.starts_with("hook") || name == "plugin.json" || name == "SKILL.md"
}

fn holds_freely_named_files(folder: &Path) -> bool {
    folder.iter().rev().take(3).any(|part| matches!(part.to_str(), Some("agents" | "commands" | "workflows")))
}

/// The hook files that a plugin's manifest names.
fn declared_files(target: &Target) -> Vec<HookFile> {
    let Target::Hooks(manifest @ HookFile { kind: FileKind::PluginManifest, plugin: Some(plugin), .. }) =
        target
    else {
        return Vec::new();
    };
    // A manifest that cannot be read is reported when its own turn comes.
    let text = files::read_text(&manifest.path).unwrap_or_default();
    let Ok(Some(root)) = parse(manifest.kind, &text) else { return Vec::new() };
    let names = root.get("hooks").into_iter().flat_map(Node::one_or_many).filter_map(Node::as_str);
    let paths = names.map(|name| plugin.join(name.trim_start_matches("./"))).filter(|path| path.is_file());
    paths.map(|path| HookFile { path, kind: FileKind::PluginHooks, ..manifest.clone() }).collect()
}
