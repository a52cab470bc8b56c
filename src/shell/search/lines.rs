//! Whether a search finds a line in a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use regex::bytes::{Regex, RegexBuilder};

use crate::sys::files;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: usize = 32 << 20;
const MAX_REGEX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RegexSyntax {
    #[default]
    Basic,
    Extended,
    Fixed,
    /// Also ripgrep's, which is nearly a part of it.
    Perl,
}

/// The lines that a search prints.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LinePattern {
    pub patterns: Vec<String>,
    pub syntax: RegexSyntax,
    pub ignores_case: bool,
    pub whole_words: bool,
    pub whole_lines: bool,
    pub is_inverted: bool,
    pub spans_lines: bool,
    pub prints_binary: bool,
    /// Whether a line is printed after its file's name, and after its number.
    pub prints_names: bool,
    pub prints_numbers: bool,
    /// The searches that its output is piped through.
    pub sieves: Vec<LinePattern>,
}

impl LinePattern {
    /// Keeps the files with a line that is printed. A pattern that cannot be translated keeps none.
    pub fn keep_matching(&self, files: &mut Vec<PathBuf>, name_of: impl Fn(&Path) -> String) {
        if files.is_empty() {
            return;
        }
        let Some(regex) = self.compiled() else { return files.clear() };
        let sieves: Vec<_> =
            self.sieves.iter().filter_map(|sieve| Some((sieve.compiled()?, sieve.is_inverted))).collect();
        let mut bytes_read = 0;
        files.retain(|file| {
            let content = if bytes_read < MAX_TOTAL_BYTES { start_of(file) } else { None };
            let content = content.unwrap_or_default();
            bytes_read += content.len();
            let name = name_of(file);
            self.prints_from(&regex, &content, |number, line| {
                let printed = self.as_printed(&name, number, line);
                sieves.iter().all(|(sieve, is_inverted)| sieve.is_match(&printed) != *is_inverted)
            })
        });
    }

    fn as_printed(&self, name: &str, number: usize, line: &[u8]) -> Vec<u8> {
        let name = if self.prints_names { format!("{name}:") } else { String::new() };
        let number = if self.prints_numbers { format!("{number}:") } else { String::new() };
        [name.as_bytes(), number.as_bytes(), line].concat()
    }

    /// Whether `content` has a line that is found, and that `passes` with its number.
    fn prints_from(&self, regex: &Regex, content: &[u8], passes: impl Fn(usize, &[u8]) -> bool) -> bool {
        if content.is_empty() || (!self.prints_binary && content.contains(&0)) {
            return false;
        }
        if self.spans_lines && !self.is_inverted {
            return regex.is_match(content);
        }
        let lines = content.strip_suffix(b"\n").unwrap_or(content).split(|&byte| byte == b'\n');
        lines.zip(1..).any(|(line, number)| regex.is_match(line) != self.is_inverted && passes(number, line))
    }

    fn compiled(&self) -> Option<Regex> {
        let patterns = self.patterns.iter().flat_map(|pattern| pattern.split('\n'));
        let choices: Option<Vec<_>> = patterns.map(|pattern| self.translated(pattern)).collect();
        let any = choices.filter(|choices| !choices.is_empty())?.join(")|(?:");
        let (before, after) = match (self.whole_lines, self.whole_words) {
            (true, _) => ("^", "$"),
            (_, true) => (r"(?:^|\W)", r"(?:\W|$)"),
            _ => ("", ""),
        };
        RegexBuilder::new(&format!("{before}(?:(?:{any})){after}"))
            .unicode(false)
            .case_insensitive(self.ignores_case)
            .multi_line(true)
            .dot_matches_new_line(self.spans_lines)
            .size_limit(MAX_REGEX_BYTES)
            .build()
            .ok()
    }

    fn translated(&self, pattern: &str) -> Option<String> {
        match self.syntax {
            RegexSyntax::Fixed => Some(regex::escape(pattern)),
            // Whether a line matches is nearly the same if what is looked around for is part of the match.
            RegexSyntax::Perl => {
                Some(pattern.replace(r"\K", "").replace("(?<=", "(?:").replace("(?=", "(?:"))
            }
            RegexSyntax::Basic => from_posix(pattern, false),
            RegexSyntax::Extended => from_posix(pattern, true),
        }
    }
}

fn start_of(file: &Path) -> Option<Vec<u8>> {
    let (file, _) = files::open(file).ok()?;
    let mut content = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut content).ok()?;
    Some(content)
}

/// A POSIX expression with GNU's additions, as the `regex` crate spells it. It has no back references.
fn from_posix(pattern: &str, is_extended: bool) -> Option<String> {
    let mut regex = String::new();
    let mut letters = pattern.chars();
    let mut starts_branch = true;
    while let Some(first) = letters.next() {
        let is_escaped = first == '\\';
        let letter = if is_escaped { letters.next()? } else { first };
        let rest = letters.as_str();
        let ends_branch = rest.is_empty() || rest.starts_with(r"\|") || rest.starts_with(r"\)");
        let is_operator = match letter {
            '(' | ')' | '|' | '+' | '?' => is_escaped != is_extended,
            '{' => is_escaped != is_extended && rest.starts_with(|next: char| next.is_ascii_digit()),
            '}' => is_escaped != is_extended,
            '*' => !is_escaped && !starts_branch,
            '^' => !is_escaped && (is_extended || starts_branch),
            '$' => !is_escaped && (is_extended || ends_branch),
            '.' => !is_escaped,
            _ => false,
        };
        match letter {
            _ if is_operator => regex.push(letter),
            '[' if !is_escaped => letters = push_class(&mut regex, rest)?.chars(),
            '1'..='9' if is_escaped => return None,
            'w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>' if is_escaped => regex.extend(['\\', letter]),
            _ => regex.push_str(&regex::escape(&letter.to_string())),
        }
        starts_branch = is_operator && matches!(letter, '(' | '|' | '^');
    }
    Some(regex)
}

/// Translates the class that `body` starts with, in which a backslash is a member. Gives what follows it.
fn push_class<'a>(regex: &mut String, body: &'a str) -> Option<&'a str> {
    let members = body.strip_prefix('^').unwrap_or(body);
    regex.push_str(if members.len() < body.len() { "[^" } else { "[" });
    let mut rest = members;
    loop {
        if rest.starts_with("[:") {
            let (named, after) = rest.split_at(rest.find(":]")? + 2);
            regex.push_str(named);
            rest = after;
            continue;
        }
        let is_first = rest.len() == members.len();
        let letter = rest.chars().next()?;
        rest = &rest[letter.len_utf8()..];
        match letter {
            ']' if !is_first => break,
            '\\' | '[' | ']' | '&' | '~' => regex.extend(['\\', letter]),
            _ => regex.push(letter),
        }
    }
    regex.push(']');
    Some(rest)
}
