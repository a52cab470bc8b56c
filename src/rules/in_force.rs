//! Which rules can block something where a run now stands.

use super::{RuleId, Scope};
use crate::config::{Config, Limit, Mode};
use crate::pipeline::run::Run;

/// The rules that `run` has on for a session with this `scope`, in the order of [`RuleId`].
pub fn in_force(run: &Run, scope: Scope, config: &Config) -> Vec<RuleId> {
    let binds = |rule: &RuleId| scope.narrowed_for(run) == Scope::Everything || binds_other_sessions(*rule);
    let is_on = |rule: &RuleId| config.mode(*rule) != Mode::Off && can_block(*rule, run, config);
    super::all().map(|rule| rule.id).filter(binds).filter(is_on).collect()
}

fn binds_other_sessions(rule: RuleId) -> bool {
    matches!(rule, RuleId::ParallelCommit | RuleId::ProtectedBranch | RuleId::SelfProtection)
}

fn can_block(rule: RuleId, run: &Run, config: &Config) -> bool {
    let has_timeout = |timeout| run.has_timeout(timeout, &run.limits(config));
    let is_gated =
        || config.gate.is_on() && run.phase_in_progress().is_some_and(|phase| phase.gate.is_some());
    match rule {
        RuleId::ReadOnly => run.is_read_only(),
        RuleId::ParallelCommit => !run.parallel_tasks().is_empty(),
        RuleId::Iterations => run.phase().is_some_and(|phase| phase.counter.is_some()),
        RuleId::Timeout => has_timeout(Limit::TimeoutPerNode) || has_timeout(Limit::TimeoutPipeline),
        RuleId::KillSwitch => run.halt.is_some(),
        RuleId::Worktree => run.pipeline.shared_tree,
        RuleId::Gate => is_gated() && run.halt.is_none(),
        RuleId::Stop => super::stop::must_go_on(run),
        RuleId::ProtectedBranch
        | RuleId::SelfProtection
        | RuleId::ParallelAgents
        | RuleId::FileCount
        | RuleId::LoopBreaker => true,
        _ => false,
    }
}
