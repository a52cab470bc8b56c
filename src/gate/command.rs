//! Running one of a gate's commands, in bounded time and memory.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{excerpt, test_count};
use crate::sys::files;
use crate::sys::process::{Ending, Process};

/// Of longer output, the log keeps this much of the start and at least this much of the end.
const KEPT_BYTES: usize = 4 << 20;
/// What Python, npm and cargo say, with an ordinary status, when there is no test runner to start.
const NO_RUNNER: &[&str] = &[
    ": No module named pytest",
    "Missing script: ",
    "error: no such command: ",
    "error: could not find `Cargo.toml`",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandResult {
    pub command: String,
    pub ending: Ending,
    /// How many tests its output says it ran, if it says.
    pub tests: Option<u64>,
    pub excerpt: String,
    pub log: Option<PathBuf>,
}

impl CommandResult {
    pub fn passed(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Whether it says nothing about the code: it could not start, or was cut short. A shell reports a
    /// child's death by signal as 128 plus the signal's number.
    pub fn is_error(&self) -> bool {
        match self.ending {
            Ending::Exited(status) => (126..=159).contains(&status) || self.found_no_runner(),
            Ending::Signalled(_) | Ending::TimedOut => true,
        }
    }

    fn found_no_runner(&self) -> bool {
        !self.passed() && self.tests.is_none() && NO_RUNNER.iter().any(|mark| self.excerpt.contains(mark))
    }
}

pub fn run(
    command: &str,
    dir: &Path,
    deadline: Instant,
    log: Option<PathBuf>,
    echo: Option<fn(&[u8])>,
) -> Result<CommandResult> {
    let mut output = BoundedOutput::default();
    // One pipe keeps the two streams in order.
    let shell = Process::new("/bin/sh", dir).args(["-c", &format!("exec 2>&1; {command}")]);
    let shell = shell.timeout(deadline.saturating_duration_since(Instant::now())).dying_with_us();
    let ending = shell.stream(&mut |_, bytes| {
        output.push(bytes);
        if let Some(echo) = echo {
            echo(bytes);
        }
    });
    let ending = ending.context("cannot start /bin/sh")?;
    let is_whole = output.dropped == 0;
    let text = excerpt::plain(&output.into_bytes());
    let saved_log = match log {
        Some(path) if files::replace(&path, text.as_bytes()).is_ok() => Some(path),
        _ => None,
    };
    Ok(CommandResult {
        command: command.to_owned(),
        ending,
        tests: test_count::of(&text).filter(|count| is_whole || *count > 0),
        excerpt: excerpt::of(&text),
        log: saved_log,
    })
}

#[derive(Default)]
struct BoundedOutput {
    bytes: Vec<u8>,
    dropped: usize,
}

impl BoundedOutput {
    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 4 * KEPT_BYTES {
            self.dropped += self.bytes.drain(KEPT_BYTES..self.bytes.len() - KEPT_BYTES).len();
        }
    }

    fn into_bytes(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            let gap = format!("\n[hookgate left out {} bytes here]\n", self.dropped);
            self.bytes.splice(KEPT_BYTES..KEPT_BYTES, gap.into_bytes());
        }
        self.bytes
    }
}
