//! Git repositories. What every hook call needs is read straight from `.git`; for the rest git is asked.

mod draft;
mod head_moves;
mod ignored;
mod index;
mod membership;
mod names;
mod porcelain;
mod push;
pub mod refs;
mod remote;
mod set_aside;
mod settings;
mod status;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::draft::{Changes, Draft};
pub use self::head_moves::HeadMoves;
pub use self::ignored::Uncommitted;
pub use self::push::{ForceRefused, PushTarget, Sent};
pub use self::settings::{Settings, is_same_key, settings};
pub use self::status::ChangeKind;
use crate::sys::process::{Ending, Process};
use crate::sys::{files, paths};

/// What a reftable repository keeps in its HEAD file, for older programs to trip over.
const REFTABLE_HEAD: &str = ".invalid";
/// The largest `packed-refs` that is read, with room for a million refs.
const MOST_PACKED_BYTES: u64 = 128 << 20;

/// One work tree of a repository. All paths are resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub work_tree: PathBuf,
    /// Holds this work tree's HEAD and index.
    pub git_dir: PathBuf,
    /// Holds the refs and the config, which linked work trees share.
    pub common_dir: PathBuf,
}

impl Repository {
    /// The work tree that holds `dir`, which is a resolved path.
    pub fn discover(dir: &Path) -> Option<Self> {
        dir.ancestors().find_map(Self::at)
    }

    /// The work tree whose root is `work_tree`.
    pub fn at(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        let kind = dot_git.symlink_metadata().ok()?.file_type();
        if kind.is_dir() {
            return Some(Self {
                work_tree: work_tree.to_owned(),
                common_dir: dot_git.clone(),
                git_dir: dot_git,
            });
        }
        let git_dir = match files::read_text(&dot_git) {
            Ok(pointer) => paths::resolve(work_tree, Path::new(pointer.strip_prefix("gitdir:")?.trim())),
            Err(_) => dot_git.canonicalize().ok()?,
        };
        let common_dir = files::read_text(&git_dir.join("commondir"))
            .map_or_else(|_| git_dir.clone(), |common| paths::resolve(&git_dir, Path::new(common.trim())));
        Some(Self { work_tree: work_tree.to_owned(), git_dir, common_dir })
    }

    /// The branch that is checked out; `None` when HEAD is detached or unreadable.
    pub fn branch(&self) -> Option<String> {
        let head = files::read_text(&self.git_dir.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            REFTABLE_HEAD => self.ask(["branch", "--show-current"]).ok().filter(|name| !name.is_empty()),
            name => Some(name.to_owned()),
        }
    }

    /// The commit that HEAD names; `None` before the first one.
    pub fn head_commit(&self) -> Option<String> {
        let head = files::read_text(&self.git_dir.join("HEAD")).ok()?;
        let Some(name) = head.trim().strip_prefix("ref: ") else { return Some(head.trim().to_owned()) };
        if name.ends_with(REFTABLE_HEAD) {
            return self.ask(["rev-parse", "--quiet", "--verify", "HEAD"]).ok();
        }
        let loose = files::read_text(&self.common_dir.join(name)).map(|commit| commit.trim().to_owned());
        loose.ok().or_else(|| self.packed_ref(name))
    }

    fn packed_ref(&self, name: &str) -> Option<String> {
        let refs = files::read_up_to(&self.common_dir.join("packed-refs"), MOST_PACKED_BYTES).ok()?;
        let refs = String::from_utf8_lossy(&refs);
        refs.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix(' ')).map(str::to_owned)
    }

    /// Git, set up to act on this work tree whatever the caller's environment says, and never to prompt.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Process {
        Process::new("git", &self.work_tree)
            .without_env(&["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"])
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            // Git empties a split index that it writes without a checksum, as `feature.manyFiles` has it do.
            .args(["-c", "index.skipHash=false"])
            .args(args)
    }

    /// Git's answer as text, without its final newline.
    pub fn ask(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&stdout_of(self.git(args))?).trim_end_matches('\n').to_owned())
    }

    /// Those of `paths` that git ignores. They lie in this work tree, and need not exist.
    /// A path that ends in `/` is taken for a folder.
    pub fn ignored(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let output = self
            .git(["check-ignore", "--stdin", "-z"])
            .input(join_paths(paths))
            .output()
            .context("cannot run git")?;
        match output.ending {
            Ending::Exited(0 | 1) => Ok(split_paths(&output.stdout).map(Path::to_owned).collect()),
            _ => bail!("{}", String::from_utf8_lossy(&output.stderr).trim()),
        }
    }
}

/// Runs git, and turns a failure into an error in git's own words.
pub fn stdout_of(git: Process) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    match output.ending {
        Ending::Exited(0) => Ok(output.stdout),
        Ending::TimedOut => bail!("git did not finish in time"),
        _ => bail!("{}", String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim()),
    }
}

/// Runs a git command that was given `-z`, and lists paths.
fn paths_from(git: Process) -> Result<Vec<PathBuf>> {
    Ok(split_paths(&stdout_of(git)?).map(PathBuf::from).collect())
}

/// The input for a git command that was given `-z`; the inverse of [`split_paths`].
pub fn join_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    paths
        .into_iter()
        .flat_map(|path| [path.as_ref().as_os_str().as_encoded_bytes(), b"\0"].concat())
        .collect()
}

/// The paths in the output of a git command that was given `-z`.
pub fn split_paths(output: &[u8]) -> impl Iterator<Item = &Path> {
    output.split(|&byte| byte == 0).filter(|path| !path.is_empty()).map(paths::from_bytes)
}
