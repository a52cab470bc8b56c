//! Script files, and the shells and interpreters that run them. A script is a command of its own.

use super::call::ProgramCall;
use crate::shell::analysis::CommandTraits;
use crate::shell::options::Options;
use crate::shell::text;

/// `sh`, `bash` and their kin.
pub fn shell(call: &mut ProgramCall) {
    let options = call.leading_options(["o", "O", "rcfile", "init-file"]);
    if options.has(["n"]) {
        return;
    }
    let run = |call: &mut ProgramCall, code: &str, arguments: &[&str]| {
        let mut scope = call.scope.child(arguments).run_by(call.name);
        options.values(["o", "O"]).iter().for_each(|name| scope.set_option(name, true));
        scope.exits_on_error = options.has(["e"]);
        call.shell_in(scope, code);
    };
    match &options.operands[..] {
        [code] if options.has(["c"]) => run(call, code, &[call.name]),
        [code, arguments @ ..] if options.has(["c"]) => run(call, code, arguments),
        [file, args @ ..] if !options.has(["s"]) => {
            let code = call.read(&[file]);
            call.only_reads = text::is_known(&code);
            as_script(call, file, args, |call| run(call, &code, &options.operands));
        }
        arguments => {
            let code = call.read(&[]);
            run(call, &code, &[&[call.name], arguments].concat());
        }
    }
}

/// A file that is started by its path, and followed if it is a shell script.
pub fn executable(call: &mut ProgramCall, file: &str) {
    let code = call.read(&[file]);
    if is_shell_script(&code) {
        call.only_reads = true;
        let scope = call.scope.child(&[&[file], call.args].concat());
        call.shell_in(scope.run_by(shell_of(&code).unwrap_or("sh")), &code);
    } else {
        call.may_do_anything();
    }
}

pub fn is_shell_script(code: &str) -> bool {
    if code.starts_with("#!") { shell_of(code).is_some() } else { !code.contains('\0') }
}

/// The shell that a script's first line names.
fn shell_of(code: &str) -> Option<&str> {
    let is_shell = |word: &&str| matches!(text::base_name(word), "sh" | "bash" | "dash" | "zsh" | "ksh");
    code.lines().next()?.strip_prefix("#!")?.split(' ').find(is_shell)
}

/// `node`, `php` and their kin.
pub fn interpreter(call: &mut ProgramCall) {
    let options = call.leading_options(["e", "eval", "p", "print", "r", "require", "import", "loader", "d"]);
    let has_inline_code =
        options.has(["e", "eval", "p", "print"]) || (call.name == "php" && options.has(["r"]));
    interpret(call, if has_inline_code { &[] } else { &options.operands });
}

/// Runs code that is not followed. `script` is its file and that file's arguments, or empty for other code.
pub fn interpret(call: &mut ProgramCall, script: &[&str]) {
    match script {
        [] | ["-", ..] => call.may_do_anything(),
        [file, args @ ..] => as_script(call, file, args, |call| call.may_do_anything()),
    }
}

/// Does `work` as the script `file`, a command that `call` starts.
fn as_script(call: &mut ProgramCall, file: &str, args: &[&str], work: impl FnOnce(&mut ProgramCall)) {
    if matches!(file, "-" | "/dev/stdin") {
        return work(call);
    }
    let recorder = &mut call.machine.recorder;
    recorder.begin_command(file, args, call.scope.cwd.as_deref());
    recorder.set_arguments(None, &Options::guess(args));
    work(call);
    call.machine.recorder.end_command(CommandTraits::SCRIPT);
}
