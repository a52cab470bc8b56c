//! Whether hookgate can be started, and every event that it needs reaches it exactly once.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::{OwnHook, with_variable};
use super::settings::Settings;
use super::{Check, Diagnoses};
use crate::base::words::some_of;
use crate::claude::settings::SettingsScope;
use crate::claude::settings::command_line::Job;
use crate::claude::settings::wiring::{self, PROGRAM, Wire};
use crate::lint::Matcher;
use crate::project::Project;
use crate::sys::env::Env;

/// One tool for each kind of call that a rule looks at.
const SAMPLE_TOOLS: &[&str] = &["Bash", "Edit", "Write", "Agent"];
const RUN_INIT: &str = "run `hookgate init`";

pub fn check(settings: &Settings, project: &Project, env: &Env, diagnoses: &mut Diagnoses) {
    let mut programs: BTreeSet<_> = settings.hooks().map(|hook| hook.program.as_str()).collect();
    programs.extend(settings.has_plugin(PROGRAM).then_some(PROGRAM));
    if programs.is_empty() {
        let message = "no settings file that a session started here is sure to load has hookgate's hooks";
        return diagnoses.problem(Check::Wiring, message, how_to_wire(project));
    }
    for program in programs.iter().filter(|program| !resolves(program, project, env)) {
        diagnoses.problem(
            Check::Binary,
            format!("the hooks run {program}, which is not an executable here"),
            how_to_resolve(program, settings),
        );
    }
    diagnoses.ok_unless_reported(Check::Binary, format!("{} resolves", some_of(&programs, 3)));
    check_age(settings, diagnoses);
    check_events(settings, &wiring::wiring(), diagnoses);
}

/// The remedy for a program that cannot be found. It is for the file that names the program, since hooks in a
/// second file would not mend those that cannot start.
fn how_to_resolve(program: &str, settings: &Settings) -> String {
    let naming = settings.files.iter().find(|file| file.own_hooks.iter().any(|hook| hook.program == program));
    match naming.and_then(|file| file.scope) {
        Some(SettingsScope::Local) => {
            "run `hookgate init --local` again where you first ran it, to correct the path".to_owned()
        }
        Some(SettingsScope::User) => "run `hookgate init --user` again, to correct the path".to_owned(),
        Some(SettingsScope::Project) if program != PROGRAM => "run `hookgate init` again".to_owned(),
        _ => how_to_put_on_path(settings),
    }
}

pub fn how_to_put_on_path(settings: &Settings) -> String {
    let own_path = std::env::current_exe().unwrap_or_default();
    let folder = own_path.parent().unwrap_or(Path::new("hookgate's folder")).display();
    match settings.file_setting("PATH") {
        Some(file) => format!("put {folder} first in `env.PATH` in {}", file.name),
        None => format!("put {folder} first on the PATH that Claude Code starts with"),
    }
}

/// The remedy for a session that has no hooks.
pub fn how_to_wire(project: &Project) -> String {
    if project.start == project.root.path && project.start == project.root.tree() {
        return RUN_INIT.to_owned();
    }
    let top = if project.start == project.root.path { project.root.tree() } else { &project.root.path };
    format!(
        "Claude Code does not load a parent folder's settings: start it in {}, run `hookgate init --user`, \
         or make this folder a project of its own with `CLAUDE_PROJECT_DIR=. hookgate init`",
        top.display()
    )
}

fn check_age(settings: &Settings, diagnoses: &mut Diagnoses) {
    for file in settings.files.iter().filter(|file| file.is_outdated) {
        let remedy = match file.scope {
            Some(SettingsScope::Project) => "run `hookgate init` again",
            Some(SettingsScope::Local) => "run `hookgate init --local` again",
            Some(SettingsScope::User) => "run `hookgate init --user` again",
            None => "ask your administrator to copy them afresh from hooks.json.example",
        };
        let message = format!("hookgate's hooks in {} are not as this version writes them", file.name);
        diagnoses.note(Check::Wiring, message, remedy);
    }
}

fn check_events(settings: &Settings, wires: &[Wire], diagnoses: &mut Diagnoses) {
    let mut missing = BTreeSet::new();
    let mut doubled = BTreeSet::new();
    let mut doubled_in = BTreeSet::new();
    for RequiredEvent { event, tool } in
        wires.iter().filter(|wire| wire.job != Job::Notice).flat_map(required_events)
    {
        let serving = distinct(settings.hooks().filter(|hook| hook.sees(event, tool)));
        let mut places: Vec<_> = serving.iter().map(|hook| hook.file.as_str()).collect();
        places.extend(settings.has_plugin(PROGRAM).then_some("the hookgate plugin"));
        if places.is_empty() {
            missing.insert(tool.map_or(event.to_owned(), |tool| format!("{event} of {tool}")));
        } else if places.len() > 1 {
            doubled.insert(event);
            doubled_in.extend(places);
        }
    }
    if !missing.is_empty() {
        diagnoses.problem(
            Check::Wiring,
            format!("hookgate is not wired to {}", some_of(missing, 20)),
            RUN_INIT,
        );
    }
    if !doubled.is_empty() {
        diagnoses.problem(
            Check::Wiring,
            format!(
                "hookgate is wired more than once to {}, in {}",
                some_of(doubled, 5),
                some_of(doubled_in, 4)
            ),
            "keep one place, and run `hookgate uninstall [--user|--local]` for the others",
        );
    }
    diagnoses.ok_unless_reported(Check::Wiring, "every event that hookgate needs reaches it once");
}

/// The handlers that Claude Code really runs.
fn distinct<'a>(hooks: impl Iterator<Item = &'a OwnHook>) -> Vec<&'a OwnHook> {
    let mut kept: Vec<&OwnHook> = Vec::new();
    for hook in hooks {
        if !kept.iter().any(|earlier| earlier.is_same_command(hook)) {
            kept.push(hook);
        }
    }
    kept
}

/// Something that must reach hookgate.
struct RequiredEvent {
    event: &'static str,
    /// `None` where it needs every such event.
    tool: Option<&'static str>,
}

fn required_events(&Wire { event, matcher, .. }: &Wire) -> Vec<RequiredEvent> {
    let Some(matcher) = matcher.map(Matcher::new) else { return vec![RequiredEvent { event, tool: None }] };
    let tools = SAMPLE_TOOLS.iter().copied().filter(|tool| matcher.matches(tool));
    tools.map(|tool| RequiredEvent { event, tool: Some(tool) }).collect()
}

fn resolves(program: &str, project: &Project, env: &Env) -> bool {
    if !program.contains('/') {
        return env.is_on_path(program);
    }
    let root = &project.start;
    let home = env.home.as_deref().unwrap_or(Path::new(""));
    let path = with_variable(program, "CLAUDE_PROJECT_DIR", &root.to_string_lossy());
    let path = with_variable(&path, "HOME", &home.to_string_lossy());
    let path = path.strip_prefix("~/").map_or_else(|| root.join(&path), |rest| home.join(rest));
    crate::sys::files::is_executable(&path)
}
