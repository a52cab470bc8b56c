//! Copying one folder's content into another that exists, file by file.

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::text;

/// The most entries that are followed one by one.
const MAX_ENTRIES: usize = 200;

/// Notes each write of copying what `source` holds into `target`. With `deletes`, what `source` lacks is removed.
/// If the files cannot all be named, it notes nothing and says so.
pub fn merge(call: &mut ProgramCall, source: &str, target: &str, deletes: bool) -> bool {
    let is_certain = |name: &str| {
        let is_untouched = call.path(name).is_some_and(|path| call.machine.disk.is_untouched(&path));
        is_untouched && call.kind(name) == PathKind::Folder
    };
    if !is_certain(source) || !is_certain(target) {
        return false;
    }
    let Some(writes) = writes(call, source, target, deletes) else { return false };
    writes.into_iter().for_each(|(name, kind)| call.write(&name, kind));
    true
}

fn writes(call: &ProgramCall, source: &str, target: &str, deletes: bool) -> Option<Vec<(String, WriteKind)>> {
    let mut writes = Vec::new();
    let mut waiting = vec![(source.to_owned(), target.to_owned())];
    let mut room = MAX_ENTRIES;
    while let Some((source, target)) = waiting.pop() {
        let entries = call.list(&source)?;
        if deletes {
            let extra = call.list(&target)?.into_keys().filter(|name| !entries.contains_key(name));
            writes.extend(extra.map(|name| (text::joined(&target, &name), WriteKind::Remove)));
        }
        room = room.checked_sub(entries.len())?;
        for (name, kind) in entries {
            let copy = text::joined(&target, &name);
            if kind != PathKind::Folder {
                writes.push((copy, WriteKind::File));
                continue;
            }
            if call.kind(&copy) != PathKind::Folder {
                writes.push((copy.clone(), WriteKind::Folder));
            }
            waiting.push((text::joined(&source, &name), copy));
        }
    }
    Some(writes).filter(|writes| writes.len() <= MAX_ENTRIES)
}
