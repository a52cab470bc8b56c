//! Reading the text of a pattern into words.

use crate::shell::{pattern, text};

/// The most words in a pattern, since matching goes one call deeper for each.
const MAX_WORDS: usize = 32;

/// A word after the program, with its alternatives.
#[derive(Clone, Debug)]
pub enum Word {
    Operand(Vec<Glob>),
    Flag(Vec<Flag>),
    /// `--`.
    EndOfOptions,
}

/// As in `-f`, `-rf` or `--output=json`.
#[derive(Clone, Debug)]
pub struct Flag {
    /// With its dashes.
    pub name: Glob,
    pub value: Option<Glob>,
}

/// Text in which `*` stands for anything, and no other character is special.
#[derive(Clone, Debug)]
pub struct Glob(String);

impl Glob {
    pub fn new(text: &str) -> Self {
        let parts: Vec<_> = text.split('*').map(pattern::escaped).collect();
        Self(parts.join("*"))
    }

    pub fn matches(&self, text: &str) -> bool {
        pattern::matches(&self.0, text)
    }

    /// The text that it stands for, if that is only one.
    pub fn literal(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !text.contains(['*', '\\']))
    }
}

/// The words of `text`, which keep their quotes.
pub fn split(text: &str) -> Result<Vec<&str>, String> {
    let mut words = split_outside_quotes(text, char::is_whitespace)?;
    words.retain(|word| !word.is_empty());
    if words.len() > MAX_WORDS {
        return Err(format!("it has more than {MAX_WORDS} words"));
    }
    if let Some(operator) = words.iter().find(|word| matches!(**word, "|" | "||" | "&&" | ";" | ">" | ">>")) {
        return Err(format!("a pattern describes one command, so it cannot hold `{operator}` as a word"));
    }
    Ok(words)
}

/// The file names in a pattern's first word.
pub fn programs(word: &str) -> Result<Vec<&str>, String> {
    let mut names = Vec::new();
    for alternative in alternatives(word)? {
        let name = text::base_name(alternative.trim_matches(is_quote));
        if name.is_empty() || name.starts_with('-') || name.contains('=') {
            return Err(format!("it must begin with a program, and `{alternative}` is none"));
        }
        names.push(name);
    }
    Ok(names)
}

/// The words after the program.
pub fn arguments(words: &[&str]) -> Result<Vec<Word>, String> {
    let mut parsed = Vec::new();
    let mut may_be_flag = true;
    for &word in words {
        let choices: Vec<_> = alternatives(word)?.into_iter().map(unquoted).collect();
        if may_be_flag && word == "--" {
            may_be_flag = false;
            parsed.push(Word::EndOfOptions);
        } else if may_be_flag && choices.iter().any(|choice| is_flag(choice)) {
            let flags = flags(&choices).ok_or_else(|| format!("`{word}` mixes flags and operands"))?;
            parsed.push(Word::Flag(flags));
        } else {
            parsed.push(Word::Operand(choices.iter().map(|choice| Glob::new(choice)).collect()));
        }
    }
    Ok(parsed)
}

/// `None` if one of `choices` is an operand.
fn flags(choices: &[String]) -> Option<Vec<Flag>> {
    let mut flags: Vec<Flag> = Vec::new();
    for choice in choices {
        let flag = match choice.split_once('=') {
            // As in `--output=json|yaml`, it is another value of the flag before it.
            _ if !is_flag(choice) => {
                let earlier = flags.last().filter(|flag| flag.value.is_some())?;
                Flag { name: earlier.name.clone(), value: Some(Glob::new(choice)) }
            }
            Some((name, value)) => Flag { name: Glob::new(name), value: Some(Glob::new(value)) },
            None => Flag { name: Glob::new(choice), value: None },
        };
        flags.push(flag);
    }
    Some(flags)
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

fn is_quote(letter: char) -> bool {
    matches!(letter, '"' | '\'')
}

fn alternatives(word: &str) -> Result<Vec<&str>, String> {
    let alternatives = split_outside_quotes(word, |letter| letter == '|')?;
    if alternatives.contains(&"") {
        return Err(format!("`{word}` has an empty alternative"));
    }
    Ok(alternatives)
}

fn split_outside_quotes(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, String> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut open_quote = None;
    for (at, letter) in text.char_indices() {
        match open_quote {
            Some(quote) if letter == quote => open_quote = None,
            None if is_quote(letter) => open_quote = Some(letter),
            None if is_separator(letter) => {
                parts.push(&text[start..at]);
                start = at + letter.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(quote) = open_quote {
        return Err(format!("a {quote} is not closed"));
    }
    parts.push(&text[start..]);
    Ok(parts)
}

fn unquoted(word: &str) -> String {
    let mut plain = String::new();
    let mut open_quote = None;
    for letter in word.chars() {
        match open_quote {
            Some(quote) if letter == quote => open_quote = None,
            None if is_quote(letter) => open_quote = Some(letter),
            _ => plain.push(letter),
        }
    }
    plain
}
