//! Commit messages, in the style that the repository asks for.

use anyhow::Result;

use super::Delivery;
use crate::base::words::cut_between_words;
use crate::git::{Draft, Repository};

const MOST_SUBJECT_CHARS: usize = 72;
/// commitlint's limit for a line of the body.
const MOST_LINE_CHARS: usize = 100;
/// How many of the latest commits show the repository's style.
const HISTORY_READ: &str = "--max-count=20";
const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];
/// The type of a change, by the first word of its title. Any other change is a feature.
const TYPE_BY_VERB: [(&str, &[&str]); 6] = [
    ("fix", &["fix", "correct", "repair", "mend", "prevent", "stop"]),
    ("docs", &["document", "describe", "explain"]),
    ("test", &["test", "cover"]),
    ("refactor", &["refactor", "rename", "move", "extract", "simplify", "split", "restructure"]),
    ("perf", &["speed", "optimise", "optimize"]),
    ("chore", &["bump", "upgrade", "update", "remove", "clean", "record"]),
];

/// What a commit is about, before it is put in any style.
#[derive(Debug)]
pub struct Topic {
    pub title: String,
    /// The items of the body's list.
    pub details: Vec<String>,
}

impl Topic {
    /// For the commit of one or more tasks.
    pub fn of_tasks(titles: Vec<String>) -> Self {
        let joined = titles.join("; ");
        match &titles[..] {
            [first, others @ ..]
                if joined.chars().count() > MOST_SUBJECT_CHARS - 10 && !others.is_empty() =>
            {
                let title = format!("{}, and {} more", cut_between_words(first, 48), others.len());
                Self { title, details: titles }
            }
            _ => Self::named(joined),
        }
    }

    pub fn named(title: String) -> Self {
        Self { title, details: Vec::new() }
    }

    fn plain(&self) -> String {
        self.with_body(cut_between_words(&self.title, MOST_SUBJECT_CHARS))
    }

    fn conventional(&self) -> String {
        let subject = if is_conventional(&self.title) {
            self.title.clone()
        } else {
            format!("{}: {}", type_of(&self.title), uncapitalised(&self.title))
        };
        self.with_body(cut_between_words(&subject, MOST_SUBJECT_CHARS).trim_end_matches('.'))
    }

    /// The user's text is put in last, so that braces in it stay text.
    fn by_template(&self, template: &str, request: &str) -> String {
        let parts: Vec<_> =
            template.split("{title}").map(|part| part.replace("{request}", request)).collect();
        self.with_body(&parts.join(&self.title))
    }

    fn with_body(&self, subject: &str) -> String {
        let items =
            self.details.iter().map(|item| format!("\n- {}", cut_between_words(item, MOST_LINE_CHARS - 2)));
        format!("{subject}\n{}", items.collect::<String>()).trim_end().to_owned()
    }
}

impl Delivery<'_> {
    pub(super) fn message(&self, topic: Topic, repo: &Repository, draft: &Draft) -> Result<String> {
        let redactor = self.redactor();
        let details = topic.details.iter().map(|item| redactor.text(item)).collect();
        let topic = Topic { title: redactor.text(&topic.title), details };
        if let Some(template) = &self.project.config.commit_message {
            return Ok(topic.by_template(template, &self.public_request().title()));
        }
        let (plain, conventional) = (topic.plain(), topic.conventional());
        if has_conventional_history(repo) {
            return Ok(conventional);
        }
        // If the hook takes neither, the commit fails in the hook's own words.
        let is_asked_for = !draft.accepts_message(&plain)? && draft.accepts_message(&conventional)?;
        Ok(if is_asked_for { conventional } else { plain })
    }
}

fn has_conventional_history(repo: &Repository) -> bool {
    let log = repo.ask(["log", HISTORY_READ, "--no-merges", "--no-show-signature", "--format=%s"]);
    let log = log.unwrap_or_default();
    // A first commit is often named before any style is chosen.
    let conventional = log.lines().filter(|subject| is_conventional(subject)).count();
    conventional > 0 && 2 * conventional >= log.lines().count()
}

/// Whether a subject has the form `type(scope)!: text`, in which scope and `!` are optional.
fn is_conventional(subject: &str) -> bool {
    let Some((prefix, _)) = subject.split_once(": ") else { return false };
    let prefix = prefix.trim_end_matches('!');
    let kind =
        prefix.strip_suffix(')').and_then(|scoped| scoped.split_once('(')).map_or(prefix, |(kind, _)| kind);
    TYPES.contains(&kind)
}

fn type_of(title: &str) -> &'static str {
    let verb = title.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    TYPE_BY_VERB.iter().find(|(_, verbs)| verbs.contains(&verb.as_str())).map_or("feat", |(kind, _)| kind)
}

/// commitlint refuses a subject that begins with a capital, even that of an acronym.
fn uncapitalised(title: &str) -> String {
    let (first_word, rest) = title.split_at(title.find(' ').unwrap_or(title.len()));
    first_word.to_lowercase() + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_conventional_subject() {
        for (title, subject) in [
            ("Add CSV export.", "feat: add CSV export"),
            ("Fix the login", "fix: fix the login"),
            ("fix(api)!: drop v1", "fix(api)!: drop v1"),
            ("Note: this is prose", "feat: note: this is prose"),
        ] {
            assert_eq!(Topic::named(title.to_owned()).conventional(), subject);
        }
    }

    #[test]
    fn many_tasks_are_listed_under_the_first() {
        let titles = ["Write the exporter for invoices", "Escape commas and quotes", "Document the format"];
        assert_eq!(
            Topic::of_tasks(titles[..2].iter().map(ToString::to_string).collect()).plain(),
            titles[..2].join("; ")
        );
        let message = Topic::of_tasks(titles.map(str::to_owned).into()).plain();
        assert_eq!(message, format!("{}, and 2 more\n\n- {}", titles[0], titles.join("\n- ")));
    }

    #[test]
    fn braces_in_a_title_or_a_request_stay_text() {
        let message =
            Topic::named("A {request}".to_owned()).by_template("[X] {title}\n\n{request}", "B {title}");
        assert_eq!(message, "[X] A {request}\n\nB {title}");
    }
}
