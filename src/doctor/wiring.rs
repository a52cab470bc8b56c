//! Whether every event that hookgate needs reaches it, exactly once.

use std::collections::BTreeSet;
use std::path::Path;

use super::Chart;
use super::settings::{OwnHook, Settings, with_project_dir};
use crate::env::Env;
use crate::hook::protocol::{Event, Matched};
use crate::lint::Matcher;
use crate::project::Project;
use crate::settings::wiring::{self, PROGRAM};
use crate::words::some_of;

/// One tool for each kind of call that a rule looks at.
const SAMPLE_TOOLS: [&str; 4] = ["Bash", "Edit", "Write", "Agent"];

pub fn check(settings: &Settings, project: &Project, env: &Env, chart: &mut Chart) {
    let by_plugin = settings.plugins.iter().any(|plugin| plugin == PROGRAM);
    let programs: BTreeSet<_> = settings
        .hooks
        .iter()
        .map(|hook| hook.words[0].as_str())
        .chain(by_plugin.then_some(PROGRAM))
        .collect();
    for program in &programs {
        if !resolves(program, project, env) {
            let remedy = "put hookgate on PATH, or run `hookgate init --local`, which writes its full path";
            chart.problem(
                "binary",
                format!("the hooks run {program}, which is not an executable here"),
                remedy,
            );
        }
    }
    if programs.is_empty() {
        return chart.problem(
            "wiring",
            "no settings file that loads has hookgate's hooks".to_owned(),
            "run `hookgate init`",
        );
    }
    chart.otherwise("binary", format!("{} resolves", some_of(&programs, 3)));

    let (mut missing, mut doubled, mut places) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for wire in wiring::wiring(project.config.gate.timeout) {
        let wanted = Matcher::new(wire.matcher.unwrap_or_default());
        let tools =
            SAMPLE_TOOLS.into_iter().filter(|tool| wire.matcher.is_some() && wanted.matches(tool)).map(Some);
        for tool in tools.chain(wire.matcher.is_none().then_some(None)) {
            let serving = settings.hooks.iter().filter(|hook| hook.event == wire.event && sees(hook, tool));
            let files: Vec<_> = serving
                .map(|hook| hook.file.as_str())
                .chain(by_plugin.then_some("the hookgate plugin"))
                .collect();
            match files.len() {
                0 => missing
                    .extend([tool.map_or(wire.event.to_owned(), |tool| format!("{} of {tool}", wire.event))]),
                1 => {}
                _ => {
                    doubled.insert(wire.event);
                    places.extend(files);
                }
            }
        }
    }
    if !missing.is_empty() {
        chart.problem(
            "wiring",
            format!("hookgate is not wired to {}", some_of(missing, 20)),
            "run `hookgate init`",
        );
    }
    if !doubled.is_empty() {
        let message =
            format!("hookgate is wired more than once to {}, in {}", some_of(doubled, 5), some_of(places, 4));
        chart.problem(
            "wiring",
            message,
            "keep one place, and run `hookgate uninstall [--user|--local]` for the others",
        );
    }
    chart.otherwise("wiring", "every event that hookgate needs is wired once");
}

/// With no tool, whether it sees every such event.
pub fn sees(hook: &OwnHook, tool: Option<&str>) -> bool {
    let matcher = Matcher::new(&hook.matcher);
    let is_ignored = Event::named(hook.event).is_some_and(|event| event.matched() == Matched::Nothing);
    tool.map_or(is_ignored || matches!(matcher, Matcher::Everything), |tool| matcher.matches_tool(tool))
}

fn resolves(program: &str, project: &Project, env: &Env) -> bool {
    if !program.contains('/') {
        return env.is_on_path(program);
    }
    let home = env.home.as_deref().unwrap_or(Path::new("")).to_string_lossy();
    let path = with_project_dir(program, &project.root.path.to_string_lossy())
        .replace("${HOME}", &home)
        .replace("$HOME", &home);
    let path = path.strip_prefix("~/").map_or(path.clone(), |rest| format!("{home}/{rest}"));
    crate::files::is_executable(&project.root.path.join(path))
}
