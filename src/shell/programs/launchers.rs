//! Programs with subcommands, of which some start another program.

use super::call::ProgramCall;
use super::wrappers;
use crate::shell::options::{Options, names};

/// `rtk`, which shortens what another program prints. A word that is no verb of its own is a program.
pub fn rtk(call: &mut ProgramCall) {
    let options = call.leading_options([]);
    let Some((&verb, args)) = options.operands.split_first() else { return call.only_reports() };
    let args: Vec<_> =
        args.iter().copied().filter(|arg| !matches!(*arg, "--ultra-compact" | "--skip-env")).collect();
    let start =
        |call: &mut ProgramCall, program: &[&str], args: &[&str]| call.start(&[program, args].concat());
    match verb {
        "proxy" => match &Options::leading(&args, []).operands[..] {
            [line] => call.shell(line, &["sh"]),
            command => call.start(command),
        },
        "err" | "test" | "summary" | "run" => {
            let own = Options::leading(&args, ["c", "command"]);
            let words = own.operands.join(" ");
            call.shell(own.value(["c", "command"]).unwrap_or(&words), &["sh"]);
        }
        "read" | "smart" | "json" | "log" => {
            let valued = names("l level m max-lines tail-lines model d depth");
            start(call, &["cat", "--"], &Options::parse(&args, valued).operands);
        }
        // It searches folders without being asked to.
        "grep" => start(call, &["grep", "-r"], &args),
        "lint" if args.first().is_some_and(|first| super::tools::lookup(first).is_some()) => {
            call.start(&args)
        }
        "lint" => start(call, &["eslint"], &args),
        // `rtk npm build` is short for `npm run build`.
        "npm" if args.first().is_some_and(|first| is_script_name(call, first)) => {
            start(call, &["npm", "run"], &args)
        }
        "gain" | "discover" | "deps" | "env" | "cc-economics" | "session" | "rewrite" | "help" => {
            call.only_reports()
        }
        "init" | "config" | "format" | "learn" | "hook" | "trust" => call.may_do_anything(),
        program => start(call, &[program], &args),
    }
}

fn is_script_name(call: &ProgramCall, word: &str) -> bool {
    !super::node::is_own_subcommand("pnpm", word) && word != "ci" && super::node::has_script(call, word)
}

/// `mise exec`, whose command follows the tools and `--`.
pub fn mise(call: &mut ProgramCall) {
    let options = call.options(names("C cd E env j jobs c command"));
    if let Some(folder) = options.value(["C", "cd"]) {
        call.enter(folder);
    }
    match (options.first(), options.value(["c", "command"]), options.dashes) {
        (Some("exec" | "x"), Some(code), _) => call.shell(code, &["sh"]),
        (Some("exec" | "x"), None, Some(own)) => call.start(options.after(own)),
        (Some("ls" | "list" | "current" | "which" | "where" | "version" | "doctor"), ..) => {
            call.only_reports()
        }
        _ => call.may_do_anything(),
    }
}

/// The managers of versions, environments and secrets, which start a command under `exec` or `run`.
pub fn environment(call: &mut ProgramCall) {
    // The verb, the options that take a value, and how many operands come before the command.
    let (verb, valued, skipped) = match call.name {
        "direnv" => ("exec", "", 1),
        "rustup" => ("run", "", 1),
        "fnm" => ("exec", "using", 0),
        "volta" => ("run", "node npm pnpm yarn env", 0),
        "conda" | "mamba" | "micromamba" => ("run", "n name p prefix cwd", 0),
        "op" => ("run", "env-file account", 0),
        "doppler" => ("run", "p project c config t token command", 0),
        "dotenvx" => ("run", "f env-file e env convention", 0),
        _ => ("exec", "", 0),
    };
    let Some(args) = call.args.strip_prefix(&[verb]) else {
        return match call.args {
            ["list" | "versions" | "version" | "current" | "which" | "status" | "show", ..] => {
                call.only_reports()
            }
            _ => call.may_do_anything(),
        };
    };
    let options = Options::leading(args, names(valued));
    call.set_arguments(Some(verb), &options);
    if let Some(folder) = options.value(["cwd"]) {
        call.enter(folder);
    }
    match options.value(["command"]) {
        Some(code) => call.shell(code, &["sh"]),
        None => call.start(options.after(skipped)),
    }
}

/// `corepack`, which starts a package manager such as `yarn@4`.
pub fn corepack(call: &mut ProgramCall) {
    let is_manager =
        |word: &str| matches!(word.split('@').next(), Some("npm" | "npx" | "pnpm" | "pnpx" | "yarn"));
    match &call.leading_options([]).operands[..] {
        [manager, args @ ..] if is_manager(manager) => wrappers::start_package(call, manager, args),
        _ => call.may_do_anything(),
    }
}

/// `dotenv`, of Node, Ruby or Python. The last has verbs, and needs `run` before a command.
pub fn dotenv(call: &mut ProgramCall) {
    let options = call.leading_options(["e", "f", "file", "v", "p"]);
    match &options.operands[..] {
        ["run", rest @ ..] => call.start(&Options::leading(rest, []).operands),
        ["set" | "unset", ..] => call.output(options.value(["f", "file"]).unwrap_or(".env")),
        [] | ["get" | "list", ..] => call.only_reports(),
        // The word after `-c` names an environment.
        [_, "--", command @ ..] if options.has(["c"]) => call.start(command),
        command => call.start(command),
    }
}
