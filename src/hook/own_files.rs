//! Which of the files that hookgate depends on, outside any workspace, a call would change.

use std::path::{Path, PathBuf};

use super::Arguments;
use crate::config;
use crate::rules::Facts;
use crate::rules::event::Tool;
use crate::shell::{Write, WriteKind};
use crate::sys::env::Env;
use crate::sys::paths;

pub fn hit(facts: &Facts, env: &Env, arguments: &dyn Arguments) -> Vec<PathBuf> {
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
    let settings = folders().flat_map(|folder| env.client.settings_files(folder));
    let settings = settings.chain(env.client.user_settings_files(env));
    hit.extend(settings.filter(is_hit).filter(|path| is_weakened(path, facts, arguments)));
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
    let is_telling = |part: &str| part.starts_with("hookgate") || part.starts_with("settings.");
    path.iter().filter_map(|part| part.to_str()).any(is_telling)
}

fn is_weakened(settings_file: &Path, facts: &Facts, arguments: &dyn Arguments) -> bool {
    let (client, old) = (facts.client, crate::sys::files::read_text(settings_file).unwrap_or_default());
    match facts.event.upcoming() {
        Some(Tool::Edit(_)) => arguments.applied_to(&old).is_some_and(|new| client.weakens(&old, &new)),
        // What a command leaves in the file cannot be known.
        Some(Tool::Shell(command)) => client.weakens(&old, "") || client.names_off_switch(command),
        _ => false,
    }
}
