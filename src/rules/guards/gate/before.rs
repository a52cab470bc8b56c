//! Running an owed gate ahead of an agent's `git push` or `git commit`.

use std::path::Path;

use super::failure::Failure;
use super::owed;
use crate::base::words::some_of;
use crate::config::GitStep;
use crate::duty::{Debt, Focus};
use crate::project::Root;
use crate::project::places::Place;
use crate::rules::{Decision, GateJob, Severity, Situation};
use crate::shell::{Command, Effect, Repo, Write};

/// A commit or a push that waits for the gate.
struct Step<'a> {
    verb: &'static str,
    effect: &'a Effect,
    source: &'a Repo,
}

pub fn check(situation: &Situation, out: &mut Decision) {
    let steps =
        Vec::from_iter(situation.analysis().effects().filter_map(|effect| Step::of(effect, situation)));
    let Some(Step { verb, .. }) = steps.last() else { return };
    let is_refused_anyway = out
        .verdicts
        .iter()
        .any(|verdict| verdict.blocks() && !situation.ledger.has_grant(verdict.rule.name()));
    if is_refused_anyway || situation.ledger.gate_is_paused {
        return;
    }
    if let Some(write) = steps.iter().find_map(|step| step.unseen_write(situation)) {
        let name = situation.facts.shown(&write.path);
        let headline =
            format!("gate: this call changes {name} before its {verb}, where the gate cannot see it");
        out.block(headline).advise(format!("Make the change first, and then {verb} in a call of its own."));
        return;
    }
    let is_concerned = |debt: &&Debt| steps.iter().any(|step| step.concerns(debt, situation));
    let debts = situation.probe.debts(Focus::All).iter().filter(is_concerned);
    let jobs = debts.filter_map(|debt| job_for(debt, situation)).collect();
    let Some(results) = super::results_of(jobs, situation, out) else { return };
    let way_out = "If it must go as it is, the user can type: ! hookgate allow gate";
    if let Some(failure) = Failure::among(results) {
        let advice = format!(
            "{}\n\n{}\nThen {verb} again. {way_out}",
            failure.fault.evidence(),
            failure.fault.remedy()
        );
        let result = format!("gate: not green, so the {verb} waits");
        failure.say(Severity::Block, result, situation, out).advise(advice.trim_start_matches('\n'));
    } else if let Some(names) = steps.iter().find_map(|step| step.untested_files(situation)) {
        let headline = format!("gate: this would push a version of {names} that no gate has passed");
        out.block(headline).advise(format!(
            "The gate tests the work tree. Commit what you have changed since, or check out the branch, and push again. {way_out}"
        ));
    }
}

impl<'a> Step<'a> {
    fn of(effect: &'a Effect, situation: &Situation) -> Option<Self> {
        let wants_red = || situation.own_runs().any(|run| run.pipeline.leaves_red(&run.state.current_phase));
        let (step, verb, source) = match effect {
            Effect::Push { repo, source: Some(_), .. } => (GitStep::Push, "push", repo),
            Effect::Commit { repo, verb, .. } if verb == "commit" && !wants_red() => {
                (GitStep::Commit, "commit", repo)
            }
            _ => return None,
        };
        situation.config().gate.before.contains(&step).then_some(Self { verb, effect, source })
    }

    /// The project's folder in the work tree that this step acts on.
    fn root(&self, situation: &Situation) -> Option<Root> {
        if let Repo::WorkTree(tree) = self.source { situation.probe.root_in(tree) } else { None }
    }

    fn concerns(&self, debt: &Debt, situation: &Situation) -> bool {
        // A call in one work tree can push or merge the branch of another.
        let takes_its_branch = |branch: &String| {
            let is_named =
                |command: &Command| command.subcommand() != Some("push") && command.operands.contains(branch);
            situation.analysis().effects().any(|effect| revision_sent(effect) == Some(branch))
                || git_commands(situation).any(is_named)
        };
        match (self.source, self.root(situation)) {
            (_, Some(root)) => {
                root.path == debt.root.path || debt.branch.as_ref().is_some_and(takes_its_branch)
            }
            // A nested repository is part of the tree around it.
            (Repo::WorkTree(tree), None) => {
                debt.changes.0.keys().any(|name| debt.root.path.join(name).starts_with(tree))
            }
            (source, None) => *source == Repo::Unknown,
        }
    }

    /// A file that the same call changes and commits on its way to this step, and that a check depends on.
    fn unseen_write(&self, situation: &Situation<'a>) -> Option<&'a Write> {
        let (root, checks) = (self.root(situation)?, situation.config().gate.checks());
        let before_commit = self.effects_before_commit(situation)?;
        let is_tested = |write: &&Write| {
            let name =
                write.path.strip_prefix(&root.path).unwrap_or(&write.path).as_os_str().as_encoded_bytes();
            before_commit.iter().any(|effect| matches!(effect, Effect::Write(earlier) if earlier == *write))
                && checks.iter().any(|check| check.depends_on(name))
        };
        let writes = Vec::from_iter(situation.file_writes().filter(is_tested));
        let places = situation.probe.places(&writes, &root);
        writes.into_iter().zip(places).find(|(_, place)| *place == Place::Content).map(|(write, _)| write)
    }

    /// `None` if the call makes no commit up to this step.
    fn effects_before_commit(&self, situation: &Situation<'a>) -> Option<Vec<&'a Effect>> {
        let mut effects = Vec::from_iter(situation.analysis().effects());
        let own = effects.iter().position(|effect| *effect == self.effect)?;
        effects.truncate(effects[..=own].iter().rposition(|effect| matches!(effect, Effect::Commit { .. }))?);
        Some(effects)
    }

    /// The gate tests the work tree, but a push sends commits. Names the session's files in which they differ.
    fn untested_files(&self, situation: &Situation<'a>) -> Option<String> {
        let (root, revision) = self.root(situation).zip(revision_sent(self.effect))?;
        let mut names = owed::unproved_in(&root, revision, situation);
        if !names.is_empty() && self.effects_before_commit(situation).is_some() {
            let unstaged = situation.probe.unstaged(&root);
            let is_staged_by_call =
                |name: &String| git_commands(situation).any(|command| stages(command, &root.path.join(name)));
            names.retain(|name| unstaged.contains(name) && !is_staged_by_call(name));
        }
        (!names.is_empty()).then(|| some_of(&names, 3))
    }
}

fn job_for(debt: &Debt, situation: &Situation) -> Option<GateJob> {
    let checks = match debt.unrecorded {
        Some(_) => situation.config().gate.checks(),
        None => owed::checks_for(&debt.changes.names(|_| true), situation),
    };
    (!checks.is_empty()).then(|| GateJob::green(&debt.root, checks))
}

fn git_commands<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a Command> + use<'a> {
    situation.commands().filter(|command| command.program == "git" && !command.only_reads)
}

/// What a push sends. For all tags at once, HEAD is the best guess.
fn revision_sent(effect: &Effect) -> Option<&str> {
    let Effect::Push { source: Some(source), .. } = effect else { return None };
    Some(if source.contains('*') { "HEAD" } else { source })
}

/// Whether this git command takes the changes to a tracked `file` into the next commit.
fn stages(command: &Command, file: &Path) -> bool {
    let paths = command.operands.get(1..).unwrap_or_default();
    let takes_all = paths.is_empty()
        && ["-a", "-A", "-u", "--all", "--update"].iter().any(|flag| command.has_option(flag));
    let holds_file = |path: &String| command.cwd.as_ref().is_none_or(|cwd| file.starts_with(cwd.join(path)));
    matches!(command.subcommand(), Some("add" | "commit")) && (takes_all || paths.iter().any(holds_file))
}
