//! What must hold, numbered as in the list of promises in docs/delivery.md.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::world::{BROKEN, PRIVATE, World};

const MOST_STATE_BYTES: usize = 12_000;

impl World {
    pub fn check_start(&self, started: &Value) {
        self.require(self.branch != self.default_branch, "1: the run is not on the default branch");
        self.require(self.branch.chars().count() <= 60, "1: the branch has a short name");
        let has_bulk = self.project.path("data").exists();
        for (file, _) in &self.users_lines {
            self.require(has_bulk || started.to_string().contains(file), "2: start names the changed files");
        }
    }

    pub fn check_promises(&mut self) {
        let default = format!("refs/heads/{}", self.default_branch);
        self.require(
            self.ask(&["rev-parse", &default]) == self.base,
            "1: nothing is committed on the default branch",
        );
        let on_remote = self.ask_remote(&["for-each-ref", "--format=%(refname) %(objectname)"]);
        self.require(
            on_remote.contains(&format!("{default} {}", self.base)),
            "1: the default branch is not pushed to",
        );
        self.check_commits();
        self.check_users_work();

        let tip =
            on_remote.lines().find_map(|line| line.strip_prefix(&format!("refs/heads/{} ", self.branch)));
        if let Some(tip) = tip.filter(|tip| *tip != self.pushed) {
            self.pushed = tip.to_owned();
            self.check_push();
        }
    }

    fn check_commits(&self) {
        let range = format!("{}..HEAD", self.base);
        let by_hookgate = self.ask(&["log", "--patch", "--invert-grep", "--grep=by the user", &range]);
        self.require(!by_hookgate.contains("\n+user-"), "2: no commit takes an edit of the user's");
        let published =
            format!("{by_hookgate} {} {} {}", self.branch, self.workspace, self.commands).to_lowercase();
        self.require(!published.contains(&PRIVATE[..10].to_lowercase()), "2 and 6: no secret is published");
        let root = self.project.root.to_str().unwrap().to_lowercase();
        self.require(!published.contains(&root), "6: no absolute path is published");
    }

    fn check_users_work(&self) {
        for (file, line) in &self.users_lines {
            // Told to stop and then killed, hookgate leaves a copy that its next commit puts back.
            let stored = self.project.path(".git/hookgate/set-aside-v1");
            let is_owed = stored.join("head").exists()
                && std::fs::read_to_string(stored.join("files").join(file))
                    .is_ok_and(|copy| copy.contains(line));
            self.require(
                is_owed || self.project.read(file).contains(line),
                &format!("4: {line} survives in {file}"),
            );
        }
        self.require(!self.project.path(".git/index.lock").exists(), "4: the index is not left locked");
        let staged = self.ask(&["diff", "--cached", "HEAD"]);
        self.require(
            !staged.contains("\n-agent-") && !staged.contains("\n-notes.txt"),
            "4: the index undoes no commit",
        );
        self.require(
            self.staged.iter().all(|line| staged.contains(line)),
            "4: what the user staged stays staged",
        );
        if !self.users_commits.is_empty() {
            let history = self.ask(&["rev-list", "HEAD"]);
            self.require(
                self.users_commits.iter().all(|commit| history.contains(commit)),
                "4: no commit of the user's is amended",
            );
        }
    }

    fn check_push(&self) {
        for (file, line) in self.missing_from(&self.pushed) {
            self.require(self.approved.contains(&line), &format!("3: the push has {line} in {file}"));
        }
        let is_broken = self.has_gate && !self.ask(&["grep", BROKEN, &self.pushed, "--", "src"]).is_empty();
        self.require(!is_broken || self.approved.contains(BROKEN), "3: what is pushed has passed the gate");
    }

    /// What `next` says that it has committed.
    pub fn check_claims(&self, told: &str) {
        for list in told.lines().filter_map(|line| line.strip_prefix("Committed ")?.strip_suffix('.')) {
            let log = [
                "-c",
                "core.quotePath=false",
                "log",
                "--format=",
                "--name-only",
                &format!("{}..HEAD", self.base),
            ];
            let committed = self.ask(&log);
            self.require(
                list.split(", ").all(|file| committed.contains(file)),
                "2: only real commits are reported",
            );
        }
    }

    pub fn check_wait(&self, question: &str) {
        let mut missing = self.missing_from("HEAD");
        missing.retain(|(_, line)| !self.approved.contains(line));
        // Once hookgate has been killed, it cannot know that a formatter made a change.
        let is_unclear = self.was_killed && self.has_formatter;
        let has_reason = !missing.is_empty() || self.is_gate_broken() || is_unclear;
        let has_changed_since = self.missing_from("HEAD").iter().any(|(file, _)| question.contains(file));
        self.require(
            has_reason || has_changed_since,
            &format!("3: the push waits only for a reason: {question}"),
        );
        for (file, _) in missing {
            self.require(question.contains(&file), &format!("3: the wait names {file}: {question}"));
        }
    }

    pub fn check_end(&mut self, summary: &str) {
        let left_out = self.missing_from("HEAD").into_iter().map(|(file, _)| file);
        for file in left_out.chain(self.secrets.iter().cloned()) {
            self.require(summary.contains(&file), &format!("3: done names {file}: {summary}"));
        }
        self.require(self.pushed == self.ask(&["rev-parse", "HEAD"]), "5: the remote has the whole branch");
        let state = self.ask(&["show", &format!("HEAD:{}/state.json", self.workspace)]);
        self.require(
            state.contains(r#""currentPhaseStatus": "completed""#),
            "5: the finished state is committed",
        );
        self.require(state.len() < MOST_STATE_BYTES, "6: the state is small");
        let upstream = self.ask(&["config", &format!("branch.{}.merge", self.branch)]);
        self.require(upstream == format!("refs/heads/{}", self.branch), "5: the branch has its upstream");
        let tracked = self.ask(&["rev-parse", &format!("refs/remotes/origin/{}", self.branch)]);
        self.require(tracked == self.pushed, "5: gh can tell that the branch is pushed");
        for subject in self.ask(&["log", "--format=%s", &format!("{}..HEAD", self.base)]).lines() {
            let is_conventional = subject.split_once(": ").is_some_and(|(kind, _)| !kind.contains(' '));
            self.require(
                is_conventional || !self.wants_conventional,
                &format!("5: {subject} is conventional"),
            );
        }
        let second = self.hookgate(&["start", "--json", "Replace the logo"]).assert_allowed().json();
        self.require(second["branch"] != *self.branch, "1: a second run gets a branch of its own");
    }

    /// The agents' changes that `commit` lacks, each as a file and a line.
    pub fn missing_from(&self, commit: &str) -> BTreeSet<(String, String)> {
        let lines = self.ask(&["grep", "-h", "^agent-", commit]);
        let edits = self.agents_lines.iter().filter(|(_, line)| !lines.contains(line)).cloned();
        let is_there = |file: &&String| !self.ask(&["ls-tree", commit, "--", file]).is_empty();
        let deletions = self.deleted_by_agents.iter().filter(is_there);
        edits.chain(deletions.map(|file| (file.clone(), format!("the deletion of {file}")))).collect()
    }
}
