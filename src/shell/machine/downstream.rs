//! What becomes of a command's output, which decides whether a search shows what it finds.

use crate::shell::syntax::{self, Statement};
use crate::shell::text::ANYTHING;

const MAX_STAGES: usize = 8;

/// Where the running command's output goes. It is kept only while reads are followed.
#[derive(Default)]
pub struct Downstream {
    pub is_discarded: bool,
    /// The words of the next stages of its pipeline, for as long as they are simple commands.
    pub stages: Vec<Vec<String>>,
}

impl Downstream {
    pub(super) fn through(stages: &[Statement]) -> Self {
        Self {
            is_discarded: false,
            stages: stages.iter().take(MAX_STAGES).map_while(literal_words).collect(),
        }
    }

    /// Whether the next stage packs the files that the output names.
    pub(super) fn packs_names(&self) -> bool {
        let takes_list =
            |word: &String| matches!(word.as_str(), "-T" | "-@") || word.starts_with("--files-from");
        self.stages.first().is_some_and(|words| words.iter().any(takes_list))
    }
}

/// A stage's words, of which those with a substitution are unknown.
fn literal_words(stage: &Statement) -> Option<Vec<String>> {
    match stage {
        Statement::Redirected(inner, _) => literal_words(inner),
        Statement::Simple { words, .. } => Some(
            words.iter().map(|word| syntax::literal(word).unwrap_or_else(|| ANYTHING.to_owned())).collect(),
        ),
        _ => None,
    }
}
