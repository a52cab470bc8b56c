//! `hookgate uninstall`: undoes `init`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::init::Target;
use crate::config;
use crate::env::Env;
use crate::gate::suggestion;
use crate::settings::skill::{self, Found};
use crate::settings::{self, Scope, exclusion, merge, permissions};
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let scope = args.target.scope();
    let file = scope.file(env)?;
    if take_out(&file, merge::uninstall)? {
        say(&format!("Removed hookgate's hooks from {}.", file.display()));
    } else {
        say(&format!("hookgate has no hooks in {}.", file.display()));
    }
    if scope != Scope::User {
        remove_suggestion(&settings::project_root(env)?);
    }
    let sibling = scope.sibling().map(|sibling| sibling.file(env)).transpose()?;
    match sibling.filter(|file| settings::has_hooks(file)) {
        Some(file) => say(&format!("Kept the /pipeline skill, since {} still has hooks.", file.display())),
        None => remove_skill(scope, env)?,
    }
    Ok(Exit::Done)
}

/// A config that holds anything more than what `init` suggested is the user's.
fn remove_suggestion(root: &Path) {
    let file = root.join(config::PROJECT_FILE);
    if suggestion::for_project(root)
        .map(config::gate::suggesting)
        .is_some_and(|text| settings::read(&file).ok() == Some(text))
    {
        tidy_away(&file);
    }
}

fn remove_skill(scope: Scope, env: &Env) -> Result<()> {
    match skill::uninstall(&scope.folder(env)?)? {
        Found::Nothing => {}
        Found::Current | Found::Outdated => say("Removed the /pipeline skill."),
        Found::Theirs(file) => say(&format!("Kept your own /pipeline in {}.", file.display())),
    }
    let rules = scope.permissions_file(env)?;
    if take_out(&rules, permissions::uninstall)? {
        say(&format!("Removed hookgate's permission rules from {}.", rules.display()));
        if scope != Scope::User {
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
