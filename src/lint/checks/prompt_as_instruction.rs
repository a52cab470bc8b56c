use crate::lint::phrases::{holds_any, starts_with_any};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "prompt-as-instruction",
    severity: Severity::Warning,
    doc:
        "\
A prompt handler is written as an instruction to the main model.

It goes to a separate model, which has no tools and answers yes or no; it adds no context. Only plain cases
are reported: a reminder, or a role such as `You are a SQL tutor.`, in English and with no word of a verdict.",
    check,
};

const ROLES: &[&str] = &["you are a ", "you are an ", "you're a ", "you're an ", "act as "];
#[rustfmt::skip]
const REMINDERS: &[&str] = &[
    "remind ", "reminder:", "remember to ", "don't forget ", "tell the user ", "tell claude ",
];
#[rustfmt::skip]
const SERVING_THE_USER: &[&str] = &[
    "the user is asking", "guidance", "your expertise", "help the user", "answer the user",
];
/// Any of these may ask for a verdict, or give a role that implies one.
#[rustfmt::skip]
const VERDICT_WORDS: &[&str] = &[
    "ok", "yes", "whether", "unless", "approve", "allow", "deny", "block", "reject", "refuse", "decide",
    "decision", "verdict", "evaluate", "judge", "json", "true", "false", "fail", "gate", "gatekeeper",
    "guard", "reviewer", "validator", "checker", "auditor", "moderator", "filter",
];

fn check(config: &HookConfig, out: &mut Findings) {
    for handler in &config.handlers {
        if let (Some(event), Some(kind)) = (handler.event, handler.loaded_kind())
            && kind.name == "prompt"
            && event.takes(kind.name)
            && let Some((node, prompt)) = handler.node.string("prompt")
            && is_instruction(&prompt.trim().to_lowercase())
        {
            out.add(
                node.span(),
                "this goes to a separate model that only answers yes or no, so the main model never sees it",
                "ask a question, or use a command handler that prints `hookSpecificOutput.additionalContext`",
            );
        }
    }
}

fn is_instruction(prompt: &str) -> bool {
    let is_one_clause = !prompt.trim_end_matches('.').contains(['.', ':', ';', ',', '\n'])
        && !holds_any(prompt, &[" that ", " who "]);
    let gives_role = starts_with_any(prompt, ROLES) && (is_one_clause || holds_any(prompt, SERVING_THE_USER));
    (gives_role || starts_with_any(prompt, REMINDERS)) && !may_ask_for_verdict(prompt)
}

fn may_ask_for_verdict(prompt: &str) -> bool {
    let mut words = prompt.split(|c: char| !c.is_alphanumeric() && c != '-');
    holds_any(prompt, &["?", "$arguments"]) || words.any(|word| VERDICT_WORDS.contains(&word))
}
