//! Shell patterns: `*`, `?`, `[…]`, and a backslash to make any of them plain.

/// The longest pattern or text that is matched, since matching takes the product of the two lengths.
pub const MAX_BYTES: usize = 1024;

/// The settings of a shell that change what a glob expands to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct GlobOptions {
    /// `**` reaches every depth.
    pub recursive: bool,
    /// A wildcard matches a leading dot.
    pub dots: bool,
    /// A glob with no match is dropped.
    pub may_be_empty: bool,
}

/// The pattern that matches only `text`.
pub fn escaped(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for letter in text.chars() {
        if matches!(letter, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}

/// The text that a pattern without wildcards stands for.
pub fn plain(pattern: &str) -> String {
    let mut text = String::with_capacity(pattern.len());
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next()),
            _ => text.push(letter),
        }
    }
    text
}

/// Whether `pattern` can match more than one text.
pub fn has_wildcard(pattern: &str) -> bool {
    let last_bracket = pattern.rfind(']');
    let mut letters = pattern.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '*' | '?' => return true,
            '[' if last_bracket > Some(at) => return true,
            _ => {}
        }
    }
    false
}

/// Whether `pattern` matches all of `text`.
pub fn matches(mut pattern: &str, mut text: &str) -> bool {
    let mut last_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some((rest, text));
            continue;
        }
        let mut letters = text.chars();
        let Some(letter) = letters.next() else { return pattern.is_empty() };
        if let Some(rest) = after_match(pattern, letter) {
            pattern = rest;
            text = letters.as_str();
            continue;
        }
        let Some((after_star, swallowed)) = last_star else { return false };
        let mut letters = swallowed.chars();
        letters.next();
        pattern = after_star;
        text = letters.as_str();
        last_star = Some((pattern, text));
    }
}

/// The rest of `pattern`, if its first element matches `letter`.
fn after_match(pattern: &str, letter: char) -> Option<&str> {
    let mut rest = pattern.chars();
    let matched = match rest.next()? {
        '?' => true,
        '\\' => rest.next()? == letter,
        '[' => match class(rest.as_str(), letter) {
            Some((matched, after)) => return matched.then_some(after),
            None => letter == '[',
        },
        literal => literal == letter,
    };
    matched.then_some(rest.as_str())
}

/// Whether the class that `body` starts with holds `letter`, and what follows the class.
fn class(body: &str, letter: char) -> Option<(bool, &str)> {
    let is_inverted = body.starts_with(['!', '^']);
    let members = if is_inverted { &body[1..] } else { body };
    let mut rest = members;
    let mut found = false;
    loop {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            found |= in_named_class(name, letter);
            rest = after;
            continue;
        }
        let mut letters = rest.chars();
        let low = letters.next()?;
        // A `]` in first place is a member.
        let is_first = rest.len() == members.len();
        if low == ']' && !is_first {
            let holds_letter = if is_inverted { !found } else { found };
            return Some((holds_letter, letters.as_str()));
        }
        let is_range = letters.as_str().starts_with('-') && !letters.as_str().starts_with("-]");
        let high = if is_range { letters.nth(1)? } else { low };
        found |= (low..=high).contains(&letter);
        rest = letters.as_str();
    }
}

fn in_named_class(name: &str, letter: char) -> bool {
    match name {
        "alpha" => letter.is_alphabetic(),
        "alnum" => letter.is_alphanumeric(),
        "digit" => letter.is_ascii_digit(),
        "upper" => letter.is_uppercase(),
        "lower" => letter.is_lowercase(),
        "space" | "blank" => letter.is_whitespace(),
        _ => letter.is_ascii_punctuation(),
    }
}

/// The pattern for lines in which a simple regular expression is found; `None` for any other expression.
pub fn from_regex(regex: &str) -> Option<String> {
    let (start, regex) = regex.strip_prefix('^').map_or(("*", regex), |rest| ("", rest));
    let (end, regex) = regex.strip_suffix('$').map_or(("*", regex), |rest| ("", rest));
    let mut pattern = start.to_owned();
    let mut letters = regex.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '.' => pattern.push(letters.next_if_eq(&'*').unwrap_or('?')),
            '\\' => pattern.extend(['\\', letters.next().filter(|next| "./-*[".contains(*next))?]),
            '*' | '+' | '?' | '[' | '(' | '{' | '|' | '^' | '$' => return None,
            _ => pattern.push(letter),
        }
    }
    Some(pattern + end).filter(|pattern| pattern.len() <= MAX_BYTES)
}

/// The pattern for lines that hold the plain text which a regular expression without choices starts with.
pub fn from_regex_start(regex: &str) -> String {
    let regex = regex.trim_start_matches('^');
    let end =
        regex.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(regex.len());
    // What follows may make the last letter optional.
    let sure = if end < regex.len() { end.saturating_sub(1) } else { end };
    format!("*{}*", &regex[..sure.min(MAX_BYTES)])
}
