//! Each file's version in a tree at one time, kept to compare with later.

use fnv::FnvHashMap;

use super::{ContentHash, Tree};

const VERSION_BYTES: usize = 16;

/// For each file its name, a zero byte and its version. Names are relative to the project's root.
#[derive(Default, PartialEq)]
pub struct Snapshot(pub Vec<u8>);

/// A file that differs between two snapshots. `None` stands for one that is not there.
pub struct Difference<'a> {
    pub name: &'a [u8],
    pub old: Option<ContentHash>,
    pub new: Option<ContentHash>,
}

impl Snapshot {
    pub fn of(tree: &Tree) -> Self {
        let mut snapshot = Self::default();
        tree.versions(&mut |name, version| snapshot.push(name, version));
        snapshot
    }

    /// The same, but these files had some content that is not known.
    pub fn doubting(&self, names: &[Vec<u8>]) -> Self {
        let mut files: FnvHashMap<_, _> = self.files().collect();
        files.extend(names.iter().map(|name| (&name[..], ContentHash::default())));
        let mut snapshot = Self::default();
        files.into_iter().for_each(|(name, version)| snapshot.push(name, version));
        snapshot
    }

    pub fn files(&self) -> impl Iterator<Item = (&[u8], ContentHash)> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (name, after) = rest.split_at(memchr::memchr(0, rest)?);
            let (version, after) = after[1..].split_first_chunk::<VERSION_BYTES>()?;
            rest = after;
            Some((name, ContentHash(u128::from_le_bytes(*version))))
        })
    }

    pub fn differences<'a>(&'a self, later: &'a Self) -> Vec<Difference<'a>> {
        // Both list most files in the same order, so few need looking up.
        let mut unmatched = FnvHashMap::<_, [Option<ContentHash>; 2]>::default();
        let (mut olds, mut news) = (self.files().peekable(), later.files().peekable());
        loop {
            let side = match (olds.peek(), news.peek()) {
                (None, None) => break,
                (old, new) if old == new => {
                    olds.next();
                    news.next();
                    continue;
                }
                (Some(old), Some(new)) => usize::from(new < old),
                (old, _) => usize::from(old.is_none()),
            };
            if let Some((name, version)) = [&mut olds, &mut news][side].next() {
                unmatched.entry(name).or_default()[side] = Some(version);
            }
        }
        let differing = unmatched.into_iter().filter(|(_, [old, new])| old != new);
        differing.map(|(name, [old, new])| Difference { name, old, new }).collect()
    }

    fn push(&mut self, name: &[u8], version: ContentHash) {
        self.0.extend_from_slice(name);
        self.0.push(0);
        self.0.extend_from_slice(&version.0.to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn the_differences_do_not_depend_on_the_order_of_files() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [(old, old_files), (new, new_files)] = [(); 2].map(|()| {
                let files: BTreeMap<_, _> =
                    (0..8).map(|_| ([rng.u8(1..9)], ContentHash(rng.u128(..2)))).collect();
                let mut listed = Vec::from_iter(&files);
                rng.shuffle(&mut listed[files.len() / 2..]);
                let mut snapshot = Snapshot::default();
                listed.into_iter().for_each(|(name, version)| snapshot.push(name, *version));
                (snapshot, files)
            });
            let expected = (1..9).filter(|name| old_files.get(&[*name]) != new_files.get(&[*name]));
            let found = old.differences(&new).into_iter().map(|difference| difference.name[0]);
            assert_eq!(BTreeSet::from_iter(found), BTreeSet::from_iter(expected));
        }
    }
}
