//! The ways in which a review uses a tag only to say that there is no such issue.

use super::Tagged;

const NONE: &[&str] = &["0", "n/a", "no", "none", "nothing", "zero"];
/// A line of no other words than these, numbers and tags only says how many issues there are.
const OF_A_TALLY: &[&str] = &[
    "and",
    "any",
    "are",
    "critical",
    "detected",
    "finding",
    "findings",
    "found",
    "identified",
    "is",
    "issue",
    "issues",
    "major",
    "minor",
    "nor",
    "or",
    "problems",
    "remain",
    "remaining",
    "reported",
    "there",
    "was",
    "were",
];

/// For each of a line's tags, whether it only says that there is no such issue. `lead` is the text before the
/// first.
pub fn of(lead: &str, tagged: &[Tagged], next_line: &str) -> Vec<bool> {
    let mut absent = counted_as_zero(lead, tagged, next_line);
    let mut before = lead;
    let mut is_negated = false;
    for (is_absent, Tagged { text, .. }) in absent.iter_mut().zip(tagged) {
        is_negated = ends_in_negation(before) || (is_negated && only_joins(before));
        *is_absent |= is_negated || is_resolved(before, text);
        before = text;
    }
    absent
}

/// For each tag, whether a tally gives it a count of zero.
fn counted_as_zero(lead: &str, tagged: &[Tagged], next_line: &str) -> Vec<bool> {
    let amounts: Vec<_> = tagged.iter().map(|tagged| Amount::of(tagged.text)).collect();
    let lead = lead.rsplit_once(':').map_or(lead, |(_label, rest)| rest);
    // The number of a list's item is no amount.
    let is_item_number = lead.trim_end_matches([' ', '*']).ends_with(['.', ')']);
    let leading = Amount::of(lead);
    let starts_with_amount = matches!(leading, Amount::Zero | Amount::Some) && !is_item_number;
    if starts_with_amount && !amounts.contains(&Amount::Prose) {
        return zero_before_each_tag(leading, &amounts);
    }
    if amounts == [Amount::Unsaid] {
        // A heading, with "None." below it.
        return vec![!next_line.contains('[') && Amount::of(next_line) == Amount::Zero];
    }
    amounts.iter().map(|amount| *amount == Amount::Zero).collect()
}

/// For each tag, whether the last amount before it is zero, in a line such as "0 [CRITICAL], 1 [MAJOR]".
/// An amount holds until the next one, as in "No [CRITICAL] or [MAJOR] issues".
fn zero_before_each_tag(leading: Amount, after_each_tag: &[Amount]) -> Vec<bool> {
    let mut current = leading;
    let mut zeros = Vec::new();
    for &next in after_each_tag {
        zeros.push(current == Amount::Zero);
        if next != Amount::Unsaid {
            current = next;
        }
    }
    zeros
}

/// Whether `text` ends in a negation, as "I found no" and "there are not any new" do.
fn ends_in_negation(text: &str) -> bool {
    let words = text.split_whitespace().rev().map(|word| word.trim_matches(['*', '_', '`', '(']));
    let mut words = words
        .filter(|word| !word.is_empty())
        .skip_while(|word| is_in(&["new", "other", "further", "remaining"], word));
    let is_not = |word: &str| {
        is_in(&["not", "cannot", "without"], word) || word.ends_with("n't") || word.ends_with("n’t")
    };
    words.next().is_some_and(|last| {
        is_in(&["no", "neither", "without"], last) || (is_in(&["any"], last) && words.take(2).any(is_not))
    })
}

fn only_joins(text: &str) -> bool {
    words_in(text).all(|word| is_in(&["and", "nor", "or"], word))
}

/// Whether the issue is said to be over, as in "The earlier [MAJOR] issue is fixed." and "[MAJOR] No timeout
/// — resolved".
fn is_resolved(before: &str, text: &str) -> bool {
    const DONE: &[&str] = &["addressed", "fixed", "resolved"];
    let mut from_end = words_in(text).rev();
    let is_said = from_end.next().is_some_and(|word| is_in(DONE, word))
        && from_end.next().is_some_and(|word| is_in(&["is", "are", "was", "were", "been", "now"], word))
        && from_end.take(2).all(|word| !is_in(&["not", "t", "never"], word));
    let is_earlier = words_in(before).any(|word| is_in(&["earlier", "previous", "prior"], word));
    let mut remarks = text.rsplit(['—', '–', '(', '|']).filter(|part| words_in(part).next().is_some());
    let is_marked = remarks.next().is_some_and(|remark| words_in(remark).all(|word| is_in(DONE, word)));
    (is_earlier && is_said) || is_marked
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn words_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '/').filter(|word| !["", "/"].contains(word))
}

/// What a piece of text says about the number of issues.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Amount {
    Unsaid,
    Zero,
    Some,
    /// It says more than that.
    Prose,
}

impl Amount {
    fn of(text: &str) -> Self {
        let mut amount = Self::Unsaid;
        for word in words_in(text) {
            if word.parse::<u32>().is_ok_and(|number| number > 0) {
                amount = Self::Some;
            } else if is_in(NONE, word) {
                if amount != Self::Some {
                    amount = Self::Zero;
                }
            } else if !is_in(OF_A_TALLY, word) {
                return Self::Prose;
            }
        }
        amount
    }
}
