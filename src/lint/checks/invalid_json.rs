use std::rc::Rc;

use crate::formats::text::{BOM, SyntaxError};
use crate::lint::{FileKind, Finding, Findings, Harm, HookConfig, Lint, Severity, SourceFile};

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
    if config.place.kind == FileKind::PluginHooks && config.source.text.starts_with(BOM) {
        let message = "the byte order mark makes the plugin fail validation";
        out.add(0..BOM.len_utf8(), message, "save the file as UTF-8 without one").replace_with("");
    }
}

/// For a file that no check can look at.
pub fn findings(
    SyntaxError { at, message }: SyntaxError,
    kind: FileKind,
    source: &Rc<SourceFile>,
) -> Vec<Finding> {
    let mut found = Vec::new();
    let mut out = Findings { lint: &LINT, source, all: &mut found };
    let (message, help) = if kind.is_front_matter() {
        let message = format!("the hooks are not valid YAML ({message}), so none of them is loaded");
        (message, "check the quotes and the indentation here")
    } else {
        let message = format!("not valid JSON ({message}), so Claude Code ignores the whole file");
        (message, "write strict JSON, with no comments or trailing commas")
    };
    out.add(at..at + 1, message, help).harm = Harm::File;
    found
}
