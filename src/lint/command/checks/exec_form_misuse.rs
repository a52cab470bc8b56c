use crate::formats::tree::Node;
use crate::lint::command::launch;
use crate::lint::command::variables::{self, VariableMention};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "exec-form-misuse",
    severity: Severity::Error,
    doc: "\
A handler with `args` is written as if a shell read it.

With `args` there is no shell. `command` has to be the program alone, and only `${CLAUDE_PROJECT_DIR}` and
the plugin's placeholders, with their braces, are filled in. `$NAME`, `~`, quotes and `|` stay as typed.",
    check,
};

const USE_A_SHELL: &str = "drop `args`, so that a shell reads the command";

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in &config.handlers {
        let args = handler.node.get("args").filter(|args| args.is_list());
        let Some((node, args)) = handler.node.get("command").zip(args) else { continue };
        let program = node.as_str().unwrap_or_default();
        if is_command_line(program) {
            let message =
                "with `args` all of this is taken for the program's name, so the hook fails to start";
            out.add(node.span(), message, "leave the bare program in `command`, and move the rest to `args`");
            continue;
        }
        // What follows `-c` is code, which does its own expanding.
        let is_code_flag = |arg: &Node| {
            arg.as_str().is_some_and(|arg| {
                matches!(arg, "-c" | "-lc" | "-ec" | "-euc" | "-e" | "--eval" | "-Command")
            })
        };
        for node in [node].into_iter().chain(args.items().iter().take_while(|arg| !is_code_flag(arg))) {
            check_word(config, node, out);
        }
    }
}

/// As against a path with a space in it.
pub fn is_command_line(program: &str) -> bool {
    if program.starts_with(['"', '\'']) {
        return true;
    }
    let Some((first, rest)) = program.trim().split_once(' ') else { return false };
    let is_whole_program = !first.contains(['/', '\\']) || launch::has_script_extension(first);
    let is_argument = rest.starts_with(['-', '$', '/', '"']) || !rest.contains(['/', '\\', '.']);
    is_whole_program || is_argument
}

fn check_word(config: &HookConfig, node: &Node, out: &mut Findings) {
    let text = node.as_str().unwrap_or_default();
    if let Some(VariableMention { span, name, .. }) = variables::mentions(text).find(needs_a_shell) {
        let help = if variables::PATHS.contains(&name) {
            format!("write `${{{name}}}`")
        } else {
            USE_A_SHELL.to_owned()
        };
        let message = format!("with `args` there is no shell, so `{name}` is not expanded");
        out.add(config.source.locate(node, span), message, help);
    } else if is_shell_syntax(text) {
        out.add(node.span(), "with `args` there is no shell, so this is passed on as typed", USE_A_SHELL);
    }
}

/// Any other `$` may be the program's own, as in a jq filter.
fn needs_a_shell(mention: &VariableMention) -> bool {
    !mention.is_placeholder()
        && (mention.name.starts_with("CLAUDE_") || matches!(mention.name, "HOME" | "PWD" | "USER" | "TMPDIR"))
}

fn is_shell_syntax(word: &str) -> bool {
    word.starts_with("~/")
        || word.starts_with("\"${")
        || matches!(word, "|" | "||" | "&&" | ">" | ">>" | "2>&1" | "2>/dev/null")
}
