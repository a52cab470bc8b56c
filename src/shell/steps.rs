//! The simple commands that shell text spells out, in order. Nothing is evaluated.

use super::UNKNOWN_PART;
use super::syntax::{self, AssignedValue, Assignment, Statement, Word};

/// One simple command. A word in which something is substituted reads [`UNKNOWN_PART`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// The `NAME=value` words before it.
    pub settings: Vec<String>,
    /// Never empty.
    pub words: Vec<String>,
    /// Whether it reads another step's output.
    pub is_piped_into: bool,
}

/// `None` if the text does not parse, or has a loop or a function, whose steps may run any number of times.
pub fn steps(text: &str) -> Option<Vec<Step>> {
    let mut found = Vec::new();
    for script in syntax::parse(text) {
        if script.flaw.is_some() {
            return None;
        }
        add_all(&script.statements, &mut found)?;
    }
    Some(found)
}

fn add_all<'a>(statements: impl IntoIterator<Item = &'a Statement>, found: &mut Vec<Step>) -> Option<()> {
    statements.into_iter().try_for_each(|statement| add(statement, found))
}

fn add(statement: &Statement, found: &mut Vec<Step>) -> Option<()> {
    match statement {
        Statement::Simple { assignments, words } => add_simple(assignments, words, found),
        Statement::Declare { assignments, .. } => add_simple(assignments, &[], found),
        Statement::Test(_) | Statement::Arithmetic(_) => {
            found.push(Step { words: vec!["[[".to_owned()], ..Step::default() });
        }
        Statement::Sequence(statements) => add_all(statements, found)?,
        Statement::Chain(first, later) => {
            add(first, found)?;
            add_all(later.iter().map(|(_, statement)| statement), found)?;
        }
        Statement::Pipeline(stages) => {
            let (first, later) = stages.split_first()?;
            add(first, found)?;
            let first_reader = found.len();
            add_all(later, found)?;
            found[first_reader..].iter_mut().for_each(|step| step.is_piped_into = true);
        }
        Statement::Not(inner) | Statement::Subshell(inner) | Statement::Redirected(inner, _) => {
            add(inner, found)?
        }
        Statement::If(branches, otherwise) => {
            add_all(branches.iter().flat_map(|(condition, body)| [condition, body]), found)?;
            add(otherwise, found)?;
        }
        Statement::Case(_, arms) => add_all(arms.iter().map(|arm| &arm.body), found)?,
        _ => return None,
    }
    Some(())
}

/// Assignments alone count as a step of `:`, or of an unknown program if they start one.
fn add_simple(assignments: &[Assignment], words: &[Word], found: &mut Vec<Step>) {
    let settings = assignments.iter().filter_map(|assignment| match &assignment.value {
        AssignedValue::Scalar(value) => Some(format!("{}={}", assignment.name, text_of(value))),
        _ => None,
    });
    let words = match words {
        [] if assignments.iter().all(Assignment::runs_nothing) => vec![":".to_owned()],
        [] => vec![UNKNOWN_PART.to_string()],
        words => words.iter().map(text_of).collect(),
    };
    found.push(Step { settings: settings.collect(), words, is_piped_into: false });
}

fn text_of(word: &Word) -> String {
    syntax::literal(word).unwrap_or_else(|| UNKNOWN_PART.to_string())
}
