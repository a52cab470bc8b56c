use crate::base::words::some_of;
use crate::gate::Colour;
use crate::pipeline::run::Run;
use crate::rules::{Action, Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("frozen-tests"),
    doc: "\
Once red is proved, the tests cannot be edited to make them pass.

The files that match `gate.tests` are frozen by content hash. pre-tool blocks changes to them, and green
fails, naming the file, if they changed by any other route. A changed file may be put back, and new
test files may be added. `hookgate allow frozen-tests` lets one edit through, and unfreezes that file.

Tests that live inside source files, such as Rust's `#[cfg(test)]` modules, cannot be frozen this way.",
    switchable: true,
    allowable: true,
    in_force: has_frozen_tests,
    forbids: Some(|_, _| "changing the frozen tests".to_owned()),
    check,
    ..Rule::DEFAULT
};

const ADVICE: &str = "Change the code until the tests pass. If a test is itself wrong, say so in your report; the \
    user can type: ! hookgate allow frozen-tests";

fn has_frozen_tests(run: &Run, situation: &Situation) -> bool {
    let has_red = run.pipeline.phases.iter().any(|phase| phase.gate == Some(Colour::Red));
    has_red && !situation.probe.frozen_tests(run).is_empty()
}

fn check(situation: &Situation, out: &mut Decision) {
    let may_write = situation.is_before_call()
        && situation.own_runs().next().is_some()
        && situation.writes().next().is_some();
    if !may_write {
        return;
    }
    for run in situation.runs_under(&RULE) {
        let names = threatened(run, situation);
        if names.is_empty() {
            continue;
        }
        let headline =
            format!("frozen-tests: {} cannot change, since red has been proved", some_of(&names, 3));
        out.block(headline).about(run).advise(ADVICE);
        // It goes ahead only if a person lifts the block.
        out.act_if_allowed(Action::Thaw(Box::new(run.clone()), names));
    }
}

/// The frozen tests that the call would change. One that has changed already may be put back.
fn threatened(run: &Run, situation: &Situation) -> Vec<String> {
    let root = situation.facts.project.gate_root().path;
    let mut frozen = situation.probe.frozen_tests(run);
    frozen.retain(|name, hash| {
        let path = root.join(name);
        situation.writes().any(|write| write.hits(&path))
            && situation.probe.content_hash(&path) == Some(*hash)
    });
    frozen.into_keys().collect()
}
