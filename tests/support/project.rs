//! A scratch project with its own home folder, environment and clock.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Reply;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookgate");
/// The branch that a new project has checked out, and that its runs belong to.
pub const BRANCH: &str = "feature/demo";

pub struct Project {
    /// Holds the project, the home folder and anything that should lie outside both.
    pub root: PathBuf,
    pub dir: PathBuf,
    pub home: PathBuf,
    created: SystemTime,
    seconds_advanced: AtomicU64,
    tool_calls: AtomicU64,
    _scratch: TempDir,
}

impl Project {
    /// A repository with README.md committed on `main`, and [`BRANCH`] checked out.
    pub fn new() -> Self {
        let project = Self::without_git();
        project.write("README.md", "# Demo\n");
        project.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        project.git(&["add", "README.md"]);
        project.git(&["commit", "--quiet", "--message=Start"]);
        project.git(&["switch", "--quiet", "--create", BRANCH]);
        project
    }

    pub fn without_git() -> Self {
        let scratch = tempfile::Builder::new().prefix("hookgate-test-").tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        for folder in ["project", "home", "tmp"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        Self {
            dir: root.join("project"),
            home: root.join("home"),
            root,
            created: SystemTime::now(),
            seconds_advanced: AtomicU64::new(0),
            tool_calls: AtomicU64::new(0),
            _scratch: scratch,
        }
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.dir.join(relative)
    }

    /// Writes a file, and the folders above it. Its mtime follows the project's clock.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::create(path).unwrap();
        file.write_all(content.as_ref()).unwrap();
        if !self.advanced().is_zero() {
            file.set_modified(SystemTime::now() + self.advanced()).unwrap();
        }
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Runs git, which must succeed, and gives its output without the final newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        stdout_of(self.program("git").args(args))
    }

    /// Runs a script, every command of which must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        stdout_of(self.program("sh").args(["-ec", script]))
    }

    /// Adds a bare repository as `origin`, pushes `main` to it and gives its path.
    pub fn add_remote(&self) -> PathBuf {
        let remote = self.root.join("remote.git");
        let url = remote.to_str().unwrap();
        self.git(&["init", "--quiet", "--template=", "--bare", "--initial-branch=main", url]);
        self.git(&["remote", "add", "origin", url]);
        self.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
        remote
    }

    /// Writes the state of a run that is in phase-1 on [`BRANCH`], with `patch` merged over it.
    pub fn run_state(&self, name: &str, patch: Value) {
        let now = self.now();
        let mut state = json!({
            "version": 2,
            "specName": name,
            "workspace": format!(".specs/{name}"),
            "branch": BRANCH,
            "effort": "M",
            "currentPhase": "phase-1",
            "currentPhaseStatus": "in_progress",
            "completedPhases": ["setup"],
            "revisions": {"designRevisions": 0, "taskRevisions": 0},
            "tasks": {},
            "timestamps": {"created": now, "lastUpdated": now, "phaseStarted": now},
        });
        merge(&mut state, patch);
        self.write(format!(".specs/{name}/state.json"), format!("{state:#}"));
    }

    #[track_caller]
    pub fn state(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(format!(".specs/{name}/state.json"))).unwrap()
    }

    /// The time that hookgate sees, in RFC 3339. It stands still between calls of `advance_clock`.
    pub fn now(&self) -> String {
        let since_epoch = (self.created + self.advanced()).duration_since(SystemTime::UNIX_EPOCH).unwrap();
        hookgate::base::time::Time(since_epoch.as_millis().try_into().unwrap()).to_string()
    }

    pub fn advance_clock(&self, seconds: u64) {
        self.seconds_advanced.fetch_add(seconds, Relaxed);
    }

    /// Any program, run in the project and cut off from the user's own environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.dir)
            .env_clear()
            .env("PATH", self.search_path())
            .env("HOME", &self.home)
            .env("TMPDIR", self.root.join("tmp"))
            .env("CLAUDE_PROJECT_DIR", &self.dir)
            .env("HOOKGATE_NOW", self.now())
            .env("HOOKGATE_MANAGED_DIR", self.root.join("managed"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Test")))
            .envs(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"].map(|name| (name, "test@example.com")));
        command
    }

    /// The user's PATH, behind the binary under test and a stand-in for `claude`.
    pub fn search_path(&self) -> OsString {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = Path::new(BINARY).parent().unwrap().to_owned();
        std::env::join_paths(
            [own, super::source_path("testdata/bin")].into_iter().chain(std::env::split_paths(&inherited)),
        )
        .unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn hookgate(&self, args: &[&str]) -> Reply {
        self.raw(args, b"")
    }

    /// Calls a hook as session `s1` in the project's root, unless the payload says otherwise.
    pub fn hook(&self, subcommand: &str, payload: Value) -> Reply {
        let id = format!("toolu_{}", self.tool_calls.fetch_add(1, Relaxed));
        let mut filled = json!({"session_id": "s1", "cwd": self.dir, "tool_use_id": id});
        merge(&mut filled, payload);
        self.raw(&[subcommand], filled.to_string())
    }

    pub fn raw(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Reply {
        Self::feed(&mut self.command(args), stdin)
    }

    pub fn feed(command: &mut Command, stdin: impl AsRef<[u8]>) -> Reply {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_ref()).unwrap();
        input.rewind().unwrap();
        command.stdin(input).output().unwrap().into()
    }

    fn advanced(&self) -> Duration {
        Duration::from_secs(self.seconds_advanced.load(Relaxed))
    }
}

#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let reply = Reply::from(command.output().unwrap());
    reply.assert_status(0).stdout.trim_end_matches('\n').to_owned()
}

/// Objects merge key by key; anything else, null included, replaces.
fn merge(base: &mut Value, patch: Value) {
    match (base, patch) {
        (Value::Object(base), Value::Object(patch)) => {
            for (key, value) in patch {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, patch) => *base = patch,
    }
}
