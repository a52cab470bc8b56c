//! Running an owed gate ahead of an agent's `git push` or `git commit`.

use super::failure::Failure;
use super::owed;
use crate::base::words::some_of;
use crate::config::GitStep;
use crate::duty::{Debt, Focus};
use crate::rules::{Decision, GateJob, Severity, Situation};
use crate::shell::{Command, Effect, Repo, Write};

/// A commit or a push that waits for the gate.
struct Step<'a> {
    verb: &'static str,
    effect: &'a Effect,
    source: &'a Repo,
    command: Option<&'a Command>,
}

pub fn check(situation: &Situation, out: &mut Decision) {
    let steps =
        Vec::from_iter(situation.analysis().caused().filter_map(|caused| Step::of(caused, situation)));
    let Some(last) = steps.last() else { return };
    let is_refused_anyway = out
        .verdicts
        .iter()
        .any(|verdict| verdict.blocks() && !situation.ledger.has_grant(verdict.rule.name()));
    if is_refused_anyway || situation.ledger.gate_is_paused {
        return;
    }
    let verb = last.verb;
    if let Some(write) = steps.iter().find_map(|step| step.unseen_write(situation)) {
        let name = situation.facts.shown(&write.path);
        let headline =
            format!("gate: this call changes {name} before its {verb}, where the gate cannot see it");
        out.block(headline).advise(format!("Make the change first, and then {verb} in a call of its own."));
        return;
    }
    let is_concerned = |debt: &&Debt| steps.iter().any(|step| step.concerns(debt, situation));
    let debts = Vec::from_iter(situation.probe.debts(Focus::All).iter().filter(is_concerned));
    let jobs = debts.iter().filter_map(|debt| job_for(debt, situation)).collect();
    let Some(results) = super::results_of(jobs, situation, out) else { return };
    if let Some(failure) = Failure::among(results) {
        let advice = format!(
            "{}\n\n{}\nThen {verb} again. If it must go as it is, the user can type: ! hookgate allow gate",
            failure.fault.evidence(),
            failure.fault.remedy()
        );
        let result = format!("gate: not green, so the {verb} waits");
        failure.say(Severity::Block, result, situation, out).advise(advice.trim_start_matches('\n'));
    } else if let Some(names) = debts.iter().find_map(|debt| pushed_in_older_form(debt, situation)) {
        out.block(format!(
            "gate: the commits hold an older {names} than the one that is green, so the push waits"
        ))
        .advise("Commit what you have changed since, and push again.");
    }
}

impl<'a> Step<'a> {
    fn of((command, effect): (Option<&'a Command>, &'a Effect), situation: &Situation) -> Option<Self> {
        let wants_red = || situation.own_runs().any(|run| run.pipeline.leaves_red(&run.state.current_phase));
        let (step, verb, repo) = match effect {
            Effect::Push { repo } => (GitStep::Push, "push", repo),
            Effect::Commit { repo, verb } if verb == "commit" && !wants_red() => {
                (GitStep::Commit, "commit", repo)
            }
            _ => return None,
        };
        situation.config().gate.before.contains(&step).then_some(Self { verb, effect, source: repo, command })
    }

    /// A push from one work tree can send the branch of another.
    fn concerns(&self, debt: &Debt, situation: &Situation) -> bool {
        let sends_its_branch = |command: &Command| {
            let mut sources =
                command.operands.iter().filter_map(|word| word.trim_start_matches('+').split(':').next());
            command.has_option("--all") || sources.any(|source| Some(source) == debt.branch.as_deref())
        };
        match self.source {
            Repo::WorkTree(tree) if tree == debt.root.tree() => true,
            Repo::WorkTree(tree) => {
                self.verb == "push"
                    && self.command.is_some_and(sends_its_branch)
                    && situation.probe.is_own_tree(tree)
            }
            Repo::NoneAt(_) => false,
            Repo::Unknown => true,
        }
    }

    /// A file that the same call changes and commits on its way to this step, and that a check depends on.
    fn unseen_write(&self, situation: &Situation<'a>) -> Option<&'a Write> {
        let root = situation.facts.project.gate_root();
        let effects = Vec::from_iter(situation.analysis().effects());
        let own = effects.iter().position(|effect| *effect == self.effect)?;
        let commit = effects[..=own].iter().rposition(|effect| matches!(effect, Effect::Commit { .. }))?;
        let checks = situation.config().gate.checks();
        let mut writes = situation.work_tree_writes();
        writes.retain(|write| {
            let name =
                write.path.strip_prefix(&root.path).unwrap_or(&write.path).as_os_str().as_encoded_bytes();
            effects[..commit]
                .iter()
                .any(|effect| matches!(effect, Effect::Write(earlier) if earlier == *write))
                && checks.iter().any(|check| check.depends_on(name))
        });
        let is_here = *self.source == Repo::WorkTree(root.tree().to_owned());
        situation.unignored(&writes).first().copied().filter(|_| is_here)
    }
}

fn job_for(debt: &Debt, situation: &Situation) -> Option<GateJob> {
    let checks = match debt.unrecorded {
        Some(_) => situation.config().gate.checks(),
        None => owed::checks_for(&debt.changes.names(|_| true), situation),
    };
    (!checks.is_empty()).then(|| GateJob::green(&debt.root, checks))
}

/// The gate tests the work tree, but a push sends commits. Names the session's files in which the two differ.
fn pushed_in_older_form(debt: &Debt, situation: &Situation) -> Option<String> {
    let commits = situation.analysis().effects().any(|effect| matches!(effect, Effect::Commit { .. }));
    if commits || debt.changes.0.is_empty() {
        return None;
    }
    let mut names = situation.probe.changed_since_unpushed(&debt.root);
    names
        .retain(|name| debt.changes.0.contains_key(name) && !owed::checks_for(&[name], situation).is_empty());
    (!names.is_empty()).then(|| some_of(&names, 3))
}
