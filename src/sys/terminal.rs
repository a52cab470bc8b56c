//! Printing for commands other than hooks. A closed pipe is a normal ending, and text from users'
//! files cannot steer the terminal.

use std::borrow::Cow;
use std::io::Write;

use serde::Serialize;

/// Prints lines on stdout.
pub fn say(text: &str) {
    writeln!(std::io::stdout(), "{}", printable(text)).ok();
}

/// Prints lines on stderr.
pub fn complain(text: &str) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

pub fn warn(text: &str) {
    complain(&format!("[Guard] ⚠ {text}"));
}

pub fn say_json(value: &impl Serialize) -> anyhow::Result<()> {
    writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(value)?).ok();
    Ok(())
}

/// Spells out control characters other than newline and tab.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_control(c) && c != '\n' && c != '\t')
}

/// For text from outside that must stay within one line of a message.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_control)
}

fn is_control(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders_text
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}
