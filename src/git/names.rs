//! What the names in a git command stand for: refs, earlier branches and pathspecs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::refs::BRANCHES;
use super::{Repository, split_paths, stdout_of};
use crate::sys::{files, paths};

impl Repository {
    /// Whether a ref with this full name exists.
    pub fn has_ref(&self, name: &str) -> bool {
        if self.common_dir.join("reftable").is_dir() {
            return self.ask(["show-ref", "--verify", "--", name]).is_ok();
        }
        self.common_dir.join(name).is_file() || self.packed_ref(name).is_some()
    }

    /// The full name of the ref that a symbolic one, such as `refs/remotes/origin/HEAD`, points to.
    pub fn symbolic_ref(&self, name: &str) -> Option<String> {
        let content = files::read_text(&self.common_dir.join(name)).ok()?;
        Some(content.strip_prefix("ref: ")?.trim().to_owned())
    }

    pub fn has_remote(&self, name: &str) -> bool {
        let header = format!("[remote \"{name}\"]");
        files::read_text(&self.common_dir.join("config")).is_ok_and(|config| config.contains(&header))
    }

    /// What `@{-back}` names: the branch or commit that was checked out `back` switches ago.
    pub fn earlier_checkout(&self, back: usize) -> Option<String> {
        let log = match files::read(&self.git_dir.join("logs/HEAD")) {
            Ok(log) => String::from_utf8_lossy(&log).into_owned(),
            Err(_) => return self.ask(["rev-parse", "--abbrev-ref", &format!("@{{-{back}}}")]).ok(),
        };
        let mut moves = log.lines().rev().filter_map(|line| line.split_once("\tcheckout: moving from "));
        Some(moves.nth(back.checked_sub(1)?)?.1.split(' ').next()?.to_owned())
    }

    /// What `git clean` would delete in `folder`. The flags are those that select files, such as `-d`.
    pub fn cleaned(&self, folder: &Path, flags: &[String], pathspecs: &[&str]) -> Option<Vec<PathBuf>> {
        let git = self.git(["-c", "core.quotePath=false", "-C"]).args([folder]).env("LC_ALL", "C");
        let answer = stdout_of(git.args(["clean"]).args(flags).args(["--dry-run", "--"]).args(pathspecs));
        let answer = answer.ok()?;
        let names =
            answer.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"Would remove "));
        let paths = names.map(|name| folder.join(unquoted(name))).map(|path| without_dots(&path)).collect();
        // Git names a folder that holds nothing but ignored files, though it is those files that it is after.
        if flags.iter().any(|flag| flag == "-X") { self.narrowed_to_ignored(paths).ok() } else { Some(paths) }
    }

    /// What `git branch --list`, `git tag --list` or `git for-each-ref` prints. The arguments only select and format.
    pub fn listed_refs(&self, verb: &str, args: &[&str]) -> Option<String> {
        let listing: &[&str] = match verb {
            "branch" | "tag" => &[verb, "--list", "--no-color"],
            _ => &["for-each-ref"],
        };
        self.ask(listing.iter().chain(args)).ok()
    }

    /// The full path of what git keeps under `name`, such as `objects` or `hooks`.
    pub fn git_path(&self, name: &str) -> Option<String> {
        let path = self.ask(["rev-parse", "--git-path", name]).ok()?;
        Some(self.work_tree.join(path).display().to_string())
    }

    /// The submodules that are checked out, relative to the work tree.
    pub fn submodules(&self) -> Vec<PathBuf> {
        let query = ["config", "--file", ".gitmodules", "--null", "--get-regexp", r"^submodule\..*\.path$"];
        let listing = self.ask(query).unwrap_or_default();
        let paths = listing.split('\0').filter_map(|entry| Some(PathBuf::from(entry.split_once('\n')?.1)));
        let is_checked_out = |path: &PathBuf| {
            let tree = paths::resolve(&self.work_tree, path);
            tree != self.work_tree && tree.starts_with(&self.work_tree) && Self::at(&tree).is_some()
        };
        paths.filter(is_checked_out).collect()
    }

    /// The tracked files that `pathspecs` reach from `folder` and that differ from `revision`, or else from the
    /// index. Those that `revision` lacks are among them only `with_added`.
    pub fn differing(
        &self,
        folder: &Path,
        revision: Option<&str>,
        pathspecs: &[&str],
        with_added: bool,
    ) -> Option<Vec<PathBuf>> {
        // `git diff` would write to the index, and `--name-only` would list files that were only touched.
        let verb = if revision.is_some() { "diff-index" } else { "diff-files" };
        let git = self.git(["-C"]).args([folder]).args([verb, "--numstat", "-z", "--no-renames"]);
        let git = git.args((!with_added).then_some("--diff-filter=a"));
        let revision = revision.map(|revision| if revision.starts_with('-') { "@{-1}" } else { revision });
        let answer = stdout_of(git.args(revision).args(["--"]).args(pathspecs)).ok()?;
        let names =
            answer.split(|&byte| byte == 0).filter_map(|line| line.splitn(3, |&byte| byte == b'\t').nth(2));
        Some(names.map(|name| self.work_tree.join(paths::from_bytes(name))).collect())
    }

    /// The branch that an unfinished rebase will move.
    pub fn branch_being_rebased(&self) -> Option<String> {
        let read = |folder: &str| files::read_text(&self.git_dir.join(folder).join("head-name")).ok();
        let name = read("rebase-merge").or_else(|| read("rebase-apply"))?;
        Some(name.trim().strip_prefix(BRANCHES)?.to_owned())
    }

    /// What `git ls-files` prints in `folder`. The flags are those that select files, such as `--others`.
    pub fn listed(&self, folder: &Path, flags: &[String], pathspecs: &[&str]) -> Option<Vec<String>> {
        let git = self.git(["-C"]).args([folder]).args(["ls-files", "-z"]).args(flags);
        let answer = stdout_of(git.args(["--"]).args(pathspecs)).ok()?;
        Some(split_paths(&answer).map(|path| path.display().to_string()).collect())
    }
}

fn without_dots(path: &Path) -> PathBuf {
    paths::resolve_with(Path::new("/"), path, &|_| None)
}

/// A file's name, which git puts in quotes with C's escapes if it has unusual characters.
fn unquoted(name: &[u8]) -> OsString {
    let Some(mut rest) = name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")) else {
        return paths::from_bytes(name).into();
    };
    let mut plain = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return paths::from_bytes(&plain).into(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', letter, ..] => (escaped_byte(letter), 2),
            [byte, ..] => (byte, 1),
        };
        plain.push(byte);
        rest = &rest[length..];
    }
}

/// The byte that a backslash and `letter` stand for in C.
fn escaped_byte(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        other => other,
    }
}
