//! The hashes of files that were read before, by a key that changes whenever the file does.

use std::path::Path;

use super::ContentHash;
use crate::sys::files;

const KEY_BYTES: usize = 8;
const RECORD_BYTES: usize = KEY_BYTES + 16;
const MOST_BYTES: u64 = 1 << 28;

/// Sorted records, each a key and then a hash. The cache only saves time, so its faults are ignored.
#[derive(Default)]
pub struct HashCache(Vec<u8>);

impl HashCache {
    pub fn read(path: &Path) -> Self {
        Self(files::read_up_to(path, MOST_BYTES).unwrap_or_default())
    }

    pub fn get(&self, key: u64) -> Option<ContentHash> {
        let records = self.0.as_chunks::<RECORD_BYTES>().0;
        let key_of = |record: &[u8; RECORD_BYTES]| record.first_chunk().copied().map(u64::from_be_bytes);
        let index = records.binary_search_by_key(&Some(key), key_of).ok()?;
        Some(ContentHash(u128::from_be_bytes(*records[index].last_chunk()?)))
    }

    pub fn write(path: &Path, hashes: impl Iterator<Item = (u64, ContentHash)>) {
        let mut records: Vec<_> = hashes.map(|(key, hash)| record(key, hash)).collect();
        records.sort_unstable();
        files::create_private_parent(path).and_then(|()| files::replace(path, records.as_flattened())).ok();
    }
}

fn record(key: u64, hash: ContentHash) -> [u8; RECORD_BYTES] {
    let mut record = [0; RECORD_BYTES];
    record[..KEY_BYTES].copy_from_slice(&key.to_be_bytes());
    record[KEY_BYTES..].copy_from_slice(&hash.0.to_be_bytes());
    record
}
