//! The scripts of `package.json`, and the programs that run several of them.

use std::path::{Path, PathBuf};

use super::manifest::Package;
use crate::secrets::has_secret_name;
use crate::shell::options::names;
use crate::shell::programs::call::ProgramCall;
use crate::shell::{Effect, Repo, text};

/// Holds a line for each script that is running: its name, a NUL and its folder. No shell can spell this name.
const RUNNING: &str = "running scripts";

/// Runs the script `name`, and with `with_hooks` those named `pre…` and `post…` around it.
pub fn run(call: &mut ProgramCall, package: &Package, name: &str, args: &[&str], with_hooks: bool) {
    call.runs_package_script = true;
    let running = call.scope.get(RUNNING).unwrap_or_default();
    let entry = format!("{name}\0{}", package.folder.display());
    if running.lines().any(|line| line == entry) {
        return call.may_do_anything();
    }
    let mut scope = call.scope.at(Some(package.folder.clone()));
    scope.export(RUNNING, &format!("{running}{entry}\n"));
    if let Some(cwd) = &call.scope.cwd {
        scope.export("INIT_CWD", &cwd.to_string_lossy());
    }
    // Yarn has no such hooks since its second version, which has this file of settings.
    let has_settings = |folder: &Path| call.machine.disk.kind(&folder.join(".yarnrc.yml")).exists();
    let with_hooks = with_hooks && !(call.name == "yarn" && package.folder.ancestors().any(has_settings));
    for prefix in ["pre", "", "post"] {
        let Some(code) = package.script(&format!("{prefix}{name}")) else { continue };
        if prefix.is_empty() && !args.is_empty() {
            call.shell_in(scope.child(&[&["sh"], args].concat()), &format!("{code} \"$@\""));
        } else if prefix.is_empty() || with_hooks {
            call.shell_in(scope.child(&["sh"]), code);
        }
    }
}

/// Whether `call` is part of a package script.
pub fn is_running(call: &ProgramCall) -> bool {
    call.scope.get(RUNNING).is_some_and(|running| !running.is_empty() && text::is_known(running))
}

/// Whether a script of this name builds or checks the project.
fn is_routine(name: &str) -> bool {
    let first_word = name.split([':', '-', '\0']).next().unwrap_or_default();
    matches!(first_word, "build" | "compile" | "test" | "lint" | "check" | "typecheck" | "type" | "coverage")
}

/// Turns what a routine script has done to its own output since `mark` into an unknown effect. A build that
/// clears `lib` makes it again, which its text does not show.
pub fn leave_out_output(call: &mut ProgramCall, name: &str, mark: usize) {
    // The outermost one does it for all, so that git is asked once.
    let is_nested = call.scope.get(RUNNING).is_some_and(|running| running.lines().any(is_routine));
    if !is_routine(name) || is_nested {
        return;
    }
    let written = call.machine.recorder.effects_since(mark).filter_map(written_path);
    let written = written.filter(|path| !has_secret_name(path)).map(Path::to_owned);
    let (mut output, lasting): (Vec<_>, Vec<_>) = written.partition(|path| is_passing(call, path));
    output.extend(ignored(call, lasting).unwrap_or_default());
    if !output.is_empty() {
        let is_output = |path: &Path| output.iter().any(|other| other == path);
        call.machine.recorder.retain_since(mark, |effect| !written_path(effect).is_some_and(is_output));
        call.may_do_anything();
    }
}

/// Whether something unknown has happened since `mark`, and no write is known.
pub fn is_all_unknown(call: &ProgramCall, mark: usize) -> bool {
    let effects = || call.machine.recorder.effects_since(mark);
    // An unknown effect is listed once, so it may stand before the mark.
    let mut all = call.machine.recorder.effects_since(0);
    all.any(|effect| matches!(effect, Effect::Unknown(_))) && effects().find_map(written_path).is_none()
}

fn written_path(effect: &Effect) -> Option<&Path> {
    match effect {
        Effect::Write(write) => Some(&write.path),
        _ => None,
    }
}

/// Whether `path` is there neither before the call nor by now.
fn is_passing(call: &ProgramCall, path: &Path) -> bool {
    !call.machine.disk.kind(path).exists() && !call.machine.disk.was_there(path)
}

/// Those of `paths` that git ignores.
fn ignored(call: &ProgramCall, mut paths: Vec<PathBuf>) -> Option<Vec<PathBuf>> {
    let disk = &call.machine.disk;
    let Repo::WorkTree(root) = disk.repo_holding(call.scope.cwd.as_deref()?) else { return None };
    paths.retain(|path| path.starts_with(&root) && *path != root);
    if paths.is_empty() {
        return None;
    }
    // What is not there yet may become a folder.
    let as_asked = |path: &PathBuf| if disk.was_there(path) { path.clone() } else { path.join("") };
    let asked: Vec<_> = paths.iter().map(as_asked).collect();
    disk.repository_to_ask(&root)?.ignored(&asked).ok()
}

/// `npm-run-all`, `run-s` and `run-p`, whose operands name scripts.
pub fn run_all(call: &mut ProgramCall) {
    let options = call.options(["max-parallel", "npm-path"]);
    let Some(package) = Package::around(call) else { return call.may_do_anything() };
    for task in &options.operands[..options.dashes.unwrap_or(options.operands.len())] {
        let mut words = task.split_whitespace();
        // A colon divides a script's name as a slash does a path.
        let pattern = words.next().unwrap_or_default().replace(':', "/");
        let args: Vec<_> = words.collect();
        let is_named = |name: &&str| fast_glob::glob_match(&pattern, name.replace(':', "/"));
        let scripts: Vec<_> = package.script_names().filter(is_named).collect();
        if scripts.is_empty() {
            call.may_do_anything();
        }
        scripts.iter().for_each(|name| run(call, &package, name, &args, true));
    }
}

/// `concurrently`, whose operands are commands. `npm:lint` is short for `npm run lint`.
pub fn concurrently(call: &mut ProgramCall) {
    let options = call.options(names(
        "n names c prefix-colors p prefix m max-processes s success restart-tries restart-after hide",
    ));
    for command in &options.operands {
        match command.split_once(':') {
            Some((manager @ ("npm" | "pnpm" | "yarn" | "bun"), script)) => {
                call.shell(&format!("{manager} run {script}"), &["sh"])
            }
            _ => call.shell(command, &["sh"]),
        }
    }
}
