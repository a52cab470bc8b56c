//! The bounded stop.

use serde_json::json;

use crate::client::{bash, drive, guarded_project};

/// A tool call resets the client's own count of blocks, so only hookgate's can end this.
#[test]
fn three_stops_are_blocked_and_then_a_question_is_simply_answered() {
    let project = guarded_project();
    project.run_state("demo", json!({"currentPhase": "phase-3"}));
    let state = project.state("demo");
    let turns =
        json!(["Done.", bash("ls"), "Done.", bash("ls"), "Done.", bash("ls"), "Done.", "It is Tuesday."]);
    let report = drive(&project, json!({"prompts": ["Go.", "What day is it?"], "main": turns}));

    report.assert_model_told("still active", 3).assert_user_told("[Guard] ⚠");
    assert_eq!(report.turns(), 8);
    assert_eq!(project.state("demo"), state);
}
