//! grep and its kin. A file that is named is read. One that is only walked past is read if a line of it is printed.

use super::{ProgramCall, names};
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::search::{FilterStyle, LinePattern, NameFilter, NameRule, RegexSyntax};
use crate::shell::{Search, text};

pub fn grep(call: &mut ProgramCall, name: &str, args: &[&str]) {
    let options = grep_options(args);
    let (lines, starts) = pattern_and_paths(call, &options, grep_syntax(name, &options));
    let prints_lines = prints_lines(call, &options, &lines) && !options.has(["L"]);
    let search = Search { names: grep_filter(&options), lines: Some(Box::new(lines)), ..Search::default() };
    let follows_links = options.has(["R", "dereference-recursive"]);
    let recurses = follows_links
        || options.has(["r", "recursive"])
        || options.value(["d", "directories"]) == Some("recurse");
    for start in if starts.is_empty() { &["."] } else { starts } {
        let is_folder = call.kind(start) == PathKind::Folder;
        let is_entered = starts.is_empty() || search.names.enters(start);
        if !is_folder || (recurses && prints_lines && is_entered) {
            call.read_tree(start, if starts.is_empty() { "" } else { start }, &search);
            if is_folder && follows_links {
                call.read_through_links(start, &search);
            }
        }
    }
}

fn grep_options<'a>(args: &[&'a str]) -> Options<'a> {
    let valued = names(
        "e regexp f file m max-count A B C after-context before-context context d directories D devices \
         include exclude exclude-dir exclude-from label binary-files",
    );
    Options::parse(args, valued)
}

pub fn grep_syntax(name: &str, options: &Options) -> RegexSyntax {
    match options.last_of(names("E extended-regexp F fixed-strings P perl-regexp G basic-regexp")) {
        Some("E" | "extended-regexp") => RegexSyntax::Extended,
        Some("F" | "fixed-strings") => RegexSyntax::Fixed,
        Some("P" | "perl-regexp") => RegexSyntax::Perl,
        None if name == "egrep" => RegexSyntax::Extended,
        None if name == "fgrep" => RegexSyntax::Fixed,
        _ => RegexSyntax::Basic,
    }
}

pub fn grep_filter(options: &Options) -> NameFilter {
    let rules = options.given().iter().filter_map(|option| match option.name {
        "include" | "exclude" => Some(NameRule::new(option.value?, option.name == "include")),
        "exclude-dir" => Some(NameRule::new(&format!("{}/", option.value?), false)),
        _ => None,
    });
    NameFilter { rules: rules.collect(), ..NameFilter::default() }
}

/// What is searched for, by the options that all these programs share, and the operands that are left.
pub fn pattern_and_paths<'o, 'a>(
    call: &mut ProgramCall,
    options: &'o Options<'a>,
    syntax: RegexSyntax,
) -> (LinePattern, &'o [&'a str]) {
    let (mut lines, paths) = spelt_pattern(options, syntax);
    lines.patterns.extend(call.lines_of(&options.values(["f", "file"])));
    if !options.has(names("A B C after-context before-context context")) {
        lines.sieves = later_stages(call).map_while(|(name, args)| sieve(name, &args)).collect();
    }
    (lines, paths)
}

fn spelt_pattern<'o, 'a>(options: &'o Options<'a>, syntax: RegexSyntax) -> (LinePattern, &'o [&'a str]) {
    let has_pattern_operand = !options.has(["e", "regexp", "f", "file"]);
    let mut patterns = options.values(["e", "regexp"]);
    patterns.extend(options.first().filter(|_| has_pattern_operand));
    let lines = LinePattern {
        patterns: patterns.into_iter().map(str::to_owned).collect(),
        syntax,
        ignores_case: options.has(["i", "ignore-case"]),
        whole_words: options.has(["w", "word-regexp"]),
        whole_lines: options.has(["x", "line-regexp"]),
        is_inverted: options.has(["v", "invert-match"]),
        prints_binary: options.has(["a", "text"]),
        prints_names: !options.has(["h", "no-filename"]),
        prints_numbers: options.has(["n", "line-number"]),
        ..LinePattern::default()
    };
    (lines, options.after(usize::from(has_pattern_operand)))
}

/// The programs that the output is piped through, with their arguments, apart from those that leave lines as they are.
fn later_stages<'c>(call: &'c ProgramCall) -> impl Iterator<Item = (&'c str, Vec<&'c str>)> {
    let stages = call.machine.streams.downstream.stages.iter().filter_map(|words| words.split_first());
    let stages = stages.map(|(name, args)| (name.as_str(), borrowed(args)));
    stages.filter(|(name, _)| !matches!(*name, "head" | "tail" | "sort" | "uniq" | "cat"))
}

/// The lines that a later stage lets through, if it is a plain grep.
fn sieve(name: &str, args: &[&str]) -> Option<LinePattern> {
    let options = grep_options(args);
    let is_grep = matches!(name, "grep" | "egrep" | "fgrep");
    let is_plain = !options.has(names("f file A B C")) && args.iter().all(|arg| text::is_known(arg));
    (is_grep && is_plain).then(|| spelt_pattern(&options, grep_syntax(name, &options)).0)
}

/// Whether the output is thrown away, or only counted or tested.
fn is_unseen(call: &ProgramCall) -> bool {
    for (name, args) in later_stages(call) {
        match name {
            "wc" => return true,
            "grep" if grep_options(&args).has(["c", "q"]) => return true,
            "grep" | "cut" => {}
            _ => break,
        }
    }
    call.machine.streams.downstream.is_discarded
}

/// Whether a search with a known pattern shows content, and not just names, counts or its own pattern.
pub fn prints_lines(call: &ProgramCall, options: &Options, lines: &LinePattern) -> bool {
    let silencing = names("l files-with-matches files-without-match c count count-matches q quiet silent");
    let is_literal =
        |pattern: &String| lines.syntax == RegexSyntax::Fixed || !pattern.contains(['.', '[', '\\']);
    let echoes_pattern = options.has(["o", "only-matching"]) && lines.patterns.iter().all(is_literal);
    let is_known = lines.patterns.iter().all(|pattern| text::is_known(pattern));
    is_known && !options.has(silencing) && !echoes_pattern && !is_unseen(call)
}

pub fn ripgrep(call: &mut ProgramCall, args: &[&str]) {
    let valued = names(
        "e regexp f file m max-count A B C after-context before-context context g glob iglob t type T type-not \
         type-add r replace j threads M max-columns E encoding d max-depth maxdepth max-filesize pre sort sortr \
         color colors ignore-file engine",
    );
    let options = Options::parse(args, valued);
    if options.has(["files", "type-list"]) {
        return;
    }
    let syntax = if options.has(["F", "fixed-strings"]) { RegexSyntax::Fixed } else { RegexSyntax::Perl };
    let (mut lines, starts) = pattern_and_paths(call, &options, syntax);
    lines.spans_lines = options.has(["U", "multiline"]);
    lines.ignores_case = match options.last_of(names("i ignore-case s case-sensitive S smart-case")) {
        Some("S" | "smart-case") => is_lowercase(&lines),
        last => matches!(last, Some("i" | "ignore-case")),
    };
    let search = Search {
        names: ripgrep_filter(&options),
        lines: Some(Box::new(lines)),
        skips_ignored: !options.has(names("u unrestricted no-ignore no-ignore-vcs")),
        ..Search::default()
    };
    walk(call, &options, starts, &search, options.has(["L", "follow"]));
}

pub fn ripgrep_filter(options: &Options) -> NameFilter {
    let types = options.given().iter().filter_map(|option| match option.name {
        "t" | "type" => Some(NameRule::of_type(option.value?, true)),
        "T" | "type-not" => Some(NameRule::of_type(option.value?, false)),
        _ => None,
    });
    NameFilter {
        style: FilterStyle::Ripgrep,
        rules: options.values(["g", "glob", "iglob"]).into_iter().map(NameRule::of_ripgrep).collect(),
        types: types.collect(),
        skips_hidden: !options.has(["hidden", "."]) && options.count(["u", "unrestricted"]) < 2,
        max_depth: options.value(["d", "max-depth", "maxdepth"]).and_then(|depth| depth.parse().ok()),
    }
}

/// `ag` and `ack`. Only the first leaves out hidden and ignored files.
pub fn ag(call: &mut ProgramCall, name: &str, args: &[&str]) {
    let options = Options::parse(args, names("A B C m g G ignore ignore-dir depth"));
    if options.has(["g", "f"]) {
        return;
    }
    let syntax = if options.has(["Q", "literal", "F"]) { RegexSyntax::Fixed } else { RegexSyntax::Perl };
    let (mut lines, starts) = pattern_and_paths(call, &options, syntax);
    if options.has(["G", "L"]) {
        return call.read_files(starts.iter().copied());
    }
    let is_choosy = name == "ag" && !options.has(["u", "unrestricted"]);
    lines.ignores_case |= name == "ag" && !options.has(["s"]) && is_lowercase(&lines);
    let names = NameFilter {
        style: FilterStyle::Ripgrep,
        rules: options
            .values(["ignore", "ignore-dir"])
            .iter()
            .map(|glob| NameRule::new(glob, false))
            .collect(),
        skips_hidden: is_choosy && !options.has(["hidden"]),
        ..NameFilter::default()
    };
    let skips_ignored = is_choosy && !options.has(["U", "a"]);
    let search = Search { names, lines: Some(Box::new(lines)), skips_ignored, ..Search::default() };
    walk(call, &options, starts, &search, options.has(["follow"]));
}

fn is_lowercase(lines: &LinePattern) -> bool {
    !lines.patterns.iter().any(|pattern| pattern.contains(char::is_uppercase))
}

/// The reads of a program that filters only what it finds, and with no path searches its input or its folder.
fn walk(call: &mut ProgramCall, options: &Options, starts: &[&str], search: &Search, follows_links: bool) {
    call.read_files(starts.iter().copied());
    let prints = search.lines.as_ref().is_some_and(|lines| prints_lines(call, options, lines));
    if !prints || (starts.is_empty() && call.machine.streams.has_input()) {
        return;
    }
    for start in if starts.is_empty() { &["."] } else { starts } {
        if call.kind(start) != PathKind::Folder {
            continue;
        }
        let cwd = call.scope.cwd.as_deref().and_then(|cwd| cwd.to_str());
        let relative = cwd.and_then(|cwd| start.strip_prefix(cwd)).unwrap_or(start);
        call.read_tree(start, if starts.is_empty() { "" } else { relative }, search);
        if follows_links {
            call.read_through_links(start, search);
        }
    }
}
