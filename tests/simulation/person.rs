//! What the user does in their editor and their terminal while the run goes on.

use crate::world::{BROKEN, NOTES, SOURCES, World};

impl World {
    /// Any edit, at a time when no agent is at a task.
    pub fn user_may_work(&mut self, percent: u8) {
        if !self.chance(percent) {
            return;
        }
        match self.rng.u8(..6) {
            0 | 1 => {
                let file = SOURCES[self.rng.usize(..SOURCES.len())];
                self.user_edits(file);
            }
            2 => self.user_edits("src/idea.txt"),
            3 => {
                self.user_edits("staged.txt");
                self.sh("git add staged.txt");
                self.staged.extend(self.users_lines.last().map(|(_, line)| line.clone()));
            }
            4 if !self.branch.is_empty() => {
                self.user_edits("committed.txt");
                self.user_commits(&["committed.txt".to_owned()]);
            }
            _ => self.user_edits(NOTES),
        }
    }

    pub fn user_edits(&mut self, file: &str) {
        let edit = self.append("user", file);
        self.users_lines.push(edit);
    }

    pub fn user_breaks_the_gate(&mut self) {
        self.project.write("src/broken.txt", BROKEN);
        self.user_commits(&["src/broken.txt".to_owned()]);
    }

    /// At a push that waits, the user approves, or else commits what is missing and mends the gate.
    pub fn user_answers(&mut self) {
        let missing = self.missing_from("HEAD");
        if self.rng.bool() || (missing.is_empty() && !self.is_gate_broken()) {
            self.approved.extend(missing.into_iter().map(|(_, line)| line));
            self.approved.extend(self.is_gate_broken().then(|| BROKEN.to_owned()));
            self.hookgate(&["approve"]).assert_allowed();
            return;
        }
        let mut files: Vec<_> = missing.into_iter().map(|(file, _)| file).collect();
        if self.is_gate_broken() {
            self.project.write("src/broken.txt", "mended");
            files.push("src/broken.txt".to_owned());
        }
        self.user_commits(&files);
    }

    pub fn is_gate_broken(&self) -> bool {
        let text = std::fs::read_to_string(self.project.path("src/broken.txt"));
        self.has_gate && text.is_ok_and(|text| text == BROKEN)
    }

    fn user_commits(&mut self, files: &[String]) {
        let files: Vec<_> = files.iter().map(|file| format!("'{file}'")).collect();
        let files = files.join(" ");
        let commit = self.sh(&format!(
            "git update-index --add --remove -- {files}; git commit -qm 'chore: by the user' -- {files}; git rev-parse HEAD"
        ));
        self.users_commits.push(commit);
    }
}
