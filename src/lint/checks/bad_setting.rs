use crate::hook::protocol::{SETTINGS, typed};
use crate::lint::finding::FILE_IGNORED;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "bad-setting",
    severity: Severity::Error,
    doc: "\
A setting other than `hooks` has the wrong type.

Claude Code then ignores the whole file, hooks included, and in print mode says nothing. Only the common
settings are checked.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (name, wanted) in typed(SETTINGS).filter(|_| config.is_settings()) {
        if let Some(value) = config.root.get(name).filter(|value| value.type_name() != wanted) {
            let message =
                format!("`{name}` is of type {}, so {FILE_IGNORED}, hooks included", value.type_name());
            out.add(value.span(), message, format!("give it a value of type {wanted}"));
        }
    }
}
