//! Running a program that must not be cut short, such as git with the user's hooks.
//!
//! A commit hook may hold the user's uncommitted edits aside while it runs. So there is no deadline, and
//! the output goes to a file: if hookgate is killed, no broken pipe kills the hook in turn.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use rustix::process::{kill_process_group, test_kill_process_group, waitid};

use super::{HeldSignals, Process, feed, pause_after};

/// How long a program has to clean up after SIGTERM, before it is killed.
const GRACE: Duration = Duration::from_secs(30);
/// The end of the output is kept, since that is where a hook says why it refused.
const MOST_OUTPUT_BYTES: u64 = 8000;
const NEEDS_TERMINAL: &str = "it stopped to ask something on the terminal, such as a passphrase. \
    Load the key into an agent, or run git yourself";

/// The error when hookgate was signalled while the program ran. Whoever gets it starts nothing new.
#[derive(Debug)]
pub struct Interrupted {
    output: String,
}

impl fmt::Display for Interrupted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", format!("hookgate was told to stop\n{}", self.output).trim_end())
    }
}

impl std::error::Error for Interrupted {}

/// The error when the program failed, in its own words.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.0.is_empty() { "it gave no reason" } else { &self.0 })
    }
}

impl std::error::Error for Refused {}

enum Waited {
    Succeeded,
    Failed,
    Interrupted,
    NeedsTerminal,
}

impl Process {
    /// Runs for as long as it takes. The program holds `lock` until it ends, even if hookgate is killed.
    pub fn run_patiently(self, lock: Option<&File>) -> Result<()> {
        self.run_patiently_with(lock, || {})
    }

    /// Likewise, and calls `before_ending` before a signal to hookgate is passed on to the program.
    pub fn run_patiently_with(mut self, lock: Option<&File>, before_ending: impl FnOnce()) -> Result<()> {
        let mut log = tempfile::tempfile().context("cannot make a temporary file")?;
        let stdin = match (self.input.take(), lock) {
            (Some(input), _) => feed(input)?.into(),
            (None, Some(lock)) => lock.try_clone()?.into(),
            (None, None) => Stdio::null(),
        };
        self.command.stdin(stdin).stdout(log.try_clone()?).stderr(log.try_clone()?);

        let signals = HeldSignals::hold()?;
        let program = self.command.get_program().display().to_string();
        let mut child = self.command.spawn().with_context(|| format!("cannot run {program}"))?;
        let waited = wait_for(&mut child, &signals, before_ending)?;
        // The caller has work to put back first, so the signal becomes an error.
        let was_signalled = signals.take().is_some();

        let output = end_of(&mut log)?;
        match waited {
            _ if was_signalled => Err(Interrupted { output }.into()),
            Waited::Succeeded => Ok(()),
            Waited::NeedsTerminal => bail!("{NEEDS_TERMINAL}\n{output}"),
            Waited::Failed | Waited::Interrupted => Err(Refused(output).into()),
        }
    }
}

fn wait_for(child: &mut Child, signals: &HeldSignals, before_ending: impl FnOnce()) -> io::Result<Waited> {
    let began = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(if status.success() { Waited::Succeeded } else { Waited::Failed });
        }
        if signals.caught().is_some() {
            before_ending();
            return terminate(child).map(|()| Waited::Interrupted);
        }
        if has_stopped_for_terminal(child) {
            return terminate(child).map(|()| Waited::NeedsTerminal);
        }
        pause_after(began);
    }
}

/// A process group in the background is stopped when it touches the terminal, and would stay so for ever.
fn has_stopped_for_terminal(child: &Child) -> bool {
    let status = waitid(WaitId::Pid(Pid::from_child(child)), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
    let signal = status.ok().flatten().and_then(|status| status.stopping_signal());
    signal.is_some_and(|signal| [Signal::TTIN.as_raw(), Signal::TTOU.as_raw()].contains(&signal))
}

/// Asks the child's whole group to end, and waits until it has. Hooks outlive git while they clean up.
fn terminate(child: &mut Child) -> io::Result<()> {
    let (group, began) = (Pid::from_child(child), Instant::now());
    kill_process_group(group, Signal::TERM).ok();
    kill_process_group(group, Signal::CONT).ok();
    while child.try_wait()?.is_none() || test_kill_process_group(group).is_ok() {
        if began.elapsed() >= GRACE {
            kill_process_group(group, Signal::KILL).ok();
            return child.wait().map(drop);
        }
        pause_after(began);
    }
    Ok(())
}

fn end_of(log: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MOST_OUTPUT_BYTES)))?;
    log.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&strip_ansi_escapes::strip(bytes)).trim().to_owned())
}
