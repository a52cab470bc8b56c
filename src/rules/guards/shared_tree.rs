use super::parallel_commit::is_tree_of;
use crate::rules::{Decision, Rule, RuleId, Situation};
use crate::shell::Effect;

pub const RULE: Rule = Rule {
    id: RuleId("shared-tree"),
    doc: "\
While parallel tasks run, nothing may take away a sibling's work.

The agents share one work tree. Blocked there are `git stash`, `reset --hard`, `restore .`, `clean`, a switch
of branch and the like. Restoring named files, `git switch -c` at HEAD and other work trees are free. The
rule binds other sessions in that work tree too.",
    switchable: true,
    allowable: true,
    in_force: |run, _| !run.parallel_tasks().is_empty(),
    binds_other_sessions: true,
    forbids: Some(|_, _| "stashing, resetting or cleaning the work tree that its tasks share".to_owned()),
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.is_before_call() || situation.runs_under(&RULE).next().is_none() {
        return;
    }
    for (command, effect) in situation.analysis().caused() {
        let Effect::Discard { repo } = effect else { continue };
        let Some(run) = situation.runs_under(&RULE).find(|run| is_tree_of(run, repo)) else { continue };
        // Other rules advise the switch back, so it must be possible.
        if run.is_on_another_branch()
            && command.is_some_and(|command| super::read_only::switches_back(command, run, situation))
        {
            continue;
        }
        let verb = command.and_then(|command| command.subcommand()).unwrap_or_default();
        let headline =
            format!("shared-tree: `git {verb}` would take away the work of the other parallel tasks");
        out.block(headline).about(run).advise(
            "To undo a change of your own, name the file: `git restore FILE`. To see a file as it was, use \
             `git show HEAD:FILE`.",
        );
        return;
    }
}
