//! Matching without backtracking: each part of a pattern maps the positions at which it may begin to those at
//! which it may end.

use oxc_regular_expression::ast::{BoundaryAssertionKind, LookAroundAssertionKind};

use super::expression::{Expression, is_line_end, is_word};

/// Places between the code units of the text, in order and without repeats.
type Positions = Vec<usize>;

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

pub fn is_match(expression: &Expression, text: &str) -> bool {
    let text = SearchedText(text.encode_utf16().collect());
    !text.advance(expression, text.all_positions(), Direction::Forwards).is_empty()
}

struct SearchedText(Vec<u16>);

impl SearchedText {
    /// Where a match of `expression` can lead from any of `positions`.
    fn advance(&self, expression: &Expression, mut positions: Positions, direction: Direction) -> Positions {
        if positions.is_empty() {
            return positions;
        }
        match expression {
            Expression::Unit(set) => {
                let steps = positions.into_iter().filter_map(|at| self.step(at, direction));
                steps.filter(|(unit, _)| set.contains(*unit)).map(|(_, next)| next).collect()
            }
            Expression::Sequence(parts) => {
                let through = |positions, part| self.advance(part, positions, direction);
                match direction {
                    Direction::Forwards => parts.iter().fold(positions, through),
                    Direction::Backwards => parts.iter().rfold(positions, through),
                }
            }
            Expression::Alternatives(alternatives) => {
                let ends =
                    alternatives.iter().flat_map(|one| self.advance(one, positions.clone(), direction));
                in_order(ends.collect())
            }
            Expression::Repetition { body, min, max } => self.repeat(body, *min, *max, positions, direction),
            Expression::Boundary { kind, is_multiline } => {
                positions.retain(|at| self.is_boundary(*at, *kind, *is_multiline));
                positions
            }
            Expression::LookAround { kind, body } => {
                // A lookahead holds wherever its body can begin, which is where reading it backwards ends.
                let (reading, must_match) = match kind {
                    LookAroundAssertionKind::Lookahead => (Direction::Backwards, true),
                    LookAroundAssertionKind::NegativeLookahead => (Direction::Backwards, false),
                    LookAroundAssertionKind::Lookbehind => (Direction::Forwards, true),
                    LookAroundAssertionKind::NegativeLookbehind => (Direction::Forwards, false),
                };
                let matching = self.advance(body, self.all_positions(), reading);
                positions.retain(|at| matching.contains(at) == must_match);
                positions
            }
        }
    }

    fn repeat(
        &self,
        body: &Expression,
        min: u64,
        max: u64,
        mut positions: Positions,
        direction: Direction,
    ) -> Positions {
        // Rounds beyond the text's length can only match nothing, so one of them stands for all.
        let required_rounds = min.min(self.0.len() as u64 + 1);
        for _ in 0..required_rounds {
            positions = self.advance(body, positions, direction);
        }
        let mut reached = positions.clone();
        for _ in min..max {
            positions = self.advance(body, positions, direction);
            positions.retain(|at| !reached.contains(at));
            if positions.is_empty() {
                break;
            }
            reached.extend(&positions);
        }
        in_order(reached)
    }

    fn is_boundary(&self, at: usize, kind: BoundaryAssertionKind, is_multiline: bool) -> bool {
        let before = self.step(at, Direction::Backwards).map(|(unit, _)| unit);
        let after = self.step(at, Direction::Forwards).map(|(unit, _)| unit);
        let is_edge = |beside: Option<u16>| beside.is_none_or(|unit| is_multiline && is_line_end(unit));
        let is_word_edge = before.is_some_and(is_word) != after.is_some_and(is_word);
        match kind {
            BoundaryAssertionKind::Start => is_edge(before),
            BoundaryAssertionKind::End => is_edge(after),
            BoundaryAssertionKind::Boundary => is_word_edge,
            BoundaryAssertionKind::NegativeBoundary => !is_word_edge,
        }
    }

    /// The code unit beside `at`, and the position beyond it.
    fn step(&self, at: usize, direction: Direction) -> Option<(u16, usize)> {
        match direction {
            Direction::Forwards => self.0.get(at).map(|unit| (*unit, at + 1)),
            Direction::Backwards => at.checked_sub(1).map(|previous| (self.0[previous], previous)),
        }
    }

    fn all_positions(&self) -> Positions {
        (0..=self.0.len()).collect()
    }
}

fn in_order(mut positions: Positions) -> Positions {
    positions.sort_unstable();
    positions.dedup();
    positions
}
