//! Programs that pass lines on. They are followed because the lines may be paths or commands.

use super::call::ProgramCall;
use super::reads;
use crate::shell::disk::{PathChange, PathKind};
use crate::shell::machine::ShellStatus;
use crate::shell::options::Options;
use crate::shell::search::NameFilter;
use crate::shell::text::{self, ANYTHING, SOME_NAME};
use crate::shell::{WriteKind, pattern};

const MAX_SEARCHED_FILES: usize = 100;

pub fn cat(call: &mut ProgramCall) {
    let options = call.options([]);
    if options.has(["n", "b", "A", "e", "t", "v"]) {
        call.print(ANYTHING);
    } else if options.operands.is_empty() || call.output_matters() {
        let content = call.read(&options.operands);
        call.print(&content);
    }
}

pub fn tee(call: &mut ProgramCall) {
    let options = call.options([]);
    let content = call.read(&[]);
    for name in &options.operands {
        call.write(name, WriteKind::File);
        if let Some(path) = call.path(name)
            && call.machine.budget.affords_bytes(content.len())
        {
            let appends = options.has(["a", "append"]);
            call.machine.recorder.note_text(&path, &content, appends);
            let earlier = if appends { "…\n" } else { "" };
            call.machine.disk.put(&path, PathChange::File(format!("{earlier}{content}")));
        }
    }
    call.print(&content);
}

/// Prints what `edit` makes of the lines of `files`. It gives `None` if it cannot tell.
pub fn rewrite(call: &mut ProgramCall, files: &[&str], edit: impl FnOnce(Vec<&str>) -> Option<Vec<String>>) {
    if call.output_matters() {
        let content = call.read(files);
        match edit(content.lines().collect()) {
            Some(lines) => lines.iter().for_each(|line| call.print_line(line)),
            None => call.print(ANYTHING),
        }
    }
}

fn owned(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|&line| line.to_owned()).collect()
}

/// `head` and `tail`.
pub fn head_or_tail(call: &mut ProgramCall) {
    let options = call.options(["n", "lines", "c", "bytes"]);
    let count =
        options.value(["n", "lines"]).or_else(|| call.args.first()?.strip_prefix('-')).unwrap_or("10");
    let is_head = call.name == "head";
    rewrite(call, &options.operands, |lines| {
        if options.has(["c", "bytes"]) {
            return None;
        }
        let number = count.parse::<usize>().ok()?;
        let range = match (is_head, count.starts_with('+')) {
            (true, _) => 0..number.min(lines.len()),
            (false, true) => number.saturating_sub(1).min(lines.len())..lines.len(),
            (false, false) => lines.len().saturating_sub(number)..lines.len(),
        };
        Some(owned(&lines[range]))
    });
}

/// `sort` and `uniq`.
pub fn sort(call: &mut ProgramCall) {
    let is_sort = call.name == "sort";
    let options = if is_sort {
        call.options(["o", "output", "k", "key", "t", "field-separator", "S", "T"])
    } else {
        call.options(["f", "s", "w"])
    };
    let target = if is_sort { options.value(["o", "output"]) } else { options.operands.get(1).copied() };
    if let Some(target) = target {
        return call.output(target);
    }
    rewrite(call, &options.operands, |mut lines| {
        if is_sort {
            lines.sort_unstable();
        }
        if options.has(["r", "reverse"]) {
            lines.reverse();
        }
        (!options.has(["c", "count"])).then(|| owned(&lines))
    });
}

pub fn cut(call: &mut ProgramCall) {
    let options = call.options(["d", "delimiter", "f", "fields", "c", "b"]);
    rewrite(call, &options.operands, |lines| {
        let separator = options.value(["d", "delimiter"]).unwrap_or("\t");
        let fields = options.value(["f", "fields"])?;
        let first = fields.trim_end_matches('-').parse::<usize>().ok()?.checked_sub(1)?;
        let count = if fields.ends_with('-') { usize::MAX } else { 1 };
        let select = |line: &&str| match line.contains(separator) {
            true => line.split(separator).skip(first).take(count).collect::<Vec<_>>().join(separator),
            false => (*line).to_owned(),
        };
        Some(lines.iter().map(select).collect())
    });
}

pub fn tr(call: &mut ProgramCall) {
    let options = call.options([]);
    let sets: Vec<_> = options.operands.iter().map(|set| text::unescaped(set)).collect();
    let content = call.read(&[]);
    call.print(&match &sets[..] {
        _ if options.has(["c", "C", "s"]) || sets.iter().any(|set| set.len() != 1) => ANYTHING.to_owned(),
        [from, to] => content.replace(from, to),
        [deleted] => content.replace(deleted, ""),
        _ => ANYTHING.to_owned(),
    });
}

/// `grep`, `rg` and their kin.
pub fn grep(call: &mut ProgramCall) {
    let is_grep = call.name.ends_with("grep");
    let options = if is_grep {
        call.options([
            "e",
            "regexp",
            "f",
            "file",
            "m",
            "max-count",
            "A",
            "B",
            "C",
            "d",
            "D",
            "include",
            "exclude",
            "exclude-dir",
        ])
    } else {
        call.options([
            "e",
            "regexp",
            "f",
            "file",
            "m",
            "max-count",
            "A",
            "B",
            "C",
            "g",
            "glob",
            "iglob",
            "t",
            "type",
            "T",
            "type-not",
            "r",
            "replace",
            "j",
            "M",
            "E",
            "max-depth",
            "pre",
            "sort",
        ])
    };
    call.status = ShellStatus::Either;
    if options.has(["pre"]) {
        return call.may_do_anything();
    }
    let has_pattern_operand = !options.has(["e", "regexp", "f", "file", "files"]);
    let files = options.after(usize::from(has_pattern_operand));
    let patterns =
        if has_pattern_operand { Vec::from_iter(options.first()) } else { options.values(["e", "regexp"]) };
    if !options.has(["l", "L", "files-with-matches", "files-without-match", "files"]) {
        return rewrite(call, files, |lines| matching_lines(&lines, &patterns, &options));
    }
    if call.output_matters() {
        let may_match = |content: &str| {
            let lines = matching_lines(&content.lines().collect::<Vec<_>>(), &patterns, &options);
            options.has(["L", "files-without-match"]) || lines.is_none_or(|lines| !lines.is_empty())
        };
        let filter = match call.name {
            "rg" => reads::ripgrep_filter(&options),
            _ => reads::grep_filter(&options),
        };
        for &start in if files.is_empty() { &["."] } else { files } {
            let names = matching_files(call, start, &filter, may_match);
            names
                .unwrap_or_else(|| vec![text::joined(start, SOME_NAME)])
                .iter()
                .for_each(|name| call.print_line(name));
        }
    }
}

/// The files at or below `start` whose content may match; `None` when there are too many to read.
fn matching_files(
    call: &mut ProgramCall,
    start: &str,
    filter: &NameFilter,
    may_match: impl Fn(&str) -> bool,
) -> Option<Vec<String>> {
    let mut open = vec![start.to_owned()];
    let mut found = Vec::new();
    for _ in 0..MAX_SEARCHED_FILES {
        let Some(name) = open.pop() else { return Some(found) };
        match call.kind(&name) {
            PathKind::Missing => {}
            PathKind::Folder => {
                let entries = call.list(&name)?.into_iter();
                let searched = entries.filter(|(entry, kind)| entry != ".git" && *kind != PathKind::Link);
                let paths = searched.map(|(entry, kind)| (text::joined(&name, &entry), kind));
                let admitted = paths.filter(|(path, kind)| match kind {
                    PathKind::Folder => filter.enters(path),
                    _ => filter.takes(path),
                });
                open.extend(admitted.map(|(path, _)| path));
            }
            _ => found.extend(may_match(&call.read(&[&name])).then_some(name)),
        }
    }
    None
}

/// The lines that `grep` may let through: those that it cannot be shown to drop.
fn matching_lines(lines: &[&str], patterns: &[&str], options: &Options) -> Option<Vec<String>> {
    let changes_lines = options.has(["o", "c", "n", "b", "A", "B", "C", "H", "only-matching", "count"]);
    if (changes_lines && !options.has(["l", "files-with-matches"]))
        || patterns.is_empty()
        || patterns.len() > 16
    {
        return None;
    }
    let is_inverted = options.has(["v", "invert-match"]);
    let folded = |text: &str| match options.has(["i", "ignore-case", "S", "smart-case"]) {
        true => text.to_lowercase(),
        false => text.to_owned(),
    };
    let hides_choice = |regex: &&str| {
        let bars = regex.matches('|').count();
        regex.contains('\n') || bars >= 16 || (bars > 0 && regex.contains(['(', '[']))
    };
    let has_hidden_choice = patterns.iter().any(hides_choice);
    let glob = |regex: &str| {
        let regex = folded(regex.trim_end_matches('\\'));
        // Whatever else a pattern asks for, a line must hold the plain text that it starts with.
        let loose = || (!is_inverted && !has_hidden_choice).then(|| pattern::from_regex_start(&regex));
        if options.has(["F"]) {
            return loose();
        }
        pattern::from_regex(&if options.has(["x"]) { format!("^{regex}$") } else { regex.clone() })
            .or_else(loose)
    };
    let globs: Option<Vec<_>> = patterns.iter().flat_map(|regex| regex.splitn(16, '|')).map(glob).collect();
    // With these options the globs match more lines than grep does, so they cannot show that `-v` drops one.
    let is_loose = options.has(["w", "S", "smart-case"]);
    let is_usable = !(is_loose && is_inverted);
    let globs = globs.filter(|globs| is_usable && globs.iter().all(|glob| text::is_known(glob)));
    let passes = |line: &&str| match &globs {
        Some(globs) if text::is_known(line) => {
            let line = folded(line);
            globs.iter().any(|glob| pattern::matches(glob, &line)) != is_inverted
        }
        _ => true,
    };
    Some(lines.iter().copied().filter(passes).map(str::to_owned).collect())
}
