//! Writing text so that a shell reads it back unchanged.

/// `text` in single quotes.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// One shell word, quoted only if it must be, for a command that a message suggests.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./+@:=".contains(c));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// A command line whose quoting adds no backslash. JSON would double one, and a model may then undo too
/// much or too little.
pub fn shell_line(words: &[String]) -> String {
    words.iter().map(|word| without_backslash(word)).collect::<Vec<_>>().join(" ")
}

fn without_backslash(word: &str) -> String {
    if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) {
        return format!("\"{word}\"");
    }
    word.split('\'').map(shell_word).collect::<Vec<_>>().join("\"'\"")
}
