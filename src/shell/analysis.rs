//! The commands of one call and the effects of each, and the recorder that collects them.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use fnv::FnvBuildHasher;
use indexmap::IndexSet;

use super::options::Options;
use super::{Command, CommandId, Effect, Read, Write, text};

/// Once this much text is noted for a file, later writes add no more.
const MAX_NOTED_BYTES: usize = 2 << 20;

/// An effect's place among those of its [`Analysis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EffectId(usize);

/// What a call will do: the commands that it starts, and the effects that each of them has.
#[derive(Debug, Default)]
pub struct Analysis {
    commands: Vec<Command>,
    effects: IndexSet<Effect, FnvBuildHasher>,
    causes: IndexSet<(Option<CommandId>, EffectId), FnvBuildHasher>,
    /// The text that is left in each file, by resolved path.
    contents: BTreeMap<OsString, String>,
    /// What simple writes put in each file, and whether all of them only add to it.
    texts: BTreeMap<OsString, (String, bool)>,
    reads: IndexSet<(Option<CommandId>, Read), FnvBuildHasher>,
    /// Whether it starts a command with `&`, which may outlast it.
    pub detaches: bool,
    /// Each work tree that it adds, with an older one of the same repository.
    pub(super) added_trees: BTreeMap<PathBuf, PathBuf>,
}

impl Analysis {
    /// The call of an editing tool: one effect, and no command.
    pub fn of_write(write: Write) -> Self {
        let mut recorder = Recorder::default();
        recorder.note(Effect::Write(write));
        recorder.analysis
    }

    /// The call of a tool that reads: no effect, and no command.
    pub fn of_read(read: Read) -> Self {
        Self { reads: IndexSet::from_iter([(None, read)]), ..Self::default() }
    }

    /// The call of a tool whose effects cannot be known.
    pub fn of_unknown(tool: &str) -> Self {
        let mut recorder = Recorder::default();
        recorder.note(Effect::Unknown(tool.to_owned()));
        recorder.analysis
    }

    /// Each read with the command that makes it. There are none unless they were asked for.
    pub fn reads(&self) -> impl Iterator<Item = (Option<&Command>, &Read)> {
        self.reads.iter().map(|(cause, read)| (self.command(*cause), read))
    }

    /// The partly known text that the call's simple writes put in a file, and whether that comes after what the
    /// file holds now rather than in its place.
    pub fn text_written(&self, path: &Path) -> Option<(&str, bool)> {
        match self.texts.get(path.as_os_str()) {
            Some((text, is_added)) => Some((text, *is_added)),
            // The text may have been written elsewhere and moved here.
            None => self.content_of(path).map(|text| (text, false)),
        }
    }

    /// The commands in the order in which they first start, wrappers included. One that is repeated with
    /// the same arguments, folder and parent is listed once.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter()
    }

    /// Each distinct effect once, in the order in which they first happen.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter()
    }

    /// Each effect with each command that causes it. A redirection belongs to the command that it is
    /// attached to. What has no command of its own, such as a bare `> f`, the redirection of a block or a
    /// flaw in the text, belongs to the shell or script around it, and at the top to none.
    pub fn caused(&self) -> impl Iterator<Item = (Option<&Command>, &Effect)> {
        self.causes.iter().map(|&(cause, effect)| (self.command(cause), &self.effects[effect.0]))
    }

    /// `command` itself, then the wrapper, shell or script that started it, and so on.
    pub fn lineage<'a>(&'a self, command: &'a Command) -> impl Iterator<Item = &'a Command> {
        std::iter::successors(Some(command), |child| self.command(child.parent))
    }

    /// The partly known text that the call leaves in a file that it writes. A copy of a file from before
    /// the call has none, since that file is not read.
    pub fn content_of(&self, path: &Path) -> Option<&str> {
        self.contents.get(path.as_os_str()).map(String::as_str)
    }

    /// `tree`, or for a work tree that the call adds, one of the same repository that is there already.
    pub fn older_tree<'a>(&'a self, tree: &'a Path) -> &'a Path {
        self.added_trees.get(tree).map_or(tree, PathBuf::as_path)
    }

    fn command(&self, id: Option<CommandId>) -> Option<&Command> {
        self.commands.get(id?.0)
    }
}

/// What a program's model says about one start of it.
#[derive(Clone, Copy)]
pub(super) struct CommandTraits {
    pub only_reads: bool,
    pub is_modelled: bool,
    pub is_builtin: bool,
}

impl CommandTraits {
    /// A script file does only what the commands in it do, unless an effect of its own is noted.
    pub const SCRIPT: Self = Self { only_reads: true, is_modelled: false, is_builtin: false };
    /// A builtin changes only the shell itself.
    pub const BUILTIN: Self = Self { only_reads: true, is_modelled: true, is_builtin: true };
}

/// Builds an [`Analysis`], and keeps track of the command that is running.
#[derive(Default)]
pub(super) struct Recorder {
    analysis: Analysis,
    running: Option<CommandId>,
    /// The commands by the hash of their identity, so that a repeated one takes no more memory.
    known: HashMap<u64, CommandId, FnvBuildHasher>,
}

impl Recorder {
    /// Starts a command under the running one. Effects are its own until [`Self::end_command`].
    pub fn begin_command(&mut self, file: &str, args: &[&str], cwd: Option<&Path>) -> CommandId {
        let commands = &mut self.analysis.commands;
        let command = Command::new(CommandId(commands.len()), self.running, file, args, cwd);
        let hash = FnvBuildHasher::default().hash_one(command.identity());
        let earlier = self.known.get(&hash).filter(|id| commands[id.0].identity() == command.identity());
        let id = earlier.copied().unwrap_or(command.id);
        if id == command.id {
            self.known.insert(hash, id);
            commands.push(command);
        }
        self.running = Some(id);
        id
    }

    /// Gives the running command its canonical arguments.
    pub fn set_arguments(&mut self, subcommand: Option<&str>, parsed: &Options) {
        if let Some(command) = self.running_command() {
            command.set_arguments(subcommand, parsed);
        }
    }

    /// Ends the running command, and returns to the one that started it.
    pub fn end_command(&mut self, traits: CommandTraits) {
        if let Some(command) = self.running_command() {
            command.only_reads &= traits.only_reads;
            command.is_modelled = traits.is_modelled;
            command.is_builtin = traits.is_builtin;
            self.running = command.parent;
        }
    }

    /// Notes an effect of the running command, which therefore does more than read.
    pub fn note(&mut self, effect: Effect) {
        let effect = self.add_effect(effect);
        self.attribute(effect, None);
        if let Some(command) = self.running_command() {
            command.only_reads = false;
        }
    }

    /// Notes a read by `command`, or else by the running one.
    pub fn note_read(&mut self, read: Read, command: Option<CommandId>) {
        self.analysis.reads.insert((command.or(self.running), read));
    }

    /// Notes text that a write puts in a file, beside what the file holds or in its place.
    pub fn note_text(&mut self, path: &Path, text: &str, is_added: bool) {
        let (all, only_adds) = self.analysis.texts.entry(path.into()).or_insert((String::new(), true));
        if !is_added && !all.is_empty() {
            all.push('\n');
        }
        if all.len() < MAX_NOTED_BYTES {
            all.push_str(&text::as_reported(text));
        }
        *only_adds &= is_added;
    }

    pub fn note_background(&mut self) {
        self.analysis.detaches = true;
    }

    /// Adds an effect whose cause is not known yet: a redirection is opened before its command starts.
    pub fn add_effect(&mut self, effect: Effect) -> EffectId {
        EffectId(self.analysis.effects.insert_full(effect).0)
    }

    /// Gives an effect to `command`, or else to the running one.
    pub fn attribute(&mut self, effect: EffectId, command: Option<CommandId>) {
        self.analysis.causes.insert((command.or(self.running), effect));
    }

    /// A place in the list of effects, for asking what is noted after it.
    pub fn mark(&self) -> usize {
        self.analysis.effects.len()
    }

    /// The effects that were first noted after `mark`.
    pub fn effects_since(&self, mark: usize) -> impl Iterator<Item = &Effect> {
        self.analysis.effects.iter().skip(mark)
    }

    /// Takes back those of the effects after `mark` that are not to be kept.
    pub fn retain_since(&mut self, mark: usize, keeps: impl Fn(&Effect) -> bool) {
        let later = self.analysis.effects.split_off(mark);
        let new_ids: Vec<_> =
            later.into_iter().map(|effect| keeps(&effect).then(|| self.add_effect(effect))).collect();
        let renumbered = |(command, id): (Option<CommandId>, EffectId)| match id.0.checked_sub(mark) {
            Some(at) => Some((command, new_ids[at]?)),
            None => Some((command, id)),
        };
        self.analysis.causes = self.analysis.causes.drain(..).filter_map(renumbered).collect();
    }

    /// The finished analysis, with the text that is left in each written file.
    pub fn finish(self, contents: BTreeMap<OsString, String>) -> Analysis {
        Analysis { contents, ..self.analysis }
    }

    fn running_command(&mut self) -> Option<&mut Command> {
        self.analysis.commands.get_mut(self.running?.0)
    }
}
