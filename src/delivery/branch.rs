//! Choosing a new run's branch: never a protected one, the remote's default, or another run's.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use super::receipt::Receipt;
use crate::base::quoting::shell_word;
use crate::git::Repository;
use crate::pipeline::run::read_state;
use crate::pipeline::state_guards::{Refusal, StateGuard};
use crate::project::Project;

/// For the remote to name its default branch.
const REMOTE_PATIENCE: Duration = Duration::from_secs(5);
/// What a made-up name begins with. The later ones are for when a branch is in the way, or protected.
const PREFIXES: [&str; 3] = ["feature/", "feature-", "run-"];

/// A new run's branch.
pub struct Choice {
    pub name: String,
    /// `None` if the run stays on the branch that is checked out.
    pub base: Option<Base>,
    /// The remote's default branch, if the remote had to be asked for it.
    pub learnt_default: Option<String>,
}

/// What a new branch starts from.
pub struct Base {
    /// A branch, or a commit if HEAD is detached.
    pub name: String,
    /// The run whose branch that is, if any.
    pub run: Option<String>,
}

/// Why a run may not be on a branch.
enum Unusable<'a> {
    Protected,
    Default,
    /// The remote does not say which branch is its default, and it may be this one.
    PerhapsDefault,
    OfRun(&'a str),
}

pub struct Branches<'a> {
    repo: &'a Repository,
    project: &'a Project,
    remotes: Vec<String>,
    current: Option<String>,
    defaults: Vec<String>,
    learnt_default: Option<String>,
    current_may_be_default: bool,
    /// Each run's branch, with that run's workspace.
    of_runs: BTreeMap<String, String>,
}

impl<'a> Branches<'a> {
    pub fn of(repo: &'a Repository, project: &'a Project) -> Self {
        let known = repo.default_branches();
        let mut branches = Self {
            repo,
            project,
            remotes: repo.remotes(),
            current: repo.branch(),
            defaults: known.iter().map(|(_, branch)| branch.clone()).collect(),
            learnt_default: None,
            current_may_be_default: false,
            of_runs: branches_of_runs(repo, project),
        };
        let remote = repo.push_remote(branches.current.as_deref().unwrap_or("HEAD"));
        if let Some(remote) = remote {
            branches.ask(&remote, known.iter().any(|(other, _)| *other == remote));
        }
        branches
    }

    /// The remote is asked if the clone does not know its default, or the run would stay on a branch that it
    /// has: the default may have changed since the clone was made.
    fn ask(&mut self, remote: &str, is_known: bool) {
        let current = self.current.as_deref().unwrap_or("HEAD");
        let is_there = self.repo.has_ref(&format!("refs/remotes/{remote}/{current}"));
        if is_known && !(is_there && self.why_unusable(current).is_none()) {
            return;
        }
        match self.repo.ask_remote(remote, current, REMOTE_PATIENCE).map(|refs| refs.default_branch) {
            Ok(Some(default)) => {
                self.defaults.push(default.clone());
                self.learnt_default = Some(default);
            }
            _ if is_known => {}
            // The first branch that an empty remote gets may become its default.
            Ok(None) => self.current_may_be_default = true,
            Err(_) => self.current_may_be_default = is_there,
        }
    }

    /// `wanted` is the name that the user gave, and `slug` what one is made from otherwise.
    pub fn choose(self, wanted: Option<&str>, slug: &str) -> Result<Choice> {
        let name = match (wanted, &self.current) {
            (Some(wanted), _) => self.check(wanted).map(|()| wanted.to_owned())?,
            (None, Some(current)) if self.why_unusable(current).is_none() => current.clone(),
            (None, _) => self
                .made_up(slug)
                .context("every name for a new branch is taken or protected; give one with --branch")?,
        };
        let base = (self.current.as_ref() != Some(&name)).then(|| self.base());
        Ok(Choice { name, base, learnt_default: self.learnt_default })
    }

    fn base(&self) -> Base {
        let commit = || self.repo.ask(["rev-parse", "--short", "HEAD"]).unwrap_or_default();
        let name = self.current.clone().unwrap_or_else(commit);
        Base { run: self.of_runs.get(&name).cloned(), name }
    }

    fn check(&self, name: &str) -> Result<(), Refusal> {
        let other_name = "Give another name, or leave --branch out.";
        let (fault, remedy) = match self.why_unusable(name) {
            _ if !self.is_valid(name) => ("is not a name for a branch".to_owned(), other_name.to_owned()),
            Some(Unusable::Protected) => ("is a protected branch".to_owned(), other_name.to_owned()),
            Some(Unusable::Default) => ("is the remote's default branch".to_owned(), other_name.to_owned()),
            Some(Unusable::PerhapsDefault) => {
                ("may be the default branch, since the remote names none".to_owned(), other_name.to_owned())
            }
            Some(Unusable::OfRun(run)) => (format!("is the branch of {run}"), other_name.to_owned()),
            None if self.current.as_deref() != Some(name) && self.exists(name) => {
                let remedy = format!(
                    "To work on it, run `git switch {}` and start again. {other_name}",
                    shell_word(name)
                );
                ("already exists".to_owned(), remedy)
            }
            None => return Ok(()),
        };
        Err(StateGuard::Request.refuses(format!("--branch {} {fault}", shell_word(name)), remedy))
    }

    fn why_unusable(&self, name: &str) -> Option<Unusable<'_>> {
        if self.project.config.protects(name) {
            Some(Unusable::Protected)
        } else if self.defaults.iter().any(|default| default == name) {
            Some(Unusable::Default)
        } else if self.current_may_be_default && self.current.as_deref() == Some(name) {
            Some(Unusable::PerhapsDefault)
        } else {
            self.of_runs.get(name).map(|run| Unusable::OfRun(run))
        }
    }

    /// Git would take `origin/main` or `refs/heads/main` too, but could then no longer tell what they mean.
    fn is_valid(&self, name: &str) -> bool {
        let first = name.split_once('/').map_or("", |(first, _)| first);
        let is_ambiguous = ["refs", "heads", "remotes"].contains(&first)
            || self.remotes.iter().any(|remote| remote == first);
        !is_ambiguous
            && self.repo.ask(["check-ref-format", "--branch", name]).is_ok_and(|meant| meant == name)
    }

    fn exists(&self, name: &str) -> bool {
        self.repo.has_ref(&format!("refs/heads/{name}"))
            || self.remotes.iter().any(|remote| self.repo.has_ref(&format!("refs/remotes/{remote}/{name}")))
    }

    fn made_up(&self, slug: &str) -> Option<String> {
        // A branch named `feature` leaves no room for a folder of that name.
        let has_room = |prefix: &&str| prefix.strip_suffix('/').is_none_or(|folder| !self.exists(folder));
        let names =
            PREFIXES.into_iter().filter(has_room).flat_map(|prefix| numbered(&format!("{prefix}{slug}")));
        names.into_iter().find(|name| self.why_unusable(name).is_none() && !self.exists(name))
    }
}

impl Choice {
    /// Makes the branch and checks it out, if it is new.
    pub fn check_out(&self, repo: &Repository) -> Result<()> {
        if self.base.is_none() {
            return Ok(());
        }
        let outcome =
            repo.git(["switch", "--quiet", "--no-track", "--create", &self.name]).run_patiently(None);
        // A post-checkout hook that fails makes git fail too, although it has switched.
        match outcome {
            Err(_) if repo.branch().as_ref() == Some(&self.name) => Ok(()),
            outcome => outcome.with_context(|| format!("cannot create the branch {}", self.name)),
        }
    }
}

/// `name`, `name-2`, `name-3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> + use<> {
    let name = name.to_owned();
    (1..1000).map(move |number| if number == 1 { name.clone() } else { format!("{name}-{number}") })
}

/// From the workspaces in the work tree, and from the receipts of those that are on other branches or gone.
fn branches_of_runs(repo: &Repository, project: &Project) -> BTreeMap<String, String> {
    let mut branches: BTreeMap<_, _> =
        Receipt::all(repo).filter_map(|receipt| Some((receipt.branch?, receipt.run))).collect();
    let specs = project.root.path.join(&project.config.specs_dir);
    for workspace in fs::read_dir(specs).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let branch = read_state(&workspace).ok().and_then(|state| state.branch);
        branches.extend(branch.map(|branch| (branch, project.shown(&workspace))));
    }
    branches
}
