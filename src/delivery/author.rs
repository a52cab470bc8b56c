//! Whose work an uncommitted change is, and what follows from that.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// Anyone but the run's agents.
    User,
    /// An agent's call named the file, in a phase whose work is committed.
    Task,
    /// It changed while a command of such a phase ran. It is the task's if the task lists it.
    TaskCommand,
    /// It changed while an agent was at such a phase, between its calls. It is the task's if the task
    /// lists it, and otherwise the user's.
    TaskTime,
    /// An agent's call named the file, in a phase that only plans, reviews or summarises.
    OtherPhase,
    /// It changed while an agent's command ran, and no task has listed it.
    Unclear,
    /// It holds changes by the user and by agents.
    Both,
}

impl Author {
    /// Who has a hand in a file after `later` has changed what was this author's.
    pub fn followed_by(self, later: Self) -> Self {
        use Author::*;
        match (self, later) {
            (User, User | TaskTime) | (TaskTime, User) => User,
            (Both | User, _) | (_, Both | User) => Both,
            (Unclear, _) | (_, Unclear) => Unclear,
            (Task, _) | (_, Task) => Task,
            (TaskCommand | OtherPhase, TaskTime) => TaskCommand,
            (_, later) => later,
        }
    }

    pub fn is_committed(self, is_listed: bool) -> bool {
        self == Self::Task || (is_listed && matches!(self, Self::TaskCommand | Self::TaskTime))
    }

    /// The author once the tasks have had their commit, and have not listed the file.
    pub fn unlisted(self) -> Self {
        match self {
            Self::TaskCommand => Self::Unclear,
            Self::TaskTime => Self::User,
            other => other,
        }
    }

    /// Whether an agent may have had a hand in it, so that the branch is not whole without it.
    pub fn involves_agents(self) -> bool {
        self.unlisted() != Self::User
    }
}

#[cfg(test)]
mod tests {
    use super::Author::{self, *};

    const ALL: [Author; 7] = [User, Task, TaskCommand, TaskTime, OtherPhase, Unclear, Both];

    #[test]
    fn no_order_of_changes_commits_the_users_work_or_forgets_an_agents() {
        for order in ALL.iter().flat_map(|a| ALL.iter().flat_map(move |b| ALL.map(|c| [*a, *b, c]))) {
            let author = order[0].followed_by(order[1]).followed_by(order[2]);
            if order.iter().any(|one| matches!(one, User | Both | Unclear)) {
                assert!(!author.is_committed(true), "{order:?}");
            }
            assert_eq!(author.involves_agents(), order.iter().any(|one| one.involves_agents()), "{order:?}");
        }
    }
}
