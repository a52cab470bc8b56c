//! What is left of a parsed pattern when only the fact of a match counts: no groups, and no greed.

use std::ops::RangeInclusive;

use oxc_regular_expression::ast::{
    BoundaryAssertionKind, CharacterClassContents, CharacterClassEscapeKind, Disjunction,
    LookAroundAssertionKind, Modifier, Pattern, Term,
};

pub enum Expression {
    /// One UTF-16 code unit, which is JavaScript's character.
    Unit(UnitSet),
    Sequence(Vec<Expression>),
    Alternatives(Vec<Expression>),
    Repetition {
        body: Box<Expression>,
        min: u64,
        max: u64,
    },
    Boundary {
        kind: BoundaryAssertionKind,
        is_multiline: bool,
    },
    LookAround {
        kind: LookAroundAssertionKind,
        body: Box<Expression>,
    },
}

/// A literal character, a dot or a class.
pub struct UnitSet {
    members: Vec<Member>,
    is_negated: bool,
    ignores_case: bool,
}

enum Member {
    Range(RangeInclusive<u32>),
    /// `\d`, `\W` and their kin.
    Escape(CharacterClassEscapeKind),
    LineEnd,
}

impl Expression {
    /// `None` if the pattern holds a backreference.
    pub fn of_pattern(pattern: &Pattern) -> Option<Self> {
        Self::of_disjunction(&pattern.body, Modifier::empty())
    }

    /// `flags` are those that enclosing groups such as `(?i:…)` have turned on.
    fn of_disjunction(disjunction: &Disjunction, flags: Modifier) -> Option<Self> {
        let mut alternatives = Vec::new();
        for alternative in &disjunction.body {
            let terms = alternative.body.iter().map(|term| Self::of_term(term, flags));
            alternatives.push(Self::Sequence(terms.collect::<Option<_>>()?));
        }
        Some(Self::Alternatives(alternatives))
    }

    fn of_term(term: &Term, flags: Modifier) -> Option<Self> {
        let ignores_case = flags.contains(Modifier::I);
        let one_of = |members| Self::Unit(UnitSet { members, is_negated: false, ignores_case });
        let none_of = |members| Self::Unit(UnitSet { members, is_negated: true, ignores_case });
        Some(match term {
            Term::Character(character) => one_of(vec![Member::Range(character.value..=character.value)]),
            Term::CharacterClassEscape(escape) => one_of(vec![Member::Escape(escape.kind)]),
            Term::Dot(_) if flags.contains(Modifier::S) => none_of(Vec::new()),
            Term::Dot(_) => none_of(vec![Member::LineEnd]),
            Term::CharacterClass(class) => {
                let members = class.body.iter().map(Member::of).collect::<Option<_>>()?;
                if class.negative { none_of(members) } else { one_of(members) }
            }
            Term::CapturingGroup(group) => Self::of_disjunction(&group.body, flags)?,
            Term::IgnoreGroup(group) => {
                let flags = match &group.modifiers {
                    Some(modifiers) => flags.union(modifiers.enabling).difference(modifiers.disabling),
                    None => flags,
                };
                Self::of_disjunction(&group.body, flags)?
            }
            Term::Quantifier(quantifier) => Self::Repetition {
                body: Self::of_term(&quantifier.body, flags)?.into(),
                min: quantifier.min,
                max: quantifier.max.unwrap_or(u64::MAX),
            },
            Term::BoundaryAssertion(boundary) => {
                Self::Boundary { kind: boundary.kind, is_multiline: flags.contains(Modifier::M) }
            }
            Term::LookAroundAssertion(look) => {
                Self::LookAround { kind: look.kind, body: Self::of_disjunction(&look.body, flags)?.into() }
            }
            // Without the `u` flag the parser gives no property escape.
            Term::IndexedReference(_) | Term::NamedReference(_) | Term::UnicodePropertyEscape(_) => {
                return None;
            }
        })
    }
}

impl UnitSet {
    pub fn contains(&self, unit: u16) -> bool {
        let is_member = |unit| self.members.iter().any(|member| member.contains(unit));
        let is_listed = is_member(unit) || (self.ignores_case && other_case(unit).is_some_and(is_member));
        is_listed != self.is_negated
    }
}

impl Member {
    /// `None` for what only the `u` and `v` flags allow in a class.
    fn of(contents: &CharacterClassContents) -> Option<Self> {
        match contents {
            CharacterClassContents::Character(character) => {
                Some(Self::Range(character.value..=character.value))
            }
            CharacterClassContents::CharacterClassRange(range) => {
                Some(Self::Range(range.min.value..=range.max.value))
            }
            CharacterClassContents::CharacterClassEscape(escape) => Some(Self::Escape(escape.kind)),
            _ => None,
        }
    }

    fn contains(&self, unit: u16) -> bool {
        match self {
            Self::Range(range) => range.contains(&unit.into()),
            Self::Escape(CharacterClassEscapeKind::D) => is_digit(unit),
            Self::Escape(CharacterClassEscapeKind::NegativeD) => !is_digit(unit),
            Self::Escape(CharacterClassEscapeKind::S) => is_space(unit),
            Self::Escape(CharacterClassEscapeKind::NegativeS) => !is_space(unit),
            Self::Escape(CharacterClassEscapeKind::W) => is_word(unit),
            Self::Escape(CharacterClassEscapeKind::NegativeW) => !is_word(unit),
            Self::LineEnd => is_line_end(unit),
        }
    }
}

/// The same letter in the other case. JavaScript never pairs an ASCII letter with one outside ASCII.
fn other_case(unit: u16) -> Option<u16> {
    let letter = as_char(unit)?;
    let other =
        if letter.is_lowercase() { letter.to_uppercase().next() } else { letter.to_lowercase().next() }?;
    if other.is_ascii() == letter.is_ascii() { u16::try_from(other).ok() } else { None }
}

fn is_digit(unit: u16) -> bool {
    as_char(unit).is_some_and(|c| c.is_ascii_digit())
}

/// JavaScript's white space is Unicode's, less the next-line control and plus the byte order mark.
fn is_space(unit: u16) -> bool {
    as_char(unit).is_some_and(|c| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}')
}

pub fn is_word(unit: u16) -> bool {
    as_char(unit).is_some_and(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn is_line_end(unit: u16) -> bool {
    matches!(as_char(unit), Some('\n' | '\r' | '\u{2028}' | '\u{2029}'))
}

/// `None` for half of a surrogate pair.
fn as_char(unit: u16) -> Option<char> {
    char::from_u32(unit.into())
}
