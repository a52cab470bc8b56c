//! Whether git works in the project. Without it, gates and guards cannot see what has changed.

use super::{Check, Diagnoses};
use crate::base::quoting::shell_word;
use crate::project::Project;

pub fn check(project: &Project, diagnoses: &mut Diagnoses) {
    let Some(repo) = &project.root.repo else {
        return diagnoses.ok_unless_reported(Check::Git, "the project is not in a repository");
    };
    // Unlike `rev-parse`, this also reads the index.
    let Err(error) = repo.ask(["ls-files", "--", ".claude"]) else {
        return diagnoses.ok_unless_reported(Check::Git, "it accepts the repository");
    };
    let complaint = format!("{error:#}");
    // The rest of git's message may be translated.
    let remedy = if complaint.contains("safe.directory") {
        let folder = shell_word(&repo.work_tree.to_string_lossy());
        format!("if you trust it, run `git config --global --add safe.directory {folder}`")
    } else {
        "make `git status` work here".to_owned()
    };
    let cause = complaint.lines().next().unwrap_or_default();
    diagnoses.problem(Check::Git, format!("git cannot be used in the repository: {cause}"), remedy);
}
