//! Lists of words and phrases, each kept as one string: a table of strings would slow every hook's start.

/// Whether `word` is in a list separated by spaces.
pub fn listed(list: &str, word: &str) -> bool {
    // Most words are not, and the search says so far sooner than the split.
    list.contains(word) && list.split_ascii_whitespace().any(|item| item == word)
}

/// Whether `text` holds any of the phrases in a list separated by `|`.
pub fn holds_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

pub fn starts_with_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.starts_with(phrase))
}
