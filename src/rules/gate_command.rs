use super::{Case, Decision, Rule, RuleId, steps};
use crate::shell::Invocation;

pub const RULE: Rule = Rule {
    id: RuleId::GateCommand,
    name: "gate-command",
    doc: "\
In a `tdd` run the hook runs the tests, and the agent does not.

pre-tool blocks the gate's commands, with any further arguments, and `hookgate gate`. The agent is told
to end its turn instead. Elsewhere it may run them. `gate.agent_may_run` overrides this either way.",
    switchable: false,
    allowable: true,
    check,
};

/// Parts of a gate's pipeline that an agent has other uses for, unless given the very same arguments.
const EVERYDAY: &str =
    "cat cut echo env grep head ls mkdir nice rm sed sh bash sleep sort tail tee test time timeout true wc";

fn check(case: &Case, out: &mut Decision) {
    let facts = case.facts;
    let is_gate = |call: &&Invocation| {
        steps::hookgate_command(call) == Some("gate")
            || facts.gate_invocations.iter().any(|gate| is_same_work(call, gate))
    };
    if let Some(call) = facts.invocations().find(is_gate).filter(|_| is_forbidden(case)) {
        out.block(format!(
            "gate-command: the hook runs the gate, so this `{}` is not yours to run",
            call.program
        ))
        .about(case.own_runs().next())
        .advise(
            "Make your changes and end your turn. The gate runs then, and any failure comes back to you.",
        );
    }
}

pub fn is_forbidden(case: &Case) -> bool {
    let gate = &case.facts.config().gate;
    let by_default = || !case.own_runs().any(|run| run.pipeline.hook_runs_tests && run.halt.is_none());
    gate.is_on() && case.facts.event.upcoming().is_some() && !gate.agent_may_run.unwrap_or_else(by_default)
}

fn is_same_work(call: &Invocation, gate: &Invocation) -> bool {
    let bare = |word: &str| {
        word.trim_start_matches("./")
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '/')
            .to_owned()
    };
    if bare(&call.program) != bare(&gate.program)
        || call.args.iter().any(|arg| ["--help", "--version"].contains(&arg.as_str()))
    {
        return false;
    }
    let says_what = |arg: &&String| !arg.starts_with('-') || arg.contains("test") || arg.contains("check");
    let mut needed = gate.args.iter().take_while(|arg| *arg != "--").filter(says_what).peekable();
    if EVERYDAY.split(' ').any(|program| program == gate.program) && needed.peek().is_none() {
        return false;
    }
    // `pytest tests/` and `pytest tests/test_a.py` are the same work, and so is a bare `pytest`.
    let is_runner = gate.program.contains("test") && gate.program != "test";
    let mut given = call.args.iter();
    is_runner || needed.all(|word| given.any(|arg| bare(arg) == bare(word)))
}
