//! The checks on a run's transitions. A refusal exits 2 and leaves the state as it was.

use std::fmt;

/// One check on a transition. [`StateGuard::row`] says what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateGuard {
    ArtifactExists,
    ReviewExists,
    TasksExist,
    DuplicateLog,
    Checkpoint,
    MissingLog,
    CheckpointBeforeTasks,
    UnknownTask,
    NotInProgress,
    RevisionPending,
    Request,
    Content,
    CurrentPhase,
    Halted,
    Gate,
}

impl StateGuard {
    pub const ALL: [Self; 15] = [
        Self::ArtifactExists,
        Self::ReviewExists,
        Self::TasksExist,
        Self::DuplicateLog,
        Self::Checkpoint,
        Self::MissingLog,
        Self::CheckpointBeforeTasks,
        Self::UnknownTask,
        Self::NotInProgress,
        Self::RevisionPending,
        Self::Request,
        Self::Content,
        Self::CurrentPhase,
        Self::Halted,
        Self::Gate,
    ];

    /// The id and the documentation.
    pub fn row(self) -> (&'static str, &'static str) {
        match self {
            Self::ArtifactExists => ("3a", "Refuses to complete a phase whose artifact does not exist."),
            Self::ReviewExists => (
                "3b",
                "Refuses a passing review status while the task's `review-N.md` is missing, has no clear verdict or says FAIL.",
            ),
            Self::TasksExist => (
                "3c",
                "Refuses to start the tasks' phase with no tasks, or with tasks that wait for each other.",
            ),
            Self::DuplicateLog => ("3d", "Warns when a phase is logged again."),
            Self::Checkpoint => (
                "3e",
                "A checkpoint completes only from `awaiting_human`, and nothing else moves a run that waits for a person. \
                 pre-tool blocks an agent that tries to complete one.",
            ),
            Self::MissingLog => ("3f", "Warns when an agent's phase completes with no log entry."),
            Self::CheckpointBeforeTasks => {
                ("3g", "Refuses to initialise tasks until the checkpoint before them is done or skipped.")
            }
            Self::UnknownTask => {
                ("3h", "Warns about an update to a task that does not exist, and changes nothing.")
            }
            Self::NotInProgress => ("3i", "Warns when a phase completes that was not in progress."),
            Self::RevisionPending => ("3j", "Refuses to complete a checkpoint while a revision is pending."),
            Self::Request => ("init", "No run starts on an invalid request or spec."),
            Self::Content => (
                "content",
                "Refuses to complete a phase whose artifact breaks its content rule or has no clear verdict.",
            ),
            Self::CurrentPhase => (
                "current-phase",
                "Only the current phase can start or complete, and progress cannot be undone.",
            ),
            Self::Gate => (
                "unproved",
                "A phase that names a gate completes only if the work tree passes it, and a pull request is reported only if its branch is on the remote.",
            ),
            Self::Halted => ("halted", "A halted run does not advance until a person resumes it."),
        }
    }

    pub fn id(self) -> &'static str {
        self.row().0
    }

    /// The line that names the guard and the cause.
    pub fn says(self, cause: &str) -> String {
        format!("{}: {cause}", self.id())
    }

    pub fn violation(self, cause: impl Into<String>, remedy: impl Into<String>) -> Violation {
        Violation { guard: self, cause: cause.into(), remedy: remedy.into() }
    }

    pub fn refuses(self, cause: impl Into<String>, remedy: impl Into<String>) -> Refusal {
        self.violation(cause, remedy).into()
    }
}

/// One reason for which a state guard refuses a transition.
#[derive(Clone, Debug)]
pub struct Violation {
    pub guard: StateGuard,
    /// What is wrong, in one line.
    pub cause: String,
    /// What to do instead. A command that only a person may run is written after `!`.
    pub remedy: String,
}

impl Violation {
    /// The cause without the gate's command, which may hold a secret.
    pub fn cause_for_log(&self) -> &str {
        match self.cause.split_once(": `") {
            Some((before, _)) if self.guard == StateGuard::Gate => before,
            _ => &self.cause,
        }
    }
}

/// Everything that stands in a transition's way.
#[derive(Debug)]
pub struct Refusal(pub Vec<Violation>);

impl Refusal {
    /// Fails if there are any violations.
    pub fn of(violations: impl IntoIterator<Item = Violation>) -> Result<(), Self> {
        let violations: Vec<_> = violations.into_iter().collect();
        if violations.is_empty() { Ok(()) } else { Err(Self(violations)) }
    }
}

impl From<Violation> for Refusal {
    fn from(violation: Violation) -> Self {
        Self(vec![violation])
    }
}

/// Each cause, and then each different remedy.
impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Violation { guard, cause, .. } in &self.0 {
            writeln!(out, "[Guard] 🛑 {}", guard.says(cause))?;
        }
        let mut remedies: Vec<_> = self.0.iter().map(|violation| violation.remedy.as_str()).collect();
        remedies.dedup();
        out.write_str(&remedies.join("\n"))
    }
}

impl std::error::Error for Refusal {}
