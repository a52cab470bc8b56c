//! npm, pnpm, yarn and bun.

mod manifest;
pub mod package_scripts;
mod workspaces;

use self::manifest::Package;
pub use self::package_scripts::{concurrently, run_all};
use self::workspaces::Selection;
use super::call::ProgramCall;
use super::packages::{edit_manifest, edit_project};
use super::{tools, wrappers};
use crate::shell::WriteKind;
use crate::shell::options::{Options, names};

/// The options of a package manager that take a value.
fn valued(manager: &str) -> Vec<&'static str> {
    let mut valued = names(
        "prefix C dir cwd filter filter-prod F workspace registry package loglevel omit include cache reporter
         tag pack-destination network-timeout userconfig globalconfig location access otp before depth
         install-strategy script-shell workspace-concurrency store-dir cache-folder modules-folder mutex",
    );
    if manager == "npm" {
        valued.extend(["w", "c", "call"]);
    }
    valued
}

pub fn package_manager(call: &mut ProgramCall) {
    let valued = valued(call.name);
    let all = call.options(&valued);
    let mut own = Options::leading(call.args, &valued);
    let verb = own.first().unwrap_or_default();
    let passes_on = matches!(verb, "exec" | "dlx" | "x" | "run" | "run-script");
    if passes_on {
        let rest = Options::leading(own.after(1), &valued);
        own.continue_with(1, rest);
    }
    // npm takes its options from anywhere before `--`. The others leave to a script what follows its name.
    let is_script = !is_own_subcommand(call.name, verb) || verb.starts_with("workspace");
    let options = if call.name != "npm" && (passes_on || is_script) { &own } else { &all };
    if let Some(folder) = options.value(["prefix", "C", "dir", "cwd"]) {
        call.enter(folder);
    }
    let selection = Selection::of(call, options);
    match (call.name, &options.operands[..]) {
        _ if options.has(["h", "help"]) && !passes_on => call.only_reports(),
        (_, []) if options.has(["v", "version"]) => call.only_reports(),
        (_, ["exec" | "dlx" | "x", ..]) => selection.in_each(call, |call| execute(call, &own)),
        ("yarn", ["workspace", name, command @ ..]) => start_yarn(call, &Selection::named(name), command),
        ("yarn", ["workspaces", "run", command @ ..]) => start_yarn(call, &Selection::all(), command),
        ("yarn", ["workspaces", "foreach", rest @ ..]) => {
            let each = Options::leading(rest, ["include", "exclude", "from", "j", "jobs"]);
            start_yarn(call, &Selection::of_foreach(&each), &each.operands);
        }
        _ if is_query(call.name, &all) => call.only_reports(),
        _ => match script_and_arguments(call.name, &options.operands) {
            Some((script, args)) => run_script(call, options, &selection, script, args),
            None => {
                if !options.has(["g", "global", "dry-run", "no-save", "check"]) {
                    selection.in_each(call, |call| change_packages(call, options));
                }
                call.may_do_anything();
            }
        },
    }
}

fn is_query(manager: &str, options: &Options) -> bool {
    match options.operands[..] {
        [verb, ..] if !is_own_subcommand(manager, verb) => false,
        ["ls" | "ll" | "list" | "view" | "info" | "show" | "outdated" | "why" | "explain", ..] => true,
        ["root" | "prefix" | "bin" | "help" | "search" | "whoami" | "ping" | "query" | "licenses", ..] => {
            true
        }
        ["config" | "pkg", "get" | "list" | "ls", ..] | ["pm", "ls" | "bin", ..] => true,
        ["workspaces", "list" | "info"] | ["run" | "run-script"] => true,
        ["audit"] => !options.has(["fix"]),
        _ => false,
    }
}

/// The script that a package manager's operands ask for, and the arguments for it.
fn script_and_arguments<'w>(manager: &str, operands: &'w [&'w str]) -> Option<(&'w str, &'w [&'w str])> {
    let (script, args) = match operands {
        ["run" | "run-script", script, args @ ..] => (*script, args),
        ["t" | "tst", args @ ..] if matches!(manager, "npm" | "pnpm") => ("test", args),
        [script @ ("test" | "start" | "stop" | "restart"), args @ ..] if manager == "npm" => (*script, args),
        [script, args @ ..] if !is_own_subcommand(manager, script) => (*script, args),
        _ => return None,
    };
    Some((script, args.strip_prefix(&["--"]).unwrap_or(args)))
}

fn run_script(call: &mut ProgramCall, options: &Options, selection: &Selection, name: &str, args: &[&str]) {
    let mark = call.machine.recorder.mark();
    let with_hooks = !options.has(["ignore-scripts"]);
    call.only_reads = true;
    let run_here = |call: &mut ProgramCall| match Package::around(call) {
        Some(package) if package.script(name).is_some() => {
            package_scripts::run(call, &package, name, args, with_hooks)
        }
        // Of several packages, those that lack the script are passed over.
        Some(_) if selection.is_given() && !is_installed(call, name) => {}
        _ if call.name != "npm" && is_installed(call, name) => call.start(&[&[name], args].concat()),
        _ => call.may_do_anything(),
    };
    if !selection.in_each_found(call, run_here) {
        call.may_do_anything();
    }
    package_scripts::leave_out_output(call, name, mark);
    // Even if the script's program is not known, these flags mean the same to every linter.
    let asks_to_edit = call.args.iter().any(|arg| matches!(*arg, "--fix" | "--write"));
    if asks_to_edit && package_scripts::is_all_unknown(call, mark) {
        selection.in_each(call, |call| edit_project(call, "package.json"));
    }
}

/// Whether the package around the program's folder has the script `name`.
pub fn has_script(call: &ProgramCall, name: &str) -> bool {
    Package::around(call).is_some_and(|package| package.script(name).is_some())
}

/// Whether `name` is a program that a package has brought, which stands in for a missing script.
fn is_installed(call: &ProgramCall, name: &str) -> bool {
    let mut folders = call.scope.cwd.iter().flat_map(|cwd| cwd.ancestors());
    let has_it = |folder: &std::path::Path| {
        call.machine.disk.kind(&folder.join("node_modules/.bin").join(name)).exists()
    };
    tools::lookup(name).is_some() || matches!(name, "tsc" | "rimraf") || folders.any(has_it)
}

/// `exec`, `dlx` and `x`.
fn execute(call: &mut ProgramCall, options: &Options) {
    call.only_reads = true;
    match (options.value(["c", "call"]), &options.operands[..]) {
        (Some(code), _) => call.shell(code, &["sh"]),
        (None, [_, words @ ..]) if options.has(["c", "shell-mode"]) => call.shell(&words.join(" "), &["sh"]),
        (None, ["exec", command @ ..]) if call.name != "npm" => call.start(command),
        (None, [_, package, args @ ..]) => {
            wrappers::start_package(call, package, args.strip_prefix(&["--"]).unwrap_or(args))
        }
        _ => call.may_do_anything(),
    }
}

fn start_yarn(call: &mut ProgramCall, selection: &Selection, args: &[&str]) {
    call.only_reads = true;
    selection.in_each(call, |call| call.start(&[&["yarn"], args].concat()));
}

fn change_packages(call: &mut ProgramCall, options: &Options) {
    let lock = match call.name {
        "npm" => "package-lock.json",
        "pnpm" => "pnpm-lock.yaml",
        name => &format!("{name}.lock"),
    };
    match options.operands[..] {
        ["init"] | ["pkg", "set" | "delete", ..] | ["audit", "fix"] => edit_manifest(call, "package.json"),
        ["audit"] if options.has(["fix"]) => edit_manifest(call, "package.json"),
        ["add" | "install" | "i" | "remove" | "rm" | "uninstall" | "un", _, ..] => {
            edit_manifest(call, "package.json")
        }
        ["version", _, ..] => {
            edit_manifest(call, "package.json");
            if call.name != "yarn" && !options.has(["no-git-tag-version", "git-tag-version"]) {
                call.start(&["git", "commit"]);
            }
        }
        ["update" | "up" | "upgrade" | "dedupe", ..] => edit_manifest(call, lock),
        _ if options.has(["package-lock-only", "lockfile-only"]) => edit_manifest(call, lock),
        ["pack", ..] => call.write(options.value(["pack-destination"]).unwrap_or("."), WriteKind::Within),
        ["create" | "init", _, ..] => call.write(options.paths_after(2)[0], WriteKind::Within),
        _ => {}
    }
}

/// Whether `word` is a subcommand of the package manager itself, which comes before a script of that name.
#[rustfmt::skip]
pub fn is_own_subcommand(manager: &str, word: &str) -> bool {
    let is_shared = matches!(word,
        "add" | "install" | "remove" | "link" | "unlink" | "init" | "create" | "run" | "exec" | "publish"
        | "outdated" | "audit" | "why" | "info" | "help" | "upgrade" | "patch"
    );
    is_shared || match manager {
        "pnpm" => matches!(word,
            "i" | "rm" | "un" | "uninstall" | "up" | "update" | "ln" | "import" | "rebuild" | "rb" | "prune"
            | "fetch" | "dedupe" | "dlx" | "list" | "ls" | "ll" | "licenses" | "pack" | "store" | "root"
            | "bin" | "config" | "env" | "setup" | "deploy" | "doctor" | "view" | "version" | "pkg"
            | "run-script" | "approve-builds" | "patch-commit" | "self-update" | "login" | "whoami"
        ),
        "yarn" => matches!(word,
            "up" | "dlx" | "dedupe" | "list" | "licenses" | "pack" | "bin" | "config" | "cache" | "check"
            | "global" | "import" | "node" | "npm" | "plugin" | "rebuild" | "set" | "version" | "versions"
            | "workspace" | "workspaces" | "upgrade-interactive" | "login"
        ),
        "bun" => matches!(word, "i" | "a" | "rm" | "update" | "x" | "pm" | "test" | "build" | "repl"),
        _ => true,
    }
}
