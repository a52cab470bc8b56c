//! The content of a work tree as one hash: its tracked and unignored files.
//!
//! A file is read again only if its inode, size, mtime or ctime has changed. No program can set the
//! ctime, so restoring an mtime fools nothing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::thread;

use anyhow::{Result, anyhow};
use rustix::fs::{AtFlags, FileType, Stat};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use crate::config::GateConfig;
use crate::git::{Repository, join_paths, stdout_of};
use crate::project::Root;
use crate::time::Time;
use crate::{env, files};

/// Test runs leave these behind even in projects that do not ignore them.
const BY_PRODUCTS: [&str; 2] = ["__pycache__", ".pytest_cache"];
/// Without git, nothing says what is ignored.
const USUALLY_IGNORED: [&str; 5] = ["node_modules", "target", ".venv", "venv", ".tox"];
const MOST_WITHOUT_GIT: usize = 200_000;
const FILES_PER_THREAD: usize = 2000;
/// A stat's key and the content's hash.
const RECORD_BYTES: usize = 24;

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
            return Some(Self(xxh3_128(target.as_os_str().as_bytes())));
        }
        let (mut file, _) = files::open(path, rustix::fs::OFlags::RDONLY).ok()?;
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
    entries: Vec<Option<Entry>>,
}

#[derive(Clone, Copy)]
struct Entry {
    content: ContentHash,
    /// What the file adds to the tree's hash.
    share: u128,
    /// `None` for a file so young that it could change again within the same tick of its clock.
    key: Option<u64>,
    was_known: bool,
}

struct Reader<'a> {
    top: &'a Path,
    folder: File,
    left_out: Vec<u8>,
    known: &'a [[u8; RECORD_BYTES]],
    now: Time,
}

impl Tree {
    pub fn read(root: &Root, left_out: &Path, cache: Option<&Path>) -> Result<Self> {
        let stored = cache.and_then(|path| files::read_up_to(path, 1 << 28).ok()).unwrap_or_default();
        let (top, known) = (root.tree(), stored.as_chunks().0);
        let left_out = left_out
            .strip_prefix(top)
            .map(|inside| inside.join(""))
            .ok()
            .filter(|inside| inside != Path::new(""));
        let left_out = left_out.map_or(vec![0], |inside| inside.as_os_str().as_bytes().to_vec());
        let reader = Reader { top, folder: File::open(top)?, left_out, known, now: env::now() };
        let tree = Self(match &root.repo {
            Some(repo) if !is_ignored(&root.path, repo) => reader.of_repository(repo)?,
            _ => vec![reader.listing(walk(top, &root.path)?)],
        });
        if let Some(cache) =
            cache.filter(|_| tree.entries().any(|entry| !entry.was_known && entry.key.is_some()))
        {
            // The cache only saves time.
            files::create_private_parent(cache)
                .and_then(|()| files::replace(cache, tree.records().as_flattened()))
                .ok();
        }
        Ok(tree)
    }

    /// A sum, so that it does not matter whether a file is listed as tracked or not.
    pub fn hash(&self) -> ContentHash {
        ContentHash(self.entries().fold(0, |sum, entry| sum.wrapping_add(entry.share)))
    }

    /// The test files, relative to `root`.
    pub fn tests(&self, root: &Root, config: &GateConfig) -> BTreeMap<String, ContentHash> {
        let (prefix, patterns) =
            (root.path.strip_prefix(root.tree()).unwrap_or(Path::new("")), config.tests());
        let files = self.0.iter().flat_map(|listing| split(&listing.names).zip(&listing.entries));
        let tests = files.filter_map(|(name, entry)| {
            let path = Path::new(OsStr::from_bytes(name)).strip_prefix(prefix).ok()?;
            let matches = |pattern: &String| {
                path.starts_with(pattern) || fast_glob::glob_match(pattern, path.as_os_str().as_bytes())
            };
            Some((
                path.to_str().filter(|_| patterns.iter().any(matches))?.to_owned(),
                entry.as_ref()?.content,
            ))
        });
        tests.collect()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(|listing| listing.entries.iter().flatten())
    }

    fn records(&self) -> Vec<[u8; RECORD_BYTES]> {
        let record = |entry: &Entry| {
            let mut record = [0; RECORD_BYTES];
            record[..8].copy_from_slice(&entry.key?.to_be_bytes());
            record[8..].copy_from_slice(&entry.content.0.to_be_bytes());
            Some(record)
        };
        let mut records: Vec<_> = self.entries().filter_map(record).collect();
        records.sort_unstable();
        records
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
        let mut entries = vec![None; list.len()];
        let threads = thread::available_parallelism().map_or(1, usize::from).min(8);
        let share = list.len().div_ceil(threads).max(FILES_PER_THREAD);
        thread::scope(|scope| {
            for (names, entries) in list.chunks(share).zip(entries.chunks_mut(share)) {
                scope.spawn(move || {
                    names.iter().zip(entries).for_each(|(name, entry)| *entry = self.entry(name))
                });
            }
        });
        // Git lists a file in a merge conflict once for each side.
        for (pair, entry) in list.windows(2).zip(&mut entries) {
            entry.take_if(|_| pair[0] == pair[1]);
        }
        Listing { entries, names }
    }

    fn entry(&self, name: &[u8]) -> Option<Entry> {
        let is_by_product = |part: &[u8]| BY_PRODUCTS.iter().any(|folder| folder.as_bytes() == part);
        if name.starts_with(&self.left_out) || name.split(|&byte| byte == b'/').any(is_by_product) {
            return None;
        }
        let stat = rustix::fs::statat(&self.folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let path = || self.top.join(OsStr::from_bytes(name));
        let key = key_of(name, &stat);
        let known = self.known.binary_search_by_key(&key, |record| {
            u64::from_be_bytes(*record.first_chunk().unwrap_or(&[0; 8]))
        });
        let is_folder = FileType::from_raw_mode(stat.st_mode).is_dir();
        let content = match known {
            _ if is_folder => nested(&path())?,
            Ok(index) => ContentHash(u128::from_be_bytes(*self.known[index].last_chunk()?)),
            Err(_) => ContentHash::of_file(&path())?,
        };
        let is_executable = stat.st_mode & 0o100 != 0;
        let share =
            xxh3_128([xxh3_128(name), content.0, is_executable.into()].map(u128::to_le_bytes).as_flattened());
        Some(Entry {
            content,
            share,
            key: (!is_folder && files::is_settled(&stat, self.now)).then_some(key),
            was_known: known.is_ok(),
        })
    }
}

/// A submodule, or a repository that merely lies inside. A linked work tree has gates of its own.
fn nested(folder: &Path) -> Option<ContentHash> {
    let repo = Repository::at(&folder.components().collect::<std::path::PathBuf>())
        .filter(|repo| repo.git_dir == repo.common_dir)?;
    Tree::read(&Root { path: repo.work_tree.clone(), repo: Some(repo) }, Path::new(""), None)
        .ok()
        .map(|tree| tree.hash())
}

fn key_of(name: &[u8], stat: &Stat) -> u64 {
    xxh3_64(name) ^ files::stamp(stat).0
}

fn split(names: &[u8]) -> impl Iterator<Item = &[u8]> {
    names.split(|&byte| byte == 0).filter(|name| !name.is_empty())
}

/// Git knows nothing of a project in an ignored folder, such as one below a repository of dotfiles.
fn is_ignored(project: &Path, repo: &Repository) -> bool {
    project != repo.work_tree && repo.ignored(&[project.to_owned()]).is_ok_and(|ignored| !ignored.is_empty())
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
