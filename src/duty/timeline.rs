//! A session's calls as spans of time.

use std::path::Path;

use super::calls::{Author, CallEvent, CallNote, Reach};
use crate::base::ids::CallId;
use crate::sys::moment::Moment;

const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1000 * MILLISECOND;
/// The tick of the coarsest file systems, and the time allowed for a hook to start after its call.
const SLACK: i64 = 2 * SECOND;

/// From its first moment up to, but not including, its last.
#[derive(Debug)]
pub struct Span {
    pub call: CallNote,
    pub from: Moment,
    pub to: Moment,
    /// Whether it is known to have run, and not to have failed.
    pub succeeded: bool,
    has_returned: bool,
    /// Whether the client has put it in the background.
    pub lingers: bool,
    was_asked_about: bool,
}

#[derive(Debug, Default)]
pub struct Timeline(pub Vec<Span>);

impl Span {
    pub fn holds(&self, moment: Moment) -> bool {
        // A file system that keeps whole seconds rounds a change's time down.
        let latest = if moment.0 % SECOND == 0 { moment.0.saturating_add(SLACK) } else { moment.0 };
        self.from.0 <= latest && moment < self.to
    }

    pub fn is_open(&self) -> bool {
        self.to == Moment::NEVER
    }

    /// Whether the call's text says that it changes the file at `path`, which is there or not.
    pub fn names(&self, path: &Path, exists: bool) -> bool {
        let is_removed =
            |removed: &String| path == Path::new(removed) || (!exists && path.starts_with(removed));
        self.call.writes.iter().any(|written| path == Path::new(written))
            || self.call.removes.iter().any(is_removed)
    }

    pub fn is_command(&self) -> bool {
        self.call.reach != Reach::Edit
    }

    /// Whether it may change files that it does not name.
    pub fn is_vague(&self) -> bool {
        self.call.reach == Reach::Anything
    }

    pub fn acts_in(&self, tree: &Path) -> bool {
        self.call.trees.iter().any(|own| Path::new(own) == tree)
    }
}

impl Timeline {
    /// The calls that had not ended at `since`.
    pub fn since(since: Moment, events: Vec<(Moment, CallEvent)>) -> Self {
        let (mut over, mut recent) = (Vec::new(), Self::default());
        for (at, event) in events {
            let settles = matches!(event, CallEvent::AllOver | CallEvent::Over(_));
            recent.apply(at, event);
            // Setting these aside keeps a long session from costing the square of its calls.
            if settles {
                over.extend(recent.0.extract_if(.., |span| span.has_returned && !span.is_open()));
            }
        }
        Self(over.into_iter().chain(recent.0).filter(|span| span.to > since).collect())
    }

    pub fn holding(&self, moment: Moment) -> impl Iterator<Item = &Span> {
        self.0.iter().filter(move |span| span.holds(moment))
    }

    /// The agents that have a call in `tree`.
    pub fn agents_in(&self, tree: &Path) -> Vec<Author> {
        let mut agents = Vec::from_iter(
            self.0.iter().filter(|span| span.acts_in(tree)).map(|span| span.call.agent.clone()),
        );
        agents.sort();
        agents.dedup();
        agents
    }

    fn apply(&mut self, at: Moment, event: CallEvent) {
        let is_listed =
            |span: &Span, ids: &[CallId]| span.call.id.as_ref().is_some_and(|id| ids.contains(id));
        match event {
            CallEvent::Began(call) => self.0.push(Span {
                call,
                from: at,
                to: Moment::NEVER,
                succeeded: false,
                has_returned: false,
                lingers: false,
                was_asked_about: false,
            }),
            CallEvent::Asked(agent) => {
                let latest = self.0.iter_mut().rfind(|span| span.call.agent == agent && !span.has_returned);
                latest.into_iter().filter(|span| span.is_open()).for_each(|span| span.was_asked_about = true);
            }
            CallEvent::Returned { id, succeeded, lingers, took_ms } => {
                let Some(span) = self.0.iter_mut().rfind(|span| span.call.id == id && !span.has_returned)
                else {
                    return;
                };
                (span.has_returned, span.succeeded, span.lingers) = (true, succeeded, lingers && succeeded);
                span.to = if span.lingers || span.call.detaches { Moment::NEVER } else { at };
                // While the question was open, the person had their hands free.
                if let Some(millis) = took_ms.filter(|_| span.was_asked_about) {
                    let took = i64::try_from(millis).unwrap_or(i64::MAX).saturating_mul(MILLISECOND);
                    span.from = span.from.max(Moment(at.0.saturating_sub(took).saturating_sub(SLACK)));
                }
            }
            CallEvent::Over(ids) => {
                let is_unreported = |span: &Span| is_listed(span, &ids) && !span.has_returned;
                self.0.retain(|span| {
                    !(is_unreported(span) && span.call.reports_return && span.was_asked_about)
                });
                for span in self.0.iter_mut().filter(|span| is_unreported(span)) {
                    (span.has_returned, span.to) = (true, at);
                }
            }
            CallEvent::CommandsEnded(ids) => self.end(at, |span| is_listed(span, &ids)),
            CallEvent::AgentOver(agent) => {
                self.end(at, |span| !span.has_returned && span.call.agent.as_ref() == Some(&agent))
            }
            CallEvent::TurnOver => self.end(at, |span| !span.lingers),
            CallEvent::AllOver => self.end(at, |_| true),
        }
    }

    fn end(&mut self, at: Moment, has_ended: impl Fn(&Span) -> bool) {
        self.0.iter_mut().filter(|span| span.is_open() && has_ended(span)).for_each(|span| span.to = at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an event about one call, ten seconds after the last. Gives whether the call may have
    /// been running one second after each.
    fn running_after(story: &str) -> String {
        let id = CallId("call".to_owned());
        let began = |detaches| {
            CallEvent::Began(CallNote {
                id: Some(id.clone()),
                reports_return: true,
                detaches,
                ..CallNote::default()
            })
        };
        let returned = |lingers| CallEvent::Returned {
            id: Some(id.clone()),
            succeeded: true,
            lingers,
            took_ms: Some(5),
        };
        let event = |letter| match letter {
            'b' => began(false),
            '&' => began(true),
            '?' => CallEvent::Asked(None),
            'r' => returned(false),
            'l' => returned(true),
            'o' => CallEvent::Over(vec![id.clone()]),
            'e' => CallEvent::CommandsEnded(vec![id.clone()]),
            't' => CallEvent::TurnOver,
            _ => CallEvent::AllOver,
        };
        let moments = (1..=story.len() as i64).map(|step| Moment(step * 10 * SECOND + 1));
        let timeline = Timeline::since(Moment(0), moments.clone().zip(story.chars().map(event)).collect());
        moments
            .map(|at| if timeline.holding(Moment(at.0 + SECOND)).count() > 0 { '#' } else { '.' })
            .collect()
    }

    #[test]
    fn a_call_lasts_as_long_as_it_may_be_running() {
        for (story, expected) in [
            ("bro", "#.."),
            ("bo", "#."),
            ("bt", "#."),
            ("btr", "##."),
            ("b?ro", "...."),
            ("b?o", "..."),
            ("b?t", "##."),
            ("blote", "####."),
            ("blota", "####."),
            ("&rot", "###."),
        ] {
            assert_eq!(running_after(story), expected, "{story}");
        }
    }
}
