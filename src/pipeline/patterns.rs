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
/// How many findings one review can add. Each is compared with every stored pattern.
const MOST_PER_REVIEW: usize = 100;
const MOST_CHARACTERS: usize = 200;
/// The edit distance, as a share of their length, below which two findings count as one.
const MOST_DISTANCE: f64 = 0.3;
const STOP_WORDS: &[&str] = &[
    "a", "an", "the", "is", "are", "was", "were", "be", "in", "on", "at", "of", "to", "for", "and", "or",
    "it", "this", "that", "with",
];

/// A kind of finding, as claude-forge names it.
struct Category {
    name: &'static str,
    /// The beginnings of the words that suggest it.
    stems: &'static [&'static str],
}

/// The categories in order of preference: a finding gets the first that fits.
const CATEGORIES: &[Category] = &[
    Category { name: "import_order", stems: &["import"] },
    Category { name: "test_coverage", stems: &["test", "coverage"] },
    Category { name: "naming_convention", stems: &["naming", "name"] },
    Category { name: "type_safety", stems: &["type", "cast"] },
    Category { name: "security", stems: &["secur", "inject", "auth", "secret"] },
    Category { name: "performance", stems: &["perform", "slow", "latency", "alloc"] },
    Category { name: "documentation", stems: &["doc", "comment", "readme"] },
    Category { name: "error_handling", stems: &["error", "exception", "panic", "unwrap"] },
];

/// The content of `patterns.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PatternFile {
    updated_at: String,
    total_reviews_analyzed: u64,
    #[serde(deserialize_with = "or_default")]
    pub patterns: Vec<Pattern>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// Similar findings, counted together.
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

pub fn read(specs: &Path) -> Result<PatternFile> {
    let path = specs.join(FILE);
    let read = || files::read_text_if_present(&path)?.as_deref().map(json::parse).transpose();
    Ok(read().with_context(|| format!("cannot read {}", path.display()))?.unwrap_or_default())
}

/// Adds one review's findings.
pub fn learn(specs: &Path, agent: &str, findings: &[Finding], now: Time) -> Result<()> {
    let _lock = files::lock_folder(specs)?;
    let mut file = read(specs)?;
    file.total_reviews_analyzed = file.total_reviews_analyzed.saturating_add(1);
    file.updated_at = now.to_string();
    findings.iter().take(MOST_PER_REVIEW).for_each(|finding| file.add(finding, agent));
    file.patterns.sort_by_cached_key(|known| {
        Reverse((known.severity == "CRITICAL", known.frequency, Time::parse(&known.last_seen)))
    });
    file.patterns.truncate(MOST_PATTERNS);
    Ok(files::replace(&specs.join(FILE), &serde_json::to_vec_pretty(&file)?)?)
}

impl PatternFile {
    fn add(&mut self, finding: &Finding, agent: &str) {
        let text: String = finding.description.to_lowercase().chars().take(MOST_CHARACTERS).collect();
        let words = text.split(|c: char| c.is_whitespace() || ",.:;!?\"'".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty() && !STOP_WORDS.contains(word)).collect();
        let pattern = words.join(" ");
        let category = category(&words);
        let severity = finding.severity.word();
        let is_alike = |known: &&mut Pattern| {
            known.severity == severity
                && known.category == category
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
    let is_used = |stem: &&str| words.iter().any(|word| word.starts_with(stem));
    let fitting = CATEGORIES.iter().find(|category| category.stems.iter().any(is_used));
    fitting.map_or("other", |category| category.name)
}
