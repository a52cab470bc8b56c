use crate::lint::command::reader::PATH_VARIABLES;
use crate::lint::command::{dollar_names, launch, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::tree::{Node, Value};

pub static LINT: Lint = Lint {
    id: "exec-form-misuse",
    severity: Severity::Error,
    doc: "\
A handler with `args` is written as if a shell read it.

With `args` there is no shell. `command` has to be the program alone, and only `${CLAUDE_PROJECT_DIR}` and
the plugin's placeholders, with their braces, are filled in. `$NAME`, `~`, quotes and `|` stay as typed.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in &config.handlers {
        let (Some(node), Some(Node { value: Value::List(args), .. })) =
            (handler.node.get("command"), handler.node.get("args"))
        else {
            continue;
        };
        let program = node.as_str().unwrap_or_default();
        if is_command_line(program) {
            let message =
                "with `args` all of this is taken for the program's name, so the hook fails to start";
            out.add(node.span(), message, "leave the bare program in `command`, and move the rest to `args`");
            continue;
        }
        // What follows `-c` is code, which does its own expanding.
        let is_code_flag =
            |arg: &Node| arg.as_str().is_some_and(|arg| listed("-c -lc -ec -euc -e --eval -Command", arg));
        for node in [node].into_iter().chain(args.iter().take_while(|arg| !is_code_flag(arg))) {
            check_word(config, node, out);
        }
    }
}

/// As against a path with a space in it.
pub fn is_command_line(program: &str) -> bool {
    program.starts_with(['"', '\''])
        || program.trim().split_once(' ').is_some_and(|(first, rest)| {
            !first.contains(['/', '\\'])
                || launch::has_script_extension(first)
                || rest.starts_with(['-', '$', '/', '"'])
                || !rest.contains(['/', '\\', '.'])
        })
}

fn check_word(config: &HookConfig, node: &Node, out: &mut Findings) {
    let text = node.as_str().unwrap_or_default();
    let stays = |name: &str, is_braced: bool| {
        if listed(PATH_VARIABLES, name) {
            !is_braced
        } else {
            name.starts_with("CLAUDE_") || listed("HOME PWD USER TMPDIR", name)
        }
    };
    if let Some((part, name, _)) = dollar_names(text).find(|(_, name, is_braced)| stays(name, *is_braced)) {
        let help = if listed(PATH_VARIABLES, name) {
            format!("write `${{{name}}}`")
        } else {
            "drop `args`, so that a shell reads the command".to_owned()
        };
        let span = config.source.within(node, part).unwrap_or(node.span());
        out.add(span, format!("with `args` there is no shell, so `{name}` is not expanded"), help);
    } else if text.starts_with("~/")
        || text.starts_with("\"${")
        || listed("| || && > >> 2>&1 2>/dev/null", text)
    {
        out.add(
            node.span(),
            "with `args` there is no shell, so this is passed on as typed",
            "drop `args`, so that a shell reads the command",
        );
    }
}
