//! Which of the files that hookgate depends on, outside any workspace, a call would change.

use std::path::{Path, PathBuf};

use super::tool_input::WholeInput;
use crate::config;
use crate::env::Env;
use crate::paths;
use crate::project::search;
use crate::rules::Facts;
use crate::rules::event::Tool;
use crate::settings::{self, wiring::PROGRAM};
use crate::shell::{Write, WriteKind};

pub fn hit(facts: &Facts, env: &Env, payload: &str) -> Vec<PathBuf> {
    // Resolving the paths below takes dozens of system calls, and most writes are plainly elsewhere.
    let is_named = facts.event.upcoming().is_some_and(may_name_one);
    let writes: Vec<_> = facts.writes().filter(|write| is_named || may_matter(write)).collect();
    if writes.is_empty() {
        return Vec::new();
    }
    let is_hit = |path: &PathBuf| {
        let real = paths::resolve(Path::new("/"), path);
        let exists = path.symlink_metadata().is_ok();
        writes
            .iter()
            .any(|write| write.path.starts_with(&real) || (exists && (write.hits(&real) || write.hits(path))))
    };
    let folders = || facts.project.governing_folders();
    let configs = folders().map(|folder| folder.join(config::PROJECT_FILE));
    let own = configs.chain(env.user_config()).chain(facts.project.records.clone());
    let mut hit: Vec<_> = own.filter(is_hit).collect();
    let user_settings = env.claude_dir().map(|dir| dir.join("settings.json"));
    let settings = folders().flat_map(search::settings_files);
    hit.extend(settings.chain(user_settings).filter(is_hit).filter(|path| is_weakened(path, facts, payload)));
    hit
}

fn may_matter(write: &Write) -> bool {
    write.kind == WriteKind::Remove || has_telling_part(&write.path)
}

/// A file that is a link is written under another name, so only the call's own words show it.
fn may_name_one(tool: &Tool) -> bool {
    match tool {
        Tool::Edit(path) => has_telling_part(path),
        Tool::Shell(command) => command.contains("hookgate.toml") || command.contains("settings."),
        _ => false,
    }
}

fn has_telling_part(path: &Path) -> bool {
    let is_telling = |part: &str| part.starts_with(PROGRAM) || part.starts_with("settings.");
    path.iter().filter_map(|part| part.to_str()).any(is_telling)
}

fn is_weakened(settings_file: &Path, facts: &Facts, payload: &str) -> bool {
    let old = settings::read(settings_file).unwrap_or_default();
    match facts.event.upcoming() {
        Some(Tool::Edit(_)) => WholeInput::of(payload)
            .and_then(|input| input.applied_to(&old))
            .is_some_and(|new| settings::weakens(&old, &new)),
        // What a command leaves in the file cannot be known.
        Some(Tool::Shell(command)) => settings::weakens(&old, "") || command.contains("disableAllHooks"),
        _ => false,
    }
}
