//! The files and repositories as the command will find them: what is there now, overlaid with what its
//! earlier parts do. No other part of the analysis looks at the world.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::budget::{self, Budget};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    Missing,
    /// Not there now, but something earlier in the command may make it.
    Unsure,
}

impl Kind {
    pub fn exists(self) -> bool {
        !matches!(self, Self::Missing | Self::Unsure)
    }
}

/// What the command has made of a path.
#[derive(Clone)]
pub enum Entry {
    /// With its partly known content.
    File(String),
    Folder,
    Link(PathBuf),
    /// The same as what is at this other path now.
    Copy(PathBuf),
    Gone,
}

pub struct Disk<'a> {
    budget: &'a Budget,
    /// By resolved path. Bytes compare many times faster than a `Path`'s parts.
    changes: BTreeMap<OsString, Entry>,
    /// Folders in which unknown files have changed.
    stirred: BTreeSet<OsString>,
    /// What was found on the real disk, since a long script asks about the same paths again and again.
    seen: RefCell<BTreeMap<OsString, Option<Kind>>>,
    /// For each work tree, the branches that the command has moved it onto, in order.
    pub switches: BTreeMap<PathBuf, Vec<String>>,
    /// The git aliases that the command has defined.
    pub aliases: BTreeMap<String, String>,
}

impl<'a> Disk<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let (changes, stirred, seen, switches, aliases) = Default::default();
        Self { budget, changes, stirred, seen, switches, aliases }
    }

    /// The partly known text of each file that the command has written, as effects spell it.
    pub fn into_contents(self) -> BTreeMap<OsString, String> {
        let files = self.changes.into_iter().filter_map(|(path, entry)| match entry {
            Entry::File(content) if !paths::is_device(Path::new(&path)) => {
                Some((path, text::into_published(content)))
            }
            _ => None,
        });
        files.collect()
    }

    pub fn put(&mut self, path: &Path, entry: Entry) {
        // A file cannot be written over a folder.
        if matches!(entry, Entry::File(_)) && self.kind(path) == Kind::Folder {
            return;
        }
        if matches!(entry, Entry::Gone) {
            let below: Vec<_> = self.changed_below(path).map(Path::to_owned).collect();
            below.iter().for_each(|path| drop(self.changes.remove(path.as_os_str())));
        }
        self.changes.insert(path.into(), entry);
    }

    pub fn copy(&mut self, from: &Path, to: &Path) {
        let entry = match self.change(from) {
            Some(Entry::File(text)) if !self.budget.affords_bytes(text.len()) => Entry::File(ANYTHING.into()),
            Some(Entry::Gone) => Entry::File(ANYTHING.into()),
            Some(entry) => entry.clone(),
            None => self.origin(from).map_or(Entry::File(ANYTHING.into()), Entry::Copy),
        };
        if self.changed_below(from).next().is_some() {
            self.stir(to);
        }
        self.put(to, entry);
    }

    pub fn stir(&mut self, folder: &Path) {
        self.stirred.insert(folder.into());
    }

    fn is_stirred(&self, path: &Path) -> bool {
        !self.stirred.is_empty()
            && paths::upwards(path).any(|folder| self.stirred.contains(folder.as_os_str()))
    }

    /// Whether nothing earlier in the command can have changed `path`.
    pub fn is_untouched(&self, path: &Path) -> bool {
        !self.is_stirred(path) && self.nearest_change(path).is_none()
    }

    fn change(&self, path: &Path) -> Option<&Entry> {
        self.changes.get(path.as_os_str())
    }

    /// The change to `path`, or else to the closest folder above it that has one.
    fn nearest_change<'p>(&self, path: &'p Path) -> Option<(&'p Path, &Entry)> {
        paths::upwards(path).find_map(|part| Some((part, self.change(part)?)))
    }

    fn changed_below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let later = self.changes.range(folder.join("").into_os_string()..).map(|(path, _)| Path::new(path));
        later.take_while(move |path| paths::holds(folder, path)).filter(move |path| *path != folder)
    }

    /// Where on the real disk to look for `path`; `None` when the command has replaced it.
    fn origin(&self, path: &Path) -> Option<PathBuf> {
        self.budget.spend(budget::LOOK_UP);
        match self.nearest_change(path) {
            None => Some(path.to_owned()),
            Some((copy, Entry::Copy(source))) => {
                Some(source.components().chain(path.strip_prefix(copy).ok()?.components()).collect())
            }
            Some(_) => None,
        }
    }

    pub fn kind(&self, path: &Path) -> Kind {
        match self.change(path) {
            Some(Entry::File(_)) => Kind::File,
            Some(Entry::Folder) => Kind::Folder,
            Some(Entry::Link(_)) => Kind::Link,
            _ => match self.origin(path).and_then(|real| self.real_kind(&real)) {
                Some(kind) => kind,
                None if self.is_stirred(path) || !text::is_known(&path.to_string_lossy()) => Kind::Unsure,
                None => Kind::Missing,
            },
        }
    }

    fn real_kind(&self, real: &Path) -> Option<Kind> {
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
            Some(Entry::Link(target)) => Some(target.clone()),
            _ => {
                fs::read_link(self.origin(path).filter(|real| self.real_kind(real) == Some(Kind::Link))?).ok()
            }
        };
        let path = paths::resolve_from(base, Path::new(&text::published(name)), &read_link);
        Some(path).filter(|path| is_short(path))
    }

    /// Like [`Self::resolve`], but a link at the end stays the link.
    pub fn resolve_entry(&self, cwd: Option<&Path>, name: &str) -> Option<PathBuf> {
        let last = text::base_name(name);
        if name.ends_with('/') || matches!(last, "" | "." | "..") {
            return self.resolve(cwd, name);
        }
        Some(self.resolve(cwd, text::dir_name(name))?.join(text::published(last)))
    }

    /// A text file's partly known content.
    pub fn read(&self, path: &Path) -> Option<String> {
        if let Some(Entry::File(text)) = self.change(path) {
            return self.budget.affords_bytes(text.len()).then(|| text.clone());
        }
        let real = self.origin(path).filter(|real| !paths::is_device(real))?;
        let size = self.size(path)?;
        let affordable = size <= MAX_TEXT_BYTES && self.budget.affords_bytes(size as usize);
        affordable.then(|| files::read_text(&real).ok())?
    }

    /// Whether `path` is a file that everyone may execute already.
    pub fn is_executable(&self, path: &Path) -> bool {
        let about = self.origin(path).and_then(|real| real.metadata().ok());
        about.is_some_and(|about| about.is_file() && FileInfo::of(&about).everyone_may_execute())
    }

    pub fn modified(&self, path: &Path) -> Option<Time> {
        Some(self.origin(path)?.symlink_metadata().ok()?.modified().ok()?.into())
    }

    pub fn size(&self, path: &Path) -> Option<u64> {
        Some(self.origin(path)?.metadata().ok()?.len())
    }

    /// A folder's entries in order; `None` when there are too many.
    pub fn list(&self, folder: &Path) -> Option<BTreeMap<String, Kind>> {
        let mut entries = BTreeMap::new();
        let real = self.origin(folder).and_then(|real| fs::read_dir(real).ok());
        for entry in real.into_iter().flatten().flatten() {
            self.budget.affords(budget::LOOK_UP).then_some(())?;
            let kind = entry.file_type().map_or(Kind::File, kind_of);
            entries.insert(entry.file_name().to_string_lossy().into_owned(), kind);
        }
        for path in self.changed_below(folder) {
            self.budget.affords(1).then_some(())?;
            if path.parent() == Some(folder) {
                entries.insert(path.file_name()?.to_string_lossy().into_owned(), self.kind(path));
            }
        }
        entries.retain(|_, kind| kind.exists());
        Some(entries)
    }

    /// The names that a pattern expands to; `None` when they cannot be known.
    pub fn glob(&self, cwd: Option<&Path>, glob: &str) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        for segment in glob.split_inclusive('/') {
            let (part, slash) = segment.strip_suffix('/').map_or((segment, ""), |part| (part, "/"));
            self.budget.affords(found.len()).then_some(())?;
            if !pattern::has_wildcard(part) {
                found.iter_mut().for_each(|name| name.push_str(&pattern::plain(segment)));
                continue;
            }
            for prefix in std::mem::take(&mut found) {
                let names = self.list(&self.resolve(cwd, &format!("{prefix}."))?)?.into_keys();
                let visible = names.filter(|name| !name.starts_with('.') || part.starts_with('.'));
                let matching = visible.filter(|name| pattern::matches(part, name));
                found.extend(matching.map(|name| format!("{prefix}{name}{slash}")));
            }
        }
        found.retain(|name| match self.resolve_entry(cwd, name).map(|path| self.kind(&path)) {
            Some(kind) if name.ends_with('/') => kind == Kind::Folder,
            kind => kind.is_some_and(Kind::exists),
        });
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
            let existing = folder.ancestors().find(|folder| folder.is_dir())?;
            self.budget.affords(budget::PROCESS).then(|| crate::git::alias(existing, name))?
        };
        self.aliases.get(name).cloned().or_else(configured)
    }
}

fn is_short(path: &Path) -> bool {
    let bytes = path.as_os_str().len();
    bytes <= MAX_PATH_PARTS || (bytes <= MAX_PATH_BYTES && path.components().count() <= MAX_PATH_PARTS)
}

fn kind_of(file_type: fs::FileType) -> Kind {
    match (file_type.is_dir(), file_type.is_symlink()) {
        (true, _) => Kind::Folder,
        (_, true) => Kind::Link,
        _ => Kind::File,
    }
}
