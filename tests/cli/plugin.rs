//! The repository as a Claude Code plugin. The real client loads it in `tests/e2e/plugin.rs`.

use std::fs;

use serde_json::Value;

use crate::support::{Project, source_path};

fn source(relative: &str) -> String {
    fs::read_to_string(source_path(relative)).unwrap()
}

#[test]
fn its_hooks_are_those_that_init_writes() {
    let project = Project::without_git();
    project.hookgate(&["init"]).assert_status(0);
    assert_eq!(source("hooks/hooks.json"), project.read(".claude/settings.json"));
}

#[test]
fn its_version_is_the_binarys() {
    let manifest: Value = serde_json::from_str(&source(".claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}
