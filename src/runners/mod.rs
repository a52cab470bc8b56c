//! What test runners say: each test's name and outcome, read from their output or from JUnit XML.
//! Nothing here does I/O.
//!
//! Output is read in two passes. First each runner says where it was running tests, so that whatever
//! another runner seems to say there is known for a test's output. Then each reads what is left to it.

mod assemble;
mod bun;
mod cargo;
mod command;
mod deno;
mod environment;
mod folder;
mod go;
mod javascript;
mod jest;
mod junit;
mod minitest;
mod mocha;
mod nextest;
mod node;
mod pytest;
mod python;
mod rspec;
mod rust;
mod span;
mod streams;
mod subtests;
mod suite;
mod tap;
#[cfg(test)]
mod tests;
mod text;
mod unittest;
mod vitest;

use std::ops::Range;
use std::path::Path;

pub use self::command::stops_at_first_failure;
pub use self::environment::{environment, stored_go_flags};
use self::folder::Folder;
pub use self::junit::read_junit;
pub use self::node::NAME as NODE;
pub use self::suite::*;

/// No runner's own lines are longer, and this bounds the work on each.
const MOST_LINE_BYTES: usize = 4096;

/// Suites, each with the number of a line of its own, by which they are ordered.
type Found = Vec<(usize, Suite)>;

/// How to read one runner. It gets lines without trailing blanks; an empty one is another runner's.
struct Runner {
    /// Where it was running tests.
    covers: fn(&[&str]) -> Vec<Range<usize>>,
    read: fn(&[&str], &Folder) -> Found,
}

const RUNNERS: &[Runner] = &[
    Runner { covers: |lines| cargo::MARKS.covers(lines), read: cargo::read },
    Runner { covers: |lines| nextest::MARKS.covers(lines), read: nextest::read },
    Runner { covers: |lines| pytest::MARKS.covers(lines), read: pytest::read },
    Runner { covers: |_| Vec::new(), read: unittest::read },
    Runner { covers: go::covers, read: go::read },
    Runner { covers: |lines| tap::MARKS.covers(lines), read: tap::read },
    Runner { covers: |_| Vec::new(), read: node::read },
    Runner { covers: |_| Vec::new(), read: jest::read },
    Runner { covers: |lines| vitest::MARKS.covers(lines), read: vitest::read },
    Runner { covers: |_| Vec::new(), read: mocha::read },
    Runner { covers: |lines| bun::MARKS.covers(lines), read: bun::read },
    Runner { covers: |lines| deno::OUTPUT.covers(lines), read: deno::read },
    Runner { covers: |_| Vec::new(), read: rspec::read },
    Runner { covers: |lines| minitest::MARKS.covers(lines), read: minitest::read },
];

/// The suites in one command's output, in order. The output is plain text, without colour codes.
///
/// A runner that a test has started is no suite. `dir` is where the command ran.
pub fn read(output: &str, dir: &Path) -> Vec<Suite> {
    let lines = output.lines().map(|line| text::clip(line, MOST_LINE_BYTES).trim_end());
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    let mut suites = Vec::new();
    for stream in streams::split(&lines) {
        let is_elsewhere = !["", "."].contains(&stream.dir);
        let folder = if is_elsewhere { Folder::new(&dir.join(stream.dir)) } else { Folder::new(dir) };
        for mut suite in read_stream(&stream.lines, &folder) {
            if is_elsewhere {
                streams::rebase(&mut suite, stream.dir);
            }
            suites.push(suite);
        }
    }
    command::note_echoed_options(&mut suites, &lines);
    suites
}

/// As [`read`], but also using what the `command` tells.
///
/// jest, mocha, unittest and a quiet pytest print no header, so a runner that one of their tests starts
/// can look like an earlier run. If the command starts just one runner, only the last run is its own.
pub fn read_command(command: &str, output: &str, dir: &Path) -> Vec<Suite> {
    let mut suites = read(output, dir);
    if suites.is_empty() {
        suites.extend(node::read_passing_dots(command, output).or_else(|| abandoned_run(command, output)));
    }
    if let Some(runner) = command::sole_runner(command, output).filter(|runner| *runner != go::NAME)
        && let Some(last) = suites.pop_if(|last| last.runner == runner && last.counts.is_some())
    {
        // pytest refuses a path before it begins its run.
        let is_refusal = |breakage: &Breakage| breakage.cause == Cause::Usage;
        suites
            .retain(|suite| last.counts == Some(Counts::default()) && suite.breakages.iter().any(is_refusal));
        suites.push(last);
    }
    for suite in &mut suites {
        suite.stopped_early = suite.stopped_early.take().or_else(|| stops_at_first_failure(command, suite));
    }
    suites
}

/// A run without a header that a test has ended, as with `process.exit(0)`. Only its progress is left.
fn abandoned_run(command: &str, output: &str) -> Option<Suite> {
    let runner = command::sole_runner(command, output)?;
    let is_progress = match runner {
        mocha::NAME => mocha::is_progress,
        unittest::NAME => unittest::is_progress,
        _ => return None,
    };
    output.lines().any(is_progress).then(|| assemble::suite(runner, None))
}

fn read_stream(lines: &[&str], folder: &Folder) -> Vec<Suite> {
    let owners = owners(lines);
    let mut found = Found::new();
    for (index, runner) in RUNNERS.iter().enumerate() {
        let is_foreign = |owner: &Option<usize>| owner.is_some_and(|owner| owner != index);
        let visible =
            lines.iter().zip(&owners).map(|(line, owner)| if is_foreign(owner) { "" } else { *line });
        found.extend((runner.read)(&visible.collect::<Vec<_>>(), folder));
    }
    found.sort_by_key(|(at, _)| *at);
    found.into_iter().map(|(_, suite)| suite).collect()
}

/// For each line, the outermost runner that was running tests when it was printed.
fn owners(lines: &[&str]) -> Vec<Option<usize>> {
    let mut covers = Vec::new();
    for (index, runner) in RUNNERS.iter().enumerate() {
        covers.extend((runner.covers)(lines).into_iter().map(|range| (range, index)));
    }
    covers.sort_by_key(|(range, _)| range.start);
    let mut owners = vec![None; lines.len()];
    let mut taken = 0;
    for (range, index) in covers {
        if range.end > taken {
            owners[range.start.max(taken)..range.end].fill(Some(index));
            taken = range.end;
        }
    }
    owners
}
