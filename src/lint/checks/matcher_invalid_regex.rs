use crate::lint::{Findings, HookConfig, Lint, Matcher, Severity};

pub static LINT: Lint = Lint {
    id: "matcher-invalid-regex",
    severity: Severity::Error,
    doc: "\
The matcher is not a valid JavaScript regular expression.

Anything but plain names joined by `|` or `,` is read as one, so a glob such as `*.rs` never matches.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for entry in super::plain_matchers(config) {
        if let Matcher::Invalid(why) = &entry.matcher {
            out.add(
                entry.node.span(),
                format!("this is not a valid regular expression ({why}), so the hook never fires"),
                "match on a name, as in \"Edit|Write\"; a file pattern belongs in the handler's `if`",
            );
        }
    }
}
