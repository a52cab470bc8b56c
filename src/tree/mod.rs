//! The content of a work tree as one hash: its tracked and unignored files.
//!
//! A file is read again only if its inode, size, mtime or ctime has changed. No program can set the
//! ctime, so restoring an mtime fools nothing.

mod hash_cache;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use self::hash_cache::HashCache;
use crate::base::time::Time;
use crate::config::Check;
use crate::git::{Repository, join_paths, stdout_of};
use crate::project::Root;
use crate::sys::file_info::{FileInfo, OpenFolder};
use crate::sys::paths;
use crate::sys::{env, files};

/// Test runs leave these behind even in projects that do not ignore them.
pub const BY_PRODUCTS: [&str; 2] = ["__pycache__", ".pytest_cache"];
/// Without git, nothing says what is ignored.
const USUALLY_IGNORED: [&str; 5] = ["node_modules", "target", ".venv", "venv", ".tox"];
const MOST_WITHOUT_GIT: usize = 200_000;
const FILES_PER_THREAD: usize = 2000;
const MOST_THREADS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ContentHash(u128);

impl From<ContentHash> for String {
    fn from(hash: ContentHash) -> Self {
        format!("{:032x}", hash.0)
    }
}

impl TryFrom<String> for ContentHash {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}

impl ContentHash {
    pub fn of_file(path: &Path) -> Option<Self> {
        if let Ok(target) = path.read_link() {
            return Some(Self(xxh3_128(target.as_os_str().as_encoded_bytes())));
        }
        let (mut file, _) = files::open(path).ok()?;
        let (mut hasher, mut buffer) = (Xxh3::new(), [0; 1 << 15]);
        loop {
            match file.read(&mut buffer).ok()? {
                0 => return Some(Self(hasher.digest128())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }
}

/// Paths are relative to the work tree.
pub struct Tree(Vec<Listing>);

struct Listing {
    /// Each ends in a zero byte.
    names: Vec<u8>,
    /// One for each name; `None` for what is gone or left out.
    entries: Vec<Option<FileVersion>>,
}

struct FileVersion {
    content: ContentHash,
    /// What the file adds to the tree's hash.
    share: u128,
    /// `None` for a file so young that it could change again within the same tick of its clock.
    key: Option<u64>,
    was_cached: bool,
    /// The files of a submodule, or of a repository that merely lies inside.
    nested: Option<Box<Tree>>,
}

struct Reader<'a> {
    top: &'a Path,
    folder: OpenFolder,
    /// How the names in the folder that is left out begin.
    left_out: Option<PathBuf>,
    cache: HashCache,
    now: Time,
}

impl Tree {
    pub fn read(root: &Root, left_out: Option<&Path>, cache: Option<&Path>) -> Result<Self> {
        let top = root.tree();
        let left_out = left_out.and_then(|folder| folder.strip_prefix(top).ok());
        let reader = Reader {
            top,
            folder: OpenFolder::at(top)?,
            left_out: left_out.filter(|inside| *inside != Path::new("")).map(|inside| inside.join("")),
            cache: cache.map(HashCache::read).unwrap_or_default(),
            now: env::now(),
        };
        let tree = Self(match repository_of(root) {
            Some(repo) => reader.of_repository(repo)?,
            None => vec![reader.listing(walk(top, &root.path)?)],
        });
        if let Some(cache) = cache
            && tree.entries().any(|entry| !entry.was_cached && entry.key.is_some())
        {
            HashCache::write(cache, tree.entries().filter_map(|entry| Some((entry.key?, entry.content))));
        }
        Ok(tree)
    }

    /// A sum, so that it does not matter whether a file is listed as tracked or not.
    pub fn hash(&self) -> ContentHash {
        ContentHash(self.entries().fold(0, |sum, entry| sum.wrapping_add(entry.share)))
    }

    /// The content that `check` depends on.
    pub fn hash_for(&self, _check: &Check) -> ContentHash {
        self.hash()
    }

    /// The `wanted` files, those of submodules too, by their paths in the project.
    pub fn files(&self, root: &Root, wanted: &dyn Fn(&str) -> bool) -> BTreeMap<String, ContentHash> {
        self.select(root, &|name, entry| entry.nested.is_none() && wanted(name))
    }

    /// Like [`Tree::files`], but a submodule as a whole can be `wanted` too.
    pub fn paths(&self, root: &Root, wanted: &dyn Fn(&str) -> bool) -> BTreeMap<String, ContentHash> {
        self.select(root, &|name, _| wanted(name))
    }

    fn select(
        &self,
        root: &Root,
        wanted: &dyn Fn(&str, &FileVersion) -> bool,
    ) -> BTreeMap<String, ContentHash> {
        let mut selected = BTreeMap::new();
        self.visit(root.tree(), &mut |path, entry| {
            let name = path.strip_prefix(&root.path).ok().and_then(Path::to_str);
            if let Some(name) = name.filter(|name| wanted(name, entry)) {
                selected.insert(name.to_owned(), entry.content);
            }
        });
        selected
    }

    fn visit(&self, top: &Path, visitor: &mut dyn FnMut(&Path, &FileVersion)) {
        for (name, entry) in self.0.iter().flat_map(|listing| split(&listing.names).zip(&listing.entries)) {
            let Some(entry) = entry else { continue };
            let path = top.join(paths::from_bytes(name));
            visitor(&path, entry);
            if let Some(nested) = &entry.nested {
                nested.visit(&path, visitor);
            }
        }
    }

    fn entries(&self) -> impl Iterator<Item = &FileVersion> {
        self.0.iter().flat_map(|listing| listing.entries.iter().flatten())
    }
}

impl Reader<'_> {
    /// Git looks for untracked files while the tracked ones are being checked.
    fn of_repository(&self, repo: &Repository) -> Result<Vec<Listing>> {
        let list = |which: &[&str]| {
            stdout_of(repo.git(["ls-files", "-z"]).args(which)).map(|names| self.listing(names))
        };
        thread::scope(|scope| {
            let untracked = scope.spawn(|| list(&["--others", "--exclude-standard"]));
            Ok(vec![list(&["--cached"])?, untracked.join().map_err(|_| anyhow!("a thread failed"))??])
        })
    }

    fn listing(&self, names: Vec<u8>) -> Listing {
        let list: Vec<_> = split(&names).collect();
        let mut entries: Vec<Option<FileVersion>> = list.iter().map(|_| None).collect();
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let share = list.len().div_ceil(threads).max(FILES_PER_THREAD);
        thread::scope(|scope| {
            for (names, entries) in list.chunks(share).zip(entries.chunks_mut(share)) {
                scope.spawn(|| self.fill(names, entries));
            }
        });
        // Git lists a file in a merge conflict once for each side.
        for (pair, entry) in list.windows(2).zip(&mut entries) {
            entry.take_if(|_| pair[0] == pair[1]);
        }
        Listing { entries, names }
    }

    fn fill(&self, names: &[&[u8]], entries: &mut [Option<FileVersion>]) {
        for (name, entry) in names.iter().zip(entries) {
            *entry = self.entry(name);
        }
    }

    fn entry(&self, name: &[u8]) -> Option<FileVersion> {
        if self.leaves_out(name) {
            return None;
        }
        let file = self.folder.info(name).ok()?;
        let path = || self.top.join(paths::from_bytes(name));
        if file.is_folder() {
            let tree = nested(&path())?;
            let entry = FileVersion::new(name, &file, tree.hash());
            return Some(FileVersion { nested: Some(Box::new(tree)), ..entry });
        }
        let key = key_of(name, &file);
        let cached = self.cache.get(key);
        let content = cached.or_else(|| ContentHash::of_file(&path()))?;
        let key = file.is_settled(self.now).then_some(key);
        Some(FileVersion { key, was_cached: cached.is_some(), ..FileVersion::new(name, &file, content) })
    }

    fn leaves_out(&self, name: &[u8]) -> bool {
        self.left_out.as_ref().is_some_and(|folder| name.starts_with(folder.as_os_str().as_encoded_bytes()))
            || lies_in_any(name, &BY_PRODUCTS)
    }
}

impl FileVersion {
    fn new(name: &[u8], file: &FileInfo, content: ContentHash) -> Self {
        let is_executable = file.owner_may_execute();
        let parts = [xxh3_128(name), content.0, is_executable.into()].map(u128::to_le_bytes);
        Self { content, share: xxh3_128(parts.as_flattened()), key: None, was_cached: false, nested: None }
    }
}

fn lies_in_any(name: &[u8], folders: &[&str]) -> bool {
    name.split(|&byte| byte == b'/').any(|part| folders.iter().any(|folder| folder.as_bytes() == part))
}

/// `None` for a linked work tree, which has gates of its own.
fn nested(folder: &Path) -> Option<Tree> {
    let path: PathBuf = folder.components().collect();
    let repo = Repository::at(&path).filter(|repo| repo.git_dir == repo.common_dir)?;
    Tree::read(&Root { path, repo: Some(repo) }, None, None).ok()
}

fn key_of(name: &[u8], file: &FileInfo) -> u64 {
    xxh3_64(name) ^ file.stamp().0
}

fn split(names: &[u8]) -> impl Iterator<Item = &[u8]> {
    names.split(|&byte| byte == 0).filter(|name| !name.is_empty())
}

/// Git knows nothing of a project in an ignored folder, such as one below a repository of dotfiles.
fn repository_of(root: &Root) -> Option<&Repository> {
    let repo = root.repo.as_ref()?;
    let is_ignored = root.path != repo.work_tree
        && repo.ignored(std::slice::from_ref(&root.path)).is_ok_and(|ignored| !ignored.is_empty());
    (!is_ignored).then_some(repo)
}

/// The files in `project`, relative to `top`.
fn walk(top: &Path, project: &Path) -> Result<Vec<u8>> {
    let paths =
        files::walk(project, MOST_WITHOUT_GIT, |name| USUALLY_IGNORED.iter().any(|ignored| name == *ignored));
    let paths =
        paths.ok_or_else(|| anyhow!("there are over {MOST_WITHOUT_GIT}, and no git to say which matter"))?;
    let inside = project.strip_prefix(top)?;
    Ok(join_paths(paths.iter().map(|path| inside.join(path))))
}
