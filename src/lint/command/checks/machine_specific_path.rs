use crate::lint::command::code::Code;
use crate::lint::command::commands;
use crate::lint::phrases::holds_any;
use crate::lint::{FileKind, Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Word;

pub static LINT: Lint = Lint {
    id: "machine-specific-path",
    severity: Severity::Warning,
    doc: "\
A shared file names somebody's home directory.

The hook works on its author's machine only. In user settings and `settings.local.json` that is fine.",
    check,
};

/// Programs whose arguments are patterns or prose.
const TAKE_TEXT: &[&str] = &["grep", "egrep", "rg", "sed", "case", "[[", "echo", "printf"];
const FOLDERS_OF_HOMES: &[&str] = &["/Users/", "/home/", r":\Users\"];
/// Homes that are the same wherever the image or the package manager is.
const SHARED_HOMES: &[&str] = &["Shared", "Public", "linuxbrew", "node", "vscode", "runner"];

fn check(config: &HookConfig, out: &mut Findings) {
    if config.place.kind == FileKind::PersonalSettings {
        return;
    }
    let inline = commands(config).flat_map(|(_, command)| command.inline());
    for code in inline.filter(|code| holds_any(&code.text, FOLDERS_OF_HOMES)) {
        if let Some((word, home)) = possible_paths(code).find_map(|word| Some((word, home_in(code, word)?))) {
            code.report(
                out,
                &code.narrow(word, home),
                format!("`{home}` is one person's home, so the hook fails for everyone else"),
                "start from `$CLAUDE_PROJECT_DIR` or `$HOME`, or move the hook to settings.local.json",
            );
        }
    }
}

fn possible_paths(code: &Code) -> impl Iterator<Item = &Word> {
    let calls = code.outline.calls.iter().filter(|call| !TAKE_TEXT.contains(&call.program()));
    let values = code.outline.assignments.iter().map(|(_, value)| value);
    let literal_values = values.filter(|value| !value.text.contains("$("));
    calls.flat_map(|call| &call.words).chain(literal_values).chain(&code.outline.targets)
}

fn home_in<'a>(code: &'a Code, word: &'a Word) -> Option<&'a str> {
    let find = |text| FOLDERS_OF_HOMES.iter().find_map(|folder| home_under(folder, text));
    // The shell takes the backslashes out of a Windows path.
    find(&word.text).or_else(|| find(code.raw(&word.span)).filter(|home| home.contains('\\')))
}

fn home_under<'a>(folder: &str, text: &'a str) -> Option<&'a str> {
    let (before, after) = text.split_once(folder)?;
    let name = after.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).next()?;
    let follows_drive = folder.starts_with(':') || matches!(before, "/c" | "/mnt/c");
    let starts_path = before.is_empty() || before.ends_with(['=', ' ', ':', '\'', '"']) || follows_drive;
    let home = &text[before.len()..before.len() + folder.len() + name.len()];
    (starts_path && !name.is_empty() && !SHARED_HOMES.contains(&name)).then_some(home)
}
