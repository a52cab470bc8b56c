//! The one matcher of what a call does against what a rule forbids, for users' rules and built-in ones alike.

mod acts;
mod files;
pub mod names;
pub mod text;

use std::cell::OnceCell;
use std::path::PathBuf;

pub use self::acts::{Act, Deed, branch_acts, observed, predicted};
use super::Situation;
use crate::config::Trigger;
use crate::project::path_set::PathSet;
use crate::shell::{Repo, RunPattern};

/// One trigger of a rule.
pub struct Matcher<'a, 's> {
    trigger: Trigger,
    patterns: &'a [String],
    pub except: &'a [String],
    /// Which branches `:protected` stands for.
    is_protected: &'s dyn Fn(&str) -> bool,
    /// The repositories and work trees whose branches are meant.
    is_concerned: &'s dyn Fn(&Repo) -> bool,
    /// Whether a file that is named need not be there, as in a rule's examples.
    pub assumes_files: bool,
    situation: &'s Situation<'s>,
    /// The patterns and the exceptions as paths, once an act on a file needs them.
    paths: OnceCell<PathSet<'s>>,
    excepted_paths: OnceCell<PathSet<'s>>,
}

/// What an act touches that a rule is about.
#[derive(Debug)]
pub enum Subject<'a> {
    File(PathBuf),
    Branch(&'a str),
    /// The pattern that a command matches.
    Command(&'a str),
    Tool(&'a str),
}

impl<'a, 's> Matcher<'a, 's> {
    pub fn new(
        trigger: Trigger,
        patterns: &'a [String],
        is_protected: &'s dyn Fn(&str) -> bool,
        is_concerned: &'s dyn Fn(&Repo) -> bool,
        situation: &'s Situation<'s>,
    ) -> Self {
        let (paths, excepted_paths) = Default::default();
        Self {
            trigger,
            patterns,
            except: &[],
            is_protected,
            is_concerned,
            assumes_files: false,
            situation,
            paths,
            excepted_paths,
        }
    }

    pub fn subjects(&self, act: &Act<'a>) -> Vec<Subject<'a>> {
        if !act.sets_off(self.trigger) {
            return Vec::new();
        }
        let subject = match &act.deed {
            Deed::File(file) => {
                return files::hit(file, self).into_iter().map(Subject::File).collect();
            }
            Deed::Branch(repo, branch) => {
                let is_in = |patterns, branch: &&str| names::has_branch(patterns, branch, self.is_protected);
                let branch =
                    branch.filter(|branch| is_in(self.patterns, branch) && !is_in(self.except, branch));
                branch.filter(|_| (self.is_concerned)(repo)).map(Subject::Branch)
            }
            Deed::Run(command) => {
                let fits =
                    |text: &&String| RunPattern::parse(text).is_ok_and(|pattern| pattern.matches(command));
                let pattern =
                    self.patterns.iter().find(fits).filter(|_| !self.except.iter().any(|text| fits(&text)));
                pattern.map(|pattern| Subject::Command(pattern))
            }
            Deed::Tool(name) => (names::has(self.patterns, name) && !names::has(self.except, name))
                .then_some(Subject::Tool(name)),
        };
        Vec::from_iter(subject)
    }
}
