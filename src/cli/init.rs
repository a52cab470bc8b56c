//! `hookgate init`: wires the hooks into Claude Code's settings, and installs the `/pipeline` skill.

use anyhow::{Context, Result, ensure};

use super::Exit;
use crate::config::{self, Config};
use crate::env::Env;
use crate::gate::suggestion;
use crate::settings::skill::{self, Found};
use crate::settings::wiring::{self, PROGRAM};
use crate::settings::{self, Scope, exclusion, merge, permissions};
use crate::terminal::{complain, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Make this command the project's gate: the agent cannot finish while it fails (may be repeated)
    #[arg(long, value_name = "CMD", value_parser = command)]
    green: Vec<String>,
}

fn command(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("the command is blank")
}

/// The choice of settings file, which `uninstall` shares.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Target {
    /// In your own settings for every project (~/.claude/settings.json)
    #[arg(long)]
    user: bool,
    /// In your own settings for this project (.claude/settings.local.json)
    #[arg(long)]
    local: bool,
}

impl Target {
    pub fn scope(&self) -> Scope {
        match (self.user, self.local) {
            (true, _) => Scope::User,
            (_, true) => Scope::Local,
            _ => Scope::Project,
        }
    }
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let scope = args.target.scope();
    let file = scope.file(env)?;
    let on_path = env.is_on_path(PROGRAM);
    // A path on this machine would break the hooks for everyone else who shares the project's file.
    let program = if on_path || scope == Scope::Project { PROGRAM.to_owned() } else { own_path()? };

    let root = settings::project_root(env)?;
    let config_file = root.join(config::PROJECT_FILE);
    let set_green = |text: &str| config::gate::with_green(text, &args.green);
    let wiring = wiring::wiring(Config::load(env, &root, &mut Vec::new()).gate.timeout);

    // If any file cannot be used, none is changed.
    if !args.green.is_empty() {
        settings::preview(&config_file, set_green)?;
    }
    settings::preview(&scope.permissions_file(env)?, permissions::install)?;
    match settings::edit(&file, |text| merge::install(text, &program, &wiring))? {
        Some(_) => say(&format!("Added hookgate's hooks to {}.", file.display())),
        None => say(&format!("hookgate's hooks in {} are up to date.", file.display())),
    }
    install_skill(scope, env)?;
    if !args.green.is_empty() {
        settings::edit(&config_file, set_green)?;
        say(&format!("Set the gate in {}: {}", config_file.display(), args.green.join(", then ")));
    } else if let Some(command) = suggestion::for_project(&root)
        .filter(|_| scope != Scope::User && config_file.symlink_metadata().is_err())
    {
        settings::edit(&config_file, |_| Ok(config::gate::suggesting(command)))?;
        say(&format!(
            "Suggested `{command}` as the gate in {}; uncomment it to turn it on.",
            config_file.display()
        ));
    }
    match (on_path, scope) {
        (true, _) => {}
        (false, Scope::Project) => complain(&format!(
            "warning: hookgate is not on PATH, so Claude Code cannot run these hooks and nothing is guarded.\n\
             Put {} on PATH, or use `init --local`, which writes the full path.",
            own_path()?
        )),
        (false, _) => say(&format!(
            "hookgate is not on PATH, so the hooks name it as {program}. /pipeline needs it on PATH."
        )),
    }
    Ok(Exit::Done)
}

fn install_skill(scope: Scope, env: &Env) -> Result<()> {
    let (folder, rules) = (scope.folder(env)?, scope.permissions_file(env)?);
    match skill::install(&folder)? {
        Found::Nothing => say(&format!("Added the /pipeline skill as {}.", skill::file(&folder).display())),
        Found::Outdated => {
            say(&format!("Updated the /pipeline skill in {}.", skill::file(&folder).display()))
        }
        Found::Current => {}
        Found::Theirs(file) => say(&format!(
            "Kept your own /pipeline in {}. To get hookgate's, move that away and run `init` again.",
            file.display()
        )),
    }
    if settings::edit(&rules, permissions::install)?.is_some() {
        say(&format!("Allowed `hookgate start`, `next` and `report` in {}.", rules.display()));
    }
    if scope != Scope::User
        && let Err(cause) = exclusion::add(&rules)
    {
        complain(&format!(
            "warning: cannot keep {} out of commits: {cause:#}\n\
             While it is tracked, /pipeline runs without prompts only once you have trusted the project.",
            rules.display()
        ));
    }
    Ok(())
}

fn own_path() -> Result<String> {
    let path = std::env::current_exe().context("cannot find hookgate's own path")?;
    // Under another name, its entries could not be told from other hooks later.
    ensure!(path.ends_with(PROGRAM), "{} must be named {PROGRAM} to run as a hook", path.display());
    path.to_str().map(str::to_owned).context("hookgate's own path is not UTF-8")
}
