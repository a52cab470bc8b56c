//! What HEAD has been through, by its reflog.

use super::Repository;

/// The reflog messages of the commands that make a commit.
const COMMITTING: [&str; 7] = ["commit", "merge", "cherry-pick", "revert", "am", "rebase", "pull"];

#[derive(Debug, Default)]
pub struct HeadMoves {
    pub has_committed: bool,
    /// Whether any commit was made of the work tree's own changes.
    pub has_own_commit: bool,
    /// The branches that got a commit, other than by a pull.
    pub committed_on: Vec<String>,
    /// The branches that it was moved onto.
    pub visited: Vec<String>,
}

impl Repository {
    /// Since `mark`, when it was on `branch`. `None` if there is no reflog to say.
    pub fn head_moves(&self, branch: Option<&str>, mark: Option<u64>) -> Option<HeadMoves> {
        let (mut moves, mut branch) = (HeadMoves::default(), branch.map(str::to_owned));
        for message in self.reflog_since(mark.unwrap_or(0)).ok()? {
            if let Some(destination) = destination(&message) {
                moves.visited.push(destination.trim_start_matches("origin/").to_owned());
                branch = Some(destination.to_owned());
            } else if makes_commit(&message) {
                moves.has_committed = true;
                moves.has_own_commit |= message.starts_with("commit");
                moves.committed_on.extend(branch.clone().filter(|_| !message.starts_with("pull")));
            }
        }
        Some(moves)
    }
}

fn makes_commit(reflog_message: &str) -> bool {
    let (action, outcome) = reflog_message.split_once(": ").unwrap_or((reflog_message, ""));
    let only_moves = outcome.eq_ignore_ascii_case("fast-forward")
        || ["(start)", "(finish)", "(abort)"].iter().any(|step| action.ends_with(step));
    action.split(' ').next().is_some_and(|verb| COMMITTING.contains(&verb)) && !only_moves
}

/// The branch that a reflog message says HEAD went to.
fn destination(reflog_message: &str) -> Option<&str> {
    let (from, to) = reflog_message.strip_prefix("checkout: moving from ")?.split_once(" to ")?;
    (from != to).then_some(to)
}
