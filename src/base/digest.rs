//! A short fingerprint, for keys that are stored.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(pub u64);

impl Digest {
    /// It follows `Hash`, which a new Rust may change. Use it where a changed key costs only a cache or a count.
    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// For names of files, which must not depend on how the standard library hashes a type.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(bytes);
        Self(hasher.finish())
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}
