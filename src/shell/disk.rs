//! The files and repositories as the command will find them: what is there now, overlaid with what its
//! earlier parts do. No other part of the analysis looks at the world.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::budget::{self, Budget};
use super::git_state::GitState;
use super::pattern::GlobOptions;
use super::text::{self, ANYTHING};
use super::{Repo, pattern};
use crate::base::time::Time;
use crate::git::Repository;
use crate::sys::file_info::FileInfo;
use crate::sys::{files, paths};

/// The largest script or list that is read.
const MAX_TEXT_BYTES: u64 = 256 << 10;
const MAX_PATH_BYTES: usize = 4096;
const MAX_PATH_PARTS: usize = 64;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
    Link,
    Missing,
    /// Not there now, but something earlier in the command may make it.
    Unsure,
}

impl PathKind {
    /// Whether something is surely there.
    pub fn exists(self) -> bool {
        !matches!(self, Self::Missing | Self::Unsure)
    }
}

/// What the command has made of a path.
#[derive(Clone)]
pub enum PathChange {
    /// With its partly known content.
    File(String),
    Folder,
    Link(PathBuf),
    /// The same as what is at this other path now.
    Copy(PathBuf),
    Gone,
}

/// The real disk, overlaid with the changes that the command has made so far.
pub struct Disk<'a> {
    budget: &'a Budget,
    /// By resolved path. Bytes compare many times faster than a `Path`'s parts.
    changes: BTreeMap<OsString, PathChange>,
    /// Folders in which unknown files have changed.
    uncertain_folders: BTreeSet<OsString>,
    /// What was found on the real disk, since a long script asks about the same paths again and again.
    seen: RefCell<BTreeMap<OsString, Option<PathKind>>>,
    pub git: GitState,
}

impl<'a> Disk<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self {
            budget,
            changes: BTreeMap::new(),
            uncertain_folders: BTreeSet::new(),
            seen: RefCell::default(),
            git: GitState::default(),
        }
    }

    /// The partly known text of each file that the command has written, as effects spell it.
    pub fn into_contents(self) -> BTreeMap<OsString, String> {
        let files = self.changes.into_iter().filter_map(|(path, entry)| match entry {
            PathChange::File(content) if !paths::is_device(Path::new(&path)) => {
                Some((path, text::into_reported(content)))
            }
            _ => None,
        });
        files.collect()
    }

    /// Records what the command has made of `path`.
    pub fn put(&mut self, path: &Path, entry: PathChange) {
        // A file cannot be written over a folder.
        if matches!(entry, PathChange::File(_)) && self.kind(path) == PathKind::Folder {
            return;
        }
        if matches!(entry, PathChange::Gone) {
            let below: Vec<_> = self.changed_below(path).map(Path::to_owned).collect();
            for path in below {
                self.changes.remove(path.as_os_str());
            }
        }
        self.changes.insert(path.into(), entry);
    }

    /// Records that `to` now holds what `from` does.
    pub fn copy(&mut self, from: &Path, to: &Path) {
        let entry = match self.change(from) {
            Some(PathChange::File(text)) if !self.budget.affords_bytes(text.len()) => {
                PathChange::File(ANYTHING.into())
            }
            Some(PathChange::Gone) => PathChange::File(ANYTHING.into()),
            Some(entry) => entry.clone(),
            None => self.real_path(from).map_or(PathChange::File(ANYTHING.into()), PathChange::Copy),
        };
        if self.changed_below(from).next().is_some() {
            self.mark_uncertain(to);
        }
        self.put(to, entry);
    }

    /// Records that unknown files below `folder` have changed, so that a missing one may be there.
    pub fn mark_uncertain(&mut self, folder: &Path) {
        self.uncertain_folders.insert(folder.into());
    }

    fn is_uncertain(&self, path: &Path) -> bool {
        !self.uncertain_folders.is_empty()
            && paths::upwards(path).any(|folder| self.uncertain_folders.contains(folder.as_os_str()))
    }

    /// Whether nothing earlier in the command can have changed `path`.
    pub fn is_untouched(&self, path: &Path) -> bool {
        !self.is_uncertain(path) && self.nearest_change(path).is_none()
    }

    fn change(&self, path: &Path) -> Option<&PathChange> {
        self.changes.get(path.as_os_str())
    }

    /// The change to `path`, or else to the closest folder above it that has one.
    fn nearest_change<'p>(&self, path: &'p Path) -> Option<(&'p Path, &PathChange)> {
        paths::upwards(path).find_map(|part| Some((part, self.change(part)?)))
    }

    fn changed_below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let later = self.changes.range(folder.join("").into_os_string()..).map(|(path, _)| Path::new(path));
        later.take_while(move |path| paths::holds(folder, path)).filter(move |path| *path != folder)
    }

    /// Where on the real disk to look for `path`; `None` when the command has replaced it.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.budget.spend(budget::LOOK_UP);
        match self.nearest_change(path) {
            None => Some(path.to_owned()),
            Some((copy, PathChange::Copy(source))) => {
                Some(source.components().chain(path.strip_prefix(copy).ok()?.components()).collect())
            }
            Some(_) => None,
        }
    }

    /// What is at `path` by now. A link at its end is not followed.
    pub fn kind(&self, path: &Path) -> PathKind {
        match self.change(path) {
            Some(PathChange::File(_)) => PathKind::File,
            Some(PathChange::Folder) => PathKind::Folder,
            Some(PathChange::Link(_)) => PathKind::Link,
            _ => match self.real_path(path).and_then(|real| self.real_kind(&real)) {
                Some(kind) => kind,
                None if self.is_uncertain(path) || !text::is_known(&path.to_string_lossy()) => {
                    PathKind::Unsure
                }
                None => PathKind::Missing,
            },
        }
    }

    /// Whether `path` was there before the command.
    pub fn was_there(&self, path: &Path) -> bool {
        self.real_kind(path).is_some()
    }

    fn real_kind(&self, real: &Path) -> Option<PathKind> {
        let look = || real.symlink_metadata().ok().map(|metadata| kind_of(metadata.file_type()));
        *self.seen.borrow_mut().entry(real.into()).or_insert_with(look)
    }

    /// Where `name` leads from `cwd`, which is resolved already. `None` when that cannot be known.
    pub fn resolve(&self, cwd: Option<&Path>, name: &str) -> Option<PathBuf> {
        if name.is_empty() || name.starts_with(ANYTHING) || !is_short(Path::new(name)) {
            return None;
        }
        let base = cwd.or(name.starts_with('/').then_some(Path::new("/")))?;
        let read_link = |path: &Path| match self.change(path) {
            _ if paths::holds(path, base) => None,
            Some(PathChange::Link(target)) => Some(target.clone()),
            _ => {
                let real = self.real_path(path)?;
                if self.real_kind(&real) == Some(PathKind::Link) { fs::read_link(real).ok() } else { None }
            }
        };
        let path = paths::resolve_from(base, Path::new(&text::as_reported(name)), &read_link);
        Some(path).filter(|path| is_short(path))
    }

    /// Like [`Self::resolve`], but a link at the end stays the link.
    pub fn resolve_entry(&self, cwd: Option<&Path>, name: &str) -> Option<PathBuf> {
        let last = text::base_name(name);
        if name.ends_with('/') || matches!(last, "" | "." | "..") {
            return self.resolve(cwd, name);
        }
        Some(self.resolve(cwd, text::dir_name(name))?.join(text::as_reported(last)))
    }

    /// A text file's partly known content.
    pub fn read(&self, path: &Path) -> Option<String> {
        if let Some(PathChange::File(text)) = self.change(path) {
            return self.budget.affords_bytes(text.len()).then(|| text.clone());
        }
        let real = self.real_path(path).filter(|real| !paths::is_device(real))?;
        let size = self.size(path)?;
        let affordable = size <= MAX_TEXT_BYTES && self.budget.affords_bytes(size as usize);
        if affordable { files::read_text(&real).ok() } else { None }
    }

    /// Whether `path` is a file that everyone may execute already.
    pub fn is_executable(&self, path: &Path) -> bool {
        let about = self.real_path(path).and_then(|real| real.metadata().ok());
        about.is_some_and(|about| about.is_file() && FileInfo::of(&about).everyone_may_execute())
    }

    /// When `path` last changed, unless the command has replaced it.
    pub fn modified(&self, path: &Path) -> Option<Time> {
        Some(self.real_path(path)?.symlink_metadata().ok()?.modified().ok()?.into())
    }

    /// The bytes in `path`, unless the command has replaced it.
    pub fn size(&self, path: &Path) -> Option<u64> {
        Some(self.real_path(path)?.metadata().ok()?.len())
    }

    /// A folder's entries in order; `None` when there are too many.
    pub fn list(&self, folder: &Path) -> Option<BTreeMap<String, PathKind>> {
        let mut entries = BTreeMap::new();
        let real = self.real_path(folder).and_then(|real| fs::read_dir(real).ok());
        for entry in real.into_iter().flatten().flatten() {
            if !self.budget.affords(budget::LOOK_UP) {
                return None;
            }
            let kind = entry.file_type().map_or(PathKind::File, kind_of);
            entries.insert(entry.file_name().to_string_lossy().into_owned(), kind);
        }
        for path in self.changed_below(folder) {
            if !self.budget.affords(1) {
                return None;
            }
            if path.parent() == Some(folder) {
                entries.insert(path.file_name()?.to_string_lossy().into_owned(), self.kind(path));
            }
        }
        entries.retain(|_, kind| kind.exists());
        Some(entries)
    }

    /// The names that a pattern expands to; `None` when they cannot be known.
    pub fn glob(&self, cwd: Option<&Path>, glob: &str, options: GlobOptions) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        for segment in glob.split_inclusive('/') {
            let (part, slash) = segment.strip_suffix('/').map_or((segment, ""), |part| (part, "/"));
            if !self.budget.affords(found.len()) {
                return None;
            }
            if !pattern::has_wildcard(part) {
                found.iter_mut().for_each(|name| name.push_str(&pattern::plain(segment)));
                continue;
            }
            if options.recursive && matches!(segment, "**/" | "***/") {
                found = self.with_folders_below(cwd, found, options)?;
                continue;
            }
            for prefix in std::mem::take(&mut found) {
                let names = self.list(&self.resolve(cwd, &format!("{prefix}."))?)?.into_keys();
                let visible =
                    names.filter(|name| !name.starts_with('.') || part.starts_with('.') || options.dots);
                let matching = visible.filter(|name| pattern::matches(part, name));
                found.extend(matching.map(|name| format!("{prefix}{name}{slash}")));
            }
        }
        found.retain(|name| match self.resolve_entry(cwd, name).map(|path| self.kind(&path)) {
            Some(kind) if name.ends_with('/') => kind == PathKind::Folder,
            kind => kind.is_some_and(PathKind::exists),
        });
        Some(found)
    }

    /// `prefixes` and all the folders below them, each with its `/`. Links are not followed.
    fn with_folders_below(
        &self,
        cwd: Option<&Path>,
        mut prefixes: Vec<String>,
        options: GlobOptions,
    ) -> Option<Vec<String>> {
        let mut found = Vec::new();
        while let Some(prefix) = prefixes.pop() {
            for (name, kind) in self.list(&self.resolve(cwd, &format!("{prefix}."))?)? {
                if kind == PathKind::Folder && (options.dots || !name.starts_with('.')) {
                    prefixes.push(format!("{prefix}{name}/"));
                }
            }
            found.push(prefix);
        }
        found.sort();
        Some(found)
    }

    /// The repository that git finds from `folder`.
    pub fn repo_holding(&self, folder: &Path) -> Repo {
        match folder.ancestors().find(|root| self.kind(&root.join(".git")).exists()) {
            Some(root) => Repo::WorkTree(root.to_owned()),
            None if text::is_known(&folder.to_string_lossy()) => Repo::NoneAt(folder.to_owned()),
            None => Repo::Unknown,
        }
    }

    /// The work tree whose HEAD lies in `git_dir`.
    pub fn repo_of_git_dir(&self, git_dir: &Path) -> Repo {
        let linked_from = || self.read(&git_dir.join("gitdir")).map(|path| PathBuf::from(path.trim()));
        let dot_git = if git_dir.ends_with(".git") { Some(git_dir.to_owned()) } else { linked_from() };
        match dot_git.as_deref().and_then(Path::parent) {
            Some(root) => Repo::WorkTree(root.to_owned()),
            None if text::is_known(&git_dir.to_string_lossy()) => Repo::WorkTree(git_dir.to_owned()),
            None => Repo::Unknown,
        }
    }

    /// The repository at `root`, if it is there already.
    pub fn repository(&self, root: &Path) -> Option<Repository> {
        self.budget.affords(budget::LOOK_UP * 8).then(|| Repository::at(root))?
    }

    /// Like [`Self::repository`], for a question that takes a git process.
    pub fn repository_to_ask(&self, root: &Path) -> Option<Repository> {
        self.budget.affords(budget::PROCESS).then(|| Repository::at(root))?
    }

    /// What the git alias `name` stands for in `folder`.
    pub fn git_alias(&self, folder: &Path, name: &str) -> Option<String> {
        let configured = || {
            let (Repo::WorkTree(root) | Repo::NoneAt(root)) = self.repo_holding(folder) else { return None };
            let key = format!("alias.{name}");
            let settings = self.git.configured(&root, self.budget);
            settings.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(&key)).map(|(_, value)| value.clone())
        };
        self.git.aliases.get(name).cloned().or_else(configured)
    }
}

/// Whether a path is within the limits, beyond which it counts as unknown.
fn is_short(path: &Path) -> bool {
    let bytes = path.as_os_str().len();
    bytes <= MAX_PATH_PARTS || (bytes <= MAX_PATH_BYTES && path.components().count() <= MAX_PATH_PARTS)
}

fn kind_of(file_type: fs::FileType) -> PathKind {
    match (file_type.is_dir(), file_type.is_symlink()) {
        (true, _) => PathKind::Folder,
        (_, true) => PathKind::Link,
        _ => PathKind::File,
    }
}
