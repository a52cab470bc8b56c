//! A random repository with its remote, and what the simulation knows to be true of it.
//!
//! Every edit adds a line that names its author, such as `user-7`, so git's output shows whose work is where.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::Command;

use fastrand::Rng;

use crate::support::{BINARY, Project, Reply};

/// Tracked files that both the user and the agents edit.
pub const SOURCES: [&str; 4] = ["src/a.txt", "src/b.txt", "src/c d.txt", "src/é.txt"];
/// A tracked file that only the user edits.
pub const NOTES: &str = "notes.txt";
/// In every text that must never be committed.
pub const PRIVATE: &str = "Zq8privateK3v9Lw2Xr7Tn5Bd1Hy6Mc4Fs0Gj";
/// In a source file, this makes the gate fail.
pub const BROKEN: &str = "BROKEN";

pub struct World {
    pub seed: u64,
    pub rng: Rng,
    pub project: Project,
    /// What has happened, for the message of a failure.
    pub story: Vec<String>,
    edits: u32,

    pub default_branch: &'static str,
    /// The tip of the default branch.
    pub base: String,
    pub has_gate: bool,
    pub wants_conventional: bool,
    pub has_formatter: bool,

    /// Empty until the run has started.
    pub branch: String,
    pub workspace: String,
    /// The file and the line of each edit.
    pub users_lines: Vec<(String, String)>,
    pub agents_lines: Vec<(String, String)>,
    pub deleted_by_agents: BTreeSet<String>,
    pub secrets: BTreeSet<String>,
    /// The lines that the user has staged.
    pub staged: Vec<String>,
    pub users_commits: Vec<String>,
    /// What was missing from the branch when a person approved the push.
    pub approved: BTreeSet<String>,
    pub was_killed: bool,
    /// The tip of the run's branch on the remote.
    pub pushed: String,
    /// The commands that the run gave, which publish text too.
    pub commands: String,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut world = Self {
            seed,
            default_branch: ["main", "develop", "trunk"][rng.usize(..3)],
            has_gate: rng.bool(),
            rng,
            project: Project::without_git(),
            story: Vec::new(),
            edits: 0,
            base: String::new(),
            wants_conventional: false,
            has_formatter: false,
            branch: String::new(),
            workspace: String::new(),
            users_lines: Vec::new(),
            agents_lines: Vec::new(),
            deleted_by_agents: BTreeSet::new(),
            secrets: BTreeSet::new(),
            staged: Vec::new(),
            users_commits: Vec::new(),
            approved: BTreeSet::new(),
            was_killed: false,
            pushed: String::new(),
            commands: String::new(),
        };
        world.make_remote();
        world.make_clone();
        world.install_git_hooks();
        world
    }

    fn make_remote(&mut self) {
        for file in SOURCES.into_iter().chain([NOTES, "old/one.txt", "old/two.txt"]) {
            self.project.write(file, format!("{file}\n"));
        }
        self.project.write(".gitignore", "*.local\n");
        if self.has_gate {
            self.project
                .write(".claude/hookgate.toml", format!("[gate]\ngreen = '! grep -rq {BROKEN} src'\n"));
        }
        self.wants_conventional = self.chance(20);
        let subject = if self.wants_conventional { "feat: start" } else { "Start" };
        let branch = self.default_branch;
        self.sh(&format!("git init -q -b {branch}; git add .; git commit -qm '{subject}'; git clone -q --bare . ../remote.git"));
        self.base = self.project.git(&["rev-parse", "HEAD"]);
        if self.chance(30) {
            self.sh("git -C ../remote.git config receive.denyNonFastForwards true");
        }
    }

    fn make_clone(&mut self) {
        let has_reftable = self.project.sh("git clone -h 2>&1 || true").contains("ref-format");
        let options =
            ["", "--depth 1", if has_reftable { "--ref-format=reftable" } else { "" }][self.rng.usize(..3)];
        self.sh(&format!(
            "find . -mindepth 1 -delete; git clone -q {options} \"file://$PWD/../remote.git\" ."
        ));
        if self.chance(40) {
            self.sh("git symbolic-ref --delete refs/remotes/origin/HEAD");
        }
        if self.chance(20) {
            self.sh("git config core.splitIndex true; git update-index --split-index");
        }
        if self.chance(20) {
            self.sh("git switch -qc topic");
        }
        self.project.write("src/customers.local", PRIVATE);
        if self.chance(15) {
            (0..700).for_each(|number| self.project.write(format!("data/{number}"), ""));
        }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn sh(&mut self, script: &str) -> String {
        self.story.push(format!("$ {script}"));
        self.project.sh(script)
    }

    /// Adds a line of this author's to a file, and gives both.
    pub fn append(&mut self, author: &str, file: &str) -> (String, String) {
        self.edits += 1;
        let (line, path) = (format!("{author}-{}.", self.edits), self.project.path(file));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        writeln!(fs::File::options().create(true).append(true).open(path).unwrap(), "{line}").unwrap();
        self.story.push(format!("{line} in {file}"));
        (file.to_owned(), line)
    }

    pub fn binary() -> String {
        std::env::var("HOOKGATE_SIM_BINARY").unwrap_or(BINARY.to_owned())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.program(Self::binary());
        command.args(args);
        command
    }

    pub fn hookgate(&mut self, args: &[&str]) -> Reply {
        let reply = Reply::from(self.command(args).output().unwrap());
        self.story.push(format!("hookgate {}: {} {}", args.join(" "), reply.status, reply.stderr));
        reply
    }

    /// Git's output, or nothing if it fails.
    pub fn ask(&self, args: &[&str]) -> String {
        let reply = Reply::from(
            self.project.program("git").args(args).env("GIT_OPTIONAL_LOCKS", "0").output().unwrap(),
        );
        if reply.status == 0 { reply.stdout.trim_end().to_owned() } else { String::new() }
    }

    pub fn ask_remote(&self, args: &[&str]) -> String {
        self.ask(&[&["-C", "../remote.git"], args].concat())
    }

    #[track_caller]
    pub fn require(&self, holds: bool, promise: &str) {
        assert!(holds, "seed {}: {promise}\n  {}", self.seed, self.story.join("\n  "));
    }
}
