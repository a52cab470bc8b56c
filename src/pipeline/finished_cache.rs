//! Remembers which `state.json` files, exactly as they are now, belong to finished runs.
//! The cache is only ever a short cut: losing it changes no verdict.

use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::time::Time;
use crate::sys::file_info::FileInfo;
use crate::sys::files;

pub struct FinishedCache {
    path: Option<PathBuf>,
    /// Sorted.
    stored: Vec<u8>,
    current: Vec<[u8; 8]>,
    learned: bool,
}

impl FinishedCache {
    pub fn open(records: Option<&Path>, specs: &Path) -> Self {
        let name = || format!("finished-v1-{}", Digest::of_bytes(specs.as_os_str().as_encoded_bytes()));
        let path = records.map(|records| records.join(name()));
        let stored = path.as_deref().and_then(|path| files::read(path).ok()).unwrap_or_default();
        Self { path, current: Vec::with_capacity(stored.len() / 8), stored, learned: false }
    }

    pub fn knows(&mut self, file: &FileInfo) -> bool {
        let key = key(file);
        let known = self.stored.as_chunks().0.binary_search(&key).is_ok();
        if known {
            self.current.push(key);
        }
        known
    }

    pub fn learn(&mut self, file: &FileInfo, now: Time) {
        // A link's own times say nothing about the file behind it.
        if file.is_settled(now) && file.is_file() {
            self.current.push(key(file));
            self.learned = true;
        }
    }

    pub fn save(mut self) {
        if let Some(path) = self.path
            && self.learned
        {
            self.current.sort_unstable();
            files::create_private_parent(&path)
                .and_then(|()| files::replace(&path, self.current.as_flattened()))
                .ok();
        }
    }
}

fn key(file: &FileInfo) -> [u8; 8] {
    file.stamp().0.to_be_bytes()
}
