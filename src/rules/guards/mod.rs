//! The rules, a file for each, with its documentation.

pub(super) mod afterwards;
pub(super) mod agent_report;
pub(super) mod briefing;
pub(super) mod checkpoint;
pub(super) mod effort;
pub(super) mod escalation;
pub(super) mod fail_open;
pub(super) mod file_count;
pub(super) mod final_commit;
pub(super) mod frozen_tests;
pub(super) mod gate;
pub(super) mod gate_command;
pub(super) mod iterations;
pub(super) mod kill_switch;
pub(super) mod loop_breaker;
pub(super) mod parallel_agents;
pub(super) mod parallel_commit;
pub(super) mod protected_branch;
pub(super) mod protected_history;
pub(super) mod read_only;
pub(super) mod self_protection;
pub(super) mod shared_tree;
pub(super) mod stop;
pub(super) mod straggler;
pub(super) mod timeout;
pub(super) mod user_rules;
pub(super) mod worktree;

use super::Rule;

/// In the order in which they speak.
pub(super) static RULES: &[Rule] = &[
    read_only::RULE,
    parallel_commit::RULE,
    protected_branch::RULE,
    shared_tree::RULE,
    protected_history::RULE,
    user_rules::RULE,
    afterwards::RULE,
    self_protection::RULE,
    checkpoint::RULE,
    iterations::RULE,
    timeout::RULE,
    kill_switch::RULE,
    parallel_agents::RULE,
    file_count::RULE,
    loop_breaker::RULE,
    escalation::RULE,
    straggler::RULE,
    briefing::RULE,
    worktree::RULE,
    effort::RULE,
    agent_report::RULE,
    final_commit::RULE,
    frozen_tests::RULE,
    gate_command::RULE,
    gate::RULE,
    stop::RULE,
    fail_open::RULE,
];
