//! The refs and stashes of a repository, and which commits they keep alive.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{MOST_PACKED_BYTES, Repository, stdout_of};
use crate::sys::files;

/// Commit ids by the full name of their ref.
pub type Refs = BTreeMap<String, String>;

pub const BRANCHES: &str = "refs/heads/";
pub const REMOTE_BRANCHES: &str = "refs/remotes/";
pub const TAGS: &str = "refs/tags/";
pub const STASH: &str = "refs/stash";
const STASH_LOG: &str = "logs/refs/stash";
const MOST_LOOSE_REFS: usize = 100_000;

impl Repository {
    /// The refs whose names start with `prefix`, which ends in a slash.
    pub fn refs(&self, prefix: &str) -> Refs {
        let listing = if self.ref_table().is_some() {
            self.ask(["for-each-ref", "--format=%(objectname) %(refname)", prefix]).unwrap_or_default()
        } else {
            let packed = files::read_up_to(&self.packed_refs_file(), MOST_PACKED_BYTES);
            String::from_utf8_lossy(&packed.unwrap_or_default()).into_owned()
        };
        let listed = listing.lines().filter_map(|line| line.split_once(' '));
        let mut refs: Refs = listed
            .filter(|(_, name)| name.starts_with(prefix))
            .map(|(commit, name)| (name.to_owned(), commit.to_owned()))
            .collect();
        refs.extend(self.loose_refs(prefix));
        refs
    }

    fn loose_refs(&self, prefix: &str) -> impl Iterator<Item = (String, String)> {
        let folder = self.common_dir.join(prefix);
        let names = files::walk(&folder, MOST_LOOSE_REFS, |_| false).unwrap_or_default();
        names.into_iter().filter_map(move |name| {
            let content = files::read_text(&folder.join(&name)).ok()?;
            let commit = content.trim();
            let is_id = !commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
            let is_lock = name.extension().is_some_and(|extension| extension == "lock");
            (is_id && !is_lock).then(|| (format!("{prefix}{}", name.display()), commit.to_owned()))
        })
    }

    /// The folder that holds all refs and their logs, in a repository of the reftable format.
    pub fn ref_table(&self) -> Option<PathBuf> {
        Some(self.common_dir.join("reftable")).filter(|folder| folder.is_dir())
    }

    /// The file that holds the ref `name`, in a repository that has no ref table.
    pub fn file_of_ref(&self, name: &str) -> PathBuf {
        let loose = self.common_dir.join(name);
        if loose.is_file() { loose } else { self.packed_refs_file() }
    }

    pub fn packed_refs_file(&self) -> PathBuf {
        self.common_dir.join("packed-refs")
    }

    /// The file that lists the stashes, in a repository that has no ref table.
    pub fn stash_log(&self) -> PathBuf {
        self.common_dir.join(STASH_LOG)
    }

    /// The commit of each stash.
    pub fn stashes(&self) -> Vec<String> {
        if self.ref_table().is_some() {
            let listing = self.ask(["stash", "list", "--format=%H"]).unwrap_or_default();
            return listing.lines().map(str::to_owned).collect();
        }
        let log = files::read(&self.stash_log()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        log.lines().filter_map(|line| line.split(' ').nth(1)).map(str::to_owned).collect()
    }

    /// The commits that the last fetch brought from another repository.
    pub fn last_fetched(&self) -> Vec<String> {
        let record = files::read_text(&self.git_dir.join("FETCH_HEAD")).unwrap_or_default();
        let from_elsewhere = record.lines().filter(|line| !line.ends_with(" of ."));
        from_elsewhere.filter_map(|line| line.split('\t').next()).map(str::to_owned).collect()
    }

    /// The id of the commit that `revision` names.
    pub fn commit_named(&self, revision: &str) -> Option<String> {
        self.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .ok()
    }

    /// Whether any of the commits `tips` is in the history of none of `keepers`. False if git cannot say.
    pub fn any_unmerged(&self, tips: &[&str], keepers: &[&str]) -> bool {
        if tips.iter().all(|tip| keepers.contains(tip)) {
            return false;
        }
        let excluded: String = keepers.iter().map(|keeper| format!("^{keeper}\n")).collect();
        let git = self.git(["rev-list", "--max-count=1", "--ignore-missing", "--stdin"]);
        stdout_of(git.input(format!("{}\n{excluded}", tips.join("\n")).into_bytes()))
            .is_ok_and(|listed| !listed.is_empty())
    }

    /// The repository's work trees, less this one.
    pub fn other_trees(&self) -> Vec<Self> {
        let main = self.common_dir.parent().filter(|_| self.git_dir != self.common_dir).map(PathBuf::from);
        let found = main.into_iter().chain(self.linked_trees()).filter_map(|tree| Self::at(&tree));
        found
            .filter(|other| other.common_dir == self.common_dir && other.work_tree != self.work_tree)
            .collect()
    }

    /// The commit at which a linked work tree was made.
    pub fn first_commit(&self) -> Option<String> {
        let log = files::read_text(&self.git_dir.join("logs/HEAD")).unwrap_or_default();
        log.split(' ').nth(1).map(str::to_owned).or_else(|| self.head_commit())
    }

    /// The roots of the work trees that `git worktree add` has made.
    pub fn linked_trees(&self) -> Vec<PathBuf> {
        let records = std::fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let root_of = |record: PathBuf| {
            let dot_git = files::read_text(&record.join("gitdir")).ok()?;
            Some(crate::sys::paths::resolve(&record, Path::new(dot_git.trim()).parent()?))
        };
        records.filter_map(|record| root_of(record.path())).collect()
    }
}
