//! Tests through the real binary, a module per topic.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod agent_report;
mod binary;
mod final_commit;
mod init;
mod protocol;
mod read_only;
mod reference;
mod scope;
mod spawns;
mod states;
mod stop;
mod work_tree;
