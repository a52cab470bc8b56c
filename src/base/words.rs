//! Small helpers for writing messages.

/// The candidate that `word` most likely misspells.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// ``unknown key `x`; did you mean `y`?``
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = nearest(word, known).map(|known| format!("; did you mean `{known}`?"));
    format!("unknown {kind} `{}`{}", clipped(word, 80), hint.unwrap_or_default())
}

/// `a, b, c and 4 more`.
pub fn some_of(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| clipped(item.as_ref(), 200)).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// At most `most` characters, with an ellipsis where some were cut.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// At most `most` characters, and if there is a space among them, whole words.
pub fn cut_between_words(text: &str, most: usize) -> &str {
    let Some((end, next)) = text.char_indices().nth(most) else { return text };
    let end = if next == ' ' { end } else { text[..end].rfind(' ').unwrap_or(end) };
    text[..end].trim_end()
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether two names of a rule are the same, in any letter case and with `_` for `-`.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let plain = |c: char| if c == '_' { '-' } else { c.to_lowercase().next().unwrap_or(c) };
    one.chars().map(plain).eq(other.chars().map(plain))
}
