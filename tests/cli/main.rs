//! Tests through the real binary, a module per topic.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod agent_report;
mod bad_input;
mod baseline;
mod binary;
mod bounds;
mod docs;
mod doctor;
mod duty;
mod edited_files;
mod final_commit;
mod gate;
mod gate_before;
mod gate_checks;
mod gate_trees;
mod handlers;
mod init;
mod interrupts;
mod kill_switch;
mod layers;
mod ledger;
mod looking;
mod loop_breaker;
mod losses;
mod plugin;
mod protocol;
mod read_only;
mod red_green;
mod reference;
mod scope;
mod self_protection;
mod spawns;
mod states;
mod stop;
mod subfolders;
mod timeouts;
mod user_rules;
mod verdicts;
mod work_tree;
