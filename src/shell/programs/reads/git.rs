//! The content that git shows. What it only hashes, stores or compares in silence is not read.

use std::path::PathBuf;

use super::{ProgramCall, names, searches};
use crate::shell::disk::PathKind;
use crate::shell::options::{GivenOption, Options};
use crate::shell::search::GitSelection;
use crate::shell::{Extent, Read, Repo, Search, text};

/// Limits how far back a log is followed that has no limit of its own.
const MOST_COMMITS: &str = "--max-count=200";

/// Notes what the subcommand `verb` reads.
pub fn of_git(call: &mut ProgramCall, verb: &str, args: &[&str]) {
    match verb {
        "diff" | "log" | "show" => changes(call, verb, args),
        "grep" => grep(call, args),
        "cat-file" => {
            let options = Options::parse(args, []);
            if options.has(["batch"]) {
                call.lines_of(&["-"]).iter().for_each(|name| object(call, name));
            } else if !options.has(["e", "t", "s"]) {
                options.operands.iter().for_each(|name| object(call, name));
            }
        }
        "blame" | "annotate" => {
            let options = Options::parse(args, names("L S contents date since ignore-rev ignore-revs-file"));
            options.operands.last().iter().for_each(|name| stored(call, name));
        }
        "archive" => {
            let options = Options::parse(args, names("o output format prefix remote add-file"));
            call.read_files(options.values(["add-file"]));
            if options.first().is_some() && !options.has(["remote"]) {
                selected(call, listing(&[], options.after(1)), Search::default());
            }
        }
        "commit" | "tag" | "notes" => {
            call.read_files(Options::parse(args, names("F file m message")).values(["F", "file"]))
        }
        "config" => call.read_files(Options::parse(args, ["f", "file"]).values(["f", "file"])),
        _ => {}
    }
}

/// `diff`, `log` and `show`.
fn changes(call: &mut ProgramCall, verb: &str, args: &[&str]) {
    let valued = names("n max-count skip S G L grep author since until after before output diff-filter");
    let options = Options::with_attached(args, valued, names("U M C B"));
    let before_paths = &options.operands[..options.dashes.unwrap_or(options.operands.len())];
    let objects: Vec<_> = before_paths.iter().filter(|name| file_of_object(name).is_some()).collect();
    if verb == "show" {
        objects.iter().for_each(|name| object(call, name));
    }
    for range in options.values(["L"]) {
        stored(call, range.rsplit(':').next().unwrap_or(range));
    }
    if !shows_patch(verb, &options) {
        return;
    }
    let compares_outside = verb == "diff" && options.operands.iter().any(|name| is_outside(call, name));
    if options.has(["no-index"]) || compares_outside {
        options.operands.iter().for_each(|name| call.read_tree(name, name, &Search::default()));
    } else if !objects.is_empty() {
        objects.iter().for_each(|name| object(call, name));
    } else {
        let mut listing = match verb {
            "diff" => vec!["diff", "--numstat"],
            "log" => vec!["log", "--name-only", "--format=", "--no-show-signature", MOST_COMMITS],
            _ => vec!["show", "--name-only", "--format=", "--no-show-signature"],
        };
        listing.extend(["-z", "--no-ext-diff", "--no-textconv"]);
        let mut listing: Vec<_> = listing.into_iter().map(str::to_owned).collect();
        listing.extend(options.given().iter().filter_map(selecting));
        // A count such as `-12` is one option, and no bundle.
        let is_count = |arg: &&&str| arg.strip_prefix('-').is_some_and(|count| count.parse::<u32>().is_ok());
        listing.extend(args.iter().filter(is_count).map(|&count| count.to_owned()));
        listing.extend(before_paths.iter().map(|&name| name.to_owned()));
        listing.extend(options.dashes.map(|_| "--".to_owned()));
        listing.extend(options.after(before_paths.len()).iter().map(|&name| name.to_owned()));
        selected(call, listing, Search::default());
    }
}

/// Whether `name` is a file that the work tree does not hold, which makes `diff` compare files as they are.
fn is_outside(call: &ProgramCall, name: &str) -> bool {
    let is_inside = |path: PathBuf| root(call).is_some_and(|root| path.starts_with(root));
    call.entry_kind(name) == PathKind::File && !call.entry(name).is_some_and(is_inside)
}

fn shows_patch(verb: &str, options: &Options) -> bool {
    let asks = options.has(names("p u patch U unified patch-with-stat"));
    let summarises = options.has(names("stat numstat shortstat dirstat summary compact-summary raw check"));
    let is_silent = options.has(names("s no-patch quiet name-only name-status"));
    !is_silent && (asks || (verb != "log" && !summarises))
}

/// An option in its full spelling, if it only chooses commits or files. No other is passed on to git.
fn selecting(option: &GivenOption) -> Option<String> {
    let GivenOption { dashes, name, value } = *option;
    match (name, value) {
        ("cached" | "staged" | "all" | "branches" | "first-parent" | "no-merges" | "follow", None)
        | ("merge-base" | "reverse", None) => Some(format!("--{name}")),
        ("n" | "S" | "G", Some(value)) if !value.is_empty() => Some(format!("{dashes}{name}{value}")),
        ("max-count" | "skip" | "grep" | "author" | "since" | "until" | "after" | "before", Some(value))
        | ("diff-filter", Some(value)) => Some(format!("--{name}={value}")),
        _ => None,
    }
}

/// A search of an older revision is judged by what the files hold now.
fn grep(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::parse(args, names("e f A B C m max-count max-depth threads"));
    let (lines, operands) =
        searches::pattern_and_paths(call, &options, searches::grep_syntax("grep", &options));
    if !searches::prints_lines(call, &options, &lines) || options.has(["L", "name-only", "and", "not"]) {
        return;
    }
    let is_path = |name: &&str| name.contains(['*', ':']) || call.kind(name).exists();
    let paths: Vec<_> = match options.dashes.filter(|&count| count > 0) {
        Some(count) => options.after(count).to_vec(),
        None => operands.iter().copied().filter(is_path).collect(),
    };
    let takes_ignored = options.has(["no-exclude-standard"])
        || (options.has(["no-index"]) && !options.has(["exclude-standard"]));
    let flags: &[&str] = match options.has(["untracked", "no-index"]) {
        true if takes_ignored => &["--cached", "--others"],
        true => &["--cached", "--others", "--exclude-standard"],
        false => &[],
    };
    selected(call, listing(flags, &paths), Search { lines: Some(Box::new(lines)), ..Search::default() });
}

fn listing(flags: &[&str], pathspecs: &[&str]) -> Vec<String> {
    let words = [&["ls-files", "-z", "--full-name"], flags, &["--"], pathspecs].concat();
    words.into_iter().map(str::to_owned).collect()
}

/// Notes a search of those files in the work tree that git lists when it is given `args`.
fn selected(call: &mut ProgramCall, args: Vec<String>, search: Search) {
    if let Some(root) = root(call)
        && let Some(cwd) = call.scope.cwd.as_deref()
        && args.iter().all(|arg| text::is_known(arg))
    {
        let git = Some(GitSelection { cwd: cwd.to_owned(), args });
        call.note_read(&root, Extent::Searched(Search { git, spelling: Some(String::new()), ..search }));
    }
}

fn root(call: &ProgramCall) -> Option<String> {
    match call.machine.disk.repo_holding(call.scope.cwd.as_deref()?) {
        Repo::WorkTree(root) => Some(root.display().to_string()),
        _ => None,
    }
}

/// The path in `REV:FILE`, `:FILE` or `:2:FILE`.
fn file_of_object(name: &str) -> Option<&str> {
    let is_pathspec = [":!", ":^", ":(", ":/"].iter().any(|magic| name.starts_with(magic));
    name.rsplit_once(':').map(|(_, file)| file).filter(|_| !is_pathspec)
}

/// Notes the read of an object's name. Its path starts at the root, unless it starts with `./` or `../`.
fn object(call: &mut ProgramCall, name: &str) {
    let Some(file) = file_of_object(name) else { return };
    if file.starts_with("./") || file.starts_with("../") {
        stored(call, file);
    } else if let Some(root) = root(call) {
        stored(call, &text::joined(&root, file));
    }
}

/// Of a folder git shows only the names, and of a link where it points.
fn stored(call: &mut ProgramCall, name: &str) {
    if let Some(path) = call.entry(name)
        && call.entry_kind(name) != PathKind::Folder
    {
        call.machine.recorder.note_read(Read { path, link: None, extent: Extent::Stored }, None);
    }
}
