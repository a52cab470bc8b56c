//! `[[gate.fix]]`: commands that mend the files which an agent has changed, before the checks run.

use std::path::Path;
use std::time::{Duration, Instant};

use super::command;
use crate::base::quoting::quoted;
use crate::base::words::clipped;
use crate::config::{Fix, GateConfig};
use crate::sys::process::Ending;

/// Far below any system's limit on the arguments of one command.
const FILES_AT_ONCE: usize = 100;

/// Runs each fix that takes any of `files`, and gives the failures in words. Only the checks hold an agent.
pub fn run(config: &GateConfig, root: &Path, files: &[String]) -> Vec<String> {
    let deadline = Instant::now() + Duration::from_secs(config.timeout);
    let run_fix = |fix: &Fix| {
        // A link may lead to a file that is not the agent's.
        let is_plain = |name: &&String| root.join(name).symlink_metadata().is_ok_and(|file| file.is_file());
        let taken = files.iter().filter(|name| fix.takes(name.as_bytes())).filter(is_plain);
        let arguments = Vec::from_iter(taken.map(|name| as_operand(name)));
        let at_once = if fix.run.contains(Fix::FILES) { FILES_AT_ONCE } else { usize::MAX };
        let failures =
            Vec::from_iter(arguments.chunks(at_once).filter_map(|some| failure(fix, some, root, deadline)));
        failures.into_iter().next()
    };
    config.fixes.iter().filter_map(run_fix).collect()
}

/// So that no program takes the name for an option, or for a file of options.
fn as_operand(name: &str) -> String {
    if name.starts_with(['-', '+', '@']) { format!("./{name}") } else { name.to_owned() }
}

/// The names become the shell's own arguments, so they are never read as code.
fn failure(fix: &Fix, files: &[String], root: &Path, deadline: Instant) -> Option<String> {
    let (mut names, command) = (String::new(), fix.run.replace(Fix::FILES, "\"$@\""));
    if fix.run.contains(Fix::FILES) {
        names = Vec::from_iter(files.iter().map(|name| quoted(name))).join(" ");
    }
    let how = match command::run_shell(&format!("set -- {names}\n{command}"), root, deadline) {
        Ok((Ending::Exited(0), _)) => return None,
        Ok((Ending::TimedOut, _)) => "timed out".to_owned(),
        Ok((_, output)) => {
            format!("failed: {}", output.lines().find(|line| !line.trim().is_empty()).unwrap_or(""))
        }
        Err(error) => format!("did not start: {error:#}"),
    };
    Some(format!("the fix `{}` {}", clipped(&fix.run, 200), clipped(how.trim_end_matches([':', ' ']), 200)))
}
