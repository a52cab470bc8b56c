//! Partly known text. Words, values and streams are plain strings in which two characters mark the gaps.

use super::UNKNOWN_PART;

/// Any text at all, an absolute path included.
pub const ANYTHING: &str = "…";

/// Unknown text that does not leave the folder it is used in: a date, a number, a file's name.
pub const SOME_NAME: &str = "\u{e000}";

/// Whether `text` has no gaps.
pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !(text.contains(UNKNOWN_PART) || text.contains(SOME_NAME))
}

/// `text` as effects spell it, with one mark for both kinds of gap.
pub fn as_reported(text: &str) -> String {
    text.replace(SOME_NAME, ANYTHING)
}

/// Like [`as_reported`], without a copy where there is nothing to replace.
pub fn into_reported(text: String) -> String {
    if is_known(&text) { text } else { as_reported(&text) }
}

/// Whether `text` can be a variable's name.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_identifier_char)
}

pub fn is_identifier_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The last part of a path, as `basename` prints it.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// A path without its last part, as `dirname` prints it.
pub fn dir_name(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if path.starts_with(ANYTHING) => ANYTHING,
        None => ".",
    }
}

/// `name` inside `folder`, unless it is absolute.
pub fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.starts_with('/') {
        name.to_owned()
    } else {
        format!("{}/{name}", folder.trim_end_matches('/'))
    }
}

/// What follows the first `delimiter` that no backslash escapes.
pub fn after_delimiter(text: &str, delimiter: char) -> &str {
    let mut letters = text.chars();
    while let Some(letter) = letters.next().filter(|&letter| letter != delimiter) {
        if letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}

/// Interprets the backslash escapes of `$'…'`, `printf` and `echo -e`.
pub fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            plain.push(letter);
            continue;
        }
        match letters.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('0') if !letters.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
                plain.push('\0')
            }
            Some('0'..='7' | 'x' | 'u' | 'U') => plain.push_str(ANYTHING),
            Some(same @ ('\\' | '\'' | '"')) => plain.push(same),
            other => plain.extend(['\\'].into_iter().chain(other)),
        }
    }
    plain
}
