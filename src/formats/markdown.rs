//! The little that hookgate needs to know about Markdown.

/// The lines in which the author speaks, numbered from 1: those outside code fences and block quotes.
pub fn own_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut open_fence: Option<&str> = None;
    (1..).zip(text.lines()).filter(move |(_, line)| {
        let line = line.trim();
        match (open_fence, fence(line)) {
            (None, None) => return !line.starts_with('>'),
            (None, opening) => open_fence = opening,
            (Some(opening), Some(closing)) if closing == line && closing.starts_with(opening) => {
                open_fence = None
            }
            (Some(_), _) => {}
        }
        false
    })
}

fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !rest.contains('`')).then_some(marks)
}

/// The text between the two `---` lines that open a file, and the text after them.
pub fn front_matter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[start..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}
