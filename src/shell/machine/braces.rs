//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::budget::Budget;
use crate::shell::syntax::Part;

const MAX_WORDS: usize = 1024;
const MAX_PARTS: usize = 1024;

/// A piece of a word whose braces are being expanded.
#[derive(Clone)]
pub enum WordPiece<'a> {
    Part(&'a Part),
    /// A member of a sequence.
    Member(String),
}

/// The words that `word` stands for. Past a bound, only the first of them.
pub fn expand<'a>(word: &'a [Part], budget: &Budget) -> Vec<Vec<WordPiece<'a>>> {
    let mut open = vec![word.iter().map(WordPiece::Part).collect::<Vec<_>>()];
    let mut done = Vec::new();
    while let Some(word) = open.pop() {
        let group = (0..word.len()).take(MAX_PARTS).find_map(|start| Some((start, group_at(&word, start)?)));
        match group {
            Some((start, (end, choices))) if budget.affords(choices.len() * word.len() / 4) => {
                open.extend(
                    choices.iter().rev().map(|choice| [&word[..start], choice, &word[end + 1..]].concat()),
                );
            }
            _ => done.push(word),
        }
        if !budget.check_limit(done.len() <= MAX_WORDS) {
            break;
        }
    }
    done
}

/// Where the group that opens at `start` closes, and its choices.
fn group_at<'a>(word: &[WordPiece<'a>], start: usize) -> Option<(usize, Vec<Vec<WordPiece<'a>>>)> {
    let WordPiece::Part(Part::Brace('{')) = word[start] else { return None };
    let mut depth = 0;
    let mut cuts = vec![start];
    for (at, piece) in word.iter().enumerate().skip(start).take(MAX_PARTS) {
        match piece {
            WordPiece::Part(Part::Brace('{')) => depth += 1,
            WordPiece::Part(Part::Brace(',')) if depth == 1 => cuts.push(at),
            WordPiece::Part(Part::Brace('}')) if depth > 1 => depth -= 1,
            WordPiece::Part(Part::Brace('}')) if cuts.len() > 1 => {
                cuts.push(at);
                return Some((at, cuts.windows(2).map(|cut| word[cut[0] + 1..cut[1]].to_vec()).collect()));
            }
            WordPiece::Part(Part::Brace('}')) => {
                let [WordPiece::Part(Part::Bare(range))] = &word[start + 1..at] else { return None };
                return Some((
                    at,
                    sequence(range)?.into_iter().map(|member| vec![WordPiece::Member(member)]).collect(),
                ));
            }
            _ => {}
        }
    }
    None
}

/// The members of a range such as `1..9..2` or `a..e`.
fn sequence(range: &str) -> Option<Vec<String>> {
    let (first, rest) = range.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let members = |from: i64, to: i64| {
        let count = ((to - from).abs() / step + 1).min(MAX_WORDS as i64 + 1);
        (0..count).map(move |index| from + index * step * (to - from).signum())
    };
    if let (Ok(from), Ok(to)) = (first.parse::<i32>(), last.parse::<i32>()) {
        let width = if first.starts_with('0') { first.len().min(32) } else { 0 };
        return Some(members(from.into(), to.into()).map(|number| format!("{number:0width$}")).collect());
    }
    let (&[from], &[to]) = (first.as_bytes(), last.as_bytes()) else { return None };
    Some(members(from.into(), to.into()).map(|code| char::from(code as u8).to_string()).collect())
}
