//! Shell patterns: `*`, `?`, `[…]`, and a backslash to make any of them plain.

/// Matching takes the product of the two lengths, so longer texts count as unknown.
pub const MAX_BYTES: usize = 1024;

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
    let mut letters = pattern.chars();
    std::iter::from_fn(|| {
        letters.next().map(|letter| if letter == '\\' { letters.next() } else { Some(letter) })
    })
    .flatten()
    .collect()
}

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
            (pattern, text) = (rest, letters.as_str());
            continue;
        }
        let Some((after_star, swallowed)) = last_star else { return false };
        let mut letters = swallowed.chars();
        letters.next();
        (pattern, text) = (after_star, letters.as_str());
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
    let members = body.strip_prefix(['!', '^']).unwrap_or(body);
    let (mut rest, mut found) = (members, false);
    loop {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            found |= in_named_class(name, letter);
            rest = after;
            continue;
        }
        let mut letters = rest.chars();
        let low = letters.next()?;
        if low == ']' && rest.len() < members.len() {
            return Some((found == (members.len() == body.len()), letters.as_str()));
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
