use crate::lint::Kind;
use crate::lint::command::{commands, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "machine-specific-path",
    severity: Severity::Warning,
    doc: "\
A shared file names somebody's home directory.

The hook works on its author's machine only. In user settings and `settings.local.json` that is fine.",
    check,
};

/// Programs whose arguments are patterns or prose.
const TAKE_TEXT: &str = "grep egrep rg sed case [[ echo printf";
/// Homes that are the same wherever the image or the package manager is.
const SHARED_HOMES: &str = "Shared Public linuxbrew node vscode runner";

fn check(config: &HookConfig, out: &mut Findings) {
    if config.place.kind == Kind::PersonalSettings {
        return;
    }
    for code in commands(config).flat_map(|(_, command)| command.inline()) {
        let calls = code.outline.calls.iter().filter(|call| !listed(TAKE_TEXT, call.program()));
        let values = code
            .outline
            .assignments
            .iter()
            .map(|(_, value)| value)
            .filter(|value| !value.text.contains("$("));
        let mut words = calls.flat_map(|call| &call.words).chain(values).chain(&code.outline.targets);
        let found = words.find_map(|word| {
            Some((
                word,
                home(&word.text).or_else(|| home(code.raw(&word.span)).filter(|home| home.contains('\\')))?,
            ))
        });
        if let Some((word, home)) = found {
            let message = format!("`{home}` is one person's home, so the hook fails for everyone else");
            code.report(
                out,
                &code.narrow(word, home),
                message,
                "start from `$CLAUDE_PROJECT_DIR` or `$HOME`, or move the hook to settings.local.json",
            );
        }
    }
}

fn home(text: &str) -> Option<&str> {
    ["/Users/", "/home/", ":\\Users\\"].iter().find_map(|homes| {
        let (before, after) = text.split_once(homes)?;
        let name =
            &after[..after.find(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).unwrap_or(after.len())];
        let starts_path = before.is_empty()
            || before.ends_with(['=', ' ', ':', '\'', '"'])
            || homes.contains('\\')
            || matches!(before, "/c" | "/mnt/c");
        (starts_path && !name.is_empty() && !listed(SHARED_HOMES, name))
            .then(|| &text[before.len()..before.len() + homes.len() + name.len()])
    })
}
