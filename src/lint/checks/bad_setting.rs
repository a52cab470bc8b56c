use crate::claude::protocol::SETTINGS;
use crate::lint::{Findings, Harm, HookConfig, Lint, Severity};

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
    if !config.place.kind.is_settings() {
        return;
    }
    for (name, wanted) in SETTINGS {
        if let Some(value) = config.root.get(name).filter(|value| !wanted.fits(value)) {
            let fault = format!("`{name}` is of type {}", value.type_name());
            out.add_refused(Harm::File, value.span(), &fault, format!("give it a value of type {wanted}"));
        }
    }
}
