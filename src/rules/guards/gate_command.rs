use std::collections::HashSet;

use crate::pipeline::run::Run;
use crate::rules::{Decision, Rule, RuleId, Situation, steps};
use crate::shell::{Analysis, Command, UNKNOWN_PART};

pub const RULE: Rule = Rule {
    id: RuleId("gate-command"),
    doc: "\
In a `tdd` run the hook runs the tests, and the agent does not.

pre-tool blocks the gate's commands, with any further arguments, and `hookgate gate`. The agent is told
to end its turn instead. Elsewhere it may run them. `gate.agent_may_run` overrides this either way.",
    allowable: true,
    in_force: |run, situation| forbids_running(Some(run), situation),
    forbids: Some(|_, _| "running the gate's commands, which the hook does".to_owned()),
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.is_before_call() {
        return;
    }
    let Some(run) = situation.own_runs_or_none().find(|run| forbids_running(*run, situation)) else { return };
    if situation.commands().next().is_none() {
        return;
    }
    let gate_commands = gate_commands(situation);
    let is_gate = |command: &&Command| {
        steps::hookgate_subcommand(command) == Some("gate")
            || gate_commands.iter().any(|gate| is_same_work(command, gate))
    };
    if let Some(command) = situation.commands().find(is_gate) {
        let headline = format!(
            "gate-command: the hook runs the gate, so this `{}` is not yours to run",
            command.program
        );
        let advice =
            "Make your changes and end your turn. The gate runs then, and any failure comes back to you.";
        out.block(headline).about(run).advise(advice);
    }
}

fn forbids_running(run: Option<&Run>, situation: &Situation) -> bool {
    let gate = &situation.config().gate;
    let hook_runs_tests = run.is_some_and(|run| run.pipeline.hook_runs_tests && run.halt.is_none());
    gate.is_on() && !gate.agent_may_run.unwrap_or(!hook_runs_tests)
}

/// The commands that do the gate's work.
fn gate_commands(situation: &Situation) -> Vec<Command> {
    let (gate, root) = (&situation.config().gate, situation.facts.project.gate_root().path);
    let mut commands = Vec::new();
    for text in gate.green.iter().cloned().chain(gate.red()) {
        let analysis = situation.probe.analyse(&text, &root);
        commands.extend(workers(&analysis).cloned());
    }
    commands
}

/// The commands that do more than prepare the shell, or start another command as `python -m` does.
/// Those inside a script are left out, since they include everyday ones such as `git status`.
fn workers(analysis: &Analysis) -> impl Iterator<Item = &Command> {
    let parent_of = |child| analysis.lineage(child).nth(1);
    let parents: HashSet<_> = analysis.commands().filter_map(parent_of).map(|parent| parent.id).collect();
    analysis.commands().filter(move |command| {
        let is_sourced = parent_of(command).is_some_and(|parent| matches!(&*parent.program, "." | "source"));
        let is_in_script = analysis.lineage(command).skip(1).any(|parent| !parent.is_modelled);
        let is_launcher = command.is_modelled && parents.contains(&command.id);
        let only_starts = is_launcher && telling_options(command).next().is_none();
        !(command.is_builtin || is_sourced || is_in_script || only_starts)
    })
}

fn is_same_work(command: &Command, gate: &Command) -> bool {
    let asks_about_it = command.has_option("--help") || command.has_option("--version");
    if bare(&command.program) != bare(&gate.program) || asks_about_it {
        return false;
    }
    if is_everyday(&gate.program) {
        return !gate.operands.is_empty() && command.words().eq(gate.words());
    }
    // `pytest tests/` and `pytest tests/test_a.py` are the same work, and so is a bare `pytest`.
    if gate.program.contains("test") {
        return true;
    }
    // An operand that begins with a dash follows `--`, and is an option of some other program.
    let mut needed =
        gate.operands.iter().take_while(|word| !word.starts_with('-') && !word.contains(UNKNOWN_PART));
    let mut given = command.operands.iter();
    needed.all(|word| given.any(|other| bare(other) == bare(word)))
        && telling_options(gate).all(|name| command.has_option(name))
}

/// The options that make a program check something, as in `node --test`.
fn telling_options(command: &Command) -> impl Iterator<Item = &str> {
    command.options().map(|(name, _)| name).filter(|name| name.contains("test") || name.contains("check"))
}

/// A part of a gate's pipeline that an agent has other uses for, unless it is given the same arguments.
fn is_everyday(program: &str) -> bool {
    const PROGRAMS: &[&str] = &[
        "bash", "cat", "cut", "echo", "env", "find", "grep", "head", "ls", "mkdir", "nice", "rm", "sed",
        "sh", "sleep", "sort", "tail", "tee", "test", "time", "timeout", "true", "wc",
    ];
    PROGRAMS.contains(&program)
}

/// A name without `./` before it, and without a version or a slash after it.
fn bare(word: &str) -> &str {
    word.trim_start_matches("./").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '/')
}
