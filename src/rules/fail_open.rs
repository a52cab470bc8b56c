use super::{Case, Decision, Level, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::FailOpen,
    name: "fail-open",
    doc: "\
What hookgate cannot read never blocks a call, and the user is told.

One bad file turns off only what depends on it. With a broken config the defaults apply. With a broken
`state.json`, or one that `git stash -u` has taken away, that run is not guarded. With a broken
`pipeline.json` only R5 and self-protection guard it. With a broken ledger nothing is counted, but R1, R2
and R5 stay on.
A bad payload or a fault in hookgate itself allows the call. Each cause is reported once in a session.",
    switchable: false,
    allowable: false,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    for trouble in &case.facts.troubles {
        // A parser's message may go on to quote the file.
        let unquoted = trouble.split(['"', '`']).next().unwrap_or_default();
        out.say(Level::Tell, format!("hookgate: {trouble}")).once_per(trouble).log_as(unquoted.trim_end());
    }
}
