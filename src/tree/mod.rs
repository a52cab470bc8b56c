//! The content of a work tree: a hash for each of its tracked and unignored files.

mod hash_cache;
mod reader;
mod snapshot;
mod tracked;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128, xxh3_128_with_seed};

pub use self::reader::{BY_PRODUCTS, repository_of};
pub use self::snapshot::Snapshot;
use crate::config::Check;
use crate::sys::files;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    pub fn of(content: &[u8]) -> Self {
        Self(xxh3_128(content))
    }

    /// The version of an executable file with this content.
    pub fn as_executable(self) -> Self {
        Self(xxh3_128_with_seed(&self.0.to_le_bytes(), 1))
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        if let Ok(target) = path.read_link() {
            return Some(Self::of(target.as_os_str().as_encoded_bytes()));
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

pub struct Tree {
    listings: Vec<Listing>,
    /// The project's folder in the work tree.
    project: PathBuf,
}

struct Listing {
    /// Relative to the work tree. Each ends in a zero byte.
    names: Vec<u8>,
    /// One for each name; `None` for what is gone or left out.
    entries: Vec<Option<Entry>>,
}

struct Entry {
    content: ContentHash,
    is_executable: bool,
    /// `None` for a file so young that it could change again within the same tick of its clock.
    key: Option<u64>,
    /// What reading it took, in bytes; none if its hash was cached.
    cost: u64,
    /// The files of a submodule, or of a repository that merely lies inside.
    nested: Option<Box<Tree>>,
}

impl Tree {
    pub fn hash(&self) -> ContentHash {
        self.hash_of(&|_| true)
    }

    /// The content that `check` depends on. If its paths match nothing, that may be anything.
    pub fn hash_for(&self, check: &Check) -> ContentHash {
        let own = self.hash_of_files(check);
        if own == ContentHash::default() { self.hash() } else { own }
    }

    /// The content of the files that its paths match.
    pub fn hash_of_files(&self, check: &Check) -> ContentHash {
        self.hash_of(&|name| check.depends_on(name))
    }

    pub fn has_files_for(&self, check: &Check) -> bool {
        let mut is_found = false;
        self.versions(&mut |name, _| is_found = is_found || check.depends_on(name));
        is_found
    }

    /// The `wanted` files in the project, those of submodules too.
    pub fn files(&self, wanted: &dyn Fn(&str) -> bool) -> BTreeMap<String, ContentHash> {
        let mut selected = BTreeMap::new();
        self.visit(&mut |name, entry| {
            if let Ok(name) = str::from_utf8(name)
                && !name.starts_with("../")
                && entry.nested.is_none()
                && wanted(name)
            {
                selected.insert(name.to_owned(), entry.content);
            }
        });
        selected
    }

    /// A sum, so that it does not matter whether a file is listed as tracked or not.
    fn hash_of(&self, wanted: &dyn Fn(&[u8]) -> bool) -> ContentHash {
        let mut sum = 0_u128;
        self.versions(&mut |name, version| {
            if wanted(name) {
                let parts = [xxh3_128(name), version.0].map(u128::to_le_bytes);
                sum = sum.wrapping_add(xxh3_128(parts.as_flattened()));
            }
        });
        ContentHash(sum)
    }

    /// Gives each file's name, and its content together with the one permission that git keeps.
    fn versions(&self, visitor: &mut dyn FnMut(&[u8], ContentHash)) {
        self.visit(&mut |name, entry| match entry {
            Entry { nested: Some(_), .. } => {}
            Entry { is_executable: true, .. } => visitor(name, entry.content.as_executable()),
            _ => visitor(name, entry.content),
        });
    }

    /// The names are relative to the project's folder.
    fn visit(&self, visitor: &mut dyn FnMut(&[u8], &Entry)) {
        if self.project.as_os_str().is_empty() {
            return self.visit_from_top(visitor);
        }
        self.visit_from_top(&mut |name, entry| visitor(&name_in_project(name, &self.project), entry));
    }

    fn visit_from_top(&self, visitor: &mut dyn FnMut(&[u8], &Entry)) {
        for (name, entry) in
            self.listings.iter().flat_map(|listing| split(&listing.names).zip(&listing.entries))
        {
            let Some(entry) = entry else { continue };
            let name = name.strip_suffix(b"/").unwrap_or(name);
            visitor(name, entry);
            if let Some(nested) = &entry.nested {
                nested.visit_from_top(&mut |inner, entry| visitor(&[name, inner].join(&b'/'), entry));
            }
        }
    }
}

/// The way from the folder `project` to the file `name`. Both are relative to the work tree.
pub fn name_in_project(name: &[u8], project: &Path) -> Vec<u8> {
    let (mut rest, mut shared) = (name, 0);
    for folder in project {
        match rest.strip_prefix(folder.as_encoded_bytes()).and_then(|after| after.strip_prefix(b"/")) {
            Some(inside) => (rest, shared) = (inside, shared + 1),
            None => break,
        }
    }
    [&b"../".repeat(project.iter().count() - shared), rest].concat()
}

fn split(names: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(0, names).map(move |end| &names[std::mem::replace(&mut start, end + 1)..end])
}
