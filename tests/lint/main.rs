//! `hookgate lint`, through the real binary.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod output;
mod places;
mod structure;

use support::Project;

/// Each finding as `rule path:line:column`.
fn findings(project: &Project, args: &[&str]) -> Vec<String> {
    let found = project.hookgate(&[&["lint", "--format", "json"], args].concat()).json();
    let text = |finding: &serde_json::Value, key: &str| finding[key].as_str().unwrap().to_owned();
    let line = |finding| {
        format!(
            "{} {}:{}:{}",
            text(finding, "rule"),
            text(finding, "path"),
            finding["line"],
            finding["column"]
        )
    };
    found.as_array().unwrap().iter().map(line).collect()
}
