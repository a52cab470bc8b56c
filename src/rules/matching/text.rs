//! A rule's `text`: regexes over what a write adds, or over a command's arguments.

use std::collections::HashMap;
use std::path::Path;

use regex::bytes::{Regex, RegexBuilder};

use super::{Act, Subject};
use crate::config::Trigger;
use crate::rules::Situation;
use crate::rules::event::Tool;

/// The error says in one line what is wrong with `pattern`.
pub fn compile(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).multi_line(true).crlf(true).unicode(false).build();
    built.map_err(|error| error.to_string().lines().last().unwrap_or_default().replace("error: ", ""))
}

/// A rule with a bad regex is dropped whole, so then nothing is found.
pub fn is_found(patterns: &[String], act: &Act, subject: &Subject, situation: &Situation) -> bool {
    let Some((old, new)) = texts(act, subject, situation) else { return false };
    let regexes: Result<Vec<_>, _> = patterns.iter().map(|pattern| compile(pattern)).collect();
    regexes.is_ok_and(|regexes| regexes.iter().any(|regex| has_more_matches(regex, &old, &new)))
}

/// The text before the act and after it.
fn texts(act: &Act, subject: &Subject, situation: &Situation) -> Option<(String, String)> {
    match (subject, act.command) {
        (Subject::File(path), _) if act.kind == Trigger::Write => written(path, situation),
        (_, Some(command)) => Some((String::new(), Vec::from_iter(command.spelling()).join(" "))),
        (Subject::Tool(_), None) => Some((String::new(), situation.probe.argument_texts().join("\n"))),
        _ => None,
    }
}

fn written(path: &Path, situation: &Situation) -> Option<(String, String)> {
    let on_disk = || situation.probe.read(path).unwrap_or_default();
    if let Some(Tool::Edit(_)) = situation.facts.event.upcoming() {
        let old = on_disk();
        let new = situation.probe.text_after_edit(&old).filter(|new| *new != old.replace("\r\n", "\n"));
        return new.map(|new| (old, new)).or_else(|| situation.probe.replaced_text());
    }
    let (text, is_appended) = situation.analysis().text_written(path)?;
    Some((if is_appended { String::new() } else { on_disk() }, text.to_owned()))
}

/// So that moving a match, or changing the text beside it, adds nothing.
fn has_more_matches(regex: &Regex, old: &str, new: &str) -> bool {
    let mut left = HashMap::<&[u8], usize>::new();
    if regex.is_match(new.as_bytes()) {
        regex.find_iter(old.as_bytes()).for_each(|found| *left.entry(found.as_bytes()).or_default() += 1);
    }
    regex.find_iter(new.as_bytes()).any(|found| {
        let count = left.entry(found.as_bytes()).or_default();
        *count == 0 || {
            *count -= 1;
            false
        }
    })
}
