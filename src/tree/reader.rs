//! Reading a work tree.
//!
//! A file is read again only if its inode, size, mtime or ctime has changed. No program can set the
//! ctime, so restoring an mtime fools nothing.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, anyhow};
use xxhash_rust::xxh3::xxh3_64;

use super::hash_cache::HashCache;
use super::{ContentHash, Entry, Listing, Tree, split, tracked};
use crate::base::time::Time;
use crate::git::{Repository, join_paths, stdout_of};
use crate::project::{Project, Root};
use crate::sys::file_info::{FileInfo, OpenFolder};
use crate::sys::{env, files, paths};

/// Test runs leave these behind even in projects that do not ignore them.
pub const BY_PRODUCTS: [&str; 2] = ["__pycache__", ".pytest_cache"];
/// Without git, nothing says what is ignored.
const USUALLY_IGNORED: [&str; 5] = ["node_modules", "target", ".venv", "venv", ".tox"];
const MOST_WITHOUT_GIT: usize = 200_000;
const FILES_PER_THREAD: usize = 2000;
/// Opening a file takes about as long as reading this many bytes.
const COST_OF_OPENING: u64 = 8 << 10;
const MOST_THREADS: usize = 8;

struct Reader<'a> {
    top: &'a Path,
    folder: OpenFolder,
    /// How the names in the folder that is left out begin.
    left_out: Option<PathBuf>,
    cache: &'a HashCache,
    now: Time,
}

impl Tree {
    /// The files in `specs_dir` do not count. With `uses_cache`, unchanged files are not read again.
    pub fn of_project(project: &Project, root: &Root, uses_cache: bool) -> Result<Self> {
        let folder = project.gate_folder(root).filter(|_| uses_cache);
        let [cache, names] = ["hashes", "tracked"].map(|name| Some(folder.as_ref()?.join(name)));
        let specs = root.path.join(&project.config.specs_dir);
        let known = cache.as_deref().map(HashCache::read).unwrap_or_default();
        let tree = Self::read(root, Some(&specs), &known, names.as_deref())
            .context("cannot list the work tree's files")?;
        let mut uncached = 0;
        tree.visit_from_top(&mut |_, entry| uncached += entry.key.map_or(0, |_| entry.cost));
        // Reading a few files again is quicker than writing the cache of a large tree.
        if let Some(cache) = cache.filter(|_| uncached > known.size()) {
            let mut hashes = Vec::new();
            tree.visit_from_top(&mut |_, entry| hashes.extend(entry.key.map(|key| (key, entry.content))));
            HashCache::write(&cache, hashes.into_iter());
        }
        Ok(tree)
    }

    fn read(root: &Root, left_out: Option<&Path>, cache: &HashCache, names: Option<&Path>) -> Result<Self> {
        let top = root.tree();
        let left_out = left_out.and_then(|folder| folder.strip_prefix(top).ok());
        let reader = Reader {
            top,
            folder: OpenFolder::at(top)?,
            left_out: left_out.filter(|inside| *inside != Path::new("")).map(|inside| inside.join("")),
            cache,
            now: env::now(),
        };
        let listings = match repository_of(root) {
            Some(repo) => reader.of_repository(repo, names)?,
            None => vec![reader.listing(walk(top, &root.path)?)],
        };
        Ok(Self { listings, project: root.path.strip_prefix(top)?.to_owned() })
    }
}

impl Reader<'_> {
    /// Git looks for untracked files while the tracked ones are being checked.
    fn of_repository(&self, repo: &Repository, names: Option<&Path>) -> Result<Vec<Listing>> {
        let list_others = || stdout_of(repo.git(["ls-files", "-z", "--others", "--exclude-standard"]));
        thread::scope(|scope| {
            let untracked = scope.spawn(|| list_others().map(|names| self.listing(names)));
            let tracked = self.listing(tracked::names(repo, names, self.now)?);
            Ok(vec![tracked, untracked.join().map_err(|_| anyhow!("a thread failed"))??])
        })
    }

    fn listing(&self, names: Vec<u8>) -> Listing {
        let list: Vec<_> = split(&names).collect();
        let mut entries: Vec<Option<Entry>> = list.iter().map(|_| None).collect();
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

    fn fill(&self, names: &[&[u8]], entries: &mut [Option<Entry>]) {
        let mut place = 0;
        // Names come folder by folder, and the system finds one much faster from its own folder.
        let mut open: Option<(&[u8], Option<OpenFolder>)> = None;
        for (name, entry) in names.iter().zip(entries) {
            let start =
                memchr::memrchr(b'/', name.strip_suffix(b"/").unwrap_or(name)).map_or(0, |slash| slash + 1);
            let (parent, own) = name.split_at(start);
            if open.as_ref().is_none_or(|(last, _)| *last != parent) {
                let is_wanted = !self.leaves_out(parent);
                open = Some((parent, is_wanted.then(|| self.folder.inner(parent).ok()).flatten()));
            }
            let file = open.as_ref().and_then(|(_, folder)| folder.as_ref()?.info(own).ok());
            *entry = file.and_then(|file| self.entry(name, &file, &mut place));
        }
    }

    /// `place` is where in the cache the file most likely is.
    fn entry(&self, name: &[u8], file: &FileInfo, place: &mut usize) -> Option<Entry> {
        let path = || self.top.join(paths::from_bytes(name));
        if file.is_folder() {
            let tree = self.nested(&path())?;
            let content = tree.hash();
            let nested = Some(Box::new(tree));
            return Some(Entry { content, is_executable: false, key: None, cost: 0, nested });
        }
        let key = key_of(name, file);
        let cached = self.cache.get(key, place);
        Some(Entry {
            content: cached.or_else(|| ContentHash::of_file(&path()))?,
            is_executable: file.owner_may_execute(),
            key: file.is_settled(self.now).then_some(key),
            cost: if cached.is_some() { 0 } else { file.size + COST_OF_OPENING },
            nested: None,
        })
    }

    /// `None` for a linked work tree, which has gates of its own.
    fn nested(&self, folder: &Path) -> Option<Tree> {
        let path: PathBuf = folder.components().collect();
        let repo = Repository::at(&path).filter(|repo| repo.git_dir == repo.common_dir)?;
        Tree::read(&Root { path, repo: Some(repo) }, None, self.cache, None).ok()
    }

    fn leaves_out(&self, name: &[u8]) -> bool {
        self.left_out.as_ref().is_some_and(|folder| name.starts_with(folder.as_os_str().as_encoded_bytes()))
            || lies_in_any(name, &BY_PRODUCTS)
    }
}

fn lies_in_any(name: &[u8], folders: &[&str]) -> bool {
    name.split(|&byte| byte == b'/').any(|part| folders.iter().any(|folder| folder.as_bytes() == part))
}

fn key_of(name: &[u8], file: &FileInfo) -> u64 {
    xxh3_64(name) ^ file.stamp().0
}

/// Git knows nothing of a project in an ignored folder, such as one below a repository of dotfiles.
pub fn repository_of(root: &Root) -> Option<&Repository> {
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
