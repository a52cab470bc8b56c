//! Running one shell command, in bounded time and memory.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::excerpt;
use crate::runners;
use crate::sys::process::{Ending, Process};
use crate::sys::{env, files};

/// Of longer output, this much of the start is kept, and at least this much of the end.
const KEPT_BYTES: usize = 4 << 20;

/// How a command ended, and what it printed.
pub struct Transcript {
    pub ending: Ending,
    /// Both streams, without colour codes.
    pub text: String,
    /// False if the middle was left out.
    pub is_whole: bool,
}

/// Runs a command that is no test, and gives its ending and the part of its output that matters.
pub fn run_shell(command: &str, dir: &Path, deadline: Instant) -> Result<(Ending, String)> {
    let transcript = transcribe(shell(command, dir), deadline, None)?;
    Ok((transcript.ending, excerpt::of(&transcript.text, excerpt::Room::WHOLE)))
}

/// Runs a check's command, in an environment that makes test runners name their tests.
/// If it `needs_names`, pytest lists its passes too, which is too much output for every day.
pub fn run_tests(
    command: &str,
    dir: &Path,
    deadline: Instant,
    needs_names: bool,
    echo: Option<fn(&[u8])>,
) -> Result<Transcript> {
    let mut shell = shell(command, dir);
    if needs_names {
        let options = env::inherited("PYTEST_ADDOPTS").unwrap_or_default();
        shell = shell.env("PYTEST_ADDOPTS", format!("-rfEp {options}"));
    }
    for (name, value) in runners::environment(&setting) {
        shell = match value {
            Some(value) => shell.env(name, value),
            None => shell.without_env(&[name]),
        };
    }
    transcribe(shell, deadline, echo)
}

/// A variable's value as a runner would see it. Go has a file of its own behind the environment.
fn setting(name: &str) -> Option<String> {
    let variable = |name| env::inherited(name).filter(|value| !value.is_empty());
    if name != "GOFLAGS" {
        return env::inherited(name);
    }
    let config_folder = || match cfg!(target_os = "macos") {
        true => Some(variable("HOME")? + "/Library/Application Support"),
        false => variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")? + "/.config")),
    };
    variable(name).or_else(|| {
        let file = variable("GOENV").or_else(|| Some(config_folder()? + "/go/env"))?;
        runners::stored_go_flags(&files::read_text(Path::new(&file)).ok()?)
    })
}

fn shell(command: &str, dir: &Path) -> Process {
    // One pipe keeps the two streams in order.
    Process::new("/bin/sh", dir).args(["-c", &format!("exec 2>&1; {command}")]).dying_with_us()
}

fn transcribe(shell: Process, deadline: Instant, echo: Option<fn(&[u8])>) -> Result<Transcript> {
    let mut output = BoundedOutput::default();
    let ending = shell.timeout(deadline.saturating_duration_since(Instant::now())).stream(&mut |_, bytes| {
        output.push(bytes);
        if let Some(echo) = echo {
            echo(bytes);
        }
    });
    let ending = ending.context("cannot start /bin/sh")?;
    let is_whole = output.dropped == 0;
    Ok(Transcript { ending, text: excerpt::plain(&output.into_bytes()), is_whole })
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
