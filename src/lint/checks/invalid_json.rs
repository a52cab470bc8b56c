use crate::lint::finding::FILE_IGNORED;
use crate::lint::parse::Fault;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::lint::{Kind, Place};

pub static LINT: Lint = Lint {
    id: "invalid-json",
    severity: Severity::Error,
    doc: "\
The file is not valid JSON, or its front matter is not valid YAML.

Claude Code ignores a whole settings file for one comment or trailing comma, and a plugin fails to load.
A byte order mark passes in settings, but not in a plugin's `hooks.json`.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    if config.place.kind == Kind::PluginHooks && config.source.text.starts_with('\u{feff}') {
        let mark = 0..'\u{feff}'.len_utf8();
        out.add(
            mark.clone(),
            "the byte order mark makes the plugin fail validation",
            "save the file as UTF-8 without one",
        )
        .fix(mark, "");
    }
}

pub fn report((at, message): Fault, place: &Place, out: &mut Findings) {
    let (message, help) = match place.kind {
        Kind::Skill | Kind::Agent => (
            format!("the hooks are not valid YAML ({message}), so none of them is loaded"),
            "check the quotes and the indentation here",
        ),
        _ => (
            format!("not valid JSON ({message}), so {FILE_IGNORED}"),
            "write strict JSON, with no comments or trailing commas",
        ),
    };
    out.add(at..at + 1, message, help);
}
