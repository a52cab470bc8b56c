//! A run's git work: its branch, its commits and its pushes.
//!
//! Each promise is kept in one place. `survey` says whose a change is, `batch_commit` takes only the
//! agents' own, and `push` lets nothing out that has not passed.

mod activity;
mod author;
mod batch_commit;
pub mod branch;
mod final_commit;
mod left_out;
mod message;
mod outcome;
mod proof;
mod push;
mod receipt;
mod record;
mod stamps;
mod survey;
mod timeline;
mod tracker;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use self::activity::{Activity, CallNote};
pub use self::left_out::list;
pub use self::push::{Hold, Push};
use self::receipt::Receipt;
use self::tracker::ChangeTracker;
use crate::base::quoting::shell_word;
use crate::base::time::Time;
use crate::git::Repository;
use crate::ledger::Ledger;
use crate::pipeline::redactor::Redactor;
use crate::pipeline::request::{REQUEST_FILE, Request};
use crate::pipeline::run::Run;
use crate::pipeline::state::Status;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::files;

pub const NO_REPOSITORY: &str = "the project is not a git repository";
/// Keeps a request with a credential, and the artifacts that may quote it, out of `git add -A`.
const PRIVATE_WORKSPACE: &str = "*\n!/summary.md\n!/state.json\n";
const TRY_AGAIN: &str = "Put that right, and run `hookgate next` again.";

pub struct Delivery<'a> {
    run: &'a Run,
    project: &'a Project,
    home: Option<&'a Path>,
    now: Time,
    /// The files that the ledger lists as edited, in a run that began without a record of changes.
    edited: Vec<String>,
    redactor: OnceCell<Redactor>,
}

/// How a run's delivery stands once the run is over.
pub enum RunClosure {
    /// With what the user must know: what is not delivered, and what was left out.
    Over(Vec<String>),
    Held(Hold),
}

impl<'a> Delivery<'a> {
    pub fn new(run: &'a Run, project: &'a Project, ledger: &Ledger, env: &'a Env) -> Self {
        let edited = ledger.runs.get(&run.id).into_iter().flat_map(|record| record.edited.clone()).collect();
        Self { run, project, home: env.home.as_deref(), now: env.now, edited, redactor: OnceCell::new() }
    }

    /// Starts the run's record, and gives the files that are already changed.
    pub fn begin(&self) -> Result<Vec<PathBuf>> {
        let Some((repo, folder)) = self.private_folder() else { return Ok(Vec::new()) };
        // A deleted workspace of the same name must leave nothing behind.
        std::fs::remove_dir_all(&folder).ok();
        self.new_receipt().write(&folder)?;
        if !self.redactor().credentials.is_empty() {
            files::replace(&self.run.workspace.join(".gitignore"), PRIVATE_WORKSPACE.as_bytes())?;
        }
        Ok(self.tracker(repo)?.changes.into_iter().map(|change| change.path).collect())
    }

    pub fn note(&self, activity: Activity) -> Result<()> {
        let Some((repo, folder)) = self.private_folder() else { return Ok(()) };
        activity::append(&folder, repo, activity)
            .with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// Settles whose the changes so far are, so that later ones cannot be confused with them.
    pub fn look(&self) -> Result<()> {
        self.run.root.repo.iter().try_for_each(|repo| self.tracker(repo).map(drop))
    }

    /// The push before the pull request.
    pub fn push(&self) -> Result<Push> {
        let Some(repo) = &self.run.root.repo else { return Ok(Push::NoRemote) };
        let cause = match self.push_branch(repo, &[]) {
            Ok(Push::Failed { remote, cause }) => format!("cannot push to {remote}: {cause:#}"),
            Err(cause) => format!("cannot push: {cause:#}"),
            push => return push,
        };
        Err(anyhow!("{cause}\n{TRY_AGAIN} To leave it to the user, run `hookgate report --failed`."))
    }

    /// Notes that the final commit is due, before the state says that the run is completed.
    pub fn owe_final_commit(&self) -> Result<()> {
        let Some((_, folder)) = self.private_folder() else { return Ok(()) };
        Receipt { is_undelivered: true, ..self.new_receipt() }.write(&folder)
    }

    /// Makes the final commit of a finished run if it is still owed, and says what was left out. `tell`
    /// gets what is merely news.
    pub fn end(&self, tell: &mut dyn FnMut(String)) -> Result<RunClosure> {
        let Some((repo, folder)) = self.private_folder() else { return Ok(RunClosure::Over(Vec::new())) };
        let Some(receipt) = Receipt::read(&folder)? else { return Ok(RunClosure::Over(Vec::new())) };
        if let Some(left_out) = receipt.left_out {
            return Ok(RunClosure::Over(left_out));
        }
        let mut lines = Vec::new();
        if receipt.is_undelivered && self.run.state.status == Status::Completed {
            let outcome = self.final_commit(repo, false).unless_interrupted()?;
            let text = outcome.to_string();
            match (outcome.is_incomplete(), outcome.into_hold()) {
                (_, Some(hold)) => return Ok(RunClosure::Held(hold)),
                (true, None) => lines.push(self.undelivered(&text)),
                (false, None) => tell(text),
            }
        }
        let is_delivered = lines.is_empty();
        if receipt.is_undelivered && !self.run.state.skip_pr && repo.remotes().is_empty() {
            lines.push("Nothing was pushed, since the repository has no remote.".to_owned());
        }
        let tracker = self.tracker(repo)?;
        lines.extend(left_out::of_agents(&tracker).into_iter().chain(left_out::of_others(&tracker)));
        if is_delivered {
            self.close(lines.clone())?;
        }
        Ok(RunClosure::Over(lines))
    }

    /// Drops the record of a run that is over.
    pub fn close(&self, left_out: Vec<String>) -> Result<()> {
        let Some((_, folder)) = self.private_folder() else { return Ok(()) };
        Receipt { left_out: Some(left_out), ..self.new_receipt() }.write(&folder)?;
        Receipt::keep_alone(&folder);
        Ok(())
    }

    pub fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| Redactor::new(&self.request().text, &self.run.root, self.home))
    }

    fn public_request(&self) -> Request {
        let request = self.request();
        Request { text: self.redactor().text(&request.text), ..request }
    }

    fn request(&self) -> Request {
        Request::from_file(&files::read_text(&self.run.workspace.join(REQUEST_FILE)).unwrap_or_default())
    }

    fn undelivered(&self, cause: &str) -> String {
        let command = format!("hookgate next --workspace {}", shell_word(&self.run.name()));
        format!("It is not delivered. {cause}\nPut that right, and `{command}` tries again.")
    }

    fn tracker<'b>(&'b self, repo: &'b Repository) -> Result<ChangeTracker<'b>> {
        repo.finish_interrupted()?;
        ChangeTracker::open(self, repo)
    }

    fn private_folder(&self) -> Option<(&'a Repository, PathBuf)> {
        let repo = self.run.root.repo.as_ref()?;
        Some((repo, receipt::folder_of(repo, &self.run.workspace)))
    }

    fn new_receipt(&self) -> Receipt {
        Receipt::new(self.run.name(), self.run.branch())
    }

    /// The new name of the run's branch, if a person has renamed it.
    pub fn renamed_branch(&self) -> Option<String> {
        let (repo, own) = self.run.root.repo.as_ref().zip(self.run.branch())?;
        let current = self.run.checked_out.as_ref().filter(|_| self.run.is_on_another_branch())?;
        let history =
            repo.ask(["reflog", "show", "--format=%gs", &format!("refs/heads/{current}"), "--"]).ok()?;
        history.contains(&format!("renamed refs/heads/{own} to ")).then(|| current.clone())
    }

    /// The branch that is checked out, if the run may commit on it and push it now.
    fn own_branch(&self, repo: &Repository) -> Result<String> {
        if let Some(operation) = repo.operation_in_progress() {
            bail!("a {operation} is in progress");
        }
        let branch = repo.branch().context("HEAD is detached")?;
        ensure!(!self.run.protects(&branch, &self.project.config), "{branch} is a protected branch");
        if let Some(own) = self.run.branch() {
            ensure!(own == branch, "the run's branch is {own}, but {branch} is checked out");
        }
        Ok(branch)
    }
}
