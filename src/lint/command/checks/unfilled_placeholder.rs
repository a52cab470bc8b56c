use crate::formats::text;
use crate::lint::command::commands;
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

#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "/path/to/", "path/to/", "/absolute/path", "/PATH/TO/", "/your/", "/your-", "YOUR_", "REPLACE_ME",
    "CHANGE_ME", "CHANGEME",
];
const MOST_NAME_BYTES: usize = 60;

/// The ways in which templates set a name off.
#[derive(Clone, Copy)]
enum Marks {
    Braces,
    Angles,
    Underscores,
}

fn check(config: &HookConfig, out: &mut Findings) {
    for code in commands(config).filter_map(|(_, command)| command.code.first()) {
        let Some(placeholder) = find(&code.text) else { continue };
        let span = text::span_of(&code.text, placeholder);
        let is_prose = |call: &Call| {
            matches!(call.program(), "echo" | "printf" | "grep" | "sed") && call.span().contains(&span.start)
        };
        if placeholder.starts_with("{{") || !code.outline.calls.iter().any(is_prose) {
            let message = format!("`{placeholder}` looks like template text, and will be taken literally");
            code.report(out, &span, message, "put the real value in its place");
        }
    }
}

/// A placeholder in `text`, as a slice of it.
pub fn find(text: &str) -> Option<&str> {
    let marked =
        [Marks::Braces, Marks::Angles, Marks::Underscores].into_iter().find_map(|marks| marks.find(text));
    marked.or_else(|| PHRASES.iter().find_map(|phrase| find_phrase(text, phrase)))
}

fn find_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    // `contains` is far quicker than a search for the place.
    let (at, found) = if text.contains(phrase) { text.match_indices(phrase).next()? } else { return None };
    let is_variable = text[..at].ends_with('$') || text[..at].ends_with("${");
    (!is_variable).then_some(found)
}

impl Marks {
    fn find(self, text: &str) -> Option<&str> {
        let (open, close) = match self {
            Self::Braces => ("{{", "}}"),
            Self::Angles => ("<", ">"),
            Self::Underscores => ("__", "__"),
        };
        if !text.contains(open) {
            return None;
        }
        text.match_indices(open).find_map(|(at, _)| {
            let rest = &text[at + open.len()..];
            let (name, after) = rest[..rest.floor_char_boundary(MOST_NAME_BYTES)].split_once(close)?;
            let whole = &text[at..at + open.len() + name.len() + close.len()];
            self.holds_placeholder(name, after).then_some(whole)
        })
    }

    /// As against a Go template, a redirection or `__pycache__`.
    fn holds_placeholder(self, name: &str, after: &str) -> bool {
        // A template's name can be a path into the payload, as in `{{tool_input.file_path}}`.
        let last = name.trim().strip_prefix("tool_input.").unwrap_or(name.trim());
        let is_name = last.len() > 2 && last.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        let is_loud = !name.contains(char::is_lowercase);
        let starts_path = after.starts_with('/');
        let is_addressed = name.starts_with("your") || name.starts_with("path-");
        is_name
            && match self {
                Self::Braces => is_loud || starts_path || name.contains('_'),
                Self::Angles => !name.contains(' ') && (starts_path || is_addressed),
                Self::Underscores => is_loud && starts_path,
            }
    }
}
