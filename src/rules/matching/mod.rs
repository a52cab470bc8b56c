//! The one matcher of what a call does against what a rule forbids, for users' rules and built-in ones alike.

mod acts;
mod files;
pub mod names;
pub mod text;

use std::path::PathBuf;

pub use self::acts::{Act, Deed, branch_acts, observed, predicted};
use super::Situation;
use crate::config::Trigger;
use crate::shell::{Repo, RunPattern};

/// One trigger of a rule.
pub struct Matcher<'a> {
    pub trigger: Trigger,
    pub patterns: &'a [String],
    pub except: &'a [String],
    /// Which branches `:protected` stands for.
    pub is_protected: &'a dyn Fn(&str) -> bool,
    /// The repositories and work trees whose branches are meant.
    pub is_concerned: &'a dyn Fn(&Repo) -> bool,
    /// Whether a file that is named need not be there, as in a rule's examples.
    pub assumes_files: bool,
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

impl<'a> Matcher<'a> {
    /// For a built-in rule, which has no exceptions.
    pub fn of_branches(
        trigger: Trigger,
        patterns: &'a [String],
        is_protected: &'a dyn Fn(&str) -> bool,
        is_concerned: &'a dyn Fn(&Repo) -> bool,
    ) -> Self {
        Self { trigger, patterns, except: &[], is_protected, is_concerned, assumes_files: false }
    }

    pub fn subjects(&self, act: &Act<'a>, situation: &Situation) -> Vec<Subject<'a>> {
        if !act.sets_off(self.trigger) {
            return Vec::new();
        }
        let subject = match &act.deed {
            Deed::File(file) => {
                return files::hit(file, self, situation).into_iter().map(Subject::File).collect();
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
