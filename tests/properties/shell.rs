//! What holds for the analysis of any command. The fuzzer checks the same.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use hookgate::shell::{self, Analysis, Effect, TOO_LARGE, Write};
use hookgate::sys::env::Env;

/// Checks the analysis of `command`, and that it hides nothing which comes before it.
pub fn check(command: &str, cwd: &Path, env: &Env) {
    let cwd = cwd.canonicalize().unwrap();
    let analysis = shell::analyse(command, &cwd, env);
    check_causes(&analysis);
    for effect in analysis.effects() {
        if let Effect::Write(write) = effect {
            check_is_resolved(write);
        }
    }

    let after_commit = shell::analyse(&format!("git commit\n{command}"), &cwd, env);
    let is_seen = |effect: &Effect| match effect {
        Effect::Commit { .. } => true,
        Effect::Unknown(why) => why == TOO_LARGE,
        _ => false,
    };
    assert!(after_commit.effects().any(is_seen), "the commit before {command:?} is lost");
}

/// Each effect has a cause, a command starts after its parent, and one that only reads changes no repository.
fn check_causes(analysis: &Analysis) {
    let caused: HashSet<_> = analysis.caused().map(|(_, effect)| effect).collect();
    assert_eq!(caused, analysis.effects().collect::<HashSet<_>>());
    for command in analysis.commands() {
        let parent = analysis.lineage(command).nth(1);
        assert!(parent.is_none_or(|parent| parent.id < command.id), "{command:?} starts before its parent");
    }
    for (command, effect) in analysis.caused() {
        if matches!(effect, Effect::Commit { .. } | Effect::Switch { .. } | Effect::History { .. }) {
            let is_by_git = command.is_some_and(|command| command.program == "git" && !command.only_reads);
            assert!(is_by_git, "{effect:?} is put down to {command:?}");
        }
    }
}

fn check_is_resolved(write: &Write) {
    let climbs = write.path.components().any(|part| part == Component::ParentDir);
    // Resolved paths are compared as bytes, so each may have only one spelling.
    let is_tidy = write.path.components().collect::<PathBuf>().as_os_str() == write.path.as_os_str();
    assert!(write.path.is_absolute() && !climbs && is_tidy, "{write:?} is not resolved");
}
