//! Programs that fetch or send files.

use super::call::ProgramCall;
use super::merges;
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::options::names;
use crate::shell::text::{self, ANYTHING};

pub fn curl(call: &mut ProgramCall) {
    let options = call.options([
        "o",
        "output",
        "output-dir",
        "D",
        "dump-header",
        "c",
        "cookie-jar",
        "trace",
        "stderr",
        "H",
        "header",
        "d",
        "data",
        "data-raw",
        "data-binary",
        "data-urlencode",
        "json",
        "X",
        "request",
        "u",
        "user",
        "A",
        "user-agent",
        "e",
        "b",
        "F",
        "form",
        "T",
        "m",
        "max-time",
        "w",
        "write-out",
        "x",
        "K",
        "C",
        "r",
        "retry",
        "connect-timeout",
    ]);
    call.print(ANYTHING);
    options
        .values(["D", "dump-header", "c", "cookie-jar", "trace", "stderr"])
        .iter()
        .for_each(|name| call.output(name));
    let mut names = options.values(["o", "output"]);
    if options.has(["O", "remote-name", "remote-name-all"]) {
        names.extend(options.operands.iter().map(|url| file_of(url)));
    }
    let folder = options.value(["output-dir"]).unwrap_or_default();
    names.iter().for_each(|name| call.output(&text::joined(folder, name)));
}

pub fn wget(call: &mut ProgramCall) {
    let options = call.options([
        "O",
        "output-document",
        "P",
        "directory-prefix",
        "o",
        "output-file",
        "a",
        "append-output",
        "T",
        "t",
        "U",
        "e",
        "i",
        "header",
    ]);
    call.print(ANYTHING);
    options
        .values(["O", "output-document", "o", "output-file", "a", "append-output"])
        .iter()
        .for_each(|name| call.output(name));
    let folder = options.value(["P", "directory-prefix"]).unwrap_or(".");
    if options.has(["r", "recursive", "m", "mirror", "i"]) {
        call.write(folder, WriteKind::Within);
    } else if !options.has(["O", "output-document", "spider"]) {
        options.operands.iter().for_each(|url| call.output(&text::joined(folder, file_of(url))));
    }
}

fn file_of(url: &str) -> &str {
    text::base_name(url.split(['?', '#']).next().unwrap_or(url))
}

/// `rsync` and `scp`.
pub fn rsync(call: &mut ProgramCall) {
    let options = if call.name == "scp" {
        call.options(["P", "i", "o", "F", "J"])
    } else {
        call.options(["e", "rsh", "f", "filter", "exclude", "include", "exclude-from", "files-from"])
    };
    let [sources @ .., target] = &options.operands[..] else { return };
    if options.has(["n", "dry-run", "list-only"]) {
        return;
    }
    let is_remote = |name: &str| name.split('/').next().is_some_and(|host| host.contains(':'));
    for source in sources {
        let is_folder = source.ends_with('/') || call.kind(source) == PathKind::Folder;
        let is_inside = !source.ends_with('/')
            && (is_folder || target.ends_with('/') || call.kind(target) == PathKind::Folder);
        let name =
            if is_inside { text::joined(target, text::base_name(source)) } else { (*target).to_owned() };
        let picks_files =
            options.has(names("f filter exclude include exclude-from files-from ignore-existing R"));
        let is_whole_folder = is_folder && options.has(["a", "archive", "r", "recursive"]) && !picks_files;
        let deletes = sources.len() == 1 && call.args.iter().any(|arg| arg.starts_with("--del"));
        let is_merged = is_whole_folder && merges::merge(call, source, &name, deletes);
        if !is_remote(target) && !is_merged {
            call.write(&name, if is_folder { WriteKind::Within } else { WriteKind::File });
        }
        if options.has(["remove-source-files"]) && !is_remote(source) {
            call.write(source, WriteKind::Remove);
        }
    }
}
