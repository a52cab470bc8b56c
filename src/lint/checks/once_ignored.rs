use crate::lint::{FileKind, Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "once-ignored",
    severity: Severity::Warning,
    doc: "\
`once` has no effect here.

It works in a skill's front matter only. Elsewhere the hook runs every time.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    if config.place.kind == FileKind::Skill {
        return;
    }
    for handler in config.handlers.iter().filter(|handler| handler.is_nested) {
        if let Some((key, _)) = handler.node.entry("once").filter(|(_, value)| value.is_true()) {
            out.add(
                key.span(),
                "`once` works only in a skill, so this hook runs every time",
                "remove it, and have the hook remember that it ran",
            );
        }
    }
}
