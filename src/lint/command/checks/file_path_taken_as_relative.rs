use crate::lint::command::code::Code;
use crate::lint::command::{commands, launch, path_resolver, payload, reply};
use crate::lint::phrases::holds_any;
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
const SHORTENERS: &[&str] = &[
    "basename", "relpath", "relative", "sed ", "sub(", "split", "trimstr", "replace", "cut ", "awk ",
    ".name", "slice", "#",
];

/// A relative path, and the word that holds it.
struct Compared<'a> {
    word: &'a Word,
    path: &'a str,
}

fn check(config: &HookConfig, out: &mut Findings) {
    let all_code = commands(config).flat_map(|(_, command)| &command.code);
    for code in all_code.filter(|code| code.text.contains("file_path")) {
        for Compared { word, path } in code.outline.calls.iter().filter_map(|call| comparison(code, call)) {
            if !code.text.contains(&format!("*/{path}")) {
                code.report(
                    out,
                    &code.narrow(word, path),
                    format!("`tool_input.file_path` is absolute, so it never matches `{path}`"),
                    "match the end of the path, or strip `$CLAUDE_PROJECT_DIR/` from it first",
                );
            }
        }
    }
}

/// The relative path with which the call compares the file's.
fn comparison<'a>(code: &Code, call: &'a Call) -> Option<Compared<'a>> {
    match (call.program(), call.arguments()) {
        ("case", [subject, patterns @ ..]) if is_file_path(code, subject) => {
            let are_all_relative = patterns.iter().all(|pattern| is_relative(&pattern.text));
            if are_all_relative { as_whole(patterns.first()?) } else { None }
        }
        ("[" | "[[" | "test", words) => words.array_windows().find_map(|test| in_test(code, test)),
        ("grep", words) if is_fed_file_path(code, call) => words.iter().find_map(as_anchored_regex),
        _ => in_program(payload::jq_filter(call).or_else(|| launch::foreign_code(call))?),
    }
}

fn in_test<'a>(code: &Code, [left, operator, right]: &'a [Word; 3]) -> Option<Compared<'a>> {
    match operator.text.as_str() {
        "=" | "==" | "!=" if is_file_path(code, left) => as_whole(right),
        "=~" if is_file_path(code, left) => as_anchored_regex(right),
        _ => None,
    }
}

fn as_whole(word: &Word) -> Option<Compared<'_>> {
    is_relative(&word.text).then_some(Compared { word, path: &word.text })
}

fn as_anchored_regex(word: &Word) -> Option<Compared<'_>> {
    let path = word.text.strip_prefix('^')?.trim_start_matches('(');
    let may_fit_any = path.starts_with(".*") || path.starts_with(".+") || path.contains("|/");
    (is_relative(path.strip_prefix('\\').unwrap_or(path)) && !may_fit_any).then_some(Compared { word, path })
}

fn is_relative(path: &str) -> bool {
    path_resolver::is_relative(path) && !matches!(path, "null" | "None" | "undefined" | "unknown" | "none")
}

fn gives_file_path(text: &str) -> bool {
    text.contains("tool_input")
        && text.contains("file_path")
        && !holds_any(text, SHORTENERS)
        && !holds_any(text, &["test(", "with(", "=="])
}

fn is_file_path(code: &Code, word: &Word) -> bool {
    let Some(name) = word.variable() else {
        return word.text == "$(…)" && gives_file_path(code.raw(&word.span));
    };
    let reads_it = |call: &Call| {
        call.program() == "read"
            && call.arguments().last().is_some_and(|last| last.text == name)
            && code.piped_into(call).is_some_and(|from| gives_file_path(code.raw(&from.span())))
    };
    match code.values_of(name).collect::<Vec<_>>()[..] {
        [] => code.outline.calls.iter().any(reads_it),
        [value] => gives_file_path(code.raw(&value.span)),
        _ => false,
    }
}

fn is_fed_file_path(code: &Code, call: &Call) -> bool {
    match (&call.context.input, code.piped_into(call)) {
        (Input::Text(word), _) => is_file_path(code, word),
        (_, Some(from)) => {
            gives_file_path(code.raw(&from.span()))
                || reply::printed(from).last().is_some_and(|word| is_file_path(code, word))
        }
        _ => false,
    }
}

/// In a jq filter, or in Python or JavaScript that reads nothing but the path.
fn in_program(word: &Word) -> Option<Compared<'_>> {
    let (_, after) = word.text.split_once("file_path")?;
    if holds_any(&word.text, SHORTENERS) || holds_any(&word.text, &["command", "content", "tool_name"]) {
        return None;
    }
    let mut strings = ["startswith(", "startsWith(", "test(\"^", "== ", "==="]
        .into_iter()
        .filter_map(|test| string_after(after, test));
    let path =
        strings.find(|path| is_relative(path) && path.contains(['/', '.']) && !path.starts_with(".*"))?;
    Some(Compared { word, path })
}

/// The text of the string that follows `test`, or that `test` opens.
fn string_after<'a>(program: &'a str, test: &str) -> Option<&'a str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let (_, rest) = program.split_once(test)?;
    let inside = if test.contains(QUOTES) { rest } else { rest.trim_start().strip_prefix(QUOTES)? };
    inside.split(QUOTES).next()
}
