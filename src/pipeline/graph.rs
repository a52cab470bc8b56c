//! Dependencies between tasks, nodes or steps.

use std::collections::{BTreeMap, BTreeSet};

/// Orders the keys so that each follows those it depends on, and otherwise stays as early as it can.
/// Unknown dependencies count as done. The error is a cycle, with its first key repeated at the end.
pub fn order<K: Ord + Copy>(dependencies: &BTreeMap<K, Vec<K>>) -> Result<Vec<K>, Vec<K>> {
    let known = |key: &&K| dependencies.contains_key(key);
    let mut waiting: BTreeMap<K, BTreeSet<K>> = dependencies
        .iter()
        .map(|(key, needs)| (*key, needs.iter().filter(known).copied().collect()))
        .collect();
    let mut dependants = BTreeMap::<K, Vec<K>>::new();
    for (key, needs) in &waiting {
        needs.iter().for_each(|need| dependants.entry(*need).or_default().push(*key));
    }
    let mut ready: BTreeSet<K> =
        waiting.iter().filter(|(_, needs)| needs.is_empty()).map(|(key, _)| *key).collect();
    let mut ordered = Vec::new();
    while let Some(done) = ready.pop_first() {
        waiting.remove(&done);
        ordered.push(done);
        for key in dependants.remove(&done).unwrap_or_default() {
            let Some(needs) = waiting.get_mut(&key) else { continue };
            needs.remove(&done);
            if needs.is_empty() {
                ready.insert(key);
            }
        }
    }
    if waiting.is_empty() { Ok(ordered) } else { Err(cycle(&waiting)) }
}

/// A cycle among the keys that are left. Each of them waits for another, so following the waits must come
/// round.
fn cycle<K: Ord + Copy>(waiting: &BTreeMap<K, BTreeSet<K>>) -> Vec<K> {
    let mut path = Vec::new();
    let mut seen = BTreeSet::new();
    let mut next = waiting.keys().next();
    while let Some(&key) = next {
        path.push(key);
        if !seen.insert(key) {
            return path.into_iter().skip_while(|step| *step != key).collect();
        }
        next = waiting.get(&key).and_then(BTreeSet::first);
    }
    path
}
