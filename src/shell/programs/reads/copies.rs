//! Programs that copy, pack or compare whole folders.

use super::{ProgramCall, names};
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::programs::archives;
use crate::shell::search::{FilterStyle, NameFilter, NameRule};
use crate::shell::{Search, text};

/// How a program goes through its sources.
#[derive(Default)]
struct Walk {
    search: Search,
    recurses: bool,
    /// Whether it follows a link that it is given, and those that it finds.
    follows_named_links: bool,
    follows_links: bool,
}

impl Walk {
    fn filtered(style: FilterStyle, rules: Vec<NameRule>) -> Self {
        let names = NameFilter { style, rules, ..NameFilter::default() };
        Self { search: Search { names, ..Search::default() }, ..Self::default() }
    }

    /// Notes the reads of `source`, which the filter knows as `spelling`.
    fn read(&self, call: &mut ProgramCall, source: &str, spelling: &str) {
        let follows = self.follows_links || self.follows_named_links;
        if call.entry_kind(source) == PathKind::Link && !follows {
            return;
        }
        let is_folder = call.kind(source) == PathKind::Folder;
        let is_top = matches!(spelling, "" | "." | "./");
        if is_folder && !(self.recurses && (is_top || self.search.names.enters(spelling))) {
            return;
        }
        call.read_tree(source, spelling, &self.search);
        if is_folder && self.follows_links {
            call.read_through_links(source, &self.search);
        }
    }
}

fn excluding(globs: &[impl AsRef<str>]) -> Vec<NameRule> {
    globs.iter().map(|glob| NameRule::new(glob.as_ref(), false)).collect()
}

/// All the operands but the last, as far as they are on this machine.
fn local_sources<'a>(options: &Options<'a>) -> Vec<&'a str> {
    let sources = options.operands.split_last().map(|(_, sources)| sources).unwrap_or_default();
    let is_local = |name: &&str| name.split('/').next().is_some_and(|host| !host.contains(':'));
    sources.iter().copied().filter(is_local).collect()
}

/// `cp` and `install`.
pub fn cp(call: &mut ProgramCall, name: &str, args: &[&str]) {
    let options = Options::parse(args, names("t target-directory S suffix m mode o owner g group"));
    let copies_no_content = match name {
        "cp" => options.has(names("s symbolic-link l link attributes-only")),
        _ => options.has(["d", "directory"]),
    };
    if copies_no_content {
        return;
    }
    let recurses = options.has(names("r R a recursive archive"));
    let keeps_links = recurses || options.has(names("P d no-dereference"));
    let walk = Walk {
        recurses,
        follows_named_links: !keeps_links || options.has(["H"]),
        follows_links: options.has(["L", "dereference"]),
        ..Walk::default()
    };
    let has_target_operand = !options.has(["t", "target-directory"]);
    let count = options.operands.len().saturating_sub(usize::from(has_target_operand));
    options.operands[..count].iter().for_each(|source| walk.read(call, source, source));
}

pub fn scp(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::parse(args, names("P i o F J c l S"));
    call.read_files(options.values(["i", "F"]));
    let walk = Walk { recurses: options.has(["r"]), follows_links: true, ..Walk::default() };
    local_sources(&options).iter().for_each(|source| walk.read(call, source, source));
}

pub fn rsync(call: &mut ProgramCall, args: &[&str]) {
    let valued = names("e rsh f filter exclude include exclude-from include-from files-from chmod chown");
    let options = Options::parse(args, valued);
    if options.has(["n", "dry-run", "list-only"]) {
        return;
    }
    let mut rules = Vec::new();
    for option in options.given() {
        let value = option.value.unwrap_or_default();
        let includes = option.name.starts_with("include");
        match (option.name, value.split_once(' ')) {
            ("exclude" | "include", _) => rules.push(NameRule::new(value, includes)),
            ("exclude-from" | "include-from", _) => {
                rules.extend(call.lines_of(&[value]).iter().map(|glob| NameRule::new(glob, includes)))
            }
            ("f" | "filter", Some(("-" | "exclude", glob))) => rules.push(NameRule::new(glob, false)),
            ("f" | "filter", Some(("+" | "include", glob))) => rules.push(NameRule::new(glob, true)),
            ("f" | "filter", Some((":-" | ".-", file))) => rules.extend(excluding(&call.lines_of(&[file]))),
            _ => {}
        }
    }
    let walk = Walk {
        recurses: options.has(names("r a recursive archive")),
        follows_links: options.has(["L", "copy-links"]),
        ..Walk::filtered(FilterStyle::Rsync, rules)
    };
    let listed = call.lines_of(&options.values(["files-from"]));
    for source in local_sources(&options) {
        if options.has(["files-from"]) {
            listed.iter().for_each(|name| walk.read(call, &text::joined(source, name), name));
        } else {
            walk.read(call, source, if source.ends_with('/') { "" } else { text::base_name(source) });
        }
    }
}

pub fn tar(call: &mut ProgramCall, args: &[&str]) {
    let args = archives::dashed(args);
    let args = borrowed(&args);
    let options = Options::parse(&args, archives::TAR_VALUED);
    if !options.has(names("c create r append u update")) {
        return call.read_files(options.value(["f", "file"]));
    }
    let mut walk = Walk {
        recurses: !options.has(["no-recursion"]),
        follows_links: options.has(["h", "dereference"]),
        ..Walk::filtered(FilterStyle::Tar, Vec::new())
    };
    walk.search.skips_ignored = options.has(["exclude-vcs-ignores"]);
    let listed = call.lines_of(&options.values(["T", "files-from"]));
    // A folder or an exclusion holds for the names after it, so the arguments are taken in stretches.
    let starts_stretch =
        |arg: &str| ["-C", "--directory", "-X", "--exclude"].iter().any(|name| arg.starts_with(name));
    let mut folder = String::new();
    for stretch in args.chunk_by(|_, next| !starts_stretch(next)) {
        let options = Options::parse(stretch, archives::TAR_VALUED);
        let rules = &mut walk.search.names.rules;
        rules.extend(excluding(&options.values(["exclude"])));
        rules.extend(excluding(&call.lines_of(&options.values(["X", "exclude-from"]))));
        if let Some(next) = options.value(["C", "directory"]) {
            folder = text::joined(&folder, next);
        }
        options.operands.iter().for_each(|name| walk.read(call, &text::joined(&folder, name), name));
    }
    listed.iter().for_each(|name| walk.read(call, &text::joined(&folder, name), name));
}

pub fn zip(call: &mut ProgramCall, args: &[&str]) {
    let mut plain = Vec::new();
    let mut rules = Vec::new();
    // `-x` and `-i` take all the words up to the next option.
    let mut list_includes = None;
    for &arg in args {
        match (arg, list_includes) {
            ("-sf" | "-d" | "--delete", _) => return,
            ("-x" | "--exclude", _) => list_includes = Some(false),
            ("-i" | "--include", _) => list_includes = Some(true),
            (_, Some(includes)) if !arg.starts_with('-') => rules.push(NameRule::new(arg, includes)),
            _ => {
                list_includes = None;
                plain.push(arg);
            }
        }
    }
    let options = Options::parse(&plain, names("b n t P O out x"));
    rules.extend(excluding(&options.values(["x", "exclude"])));
    // Excluding counts more than including, wherever it stands.
    rules.sort_by_key(|rule| !rule.includes);
    let walk = Walk {
        recurses: options.has(["r", "recurse-paths"]),
        follows_links: !options.has(["y", "symlinks"]),
        ..Walk::filtered(FilterStyle::Zip, rules)
    };
    let listed = if options.has(["@"]) { call.lines_of(&["-"]) } else { Vec::new() };
    options.after(1).iter().chain(&borrowed(&listed)).for_each(|source| walk.read(call, source, source));
}

/// Of two folders, `diff` opens only the files that both have.
pub fn diff(call: &mut ProgramCall, args: &[&str]) {
    let options = Options::parse(args, names("x exclude X I F L label U C W S"));
    let [left, right] = options.operands[..] else { return call.read_files(options.operands) };
    let mut open = vec![(left.to_owned(), right.to_owned(), true)];
    let excluded = Walk::filtered(FilterStyle::Tar, excluding(&options.values(["x", "exclude"]))).search;
    let shows_new_files = options.has(["N", "new-file"]);
    while let Some((left, right, is_named)) = open.pop().filter(|_| call.machine.budget.affords(8)) {
        let kinds = [call.kind(&left), call.kind(&right)];
        if kinds.contains(&PathKind::Missing) && !shows_new_files {
            continue;
        }
        match kinds {
            [PathKind::Folder, PathKind::File] => {
                call.read_files([&*text::joined(&left, text::base_name(&right)), &right])
            }
            [PathKind::File, PathKind::Folder] => {
                call.read_files([&*text::joined(&right, text::base_name(&left)), &left])
            }
            _ if !kinds.contains(&PathKind::Folder) => call.read_files([&*left, &right]),
            _ if is_named || options.has(["r", "recursive"]) => {
                let mut entries = call.list(&left).unwrap_or_default();
                entries.extend(call.list(&right).unwrap_or_default());
                let compared = entries.keys().filter(|name| excluded.names.enters(name));
                open.extend(
                    compared.map(|name| (text::joined(&left, name), text::joined(&right, name), false)),
                );
            }
            _ => {}
        }
    }
}
