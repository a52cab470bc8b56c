use crate::lint::command::{commands, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Call;

pub static LINT: Lint = Lint {
    id: "unfilled-placeholder",
    severity: Severity::Warning,
    doc: "\
Template text was left in a command.

`/path/to/guard.sh` or `{{INSTALL_PATH}}` is taken literally, so the hook fails. In a template that is
filled in later, ignore this rule.",
    check,
};

const PHRASES: &str =
    "/path/to/|path/to/|/absolute/path|/PATH/TO/|/your/|/your-|YOUR_|REPLACE_ME|CHANGE_ME|CHANGEME";

fn check(config: &HookConfig, out: &mut Findings) {
    for code in commands(config).filter_map(|(_, command)| command.code.first()) {
        let Some(text) = find(&code.text) else { continue };
        let start = text.as_ptr().addr() - code.text.as_ptr().addr();
        let is_prose = |call: &Call| {
            listed("echo printf grep sed", call.program())
                && call.span().contains(&start)
                && !text.starts_with("{{")
        };
        if !code.outline.calls.iter().any(is_prose) {
            let message = format!("`{text}` looks like template text, and will be taken literally");
            code.report(out, &(start..start + text.len()), message, "put the real value in its place");
        }
    }
}

/// The first placeholder in `text`.
pub fn find(text: &str) -> Option<&str> {
    let is_variable = |at: usize| text[..at].ends_with('$') || text[..at].ends_with("${");
    let phrase = |phrase: &str| {
        text.find(phrase).filter(|at| !is_variable(*at)).map(|at| &text[at..at + phrase.len()])
    };
    let marked = |(open, close): (&str, &str)| {
        text.match_indices(open).find_map(|(at, _)| {
            let rest = &text[at + open.len()..];
            let (name, after) = rest[..rest.floor_char_boundary(60)].split_once(close)?;
            let is_name = name.trim().len() > 2
                && name.trim().chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
            let is_loud = !name.contains(char::is_lowercase);
            let fits = match open {
                "{{" => is_loud || after.starts_with('/') || name.contains('_'),
                "<" => {
                    !name.contains(' ')
                        && (after.starts_with('/') || name.starts_with("your") || name.starts_with("path-"))
                }
                _ => is_loud && after.starts_with('/'),
            };
            (is_name && fits).then(|| &text[at..at + open.len() + name.len() + close.len()])
        })
    };
    [("{{", "}}"), ("<", ">"), ("__", "__")]
        .into_iter()
        .find_map(marked)
        .or_else(|| PHRASES.split('|').find_map(phrase))
}
