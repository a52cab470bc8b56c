//! What flows through pipes and redirections, as far as it is known.

use std::mem;
use std::path::{Path, PathBuf};

use super::Machine;
use super::shell::{Shell, Status};
use crate::shell::analysis::EffectId;
use crate::shell::disk::{Entry, Kind};
use crate::shell::syntax::{self, Node, Redirect};
use crate::shell::text::{self, ANYTHING};
use crate::shell::{WriteKind, programs};
use crate::sys::paths;

const MAX_OUTPUT_BYTES: usize = 2 << 20;

#[derive(Default)]
pub enum Input {
    #[default]
    Unknown,
    /// Not read until something asks for it.
    File(PathBuf),
    /// With how much of it has been consumed.
    Text(String, usize),
}

#[derive(Default)]
pub struct Streams {
    input: Input,
    output: String,
    /// Whether the output can decide an effect, so that it is worth a look at the disk.
    pub wanted: bool,
}

/// What a command's redirections set up.
struct Opened {
    input: Option<Input>,
    output: Output,
    /// Whether a file may refuse to be opened.
    can_fail: bool,
    /// The writes, which have yet to be given to a command.
    effects: Vec<EffectId>,
}

enum Output {
    Inherited,
    /// A device, another descriptor, or a file whose name is not known.
    Elsewhere,
    /// With what the file still holds once it is opened.
    File {
        path: PathBuf,
        kept: String,
    },
}

impl Streams {
    pub fn print(&mut self, text: &str) {
        let fits = self.output.len() + text.len() <= MAX_OUTPUT_BYTES;
        let text = if fits { text } else { ANYTHING };
        if text != ANYTHING || !self.output.ends_with(ANYTHING) {
            self.output.push_str(text);
        }
    }

    pub(super) fn position(&self) -> usize {
        if let Input::Text(_, consumed) = self.input { consumed } else { 0 }
    }
}

impl Machine<'_> {
    /// Consumes standard input through the next `end`, or all of it. Unknown input never runs out.
    pub fn read_input(&mut self, end: Option<char>) -> String {
        if let Input::File(path) = &self.streams.input {
            self.streams.input = self.disk.read(path).map_or(Input::Unknown, |text| Input::Text(text, 0));
        }
        let Input::Text(text, consumed) = &mut self.streams.input else { return ANYTHING.to_owned() };
        let rest = &text[*consumed..];
        let taken = end.and_then(|end| rest.split_inclusive(end).next()).unwrap_or(rest);
        *consumed += taken.len();
        if self.budget.affords_bytes(taken.len() / 8) { taken } else { ANYTHING }.to_owned()
    }

    /// Does `work`, and returns what it prints.
    pub(super) fn capture<T>(&mut self, wanted: bool, work: impl FnOnce(&mut Self) -> T) -> (T, String) {
        let outer = (mem::take(&mut self.streams.output), mem::replace(&mut self.streams.wanted, wanted));
        let result = work(self);
        self.streams.wanted = outer.1;
        (result, mem::replace(&mut self.streams.output, outer.0))
    }

    /// Does `work` with another standard input, if one is given.
    pub(super) fn feed<T>(&mut self, input: Option<Input>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = input.map(|input| mem::replace(&mut self.streams.input, input));
        let result = work(self);
        if let Some(outer) = outer {
            self.streams.input = outer;
        }
        result
    }

    pub(super) fn pipeline(&mut self, stages: &[Node], shell: &Shell) -> Status {
        let mut wanted = vec![self.streams.wanted; stages.len()];
        for (index, stage) in stages.iter().enumerate().skip(1).rev() {
            wanted[index - 1] = uses_input(stage, wanted[index], shell);
        }
        let (mut status, mut piped) = (Status::Likely, None);
        for (stage, wanted) in stages.iter().zip(wanted) {
            let input = piped.take().map(|text| Input::Text(text, 0));
            let run =
                |machine: &mut Self| machine.feed(input, |machine| machine.subshell(stage, shell.clone()));
            let (last, output) = self.capture(wanted, run);
            (status, piped) = (last, Some(output));
        }
        self.streams.print(&piped.unwrap_or_default());
        // Under `pipefail` any stage can fail the whole.
        if status == Status::Success { Status::Likely } else { status }
    }

    pub(super) fn redirected(&mut self, node: &Node, redirects: &[Redirect], mut shell: Shell) -> Vec<Shell> {
        let Opened { input, output, can_fail, effects } = self.open(redirects, &mut shell);
        self.last_started = None;
        let run = |machine: &mut Self| machine.feed(input, |machine| machine.run(node, shell));
        let mut ends = match output {
            Output::Inherited => run(self),
            Output::Elsewhere => self.capture(false, run).0,
            Output::File { path, kept } => {
                let (ends, printed) = self.capture(false, run);
                self.disk.put(&path, Entry::File(kept + &printed));
                ends
            }
        };
        let command = if matches!(node, Node::Simple { .. }) { self.last_started } else { None };
        for effect in effects {
            self.recorder.attribute(effect, command);
        }
        for end in ends.iter_mut().filter(|end| can_fail && end.status == Status::Success) {
            end.status = Status::Likely;
        }
        ends
    }

    fn open(&mut self, redirects: &[Redirect], shell: &mut Shell) -> Opened {
        let mut opened =
            Opened { input: None, output: Output::Inherited, can_fail: false, effects: Vec::new() };
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => opened.input = Some(Input::Text(self.expand_text(word, shell), 0)),
                Redirect::Read(word) => {
                    opened.input = Some(self.target(word, shell).map_or(Input::Unknown, Input::File))
                }
                Redirect::Divert => opened.output = Output::Elsewhere,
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

    fn output_to(&self, path: Option<&Path>, append: bool) -> Output {
        match path.filter(|path| !paths::is_device(path)) {
            Some(path) => Output::File { path: path.to_owned(), kept: self.content_kept(path, append) },
            None => Output::Elsewhere,
        }
    }

    fn target(&mut self, word: &syntax::Word, shell: &mut Shell) -> Option<PathBuf> {
        let names = self.expand_words(std::slice::from_ref(word), shell);
        self.disk.resolve(shell.scope.cwd.as_deref(), names.first()?)
    }

    fn content_kept(&self, path: &Path, append: bool) -> String {
        if !append || self.disk.kind(path) == Kind::Missing {
            return String::new();
        }
        let written_here = !self.disk.is_untouched(path);
        written_here.then(|| self.disk.read(path)).flatten().unwrap_or_else(|| format!("{ANYTHING}\n"))
    }
}

/// Whether what is piped into `stage` can decide an effect.
fn uses_input(stage: &Node, output_wanted: bool, shell: &Shell) -> bool {
    match stage {
        Node::Redirected(node, _) => uses_input(node, output_wanted, shell),
        Node::Simple { words, .. } => {
            words.first().and_then(|word| syntax::literal(word)).is_none_or(|name| {
                shell.scope.functions.contains_key(&name)
                    || matches!(name.as_str(), "read" | "mapfile" | "readarray" | "source" | ".")
                    || programs::uses_input(text::base_name(&name), output_wanted)
            })
        }
        _ => true,
    }
}
