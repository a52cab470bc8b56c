//! The one process runner. A child has a deadline unless it is run patiently, and none can hold hookgate
//! up by keeping a pipe open.

mod patient;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub use self::patient::{Interrupted, Refused};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
const NO_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 0 };
/// Enough reads to empty a pipe, but not to follow a grandchild that goes on writing.
const FINAL_READS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug)]
pub struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

/// A program to run, with no stdin unless [`Process::input`] gives it one.
pub struct Process {
    command: Command,
    input: Option<Vec<u8>>,
    timeout: Duration,
    dies_with_us: bool,
}

impl Process {
    #[allow(clippy::disallowed_methods)]
    pub fn new(program: impl AsRef<OsStr>, dir: &Path) -> Self {
        let mut command = Command::new(program);
        command.current_dir(dir).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, input: None, timeout: DEFAULT_TIMEOUT, dies_with_us: false }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, names: &[&str]) -> Self {
        for name in names {
            self.command.env_remove(name);
        }
        self
    }

    pub fn input(mut self, bytes: Vec<u8>) -> Self {
        self.input = Some(bytes);
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// For a long-running child. In a group of its own, it would outlive a Ctrl-C or a cancelled hook.
    pub fn dying_with_us(mut self) -> Self {
        self.dies_with_us = true;
        self
    }

    /// Runs to the end and keeps all output.
    pub fn output(self) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let ending = self.stream(&mut |stream, bytes| match stream {
            Stream::Stdout => stdout.extend_from_slice(bytes),
            Stream::Stderr => stderr.extend_from_slice(bytes),
        })?;
        Ok(Output { ending, stdout, stderr })
    }

    /// Runs to the end, handing over output as it comes. At the deadline the whole group is killed.
    pub fn stream(mut self, sink: &mut dyn FnMut(Stream, &[u8])) -> io::Result<Ending> {
        let stdin = self.input.take().map(feed).transpose()?;
        let signals = self.dies_with_us.then(HeldSignals::hold).transpose()?;
        let mut child = self.command.stdin(stdin.map_or_else(Stdio::null, Stdio::from)).spawn()?;
        let began = Instant::now();
        let mut pipes = Pipes::of(&mut child);
        let ending = loop {
            pipes.read(&POLL_INTERVAL, sink);
            if let Some(status) = child.try_wait()? {
                break ending_of(status);
            }
            if began.elapsed() >= self.timeout
                || signals.as_ref().is_some_and(|signals| signals.caught().is_some())
            {
                kill_process_group(Pid::from_child(&child), Signal::KILL).ok();
                child.wait()?;
                break Ending::TimedOut;
            }
            if pipes.0.is_empty() {
                pause_after(began);
            }
        };
        for _ in 0..FINAL_READS {
            if !pipes.read(&NO_WAIT, sink) {
                break;
            }
        }
        Ok(ending)
    }
}

/// Sleeps between two looks at a child: briefly at first, since most end at once.
fn pause_after(began: Instant) {
    std::thread::sleep((began.elapsed() / 50).min(Duration::from_millis(20)));
}

// From a thread, so that a child which writes before it has read cannot deadlock. A file would need
// room on the disk.
fn feed(input: Vec<u8>) -> io::Result<io::PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || writer.write_all(&input))?;
    Ok(reader)
}

fn ending_of(status: ExitStatus) -> Ending {
    status.code().map_or_else(|| Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited)
}

/// Puts off the signals that end a process, until this is dropped.
struct HeldSignals {
    caught: Arc<AtomicUsize>,
    released: Arc<AtomicBool>,
}

impl HeldSignals {
    fn hold() -> io::Result<Self> {
        // Handlers cannot be removed, so one set serves every child.
        static SHARED: std::sync::OnceLock<(Arc<AtomicUsize>, Arc<AtomicBool>)> = std::sync::OnceLock::new();
        let is_first = SHARED.get().is_none();
        let (caught, released) = SHARED.get_or_init(Default::default).clone();
        for signal in [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|_| is_first) {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&released))?;
            signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
        }
        released.store(false, Ordering::SeqCst);
        Ok(Self { caught, released })
    }

    fn caught(&self) -> Option<i32> {
        Some(self.caught.load(Ordering::SeqCst) as i32).filter(|signal| *signal != 0)
    }

    /// Ends the holding, and leaves a caught signal to the caller instead of dying of it.
    fn take(self) -> Option<i32> {
        let caught = self.caught();
        self.caught.store(0, Ordering::SeqCst);
        caught
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.released.store(true, Ordering::SeqCst);
        self.caught().map(signal_hook::low_level::emulate_default_handler);
    }
}

struct Pipes(Vec<(Stream, File)>);

impl Pipes {
    fn of(child: &mut Child) -> Self {
        let stdout = child.stdout.take().map(|pipe| (Stream::Stdout, OwnedFd::from(pipe).into()));
        let stderr = child.stderr.take().map(|pipe| (Stream::Stderr, OwnedFd::from(pipe).into()));
        Self(stdout.into_iter().chain(stderr).collect())
    }

    /// Reads once from each pipe that is ready within `wait`, and says whether any was.
    fn read(&mut self, wait: &Timespec, sink: &mut dyn FnMut(Stream, &[u8])) -> bool {
        let mut polled: Vec<_> = self.0.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
        if polled.is_empty() || poll(&mut polled, Some(wait)).unwrap_or(0) == 0 {
            return false;
        }
        let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        let mut ready = ready.into_iter();
        let mut buffer = [0; 1 << 16];
        self.0.retain_mut(|(stream, pipe)| {
            if ready.next() != Some(true) {
                return true;
            }
            let length = pipe.read(&mut buffer).unwrap_or(0);
            sink(*stream, &buffer[..length]);
            length > 0
        });
        true
    }
}
