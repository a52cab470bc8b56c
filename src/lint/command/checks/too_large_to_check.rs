use crate::lint::command::{ExceededLimit, MOST_BYTES, commands};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "too-large-to-check",
    severity: Severity::Warning,
    doc: "\
A command or a shell script is past one of lint's limits, so a mistake in it would go unreported.

The hook itself may be sound. The limits are 128 KB for a command or a script, and for one handler 64 pieces
of shell code and 256 calls of files.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let kilobytes = MOST_BYTES >> 10;
    for (_, command) in commands(config) {
        for omission in &command.omissions {
            let message = match omission.cause {
                ExceededLimit::LongCommand => {
                    format!("this command is over {kilobytes} KB, so it was not checked")
                }
                ExceededLimit::LongScript => {
                    format!("this script is over {kilobytes} KB, so it was not checked")
                }
                ExceededLimit::ManyScripts => {
                    "the hook runs too many scripts, so from this one on some were not checked".to_owned()
                }
            };
            command.code[omission.code].report(
                out,
                &omission.span,
                message,
                "split it up, or ignore this rule",
            );
        }
    }
}
