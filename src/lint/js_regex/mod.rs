//! A JavaScript regular expression without flags, which is what Claude Code makes of a matcher.
//!
//! oxc parses it, and this module answers the one question that lint has: does it match this name? A complete
//! engine such as regress brings Unicode tables with 8,000 pointers, which every hook call would relocate as it
//! starts. The tests compare the answers with that engine's.

mod expression;
mod search;

use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options};

use self::expression::Expression;

pub struct JsRegex(Expression);

/// Why a pattern cannot be tried.
#[derive(Debug)]
pub enum PatternError {
    /// JavaScript rejects it, for this reason.
    Syntax(String),
    /// It is valid, but refers back to a group, and the search keeps no groups.
    Backreference,
}

impl JsRegex {
    pub fn new(pattern: &str) -> Result<Self, PatternError> {
        let allocator = Allocator::default();
        let parser = LiteralParser::new(&allocator, pattern, None, Options::default());
        let parsed = parser.parse().map_err(|error| PatternError::Syntax(cause(&error.message)))?;
        Expression::of_pattern(&parsed).map(Self).ok_or(PatternError::Backreference)
    }

    /// Whether it matches anywhere in `text`, as `RegExp.prototype.test` would say.
    pub fn is_match(&self, text: &str) -> bool {
        search::is_match(&self.0, text)
    }
}

/// The parser's message without its preamble, and in plain words where it names a rule of the grammar.
fn cause(message: &str) -> String {
    let message = message.trim_start_matches("Invalid regular expression: ");
    let is_stray_quantifier =
        message == "Invalid braced quantifier" || message.starts_with("Lone quantifier");
    if is_stray_quantifier { "Nothing to repeat" } else { message }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "b", "B", "_", "1", " ", "-", "é", ".", "|", "^", "$", "*", "+", "?", "*?", "{2}", "{0,1}", "{2,}",
        "{2,1}", "{", "}", "(", ")", "[", "]", "[ab]", "[^a]", "[A-Z]", "[b-a]", "[^]", "[]", r"[\W\d]", r"\d",
        r"\D", r"\w", r"\W", r"\s", r"\S", r"\.", r"\x61", r"\n", r"\p{L}",
        // In groups, since regress lets a bare one be repeated and JavaScript does not.
        r"(?:\b)", r"(?:\B)",
    ];
    const GROUP_OPENINGS: &[&str] =
        &["(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?-i:", "(?m:", "(?s:"];
    const TEXTS: &[&str] =
        &["", "a", "b", "A", "ab", "aab", "abab", "Ba_1", "a b", "a\nb", "É", "a.é-", "p{L}"];

    fn random_pattern(random: &mut fastrand::Rng, depth: usize) -> String {
        let mut pattern = String::new();
        for _ in 0..random.usize(1..5) {
            if depth > 0 && random.usize(..4) == 0 {
                let opening = random.choice(GROUP_OPENINGS).unwrap();
                pattern += &format!("{opening}{})", random_pattern(random, depth - 1));
            } else {
                pattern += random.choice(PIECES).unwrap();
            }
        }
        pattern
    }

    #[test]
    fn it_agrees_with_a_complete_engine() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for _ in 0..20_000 {
            let pattern = random_pattern(&mut random, 2);
            match (JsRegex::new(&pattern), regress::Regex::new(&pattern)) {
                (Ok(ours), Ok(theirs)) => {
                    compared += 1;
                    for text in TEXTS {
                        assert_eq!(
                            ours.is_match(text),
                            theirs.find(text).is_some(),
                            "/{pattern}/ on {text:?}"
                        );
                    }
                }
                (Err(_), Err(_)) => {}
                (ours, theirs) => panic!("/{pattern}/: {:?} against {:?}", ours.err(), theirs.err()),
            }
        }
        assert!(compared > 5000, "only {compared} patterns were valid");
    }

    #[test]
    fn a_backreference_is_valid_but_not_tried() {
        for pattern in [r"(a)\1", r"(?<first>a)\k<first>"] {
            assert!(matches!(JsRegex::new(pattern), Err(PatternError::Backreference)), "{pattern}");
        }
    }

    #[test]
    fn a_huge_count_is_answered_at_once() {
        assert!(JsRegex::new("^(a|){4000000000}$").unwrap().is_match("aaa"));
        assert!(!JsRegex::new("a{4000000000}").unwrap().is_match("aaa"));
    }
}
