//! What a run is asked to do, and `request.md`, which keeps it.

use super::state_guards::{Refusal, StateGuard};

pub const REQUEST_FILE: &str = "request.md";
const LEAST_CHARACTERS: usize = 5;
/// The longest request. It becomes an argument, and Linux passes none longer than 128 KB.
const MOST_BYTES: usize = 60_000;
/// The longest slug. With `feature/` before it and a number after it, a branch's name has at most 60
/// characters.
const MOST_SLUG_CHARS: usize = 48;
const ISSUE_ADDRESSES: &str = "Describe the work in words, or give https://github.com/OWNER/REPO/issues/N, \
    https://SITE.atlassian.net/browse/KEY-N or https://linear.app/TEAM/issue/KEY-N";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub text: String,
    pub source: Option<SourceIssue>,
}

/// The issue that a request came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceIssue {
    pub tracker: IssueTracker,
    pub url: String,
    pub id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IssueTracker {
    GitHub,
    Jira,
    Linear,
}

impl IssueTracker {
    fn source_type(self) -> &'static str {
        match self {
            Self::GitHub => "github_issue",
            Self::Jira => "jira_issue",
            Self::Linear => "linear_issue",
        }
    }
}

impl Request {
    pub fn validate(given: &str) -> Result<Self, Refusal> {
        let text = given.trim();
        let refuse = |why: &str, remedy: &str| {
            Err(StateGuard::Request.refuses(format!("invalid request: {why}"), remedy))
        };
        let is_address = !text.contains(char::is_whitespace)
            && text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
        let source = text.split_whitespace().next().and_then(issue_at);
        if text.chars().count() < LEAST_CHARACTERS {
            refuse(
                "it is too short",
                &format!("Describe the work in at least {LEAST_CHARACTERS} characters."),
            )
        } else if text.len() > MOST_BYTES {
            refuse(
                &format!("it is over {MOST_BYTES} bytes"),
                "Put it in a file, and name that in the request.",
            )
        } else if is_address && source.is_none() {
            refuse("its URL is not that of an issue", ISSUE_ADDRESSES)
        } else {
            Ok(Self { text: text.to_owned(), source })
        }
    }

    /// Reads `request.md`, whoever wrote it.
    pub fn from_file(text: &str) -> Self {
        let (front, body) = crate::formats::markdown::front_matter(text).unwrap_or(("", text));
        let field = |key: &str| {
            front.lines().find_map(|line| line.strip_prefix(key)).map(|value| value.trim().trim_matches('"'))
        };
        let trackers = [IssueTracker::GitHub, IssueTracker::Jira, IssueTracker::Linear];
        let tracker =
            trackers.into_iter().find(|tracker| field("source_type:") == Some(tracker.source_type()));
        // The address reaches a command line, where it must not pass for an option.
        let url = field("source_url:").filter(|url| url.starts_with("https://"));
        let id = field("source_id:").unwrap_or_default().to_owned();
        Self {
            text: body.trim().to_owned(),
            source: tracker.zip(url).map(|(tracker, url)| SourceIssue { tracker, url: url.to_owned(), id }),
        }
    }

    pub fn to_file(&self) -> String {
        let front = match &self.source {
            Some(SourceIssue { tracker, url, id }) => {
                format!("source_type: {}\nsource_url: {url}\nsource_id: {id}", tracker.source_type())
            }
            None => "source_type: text".to_owned(),
        };
        format!("---\n{front}\n---\n\n{}\n", self.text)
    }

    /// The address of the GitHub issue that the request came from.
    pub fn github_issue(&self) -> Option<&str> {
        self.source
            .as_ref()
            .filter(|source| source.tracker == IssueTracker::GitHub)
            .map(|source| source.url.as_str())
    }

    /// One line, for a commit or a pull request.
    pub fn title(&self) -> String {
        match &self.source {
            Some(SourceIssue { tracker: IssueTracker::GitHub, id, .. }) => format!("Resolve issue {id}"),
            Some(SourceIssue { id, .. }) => format!("Resolve {id}"),
            None => crate::base::words::clipped(self.text.lines().next().unwrap_or_default().trim(), 100),
        }
    }

    /// The first words, in whatever script, for the names of the branch and the workspace.
    pub fn slug(&self) -> String {
        let text = match &self.source {
            Some(source) => format!("issue {}", source.id).to_lowercase(),
            None => self.text.to_lowercase(),
        };
        // Many scripts write vowels and tones as marks, which are part of a word though they are no letters.
        let is_in_word = |c: char| c != '_' && unicode_ident::is_xid_continue(c);
        let text = text.replace(['\'', '’'], "");
        let words = text
            .split(|c| !is_in_word(c))
            .map(|word| word.trim_start_matches(|c: char| !c.is_alphanumeric()));
        let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let slug = crate::base::words::cut_between_words(&words, MOST_SLUG_CHARS).replace(' ', "-");
        if slug.is_empty() { "task".to_owned() } else { slug }
    }
}

fn issue_at(address: &str) -> Option<SourceIssue> {
    let url = address.split(['?', '#']).next()?.trim_end_matches('/');
    let parts: Vec<_> = url.strip_prefix("https://")?.split('/').collect();
    let is_plain =
        |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "-_.%".contains(c));
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let is_key = |text: &str| {
        text.rsplit_once('-').is_some_and(|(project, number)| !project.is_empty() && is_number(number))
    };
    let host = parts[0].to_lowercase();
    let (tracker, id) = match (host.as_str(), &parts[1..]) {
        ("github.com", [_, _, "issues", number]) if is_number(number) => (IssueTracker::GitHub, number),
        (_, ["browse", key]) if host.ends_with(".atlassian.net") && is_key(key) => (IssueTracker::Jira, key),
        ("linear.app", [_, "issue", key] | [_, "issue", key, _]) if is_key(key) => {
            (IssueTracker::Linear, key)
        }
        _ => return None,
    };
    parts.iter().all(is_plain).then(|| SourceIssue { tracker, url: url.to_owned(), id: (*id).to_owned() })
}
