//! A run's activity as spans of time, from which the author of a change follows.

use std::collections::HashMap;
use std::path::Path;

use super::activity::{Activity, CallNote, Line};
use super::author::Author;
use crate::base::digest::Digest;
use crate::base::ids::{AgentId, CallId};
use crate::sys::moment::Moment;

/// When a file changed.
#[derive(Clone, Copy, Debug)]
pub enum When {
    At(Moment),
    /// For a deleted file: when its folder last changed.
    NoLaterThan(Moment),
    /// The file itself has not changed: its folder has moved, or git has come to see it differently.
    Unknown,
}

/// From its first moment up to, but not including, its last.
#[derive(Clone, Copy, Debug)]
struct Span {
    from: Moment,
    to: Moment,
    for_commit: bool,
}

/// What the run's agents did after some moment.
#[derive(Debug, Default)]
pub struct Timeline {
    /// While a call ran that may have changed any file.
    commands: Vec<Span>,
    /// While any call ran, or an agent was at work that is committed.
    attended: Vec<Span>,
    /// The paths that calls named, and whether any of those calls was for a commit.
    written: HashMap<String, bool>,
    replaced: Vec<(String, Digest)>,
    /// HEAD before and after each call that moved it.
    pub commits: Vec<(String, String)>,
}

impl Span {
    fn holds(&self, moment: Moment) -> bool {
        self.from <= moment && moment < self.to
    }
}

impl Timeline {
    pub fn since(since: Moment, lines: Vec<Line>) -> Self {
        let mut builder = Builder { since, ..Builder::default() };
        lines.into_iter().for_each(|line| builder.read(line));
        builder.end_calls(Moment::NEVER, None, |_| true);
        builder.end_assignment(Moment::NEVER);
        builder.timeline
    }

    /// For a run that has not been followed so far: whatever changed may be its tasks' work.
    pub fn assume_unwatched(&mut self, edited: impl Iterator<Item = String>) {
        let always = Span { from: Moment::default(), to: Moment::NEVER, for_commit: true };
        self.commands.push(always);
        self.attended.push(always);
        self.written.extend(edited.map(|path| (path, true)));
    }

    pub fn author_of(&self, path: &Path, when: When) -> Author {
        let Some(for_commit) = self.named_by_a_call(path) else { return self.author_at(when) };
        match when {
            When::At(moment) if !self.is_attended(moment) => Author::Both,
            _ if for_commit => Author::Task,
            _ => Author::OtherPhase,
        }
    }

    /// The author of a change that no call named.
    pub fn author_at(&self, when: When) -> Author {
        let may_be_cause = |command: &&Span| match when {
            When::At(moment) => command.holds(moment),
            When::NoLaterThan(moment) => command.from <= moment,
            When::Unknown => true,
        };
        let is_at_task = match when {
            When::At(moment) | When::NoLaterThan(moment) => {
                self.attended.iter().any(|span| span.for_commit && span.holds(moment))
            }
            When::Unknown => self.commands.iter().any(|command| command.for_commit),
        };
        match (self.commands.iter().any(|command| may_be_cause(&command)), is_at_task) {
            (true, true) => Author::TaskCommand,
            (true, false) => Author::Unclear,
            (false, true) => Author::TaskTime,
            (false, false) => Author::User,
        }
    }

    /// For a nested repository, which git lists as one entry: the author of what calls named inside it.
    pub fn author_inside(&self, folder: &Path) -> Option<Author> {
        let inside = self.written.keys().map(Path::new).filter(|path| path.starts_with(folder));
        inside.map(|path| self.author_of(path, When::Unknown)).reduce(Author::followed_by)
    }

    /// The identities of the files that were at `path` when calls were about to write it.
    pub fn replaced_at(&self, path: &Path) -> impl Iterator<Item = Digest> {
        self.replaced.iter().filter(move |(name, _)| Path::new(name) == path).map(|(_, identity)| *identity)
    }

    /// Whether a call named `path`, or a folder that holds it.
    pub fn names(&self, path: &Path) -> bool {
        self.named_by_a_call(path).is_some()
    }

    fn named_by_a_call(&self, path: &Path) -> Option<bool> {
        path.ancestors().filter_map(|path| self.written.get(&*path.to_string_lossy()).copied()).max()
    }

    fn is_attended(&self, moment: Moment) -> bool {
        self.attended.iter().any(|span| span.holds(moment))
    }
}

#[derive(Default)]
struct Builder {
    since: Moment,
    timeline: Timeline,
    calls: Vec<OpenCall>,
    assignment: Option<Dispatch>,
}

struct OpenCall {
    note: CallNote,
    from: Moment,
    head: Option<String>,
    replaced: Vec<(String, Digest)>,
    lingers: bool,
}

/// The time from `next` to `report`.
struct Dispatch {
    from: Moment,
    for_commit: bool,
    /// Each subagent, from its start to its stop.
    agents: Vec<(AgentId, Span)>,
    has_calls: bool,
}

impl Builder {
    fn read(&mut self, Line { at, activity, head, replaced }: Line) {
        // A change in the same tick of the clock as the end of a call may still be that call's.
        let after = Moment(at.0.saturating_add(1));
        let is_listed =
            |call: &OpenCall, ids: &[CallId]| call.note.id.as_ref().is_some_and(|id| ids.contains(id));
        match activity {
            Activity::Dispatched { for_commit } => {
                self.end_assignment(at);
                self.assignment =
                    Some(Dispatch { from: at, for_commit, agents: Vec::new(), has_calls: false });
            }
            Activity::Reported => {
                self.end_calls(at, None, |call| !call.lingers && call.note.agent.is_some());
                self.end_assignment(at);
            }
            Activity::AgentStarted(agent) => {
                if let Some(Dispatch { for_commit, agents, .. }) = &mut self.assignment {
                    agents.push((agent, Span { from: at, to: Moment::NEVER, for_commit: *for_commit }));
                }
            }
            Activity::AgentStopped(agent) => {
                self.end_calls(at, None, |call| !call.lingers && call.note.agent.as_ref() == Some(&agent));
                self.end_agents(at, |other| *other == agent);
            }
            Activity::CallBegan(note) => {
                self.begin_call(OpenCall { note, from: at, head, replaced, lingers: false })
            }
            Activity::CallEnded(note) => {
                let id = note.id.clone();
                if !note.writes.is_empty() && self.calls.iter().all(|call| call.note.id != id) {
                    self.begin_call(OpenCall { note, from: at, head: None, replaced, lingers: false });
                }
                self.end_calls(after, head.as_deref(), |call| call.note.id == id);
            }
            Activity::CallLingers(id) => {
                self.calls.iter_mut().filter(|call| call.note.id == id).for_each(|call| call.lingers = true);
            }
            Activity::CallsOver(ids) => {
                self.end_calls(after, None, |call| !call.lingers && is_listed(call, &ids))
            }
            Activity::CommandsEnded(ids) => self.end_calls(after, None, |call| is_listed(call, &ids)),
            Activity::TurnOver => {
                self.end_calls(after, None, |call| !call.lingers && call.note.agent.is_none())
            }
            Activity::SessionOver => {
                self.end_calls(after, None, |_| true);
                self.end_agents(after, |_| true);
            }
        }
    }

    fn begin_call(&mut self, call: OpenCall) {
        if let Some(assignment) = &mut self.assignment {
            assignment.has_calls = true;
        }
        self.calls.push(call);
    }

    fn end_calls(&mut self, to: Moment, head: Option<&str>, has_ended: impl Fn(&OpenCall) -> bool) {
        let timeline = &mut self.timeline;
        for call in self.calls.extract_if(.., |call| has_ended(call)).filter(|_| to > self.since) {
            let span = Span { from: call.from, to, for_commit: call.note.for_commit };
            timeline.attended.push(span);
            timeline.commands.extend(call.note.is_opaque.then_some(span));
            for path in call.note.writes {
                *timeline.written.entry(path).or_default() |= span.for_commit;
            }
            timeline.replaced.extend(call.replaced);
            let moved = call.head.zip(head.map(str::to_owned));
            timeline.commits.extend(moved.filter(|(before, after)| before != after));
        }
    }

    fn end_agents(&mut self, to: Moment, has_ended: impl Fn(&AgentId) -> bool) {
        let agents = self.assignment.iter_mut().flat_map(|assignment| &mut assignment.agents);
        for (_, span) in agents.filter(|(agent, _)| has_ended(agent)) {
            span.to = span.to.min(to);
        }
    }

    /// Where the hooks saw no subagent, the agent was at work throughout. Where they saw no call either,
    /// they are not wired, and any change in that time may be the agent's.
    fn end_assignment(&mut self, to: Moment) {
        self.end_agents(to, |_| true);
        let Some(Dispatch { from, for_commit, agents, has_calls }) = self.assignment.take() else { return };
        if to <= self.since {
            return;
        }
        let whole = Span { from, to, for_commit };
        if agents.is_empty() && !has_calls {
            self.timeline.commands.push(whole);
        }
        if for_commit && agents.is_empty() {
            self.timeline.attended.push(whole);
        } else if for_commit {
            self.timeline.attended.extend(agents.into_iter().map(|(_, span)| span));
        }
    }
}
