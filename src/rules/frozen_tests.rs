use super::{Action, Case, Decision, Rule, RuleId};
use crate::base::words::some_of;

pub const RULE: Rule = Rule {
    id: RuleId::FrozenTests,
    name: "frozen-tests",
    doc: "\
Once red is proved, the tests cannot be edited to make them pass.

The files that match `gate.tests` are frozen by content hash. pre-tool blocks changes to them, and green
fails, naming the file, if they changed by any other route. A changed file may be put back, and new
test files may be added. `hookgate allow frozen-tests` lets one edit through, and unfreezes that file.

Tests that live inside source files, such as Rust's `#[cfg(test)]` modules, cannot be frozen this way.",
    switchable: true,
    allowable: true,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    for run in case.own_runs() {
        let Some((_, names)) =
            case.facts.frozen_hit.iter().find(|(id, names)| *id == run.id && !names.is_empty())
        else {
            continue;
        };
        out.block(format!("frozen-tests: {} cannot change, since red has been proved", some_of(names, 3))).about(run).advise(
            "Change the code until the tests pass. If a test is itself wrong, say so in your report; the user can \
             type: ! hookgate allow frozen-tests",
        );
        out.actions.push(Action::Thaw(Box::new(run.clone()), names.clone()));
    }
}
