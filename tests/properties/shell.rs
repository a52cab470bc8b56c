//! What holds for the analysis of any command. The fuzzer checks the same.

use std::path::{Component, Path, PathBuf};

use hookgate::shell::{self, Effect};
use hookgate::sys::env::Env;

/// What the analysis's budget can pay for, beyond the text itself.
const MOST_EXTRA_EFFECTS: usize = 400_000;

pub fn check(command: &str, cwd: &Path, env: &Env) {
    let effects = shell::analyse(command, &cwd.canonicalize().unwrap(), env);
    let effects: Vec<_> = effects.effects().collect();
    assert!(effects.len() <= command.len() + MOST_EXTRA_EFFECTS, "{} effects", effects.len());
    for effect in effects {
        if let Effect::Write(write) = effect {
            let climbs = write.path.components().any(|part| part == Component::ParentDir);
            // Resolved paths are compared as bytes, so each may have only one spelling.
            let is_tidy = write.path.components().collect::<PathBuf>().as_os_str() == write.path.as_os_str();
            assert!(write.path.is_absolute() && !climbs && is_tidy, "{write:?} is not resolved");
        }
    }
}
