use crate::lint::command::code::Code;
use crate::lint::command::{commands, holds_any, launch, reply};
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

const REFUSALS: &str = "block|denied|deny|not allowed|not permitted|forbid|prohibit|refus|reject|protected|dangerous|\
    do not |don't |never |must not|not edit|not modify|instead|before stopping|before finishing";
const OWN_TROUBLE: &str =
    "not found|not installed|missing|usage|required|command -v|which |could not|failed to|unable to";
/// Conditions that judge the call or the work.
const JUDGEMENTS: &str = "grep |=~|case |jq -e| test|lint|pytest";

fn check(config: &HookConfig, out: &mut Findings) {
    for (handler, command) in commands(config) {
        let can_block =
            handler.event.is_some_and(|event| event.can_block() && event.name != "WorktreeCreate");
        if !can_block || handler.blocks_on_failure() || handler.is_async() {
            continue;
        }
        let knows_how = reply::block(command).is_some();
        for (code, call) in command.all_calls() {
            if reply::exit_status(code, call) == Some("1") && means_to_block(code, call, knows_how) {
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

fn means_to_block(code: &Code, exit: &Call, knows_how: bool) -> bool {
    if let Some(program) = launch::foreign_code(exit) {
        return holds_any(&program.text.to_lowercase(), REFUSALS);
    }
    let earlier = code.outline.calls.iter().rev().skip_while(|call| !std::ptr::eq(*call, exit)).skip(1);
    let said: Vec<_> = earlier
        .take_while(|call| !reply::printed(call).is_empty() || reply::json(code, call).is_some())
        .collect();
    if said.iter().any(|call| reply::refuses_in_json(code, call)) {
        return false;
    }
    let text = said.iter().map(|call| reply::printed_text(call)).collect::<String>().to_lowercase();
    let condition = code.condition_of(exit);
    let is_trouble = holds_any(&text, OWN_TROUBLE) || holds_any(condition, OWN_TROUBLE);
    let judges = (holds_any(condition, JUDGEMENTS)
        && (!code.is_script() || code.text.contains("tool_input")))
        || (!code.is_script() && !text.is_empty() && (condition.is_empty() || condition.contains("= ")));
    text.contains("blocked") || (!is_trouble && (holds_any(&text, REFUSALS) || (judges && !knows_how)))
}
