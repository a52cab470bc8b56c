//! Lists of patterns for branches, tools and agents. `!` takes a name out, and alone stands for all the rest.

use crate::config::PROTECTED;

pub fn has(patterns: &[String], name: &str) -> bool {
    holds(patterns, |pattern| fast_glob::glob_match(pattern.to_lowercase(), name.to_lowercase()))
}

pub fn has_branch(patterns: &[String], branch: &str, is_protected: &dyn Fn(&str) -> bool) -> bool {
    holds(patterns, |pattern| match pattern {
        "*" => true,
        PROTECTED => is_protected(branch),
        _ => fast_glob::glob_match(pattern, branch),
    })
}

/// False for an empty list.
pub fn holds(patterns: &[String], fits: impl Fn(&str) -> bool) -> bool {
    let mut plain = patterns.iter().filter(|pattern| !pattern.starts_with('!')).peekable();
    let is_taken_in =
        if plain.peek().is_some() { plain.any(|pattern| fits(pattern)) } else { !patterns.is_empty() };
    is_taken_in && !patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
}
