//! Command text in, effects out.

mod effect;

use std::path::Path;

pub use effect::{Effect, Invocation, Repo, UNKNOWN_PART, Write, WriteKind};

use crate::env::Env;

/// What `command` would do if a shell ran it in `cwd`, a resolved path. Nothing is executed.
pub fn effects(_command: &str, _cwd: &Path, _env: &Env) -> Vec<Effect> {
    vec![Effect::Unknown("a shell command".to_owned())]
}
