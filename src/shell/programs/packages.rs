//! Build tools and package managers. They run the project's code, so what is noted is only their sure part.

use super::call::ProgramCall;
use super::{scripts, wrappers};
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, names};
use crate::shell::text;

/// The nearest folder, from the current one upwards, that holds `manifest`.
fn project_folder(call: &ProgramCall, manifest: &str) -> String {
    let folders = call.scope.cwd.iter().flat_map(|cwd| cwd.ancestors());
    let mut folders = folders.map(|folder| folder.display().to_string());
    folders
        .find(|folder| call.kind(&text::joined(folder, manifest)) == PathKind::File)
        .unwrap_or_else(|| ".".to_owned())
}

pub fn edit_manifest(call: &mut ProgramCall, manifest: &str) {
    call.write(&text::joined(&project_folder(call, manifest), manifest), WriteKind::File);
}

pub fn edit_project(call: &mut ProgramCall, manifest: &str) {
    call.write(&project_folder(call, manifest), WriteKind::Within);
}

pub fn cargo(call: &mut ProgramCall) {
    let toolchains = usize::from(call.args.first().is_some_and(|first| first.starts_with('+')));
    let options = call.adopt(Options::parse(
        &call.args[toolchains..],
        ["C", "Z", "config", "color", "manifest-path", "p", "package", "name", "vcs", "edition"],
    ));
    let mut operands = options.operands.iter().copied();
    if let Some(folder) = options.value(["C"]) {
        call.enter(folder);
    }
    if let Some(manifest) = options.value(["manifest-path"]) {
        call.enter(text::dir_name(manifest));
    }
    let only_checks =
        call.args.iter().any(|arg| matches!(*arg, "--check" | "--dry-run" | "--help" | "-h" | "--version"));
    let prints =
        call.args.contains(&"--emit=stdout") || call.args.windows(2).any(|pair| pair == ["--emit", "stdout"]);
    match (operands.next().unwrap_or("help"), operands.next()) {
        ("help" | "version" | "locate-project" | "search", _) => return call.only_reports(),
        ("tree" | "metadata" | "pkgid", _) if keeps_lock_file(call, &options) => return call.only_reports(),
        ("fmt", _) if only_checks || prints => return call.only_reports(),
        _ if only_checks => {}
        ("fmt" | "fix", _) | ("insta", Some("accept")) => edit_project(call, "Cargo.toml"),
        ("clippy" | "machete" | "insta", _) if options.has(["fix", "accept"]) => {
            edit_project(call, "Cargo.toml")
        }
        ("sort", _) if options.has(["c", "p", "print"]) => {}
        ("add" | "remove" | "rm" | "upgrade" | "sort" | "set-version", _) => {
            edit_manifest(call, "Cargo.toml")
        }
        ("update" | "generate-lockfile", _) => edit_manifest(call, "Cargo.lock"),
        ("new" | "init", folder) => call.write(folder.unwrap_or("."), WriteKind::Within),
        ("vendor", folder) => call.write(folder.unwrap_or("vendor"), WriteKind::Within),
        _ => {}
    }
    call.may_do_anything();
}

/// Whether cargo can resolve the dependencies without writing `Cargo.lock`.
fn keeps_lock_file(call: &ProgramCall, options: &Options) -> bool {
    let modified = |name| {
        let path = call.path(&text::joined(&project_folder(call, name), name))?;
        call.machine.disk.modified(&path)
    };
    // A checkout writes the two files within a moment of each other, in either order.
    let is_current = match (modified("Cargo.toml"), modified("Cargo.lock")) {
        (Some(manifest), Some(lock)) => manifest.seconds_since(lock) == 0,
        _ => false,
    };
    is_current || options.has(["locked", "frozen", "no-deps"])
}

pub fn go(call: &mut ProgramCall) {
    let valued = [
        "C",
        "o",
        "coverprofile",
        "cpuprofile",
        "memprofile",
        "trace",
        "run",
        "bench",
        "tags",
        "ldflags",
        "gcflags",
        "mod",
    ];
    let options = call.adopt(Options::unbundled(call.args, valued));
    // Only as the first option does `-C` name a folder.
    if let Some(folder) = options.value(["C"])
        && call.args[0].trim_start_matches('-').starts_with('C')
    {
        call.enter(folder);
    }
    match options.operands[..] {
        ["version" | "env" | "doc" | "help", ..] => return call.only_reports(),
        ["vet" | "list", ..] | ["mod", "graph" | "why" | "verify", ..]
            if !options.has(["vettool", "toolexec", "fix"]) && options.value(["mod"]) != Some("mod") =>
        {
            return call.only_reports();
        }
        ["run", package, ..] if package.contains('@') => {
            let own = call.args.iter().skip_while(|arg| **arg != package).skip(1);
            return wrappers::start_package(call, package, &own.copied().collect::<Vec<_>>());
        }
        _ if options.has(["n", "diff", "print"]) => {}
        ["build" | "test", ..] | ["tool", "cover", ..] => {
            for name in options.values(["o", "coverprofile", "cpuprofile", "memprofile", "trace"]) {
                call.write(name, if name.ends_with('/') { WriteKind::Within } else { WriteKind::File });
            }
        }
        _ if options.has(["json"]) => {}
        ["fmt" | "fix", ..] => call.write(".", WriteKind::Within),
        ["get", ..] | ["mod", "tidy" | "init" | "edit" | "vendor", ..] => edit_manifest(call, "go.mod"),
        ["work", "init" | "use" | "edit" | "sync", ..] => edit_manifest(call, "go.work"),
        _ => {}
    }
    call.may_do_anything();
}

/// uv, poetry, bundler and their kin.
pub fn project(call: &mut ProgramCall) {
    let valued = [
        "directory",
        "C",
        "project",
        "with",
        "python",
        "p",
        "group",
        "extra",
        "package",
        "from",
        "env-file",
        "o",
        "output",
        "output-file",
        "bump",
    ];
    let options = Options::leading(call.args, valued);
    let all = call.options(valued);
    if let Some(folder) = options.value(["directory", "C"]) {
        call.enter(folder);
    }
    let (manifest, lock) = match call.name {
        "bundle" => ("Gemfile", "Gemfile.lock".to_owned()),
        "pipenv" => ("Pipfile", "Pipfile.lock".to_owned()),
        name => ("pyproject.toml", format!("{name}.lock")),
    };
    match &options.operands[..] {
        ["run" | "exec", rest @ ..] | ["tool", "run", rest @ ..] => {
            call.start(&Options::leading(rest, valued).operands)
        }
        ["pip", "list" | "show" | "freeze" | "check" | "tree", ..]
        | ["python" | "tool", "list" | "dir", ..] => {
            return call.only_reports();
        }
        ["show" | "list" | "check", ..] | ["env", "info" | "list", ..] if call.name == "poetry" => {
            return call.only_reports();
        }
        _ if all.has(["dry-run", "check", "locked", "help", "global"]) => {}
        ["add" | "remove", ..] => edit_manifest(call, manifest),
        ["install" | "uninstall", ..] if call.name == "pipenv" && all.operands.len() > 1 => {
            edit_manifest(call, manifest)
        }
        ["version", ..] if all.operands.len() > 1 || all.has(["bump"]) => edit_manifest(call, manifest),
        ["lock" | "update", ..] => edit_manifest(call, &lock),
        ["sync", ..] if all.has(["U", "upgrade", "P", "upgrade-package"]) => edit_manifest(call, &lock),
        ["init", ..] => call.write(all.paths_after(1)[0], WriteKind::Within),
        ["python", "pin", _, ..] => call.output(".python-version"),
        ["export", ..] | ["pip", "compile", ..] => {
            all.values(["o", "output", "output-file"]).iter().for_each(|name| call.output(name))
        }
        _ => {}
    }
    call.may_do_anything();
}

pub fn pip(call: &mut ProgramCall) {
    let options = call.options(names(
        "python log proxy retries timeout trusted-host cert client-cert cache-dir exists-action r requirement
         c constraint e editable t target i index-url extra-index-url f find-links prefix root format",
    ));
    match options.operands[..] {
        _ if options.has(["log"]) => call.may_do_anything(),
        _ if options.has(["h", "help"]) => call.only_reports(),
        [] | ["list" | "show" | "freeze" | "check" | "index" | "inspect" | "debug" | "help", ..] => {
            call.only_reports()
        }
        ["config" | "cache", "list" | "get" | "dir" | "info", ..] => call.only_reports(),
        _ => call.may_do_anything(),
    }
}

pub fn python(call: &mut ProgramCall) {
    let flags =
        call.args.iter().take_while(|arg| arg.starts_with('-') && !matches!(**arg, "-m" | "-c")).count();
    let options = call.leading_options(["c", "m", "W", "X"]);
    match &call.args[flags..] {
        ["-m", "json.tool", args @ ..] => {
            call.only_reports();
            Options::parse(args, ["indent"]).after(1).iter().for_each(|name| call.output(name));
        }
        ["-m", "venv", args @ ..] => Options::parse(args, ["prompt"])
            .operands
            .iter()
            .for_each(|name| call.write(name, WriteKind::Within)),
        ["-m", command @ ..] => {
            call.only_reads = true;
            call.start(command);
        }
        _ if options.has(["c", "m"]) => call.may_do_anything(),
        _ => scripts::interpret(call, &options.operands),
    }
}
