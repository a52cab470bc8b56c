use crate::lint::command::code::Code;
use crate::lint::command::{commands, launch, reply};
use crate::lint::phrases::holds_any;
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Call;

pub static LINT: Lint = Lint {
    id: "exit-1-to-block",
    severity: Severity::Warning,
    doc: "\
The hook exits 1 where it seems meant to block.

Only exit 2 or a JSON decision blocks, unless `onFailure` is `block`. Exit 1 for the hook's own trouble,
such as a missing tool, is not reported.",
    check,
};

#[rustfmt::skip]
const REFUSALS: &[&str] = &[
    "block", "denied", "deny", "not allowed", "not permitted", "forbid", "prohibit", "refus", "reject",
    "protected", "dangerous", "do not ", "don't ", "never ", "must not", "not edit", "not modify", "instead",
    "before stopping", "before finishing",
];
#[rustfmt::skip]
const OWN_TROUBLE: &[&str] = &[
    "not found", "not installed", "missing", "usage", "required", "command -v", "which ", "could not",
    "failed to", "unable to",
];
/// Conditions that judge the call or the work.
const JUDGEMENTS: &[&str] = &["grep ", "=~", "== *", "case ", "jq -e", " test", "lint", "pytest"];

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        // Any failure stops a worktree from being made.
        let can_block = handler.can_block() && !handler.is_under("WorktreeCreate");
        if !can_block || handler.blocks_on_failure() || handler.is_async() {
            continue;
        }
        let knows_how = reply::block(command).is_some();
        for (code, call) in command.all_calls() {
            if reply::exits_with(code, call, 1) && means_to_block(code, call, knows_how) {
                code.report(
                    out,
                    &call.span(),
                    "exit 1 does not block: Claude Code carries on, and the model is not told",
                    "exit 2, with the reason on stderr",
                );
            }
        }
    }
}

/// `knows_how` is whether the hook blocks in the right way elsewhere.
fn means_to_block(code: &Code, exit: &Call, knows_how: bool) -> bool {
    if let Some(program) = launch::foreign_code(exit) {
        return !program.text.contains("exit(2)") && holds_any(&program.text.to_lowercase(), REFUSALS);
    }
    let last_words = printing_just_before(code, exit);
    if last_words.iter().any(|call| reply::refuses_in_json(code, call)) {
        return false;
    }
    let said = last_words.iter().map(reply::printed_text).collect::<Vec<_>>().join(" ").to_lowercase();
    let condition = code.condition_of(exit);
    if said.contains("blocked") {
        return true;
    }
    if holds_any(&said, OWN_TROUBLE) || holds_any(condition, OWN_TROUBLE) {
        return false;
    }
    holds_any(&said, REFUSALS) || (!knows_how && passes_judgement(code, condition, &said))
}

fn printing_just_before<'a>(code: &'a Code, exit: &Call) -> &'a [Call] {
    let (earlier, _) = code.around(exit);
    let prints = |call: &&Call| !reply::printed(call).is_empty() || reply::json(code, call).is_some();
    &earlier[earlier.len() - earlier.iter().rev().take_while(prints).count()..]
}

/// A script has many reasons to fail, so more is asked of it than of a one-line command.
fn passes_judgement(code: &Code, condition: &str, said: &str) -> bool {
    if code.is_script() {
        return holds_any(condition, JUDGEMENTS)
            && holds_any(&code.text, &["tool_input", "stop_hook_active"]);
    }
    let gives_reason = !said.is_empty() && (condition.is_empty() || condition.contains("= "));
    gives_reason || holds_any(condition, JUDGEMENTS)
}
