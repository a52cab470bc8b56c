//! What flows through pipes and redirections, as far as it is known.

use std::mem;
use std::path::{Path, PathBuf};

use super::Machine;
use super::downstream::Downstream;
use super::shell::{Shell, ShellStatus};
use crate::shell::analysis::EffectId;
use crate::shell::disk::{PathChange, PathKind};
use crate::shell::syntax::{self, Redirect, Statement};
use crate::shell::text::{self, ANYTHING};
use crate::shell::{Read, WriteKind, programs};
use crate::sys::paths;

const MAX_OUTPUT_BYTES: usize = 2 << 20;

/// Where standard input comes from.
#[derive(Default)]
pub enum InputSource {
    #[default]
    Unknown,
    /// Not read until something asks for it.
    File(PathBuf),
    /// With how much of it has been consumed.
    Text(String, usize),
}

/// The standard input and output of what is running.
#[derive(Default)]
pub struct Streams {
    input: InputSource,
    output: String,
    /// Whether the output can decide an effect, so that it is worth a look at the disk.
    pub wanted: bool,
    pub downstream: Downstream,
}

/// What a command's redirections set up.
struct Redirections {
    input: Option<InputSource>,
    output: OutputTarget,
    /// Whether a file may refuse to be opened.
    can_fail: bool,
    /// The writes, which have yet to be given to a command.
    effects: Vec<EffectId>,
    /// Likewise the reads.
    reads: Vec<Read>,
}

/// Where standard output goes.
enum OutputTarget {
    Inherited,
    /// `/dev/null`.
    Nowhere,
    /// Another device, another descriptor, or a file whose name is not known.
    Elsewhere,
    /// With what the file still holds once it is opened.
    File {
        path: PathBuf,
        kept: String,
        appends: bool,
    },
}

impl Streams {
    /// Adds to standard output. Past a bound, the rest is unknown.
    pub fn print(&mut self, text: &str) {
        let fits = self.output.len() + text.len() <= MAX_OUTPUT_BYTES;
        let text = if fits { text } else { ANYTHING };
        if text != ANYTHING || !self.output.ends_with(ANYTHING) {
            self.output.push_str(text);
        }
    }

    /// Whether a pipe or a redirection gives standard input.
    pub fn has_input(&self) -> bool {
        !matches!(self.input, InputSource::Unknown)
    }

    /// How much of standard input has been consumed.
    pub(super) fn position(&self) -> usize {
        if let InputSource::Text(_, consumed) = self.input { consumed } else { 0 }
    }
}

impl Machine<'_> {
    /// Consumes standard input through the next `end`, or all of it. Unknown input never runs out.
    pub fn read_input(&mut self, end: Option<char>) -> String {
        if let InputSource::File(path) = &self.streams.input {
            self.streams.input =
                self.disk.read(path).map_or(InputSource::Unknown, |text| InputSource::Text(text, 0));
        }
        let InputSource::Text(text, consumed) = &mut self.streams.input else { return ANYTHING.to_owned() };
        let rest = &text[*consumed..];
        let taken = end.and_then(|end| rest.split_inclusive(end).next()).unwrap_or(rest);
        *consumed += taken.len();
        let text = if self.budget.affords_bytes(taken.len() / 8) { taken } else { ANYTHING };
        text.to_owned()
    }

    /// What is left of standard input, without consuming it.
    pub fn peek_input(&self) -> Option<String> {
        match &self.streams.input {
            InputSource::Unknown => None,
            InputSource::File(path) => self.disk.read(path),
            InputSource::Text(text, consumed) => Some(text[*consumed..].to_owned()),
        }
    }

    /// Does `work`, and returns what it prints.
    pub(super) fn capture<T>(&mut self, wanted: bool, work: impl FnOnce(&mut Self) -> T) -> (T, String) {
        let outer_output = mem::take(&mut self.streams.output);
        let outer_wanted = mem::replace(&mut self.streams.wanted, wanted);
        let outer_downstream = mem::take(&mut self.streams.downstream);
        let result = work(self);
        self.streams.downstream = outer_downstream;
        self.streams.wanted = outer_wanted;
        let printed = mem::replace(&mut self.streams.output, outer_output);
        (result, printed)
    }

    /// Does `work` with another standard input, if one is given.
    pub(super) fn with_input<T>(
        &mut self,
        input: Option<InputSource>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = input.map(|input| mem::replace(&mut self.streams.input, input));
        let result = work(self);
        if let Some(outer) = outer {
            self.streams.input = outer;
        }
        result
    }

    /// Runs the stages in turn, each with the output of the one before.
    pub(super) fn pipeline(&mut self, stages: &[Statement], shell: &Shell) -> ShellStatus {
        let mut wanted = vec![self.streams.wanted; stages.len()];
        for (index, stage) in stages.iter().enumerate().skip(1).rev() {
            wanted[index - 1] = uses_input(stage, wanted[index], shell);
        }
        let mut status = ShellStatus::Likely;
        let mut piped = None;
        for (index, (stage, wanted)) in stages.iter().zip(wanted).enumerate() {
            let input = piped.take().map(|text| InputSource::Text(text, 0));
            let run = |machine: &mut Self| {
                if machine.follows_reads {
                    machine.streams.downstream = Downstream::through(&stages[index + 1..]);
                    machine.streams.wanted |= machine.streams.downstream.packs_names();
                }
                machine.with_input(input, |machine| machine.subshell(stage, shell.clone()))
            };
            let (last, output) = self.capture(wanted, run);
            status = last;
            piped = Some(output);
        }
        self.streams.print(&piped.unwrap_or_default());
        // Under `pipefail` any stage can fail the whole.
        if status == ShellStatus::Success { ShellStatus::Likely } else { status }
    }

    /// Runs a statement with its redirections, and gives their writes to its command.
    pub(super) fn redirected(
        &mut self,
        statement: &Statement,
        redirects: &[Redirect],
        mut shell: Shell,
    ) -> Vec<Shell> {
        let Redirections { input, output, can_fail, effects, reads } = self.open(redirects, &mut shell);
        self.last_started = None;
        let run = |machine: &mut Self| machine.with_input(input, |machine| machine.run(statement, shell));
        let mut ends = match output {
            OutputTarget::Inherited => run(self),
            OutputTarget::Elsewhere => self.capture(false, run).0,
            OutputTarget::Nowhere => {
                let run_silently = |machine: &mut Self| {
                    machine.streams.downstream.is_discarded = true;
                    run(machine)
                };
                self.capture(false, run_silently).0
            }
            OutputTarget::File { path, kept, appends } => {
                let (ends, printed) = self.capture(false, run);
                self.recorder.note_text(&path, &printed, appends);
                self.disk.put(&path, PathChange::File(kept + &printed));
                ends
            }
        };
        let command = if matches!(statement, Statement::Simple { .. }) { self.last_started } else { None };
        for effect in effects {
            self.recorder.attribute(effect, command);
        }
        for read in reads {
            self.recorder.note_read(read, command);
        }
        for end in &mut ends {
            if can_fail && end.status == ShellStatus::Success {
                end.status = ShellStatus::Likely;
            }
        }
        ends
    }

    fn open(&mut self, redirects: &[Redirect], shell: &mut Shell) -> Redirections {
        let mut opened = Redirections {
            input: None,
            output: OutputTarget::Inherited,
            can_fail: false,
            effects: Vec::new(),
            reads: Vec::new(),
        };
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => {
                    opened.input = Some(InputSource::Text(self.expand_text(word, shell), 0))
                }
                Redirect::Read(word) => {
                    let names = self.expand_words(std::slice::from_ref(word), shell);
                    let name = names.first().map_or("", String::as_str);
                    let path = self.disk.resolve(shell.scope.cwd.as_deref(), name);
                    opened.input = Some(path.map_or(InputSource::Unknown, InputSource::File));
                    opened.reads.extend(self.reads_by_shell(&shell.scope, name));
                }
                Redirect::Divert => opened.output = OutputTarget::Elsewhere,
                Redirect::Write { target, stdout, append } => {
                    let path = self.target(target, shell);
                    opened.can_fail |= !path.as_deref().is_some_and(paths::is_device);
                    let output = self.output_to(path.as_deref(), *append);
                    if let Some(effect) = self.apply_write(path.as_deref(), WriteKind::File) {
                        opened.effects.push(self.recorder.add_effect(effect));
                    }
                    if *stdout {
                        opened.output = output;
                    }
                }
            }
        }
        opened
    }

    fn output_to(&self, path: Option<&Path>, append: bool) -> OutputTarget {
        match path.filter(|path| !paths::is_device(path)) {
            Some(path) => OutputTarget::File {
                path: path.to_owned(),
                kept: self.content_kept(path, append),
                appends: append,
            },
            None if path == Some(Path::new("/dev/null")) => OutputTarget::Nowhere,
            None => OutputTarget::Elsewhere,
        }
    }

    fn target(&mut self, word: &syntax::Word, shell: &mut Shell) -> Option<PathBuf> {
        let names = self.expand_words(std::slice::from_ref(word), shell);
        self.disk.resolve(shell.scope.cwd.as_deref(), names.first()?)
    }

    /// What a file still holds once it is opened for writing.
    fn content_kept(&self, path: &Path, append: bool) -> String {
        if !append || self.disk.kind(path) == PathKind::Missing {
            return String::new();
        }
        let written_here = !self.disk.is_untouched(path);
        let known = if written_here { self.disk.read(path) } else { None };
        known.unwrap_or_else(|| format!("{ANYTHING}\n"))
    }
}

/// Whether what is piped into `stage` can decide an effect.
fn uses_input(stage: &Statement, output_wanted: bool, shell: &Shell) -> bool {
    match stage {
        Statement::Redirected(statement, _) => uses_input(statement, output_wanted, shell),
        Statement::Simple { words, .. } => {
            words.first().and_then(|word| syntax::literal(word)).is_none_or(|name| {
                shell.scope.functions.contains_key(&name)
                    || matches!(name.as_str(), "read" | "mapfile" | "readarray" | "source" | ".")
                    || programs::uses_input(text::base_name(&name), output_wanted)
            })
        }
        _ => true,
    }
}
