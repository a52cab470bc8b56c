use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "missing-wrapper",
    severity: Severity::Error,
    doc: "\
An event stands at the top level, not under `hooks`.

Its hooks never run. With PreToolUse there, the whole file is ignored.",
    check,
};

const HELP: &str = r#"put the events inside "hooks": { … }"#;

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in config.events.iter().filter(|entry| !entry.is_nested) {
        let fault = format!("{} is outside `hooks`", entry.key.inline());
        out.add_refused(config.harm_under(entry.event), entry.key.span(), &fault, HELP);
    }
}
