//! The hashes of files that were read before, by a key that changes whenever the file does.

use std::path::Path;
use std::sync::OnceLock;

use fnv::FnvHashMap;

use super::ContentHash;
use crate::sys::files;

const KEY_BYTES: usize = 8;
const RECORD_BYTES: usize = KEY_BYTES + 16;
const MOST_BYTES: u64 = 1 << 28;
/// How many records are tried in order before the index is asked.
const LOOK_AHEAD: usize = 32;

/// Records of a key and then a hash, in the order in which the tree listed its files. The cache only saves
/// time, so its faults are ignored.
#[derive(Default)]
pub struct HashCache {
    bytes: Vec<u8>,
    /// Each key's place, for a reader that has lost its own.
    index: OnceLock<FnvHashMap<u64, usize>>,
}

impl HashCache {
    pub fn read(path: &Path) -> Self {
        Self { bytes: files::read_up_to(path, MOST_BYTES).unwrap_or_default(), index: OnceLock::new() }
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Looks first at `place`, which it then moves past the record that it finds.
    pub fn get(&self, key: u64, place: &mut usize) -> Option<ContentHash> {
        let records = self.bytes.as_chunks::<RECORD_BYTES>().0;
        let key_of =
            |record: &[u8; RECORD_BYTES]| record.first_chunk().map_or(0, |key| u64::from_be_bytes(*key));
        let index = || self.index.get_or_init(|| records.iter().map(key_of).zip(0..).collect());
        let mut nearby = (*place..records.len()).take(LOOK_AHEAD);
        let found = nearby.find(|at| key_of(&records[*at]) == key).or_else(|| index().get(&key).copied())?;
        *place = found + 1;
        Some(ContentHash(u128::from_be_bytes(*records[found].last_chunk()?)))
    }

    pub fn write(path: &Path, hashes: impl Iterator<Item = (u64, ContentHash)>) {
        let records: Vec<_> = hashes.map(|(key, hash)| record(key, hash)).collect();
        files::create_private_parent(path).and_then(|()| files::replace(path, records.as_flattened())).ok();
    }
}

fn record(key: u64, hash: ContentHash) -> [u8; RECORD_BYTES] {
    let mut record = [0; RECORD_BYTES];
    record[..KEY_BYTES].copy_from_slice(&key.to_be_bytes());
    record[KEY_BYTES..].copy_from_slice(&hash.0.to_be_bytes());
    record
}
