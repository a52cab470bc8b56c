//! An [`Analysis`](super::Analysis) as one list of effects, for the callers that do not ask for commands.

use std::path::{Path, PathBuf};

use super::{Command, Effect};
use crate::sys::env::Env;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub program: String,
    pub args: Vec<String>,
    pub cwd: Option<PathBuf>,
    only_reads: bool,
}

impl Invocation {
    pub fn only_looks(&self) -> bool {
        self.only_reads
    }
}

pub fn effects(command: &str, cwd: &Path, env: &Env) -> Vec<Effect> {
    let analysis = super::analyse(command, cwd, env);
    let run = |command: &Command| {
        Effect::Run(Invocation {
            program: command.program.clone(),
            args: command.spelling().map(str::to_owned).collect(),
            cwd: command.cwd.clone(),
            only_reads: command.only_reads,
        })
    };
    analysis.commands().map(run).chain(analysis.effects().cloned()).collect()
}
