//! Answering a failed gate: the agent is sent back until its attempts are used up.

use super::RULE;
use crate::base::digest::Digest;
use crate::config::Limit;
use crate::gate::Fault;
use crate::ledger::{Attempts, SessionChange};
use crate::pipeline::halt::HaltReason;
use crate::pipeline::run::Run;
use crate::rules::guards::kill_switch;
use crate::rules::{Audience, Decision, Judged, Severity, Situation, Verdict};

pub struct Failure<'a> {
    judged: &'a Judged,
    pub fault: &'a Fault,
}

impl<'a> Failure<'a> {
    pub fn among(results: &'a [Judged]) -> Option<Self> {
        results.iter().find_map(|judged| Some(Self { judged, fault: judged.outcome.fault.as_ref()? }))
    }

    pub fn answer(&self, situation: &Situation, out: &mut Decision) {
        let caller = &situation.facts.caller;
        // What a person allows is the end of the turn, or the run's next step.
        if caller.agent.is_some() && situation.has_grant(&RULE) {
            return;
        }
        let most = situation.limits(self.run()).get(Limit::MaxIterations);
        let gate = Digest::of(&self.run().map(|run| (&run.id, &run.state.current_phase)));
        let mut counts = situation.session.into_iter().flat_map(|session| &session.attempts);
        let earlier = counts.find(|count| count.agent == caller.agent && count.gate == gate);
        let failures = match earlier {
            _ if !situation.facts.recording && caller.was_sent_back => most,
            Some(earlier) => (earlier.failures + 1).min(most),
            None => 1,
        };
        if failures < most || situation.has_grant(&RULE) {
            self.send_back((failures + 1).min(most), most, situation, out);
        } else {
            self.let_go(failures, situation, out);
        }
        let edited = failures < most && super::owed::has_unrecorded_edit(situation);
        out.record(SessionChange::Attempts(Attempts {
            agent: caller.agent.clone(),
            failures,
            gate,
            edited,
            editing: None,
        }));
    }

    /// The cause quotes the gate's command, so it stays out of the log.
    pub fn say<'o>(
        &self,
        severity: Severity,
        result: String,
        situation: &Situation,
        out: &'o mut Decision,
    ) -> &'o mut Verdict {
        let root = &self.judged.job.root.path;
        let is_elsewhere = *root != situation.facts.project.gate_root().path;
        let place = if is_elsewhere { format!(" (in {})", root.display()) } else { String::new() };
        out.say(severity, format!("{result}: {}{place}", self.fault.cause())).about(self.run()).log_as(result)
    }

    /// Messages count only the attempt that the agent is about to make.
    fn send_back(&self, next: u64, most: u64, situation: &Situation, out: &mut Decision) {
        let count = if next == most {
            format!("[Guard] ⚠ Iteration {next}/{most} — final attempt")
        } else {
            format!("Iteration {next}/{most}")
        };
        let (evidence, remedy) = (self.fault.evidence(), self.fault.remedy());
        let advice = format!("{evidence}\n\n{remedy}\nThen end your turn, and the gate runs again.\n{count}");
        let result = format!("gate: not {}", self.judged.outcome.colour);
        self.say(Severity::Block, result, situation, out)
            .measure("attempt", next - 1)
            .advise(advice.trim_start_matches('\n'));
    }

    fn let_go(&self, failures: u64, situation: &Situation, out: &mut Decision) {
        let colour = self.judged.outcome.colour;
        let (audience, work) = match &situation.facts.caller.agent {
            Some(agent) => (Audience::Both, format!("The work of agent {}", agent.0)),
            None => (Audience::User, "The work".to_owned()),
        };
        let count =
            if situation.facts.recording { format!(" after {failures} attempts") } else { String::new() };
        let result = format!("{work} is not {colour}{count}");
        self.say(Severity::Warning, result, situation, out).measure("attempt", failures).only_for(audience).advise(format!(
            "The agent was let go with the gate still failing. To see the failure, run: hookgate gate {colour}"
        ));
        if let Some(run) = self.run() {
            kill_switch::pull(run, HaltReason::GateFailed { attempts: failures }, situation, out);
        }
    }

    fn run(&self) -> Option<&'a Run> {
        self.judged.job.run.as_ref().map(|(run, _)| run)
    }
}
