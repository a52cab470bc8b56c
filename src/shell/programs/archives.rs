//! Archivers and compressors.

use std::path::Path;

use super::call::ProgramCall;
use super::{files, tar_members};
use crate::shell::disk::PathKind;
use crate::shell::options::{Names, Options, borrowed};
use crate::shell::text::{self, ANYTHING};
use crate::shell::{WriteKind, budget};

pub const TAR_VALUED: [&str; 13] = [
    "f",
    "file",
    "C",
    "directory",
    "T",
    "files-from",
    "X",
    "exclude-from",
    "I",
    "b",
    "exclude",
    "strip-components",
    "transform",
];

pub fn tar(call: &mut ProgramCall) {
    let args = dashed(call.args);
    let options = call.adopt(Options::parse(&borrowed(&args), TAR_VALUED));
    call.only_reads = options.has(["t", "list"]);
    call.print(ANYTHING);
    if options.has(["to-command", "I", "use-compress-program"]) {
        call.may_do_anything();
    }
    if options.has(["c", "create", "r", "append", "u", "update", "A", "delete"]) {
        call.output(options.value(["f", "file"]).unwrap_or("-"));
    }
    let archive = options.value(["f", "file"]).and_then(|name| call.path(name));
    options.values(["C", "directory"]).iter().for_each(|folder| call.enter(folder));
    if options.has(["x", "extract", "get"]) && !options.has(["O", "to-stdout"]) {
        if let Some(names) = archive.and_then(|archive| extracted_files(call, &options, &archive)) {
            for name in names {
                call.make_folders(text::dir_name(&name));
                call.write(&name, WriteKind::File);
            }
            return;
        }
        let members =
            if options.has(["strip-components", "transform"]) { &["."] } else { options.paths_after(0) };
        members.iter().for_each(|member| call.change_matching(member));
    } else if options.has(["remove-files"]) {
        options.operands.iter().for_each(|name| call.write(name, WriteKind::Remove));
    }
}

/// The files that are extracted from `archive`, if they can all be named.
fn extracted_files(call: &ProgramCall, options: &Options, archive: &Path) -> Option<Vec<String>> {
    let is_plain = |name: &str| {
        matches!(name, "x" | "extract" | "f" | "file" | "v" | "p" | "C" | "directory" | "strip-components")
    };
    let is_followed = options.given().iter().all(|option| is_plain(option.name))
        && call.machine.disk.is_untouched(archive)
        && call.machine.budget.affords(budget::PROCESS);
    let mut names = is_followed.then(|| tar_members::files_in(archive))??;
    let is_wanted = |name: &String| options.operands.iter().any(|member| Path::new(name).starts_with(member));
    names.retain(|name| options.operands.is_empty() || is_wanted(name));
    let stripped: usize = options.value(["strip-components"]).unwrap_or("0").parse().ok()?;
    let shortened = |name: &String| {
        let rest = name.trim_start_matches('/').splitn(stripped.saturating_add(1), '/').nth(stripped)?;
        Some(rest.to_owned())
    };
    Some(names.iter().filter_map(shortened).collect()).filter(|names: &Vec<_>| !names.is_empty())
}

/// Rewrites the old style, `tar cfz a.tgz`, in which the values follow all the letters.
pub fn dashed(args: &[&str]) -> Vec<String> {
    let mut args = args.iter().map(|&arg| arg.to_owned()).peekable();
    let mut rewritten = Vec::new();
    for letter in args.next_if(|first| !first.starts_with('-')).unwrap_or_default().chars() {
        rewritten.push(format!("-{letter}"));
        rewritten.extend(args.next_if(|_| TAR_VALUED.includes(&letter.to_string())));
    }
    rewritten.into_iter().chain(args).collect()
}

pub fn zip(call: &mut ProgramCall) {
    let options = call.options(["b", "n", "t", "P", "O", "out", "x", "i"]);
    // `-sf` only shows the files.
    if call.args.contains(&"-sf") {
        return;
    }
    let Some(archive) = options.value(["O", "out"]).or(options.first()) else { return };
    let is_complete = archive == "-" || text::base_name(archive).contains('.');
    call.output(&if is_complete { archive.to_owned() } else { format!("{archive}.zip") });
    if options.has(["m", "move"]) {
        options.after(1).iter().for_each(|name| call.write(name, WriteKind::Remove));
    }
}

pub fn unzip(call: &mut ProgramCall) {
    let options = call.options(["d", "P"]);
    call.print(ANYTHING);
    call.only_reads = options.has(["l", "t", "p", "c", "v", "z", "Z"]);
    if !call.only_reads && options.first().is_some() {
        call.write(options.value(["d"]).unwrap_or("."), WriteKind::Within);
    }
}

/// `gzip`, `gunzip` and their kin, which replace each file with its packed or unpacked form.
pub fn compress(call: &mut ProgramCall) {
    let options = call.options(["S", "suffix", "o", "T"]);
    if options.has(["c", "stdout", "to-stdout", "l", "list", "t", "test"]) {
        return call.only_reports();
    }
    let unpacks = call.name.contains("un") || options.has(["d", "decompress", "uncompress"]);
    let extension = match call.name {
        "gzip" => "gz",
        "bzip2" => "bz2",
        "zstd" => "zst",
        other => other,
    };
    for &name in options.operands.iter().filter(|&&name| name != "-") {
        if call.kind(name) == PathKind::Folder || call.is_unmatched(name) {
            call.change(name);
            continue;
        }
        let result = if unpacks { files::stem(name) } else { format!("{name}.{extension}") };
        call.output(options.value(["o"]).unwrap_or(&result));
        if options.has(["rm"]) || !(options.has(["k", "keep"]) || call.name.ends_with("zstd")) {
            call.write(name, WriteKind::Remove);
        }
    }
}
