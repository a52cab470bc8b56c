//! Small readers for the lines that runners print.

use super::Counts;

/// The longest path or run of group names that is kept, as each is copied into many tests.
const MOST_NAME_BYTES: usize = 400;

/// A number made of digits alone. One that is too large counts as the largest.
pub fn number(text: &str) -> Option<u64> {
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().unwrap_or(u64::MAX))
}

/// The number and the words of "3 timed out".
pub fn counted(text: &str) -> Option<(u64, &str)> {
    let (digits, words) = text.trim().split_once(' ')?;
    Some((number(digits)?, words))
}

/// The parts of "1 failed, 2 passed", if each is a number with words.
pub fn tally<'a>(text: &'a str, separator: &str) -> Option<Vec<(u64, &'a str)>> {
    text.split(separator).map(counted).collect()
}

/// The sum of the parts whose first word is one of `words`.
pub fn sum(parts: &[(u64, &str)], words: &[&str]) -> u64 {
    let is_meant = |label: &str| words.contains(&label.split(' ').next().unwrap_or(label));
    parts.iter().filter(|(_, label)| is_meant(label)).fold(0, |sum, (count, _)| sum.saturating_add(*count))
}

/// The counts in `parts`, given the runner's words for passed, failed and skipped.
pub fn counts(parts: &[(u64, &str)], passed: &[&str], failed: &[&str], skipped: &[&str]) -> Counts {
    Counts { passed: sum(parts, passed), failed: sum(parts, failed), skipped: sum(parts, skipped) }
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

pub fn clip(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

pub fn clip_name(text: &str) -> &str {
    clip(text, MOST_NAME_BYTES)
}

/// The text in a rule such as "=== FAILURES ===".
pub fn title(line: &str, rule: char) -> Option<&str> {
    let inside = line.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule);
    inside.strip_prefix(' ')?.strip_suffix(' ')
}

/// Whether this is a time such as "12ms" or "1.5 s".
pub fn is_duration(text: &str) -> bool {
    let amount = text.strip_suffix('s').unwrap_or_default();
    amount.starts_with(|c: char| c.is_ascii_digit())
        && amount.chars().all(|c| c.is_ascii_digit() || ". mµ".contains(c))
}

/// The text without the time that follows it, as in "adds up (3ms)" or "adds up [3ms]".
pub fn without_duration(text: &str) -> &str {
    let before = |open: &str, close: char| {
        let (name, time) = text.strip_suffix(close)?.rsplit_once(open)?;
        is_duration(time).then_some(name)
    };
    before(" (", ')').or_else(|| before(" [", ']')).unwrap_or(text)
}

pub fn is_script(path: &str) -> bool {
    let endings = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "coffee"];
    path.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

/// Each line that `is_head` accepts, with the lines up to the next.
pub fn sections<'a, 'b>(
    lines: &'b [&'a str],
    is_head: impl Fn(&str) -> bool,
) -> Vec<(&'a str, &'b [&'a str])> {
    let chunks = lines.chunk_by(|_, next| !is_head(next)).filter_map(<[_]>::split_first);
    chunks.filter(|(head, _)| is_head(head)).map(|(head, body)| (*head, body)).collect()
}

/// The lines before the first that `is_end` accepts.
pub fn until<'a, 'b>(lines: &'b [&'a str], is_end: impl Fn(&str) -> bool) -> &'b [&'a str] {
    &lines[..lines.iter().position(|line| is_end(line)).unwrap_or(lines.len())]
}

/// The lines after the first that `is_start` accepts.
pub fn after<'a, 'b>(lines: &'b [&'a str], is_start: impl Fn(&str) -> bool) -> &'b [&'a str] {
    lines.get(until(lines, is_start).len() + 1..).unwrap_or_default()
}

/// The groups that are open in an indented list of tests.
#[derive(Default)]
pub struct Groups<'a> {
    open: Vec<(usize, &'a str)>,
}

impl<'a> Groups<'a> {
    pub fn open(&mut self, indent: usize, name: &'a str) {
        self.close(indent);
        self.open.push((indent, name));
    }

    /// Closes the groups that a line at `indent` is not in, and returns the one at that very indent.
    pub fn close(&mut self, indent: usize) -> Option<&'a str> {
        let kept = self.open.partition_point(|(opened_at, _)| *opened_at < indent);
        let closed = self.open.drain(kept..).next();
        closed.filter(|(opened_at, _)| *opened_at == indent).map(|(_, name)| name)
    }

    /// The full name of a test at `indent`.
    pub fn name(&mut self, indent: usize, test: &str, separator: &str) -> String {
        self.close(indent);
        let mut name = String::new();
        for (_, group) in &self.open {
            if name.len() > MOST_NAME_BYTES {
                break;
            }
            name += clip_name(group);
            name += separator;
        }
        name + test
    }
}
