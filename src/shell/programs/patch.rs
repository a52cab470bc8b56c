//! patch, and the files that a unified diff names.

use super::call::ProgramCall;
use crate::shell::{WriteKind, text};

pub fn patch(call: &mut ProgramCall) {
    let options =
        call.options(["p", "strip", "i", "input", "o", "output", "d", "directory", "r", "F", "B", "z", "D"]);
    if options.has(["dry-run", "C", "check"]) {
        return;
    }
    if let Some(folder) = options.value(["d", "directory"]) {
        call.enter(folder);
    }
    match options.value(["o", "output"]).or(options.first()) {
        Some(target) => call.output(target),
        None => {
            let diff = call.read(&options.values(["i", "input"]));
            apply_diff(call, &diff, options.value(["p", "strip"]).and_then(|count| count.parse().ok()));
        }
    }
}

/// Writes the files that a diff names, less `strip` leading folders; failing that, the current folder.
pub fn apply_diff(call: &mut ProgramCall, diff: &str, strip: Option<usize>) {
    let names = match strip {
        Some(strip) if text::is_known(diff) => files_named(diff, strip),
        _ => Vec::new(),
    };
    if names.is_empty() {
        call.write(".", WriteKind::Within);
    }
    names.iter().for_each(|name| call.write(name, WriteKind::File));
}

fn files_named(diff: &str, strip: usize) -> Vec<&str> {
    let headers = diff.lines().zip(diff.lines().skip(1));
    let named = headers.filter_map(|(old, new)| {
        let old = old.strip_prefix("--- ")?;
        let new = new.strip_prefix("+++ ")?;
        let dated = if new.starts_with("/dev/null") { old } else { new };
        dated.split('\t').next()?.splitn(strip.saturating_add(1), '/').last()
    });
    named.collect()
}
