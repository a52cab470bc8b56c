use crate::lint::Matcher;
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "matcher-invalid-regex",
    severity: Severity::Error,
    doc: "\
The matcher is not a valid JavaScript regular expression.

Anything but plain names joined by `|` or `,` is read as one, so a glob such as `*.rs` never matches.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for (_, node, text) in super::plain_matchers(config) {
        if let Matcher::Invalid(why) = Matcher::new(text) {
            out.add(
                node.span(),
                format!("this is not a valid regular expression ({why}), so the hook never fires"),
                "match on a name, as in \"Edit|Write\"; a file pattern belongs in the handler's `if`",
            );
        }
    }
}
