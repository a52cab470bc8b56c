//! `hookgate init`: wires the hooks into Claude Code's settings, and installs the `/pipeline` skill.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::exit::Exit;
use crate::claude::settings::skill::{self, SkillStatus};
use crate::claude::settings::wiring::{self, PROGRAM};
use crate::claude::settings::{self, Installation, SettingsScope, exclusion, merge, permissions};
use crate::config;
use crate::gate::suggestion;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::{complain, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: ScopeFlags,
    /// Make this command the gate, or in a subfolder that folder's check: the agent cannot finish while it fails
    /// (may be repeated)
    #[arg(long, value_name = "CMD", value_parser = command)]
    green: Vec<String>,
    /// Add a starter set of rules: secrets, forced pushes, the default branch, --no-verify and deletes elsewhere
    #[arg(long)]
    rules: bool,
}

fn command(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("the command is blank")
}

/// The choice of settings file, which `uninstall` shares.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct ScopeFlags {
    /// In your own settings for every project (~/.claude/settings.json)
    #[arg(long)]
    user: bool,
    /// In your own settings for this project (.claude/settings.local.json)
    #[arg(long)]
    local: bool,
}

impl ScopeFlags {
    pub fn scope(&self) -> SettingsScope {
        match (self.user, self.local) {
            (true, _) => SettingsScope::User,
            (_, true) => SettingsScope::Local,
            _ => SettingsScope::Project,
        }
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = Project::to_set_up(env)?;
    refuse_home(args, &project, env)?;
    let installation = Installation::at(args.settings.scope(), &project.root.path, env)?;
    let is_on_path = env.is_on_path(PROGRAM);
    // A path on this machine would break the hooks for everyone else who shares the project's file.
    let is_shared = installation.scope == SettingsScope::Project;
    let program = if is_on_path || is_shared { PROGRAM.to_owned() } else { own_path()? };
    let config_file = project.root.path.join(config::PROJECT_FILE);
    let package = package_of(&project);
    let set_green = |text: &str| config::editing::with_check(text, &package, &args.green);

    // If any file cannot be used, none is changed.
    if !args.green.is_empty() {
        settings::preview(&config_file, set_green)?;
    }
    let users_config = env.user_config().filter(|_| installation.scope == SettingsScope::User);
    let rules_file = users_config.unwrap_or(config_file.clone());
    if args.rules {
        settings::preview(&rules_file, config::editing::with_starter_rules)?;
    }
    settings::preview(&installation.permissions_file(), permissions::install)?;

    install_hooks(&installation.hooks_file(), &program)?;
    install_skill(&installation.folder)?;
    install_permissions(&installation)?;
    if !args.green.is_empty() {
        settings::edit(&config_file, set_green)?;
        let what =
            if package.is_empty() { "the gate".to_owned() } else { format!("the check for {package}") };
        say(&format!("Set {what} in {}: {}", config_file.display(), args.green.join(", then ")));
        if !package.is_empty() && installation.is_in_project() {
            let root = project.root.path.display();
            say(&format!(
                "Start sessions in {root}. One that starts below it gets hooks only from `init --user`."
            ));
        }
    } else if installation.is_in_project() {
        suggest_gate(&project.root.path, &config_file)?;
    }
    if args.rules {
        match settings::edit(&rules_file, config::editing::with_starter_rules)? {
            Some(_) => say(&format!(
                "Added the starter rules to {}. They are yours to change.",
                rules_file.display()
            )),
            None => say(&format!("{} has the starter rules already.", rules_file.display())),
        }
    }
    if !is_on_path {
        warn_of_path(installation.scope, &own_path()?);
    }
    Ok(Exit::Done)
}

/// The folder below the project's root in which the command was typed; empty at the root.
fn package_of(project: &Project) -> String {
    let root = project.gate_root().path;
    project.cwd.strip_prefix(root).map(|inside| inside.to_string_lossy().into_owned()).unwrap_or_default()
}

/// There the project's settings are the user's, whose hooks run everywhere, but the config is for that folder alone.
fn refuse_home(args: &Args, project: &Project, env: &Env) -> Result<()> {
    let needs_project = args.settings.scope() != SettingsScope::User || !args.green.is_empty();
    ensure!(
        !(needs_project && env.is_home(&project.root.path)),
        "the project here would be your home folder, and what is set for it holds in no other project.\n\
         Run this in a project; `CLAUDE_PROJECT_DIR=. hookgate init` makes any other folder one.\n\
         For hooks in every project run `hookgate init --user`, and for a gate in all of them set it in {}.",
        env.user_config().unwrap_or_default().display()
    );
    Ok(())
}

fn install_hooks(file: &Path, program: &str) -> Result<()> {
    let wiring = wiring::wiring();
    let had_hooks = settings::has_hooks(file);
    match settings::edit(file, |text| merge::install(text, program, &wiring))? {
        Some(_) if had_hooks => say(&format!("Updated hookgate's hooks in {}.", file.display())),
        Some(_) => say(&format!("Added hookgate's hooks to {}.", file.display())),
        None => say(&format!("hookgate's hooks in {} are up to date.", file.display())),
    }
    Ok(())
}

fn install_skill(folder: &Path) -> Result<()> {
    let file = skill::file(folder);
    match skill::install(folder)? {
        SkillStatus::Nothing => say(&format!("Added the /pipeline skill as {}.", file.display())),
        SkillStatus::Outdated => say(&format!("Updated the /pipeline skill in {}.", file.display())),
        SkillStatus::Current => {}
        SkillStatus::Theirs(theirs) => say(&format!(
            "Kept your own /pipeline in {}. To get hookgate's, move that away and run `init` again.",
            theirs.display()
        )),
    }
    Ok(())
}

fn install_permissions(installation: &Installation) -> Result<()> {
    let file = installation.permissions_file();
    if settings::edit(&file, permissions::install)?.is_some() {
        say(&format!("Allowed `hookgate start`, `next` and `report` in {}.", file.display()));
    }
    if installation.is_in_project()
        && let Err(cause) = exclusion::add(&file)
    {
        complain(&format!(
            "warning: cannot keep {} out of commits: {cause:#}\n\
             While it is tracked, /pipeline runs without prompts only once you have trusted the project.",
            file.display()
        ));
    }
    Ok(())
}

fn suggest_gate(root: &Path, config_file: &Path) -> Result<()> {
    if config_file.symlink_metadata().is_err()
        && let Some(command) = suggestion::for_project(root)
    {
        settings::edit(config_file, |_| Ok(config::editing::suggesting(command)))?;
        say(&format!(
            "Suggested `{command}` as the gate in {}; uncomment it to turn it on.",
            config_file.display()
        ));
    }
    Ok(())
}

fn warn_of_path(scope: SettingsScope, own_path: &str) {
    if scope == SettingsScope::Project {
        complain(&format!(
            "warning: hookgate is not on PATH, so Claude Code cannot run these hooks and nothing is guarded.\n\
             Put {own_path} on PATH. Or run `uninstall` and then `init --local`, which writes the full path."
        ));
    } else {
        say(&format!(
            "hookgate is not on PATH, so the hooks name it as {own_path}. /pipeline needs it on PATH."
        ));
    }
}

fn own_path() -> Result<String> {
    let path = std::env::current_exe().context("cannot find hookgate's own path")?;
    // Under another name, its entries could not be told from other hooks later.
    ensure!(path.ends_with(PROGRAM), "{} must be named {PROGRAM} to run as a hook", path.display());
    path.to_str().map(str::to_owned).context("hookgate's own path is not UTF-8")
}
