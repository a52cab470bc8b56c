//! `patterns.json`: the findings of all reviews, with similar ones counted together. The format is
//! claude-forge's.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::findings::Finding;
use crate::base::time::Time;
use crate::formats::json::{self, or_default};
use crate::sys::files;

const FILE: &str = "patterns.json";
const MOST_PATTERNS: usize = 200;
/// Each is compared with every stored pattern, so one review cannot add any number.
const MOST_PER_REVIEW: usize = 100;
const MOST_CHARACTERS: usize = 200;
const MOST_DISTANCE: f64 = 0.3;
const STOP_WORDS: &str = "a an the is are was were be in on at of to for and or it this that with";
/// Each category, then the beginnings of the words that suggest it.
const CATEGORIES: &str = "import_order import\ntest_coverage test coverage\nnaming_convention naming name\n\
    type_safety type cast\nsecurity secur inject auth secret\nperformance perform slow latency alloc\n\
    documentation doc comment readme\nerror_handling error exception panic unwrap";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Book {
    updated_at: String,
    total_reviews_analyzed: u64,
    #[serde(deserialize_with = "or_default")]
    pub patterns: Vec<Pattern>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pattern {
    pub pattern: String,
    pub severity: String,
    pub frequency: u64,
    agent: String,
    first_seen: String,
    last_seen: String,
    pub category: String,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

pub fn read(specs: &Path) -> Result<Book> {
    let path = specs.join(FILE);
    let read = || files::read_text_if_present(&path)?.as_deref().map(json::parse).transpose();
    Ok(read().with_context(|| format!("cannot read {}", path.display()))?.unwrap_or_default())
}

/// Adds one review's findings.
pub fn learn(specs: &Path, agent: &str, findings: &[Finding], now: Time) -> Result<()> {
    let _lock = files::lock_folder(specs)?;
    let mut book = read(specs)?;
    book.total_reviews_analyzed = book.total_reviews_analyzed.saturating_add(1);
    book.updated_at = now.to_string();
    findings.iter().take(MOST_PER_REVIEW).for_each(|finding| book.add(finding, agent));
    book.patterns.sort_by_cached_key(|known| {
        Reverse((known.severity == "CRITICAL", known.frequency, Time::parse(&known.last_seen)))
    });
    book.patterns.truncate(MOST_PATTERNS);
    Ok(files::replace(&specs.join(FILE), &serde_json::to_vec_pretty(&book)?)?)
}

impl Book {
    fn add(&mut self, finding: &Finding, agent: &str) {
        let text: String = finding.description.to_lowercase().chars().take(MOST_CHARACTERS).collect();
        let words = text.split(|c: char| c.is_whitespace() || ",.:;!?\"'".contains(c));
        let words: Vec<_> = words
            .filter(|word| !word.is_empty() && STOP_WORDS.split(' ').all(|stop| stop != *word))
            .collect();
        let (pattern, category, severity) = (words.join(" "), category(&words), finding.severity.word());
        let is_alike = |known: &&mut Pattern| {
            (known.severity.as_str(), known.category.as_str()) == (severity, category)
                && 1.0 - strsim::normalized_levenshtein(&known.pattern, &pattern) < MOST_DISTANCE
        };
        match self.patterns.iter_mut().find(is_alike) {
            Some(known) => {
                known.frequency = known.frequency.saturating_add(1);
                known.last_seen.clone_from(&self.updated_at);
            }
            None if pattern.is_empty() => {}
            None => self.patterns.push(Pattern {
                pattern,
                severity: severity.to_owned(),
                frequency: 1,
                agent: agent.to_owned(),
                first_seen: self.updated_at.clone(),
                last_seen: self.updated_at.clone(),
                category: category.to_owned(),
                unknown: Map::new(),
            }),
        }
    }
}

fn category(words: &[&str]) -> &'static str {
    let is_used = |stem: &str| words.iter().any(|word| word.starts_with(stem));
    let mut rows = CATEGORIES.lines().filter_map(|row| row.split_once(' '));
    rows.find(|(_, stems)| stems.split(' ').any(is_used)).map_or("other", |(category, _)| category)
}
