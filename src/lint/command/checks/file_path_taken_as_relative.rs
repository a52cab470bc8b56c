use crate::lint::command::code::Code;
use crate::lint::command::{commands, holds_any, launch, payload, reply};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::{Call, Input, Word};

pub static LINT: Lint = Lint {
    id: "file-path-taken-as-relative",
    severity: Severity::Warning,
    doc: "\
`tool_input.file_path` is compared with a relative path.

That field is always absolute, so `[ \"$path\" = Cargo.lock ]` is never true. Not reported once the path
was shortened, or beside a pattern such as `*/Cargo.lock`.",
    check,
};

/// Signs that a path is changed on its way.
const SHORTENERS: &str = "basename|relpath|relative|sed |sub(|split|trimstr|replace|cut |awk |.name|slice|#";

fn check(config: &HookConfig, out: &mut Findings) {
    for (code, call) in commands(config).flat_map(|(_, command)| command.all_calls()) {
        if code.text.contains("file_path")
            && let Some((word, path)) = comparison(code, call)
            && !code.text.contains(&format!("*/{path}"))
        {
            let message = format!("`tool_input.file_path` is absolute, so it never matches `{path}`");
            code.report(
                out,
                &code.narrow(word, path),
                message,
                "match the end of the path, or strip `$CLAUDE_PROJECT_DIR/` from it first",
            );
        }
    }
}

/// The word that holds a relative path with which the call compares the file's, and that path.
fn comparison<'a>(code: &Code, call: &'a Call) -> Option<(&'a Word, &'a str)> {
    let whole = |word: &'a Word| is_relative(&word.text).then_some((word, word.text.as_str()));
    let anchored = |word: &'a Word| {
        let path = word.text.strip_prefix('^')?.trim_start_matches('(');
        (is_relative(path.strip_prefix("\\").unwrap_or(path))
            && !path.starts_with(".*")
            && !path.starts_with(".+")
            && !path.contains("|/"))
        .then_some((word, path))
    };
    match (call.program(), call.arguments()) {
        ("case", [subject, patterns @ ..]) if is_file_path(code, subject) => {
            patterns.iter().map(whole).collect::<Option<Vec<_>>>()?.into_iter().next()
        }
        ("[" | "[[" | "test", words) => words.windows(3).find_map(|test| match test[1].text.as_str() {
            "=" | "==" | "!=" if is_file_path(code, &test[0]) => whole(&test[2]),
            "=~" if is_file_path(code, &test[0]) => anchored(&test[2]),
            _ => None,
        }),
        ("grep", words) if is_fed_file_path(code, call) => words.iter().find_map(anchored),
        _ => in_program(payload::jq_filter(call).or_else(|| launch::foreign_code(call))?),
    }
}

fn is_relative(path: &str) -> bool {
    path.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_')
        && !matches!(path, "null" | "None" | "undefined" | "unknown" | "none")
        && !path.contains(':')
}

fn gives_file_path(text: &str) -> bool {
    text.contains("tool_input")
        && text.contains("file_path")
        && !holds_any(text, SHORTENERS)
        && !holds_any(text, "test(|with(|==")
}

fn is_file_path(code: &Code, word: &Word) -> bool {
    let Some(name) = word.variable() else {
        return word.text == "$(…)" && gives_file_path(code.raw(&word.span));
    };
    let reads_it = |call: &Call| {
        call.program() == "read"
            && call.arguments().last().is_some_and(|last| last.text == name)
            && piped(code, call).is_some_and(|from| gives_file_path(code.raw(&from.span())))
    };
    match code.values_of(name).collect::<Vec<_>>()[..] {
        [] => code.outline.calls.iter().any(reads_it),
        [value] => gives_file_path(code.raw(&value.span)),
        _ => false,
    }
}

fn piped<'a>(code: &'a Code, call: &Call) -> Option<&'a Call> {
    if let Input::Pipe(index) = call.context.input { code.outline.calls.get(index) } else { None }
}

fn is_fed_file_path(code: &Code, call: &Call) -> bool {
    match (&call.context.input, piped(code, call)) {
        (Input::Text(word), _) => is_file_path(code, word),
        (_, Some(from)) => {
            gives_file_path(code.raw(&from.span()))
                || reply::printed(from).last().is_some_and(|word| is_file_path(code, word))
        }
        _ => false,
    }
}

/// In a jq filter, or in Python or JavaScript that reads nothing but the path.
fn in_program(program: &Word) -> Option<(&Word, &str)> {
    let (_, after) = program.text.split_once("file_path").filter(|_| {
        !holds_any(&program.text, SHORTENERS) && !holds_any(&program.text, "command|content|tool_name")
    })?;
    let path = ["startswith(", "startsWith(", "test(\"^", "== ", "==="].iter().find_map(|test| {
        let (_, rest) = after.split_once(test)?;
        let inside = if test.ends_with('^') { rest } else { rest.trim_start().strip_prefix(['"', '\''])? };
        inside
            .split(['"', '\''])
            .next()
            .filter(|path| is_relative(path) && path.contains(['/', '.']) && !path.starts_with(".*"))
    });
    Some((program, path?))
}
