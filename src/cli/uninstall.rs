//! `hookgate uninstall`: undoes `init`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::init::ScopeFlags;
use crate::base::exit::Exit;
use crate::claude::settings::skill::{self, SkillStatus};
use crate::claude::settings::{self, Installation, SettingsScope, exclusion, merge, permissions};
use crate::config;
use crate::gate::suggestion;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: ScopeFlags,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let root = Project::to_set_up(env)?.root.path;
    let installation = Installation::at(args.settings.scope(), &root, env)?;
    let file = installation.hooks_file();
    if take_out(&file, merge::uninstall)? {
        say(&format!("Removed hookgate's hooks from {}.", file.display()));
    } else {
        say(&format!("hookgate has no hooks in {}.", file.display()));
    }
    if installation.is_in_project() {
        remove_suggestion(&root);
    }
    match installation.siblings_hooks_file().filter(|file| settings::has_hooks(file)) {
        Some(file) => say(&format!("Kept the /pipeline skill, since {} still has hooks.", file.display())),
        None => remove_skill(&installation)?,
    }
    // In the home folder the project's hooks are the user's, whose permission rules lie beside them.
    if installation.scope == SettingsScope::Project && env.is_home(&root) {
        remove_permissions(&Installation { scope: SettingsScope::User, ..installation })?;
    }
    Ok(Exit::Done)
}

/// A config that holds anything more than what `init` suggested is the user's.
fn remove_suggestion(root: &Path) {
    let file = root.join(config::PROJECT_FILE);
    if let Some(command) = suggestion::for_project(root)
        && settings::read(&file).is_ok_and(|text| text == config::editing::suggesting(command))
    {
        tidy_away(&file);
    }
}

fn remove_skill(installation: &Installation) -> Result<()> {
    match skill::uninstall(&installation.folder)? {
        SkillStatus::Nothing => {}
        SkillStatus::Current | SkillStatus::Outdated => say("Removed the /pipeline skill."),
        SkillStatus::Theirs(file) => say(&format!("Kept your own /pipeline in {}.", file.display())),
    }
    remove_permissions(installation)
}

fn remove_permissions(installation: &Installation) -> Result<()> {
    let rules = installation.permissions_file();
    if take_out(&rules, permissions::uninstall)? {
        say(&format!("Removed hookgate's permission rules from {}.", rules.display()));
        if installation.is_in_project() {
            exclusion::remove(&rules)?;
        }
    }
    Ok(())
}

/// Returns whether `removal` found anything to remove.
fn take_out(file: &Path, removal: fn(&str) -> Result<String>) -> Result<bool> {
    let Some(rest) = settings::edit(file, removal)? else { return Ok(false) };
    if rest == merge::NO_SETTINGS && !file.is_symlink() {
        tidy_away(file);
    }
    Ok(true)
}

/// Removes a file that holds no setting, and its folder if that is then empty. Neither does harm by staying.
fn tidy_away(file: &Path) {
    fs::remove_file(file).ok();
    if let Some(folder) = file.parent() {
        fs::remove_dir(folder).ok();
    }
}
