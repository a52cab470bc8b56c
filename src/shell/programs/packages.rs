//! Build tools and package managers. They run the project's code, so what is noted is only their sure part.

use super::call::Call;
use super::wrappers;
use crate::shell::WriteKind;
use crate::shell::disk::Kind;
use crate::shell::options::Options;
use crate::shell::text::{self, ANYTHING};

/// The nearest folder, from the current one upwards, that holds `manifest`.
fn project_folder(call: &Call, manifest: &str) -> String {
    let folders = call.scope.cwd.iter().flat_map(|cwd| cwd.ancestors());
    let mut folders = folders.map(|folder| folder.display().to_string());
    folders
        .find(|folder| call.kind(&text::joined(folder, manifest)) == Kind::File)
        .unwrap_or_else(|| ".".to_owned())
}

fn edit_manifest(call: &mut Call, manifest: &str) {
    call.write(&text::joined(&project_folder(call, manifest), manifest), WriteKind::File);
}

pub fn cargo(call: &mut Call) {
    let options = call.options("C Z config color manifest-path p package name vcs edition");
    let mut operands = options.operands.iter().copied().skip_while(|operand| operand.starts_with('+'));
    options.value("C").into_iter().for_each(|folder| call.enter(folder));
    options.value("manifest-path").into_iter().for_each(|manifest| call.enter(text::dir_name(manifest)));
    let only_checks = call.args.iter().any(|arg| text::listed("--check --dry-run --help -h", arg));
    match operands.next().unwrap_or("help") {
        "help" | "version" | "locate-project" | "search" => return call.print(ANYTHING),
        "fmt" if only_checks => return call.print(ANYTHING),
        _ if only_checks => {}
        "fmt" | "fix" => call.write(&project_folder(call, "Cargo.toml"), WriteKind::Within),
        "clippy" if options.has("fix") => call.write(&project_folder(call, "Cargo.toml"), WriteKind::Within),
        "add" | "remove" | "rm" | "upgrade" => edit_manifest(call, "Cargo.toml"),
        "update" | "generate-lockfile" => edit_manifest(call, "Cargo.lock"),
        "new" | "init" => call.write(operands.next().unwrap_or("."), WriteKind::Within),
        _ => {}
    }
    call.opaque();
}

pub fn go(call: &mut Call) {
    match call.args {
        ["version" | "env" | "doc" | "help", ..] => return call.print(ANYTHING),
        _ if call.args.iter().any(|arg| text::listed("-n -diff -json -print", arg)) => {}
        ["fmt" | "fix", ..] => call.write(".", WriteKind::Within),
        ["get", ..] | ["mod", "tidy" | "init" | "edit" | "vendor", ..] => edit_manifest(call, "go.mod"),
        _ => {}
    }
    call.opaque();
}

/// npm, pnpm, yarn and bun.
pub fn node(call: &mut Call) {
    const VALUED: &str = "prefix C dir cwd filter F workspace registry package";
    let (leading, options) = (Options::leading(call.args, VALUED), call.options(VALUED));
    options.value("prefix C dir cwd").into_iter().for_each(|folder| call.enter(folder));
    let saves = !options.has("g global dry-run no-save help");
    let changes = "add install i remove rm uninstall un update up upgrade version";
    match (&leading.operands[..], &options.operands[..]) {
        (["exec" | "dlx" | "x", rest @ ..], _) => {
            if let [package, args @ ..] = &Options::leading(rest, VALUED).operands[..] {
                return wrappers::start_package(call, package, args);
            }
        }
        ([tool, ..], _) if call.name != "npm" && super::tools::lookup(tool).is_some() => {
            return call.start(&leading.operands);
        }
        (_, ["ls" | "list" | "view" | "info" | "outdated" | "why" | "root" | "help", ..]) => {
            return call.print(ANYTHING);
        }
        (_, ["init", ..] | ["pkg", "set" | "delete", ..] | ["audit", "fix"]) if saves => {
            edit_manifest(call, "package.json")
        }
        (_, [verb, _, ..]) if saves && text::listed(changes, verb) => edit_manifest(call, "package.json"),
        _ => {}
    }
    call.opaque();
}

/// uv, poetry, bundler and their kin.
pub fn project(call: &mut Call) {
    const VALUED: &str = "directory C project with python p group extra package from env-file";
    let options = Options::leading(call.args, VALUED);
    options.value("directory C").into_iter().for_each(|folder| call.enter(folder));
    let (manifest, lock) = match call.name {
        "bundle" => ("Gemfile", "Gemfile.lock".to_owned()),
        "pipenv" => ("Pipfile", "Pipfile.lock".to_owned()),
        name => ("pyproject.toml", format!("{name}.lock")),
    };
    match &options.operands[..] {
        ["run" | "exec", rest @ ..] | ["tool", "run", rest @ ..] => {
            call.start(&Options::leading(rest, VALUED).operands)
        }
        _ if call.options(VALUED).has("dry-run check locked help") => {}
        ["add" | "remove", ..] => edit_manifest(call, manifest),
        ["lock" | "update", ..] => edit_manifest(call, &lock),
        ["init", ..] => call.write(call.options(VALUED).paths_after(1)[0], WriteKind::Within),
        _ => {}
    }
    call.opaque();
}

pub fn python(call: &mut Call) {
    let flags =
        call.args.iter().take_while(|arg| arg.starts_with('-') && !matches!(**arg, "-m" | "-c")).count();
    match &call.args[flags..] {
        ["-m", "json.tool", args @ ..] => {
            call.print(ANYTHING);
            Options::parse(args, "indent").after(1).iter().for_each(|name| call.output(name));
        }
        ["-m", "venv", args @ ..] => Options::parse(args, "prompt")
            .operands
            .iter()
            .for_each(|name| call.write(name, WriteKind::Within)),
        ["-m", command @ ..] => call.start(command),
        _ => call.opaque(),
    }
}
