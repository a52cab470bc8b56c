//! grep and its kin. A file that is named is read. One that is only walked past is read if a line of it is printed.

use super::{ProgramCall, names};
use crate::shell::disk::PathKind;
use crate::shell::options::Options;
use crate::shell::search::{FilterStyle, LinePattern, NameFilter, NameRule, RegexSyntax};
use crate::shell::{Search, text};

pub fn grep(call: &mut ProgramCall, name: &str, args: &[&str]) {
    let valued = names(
        "e regexp f file m max-count A B C after-context before-context context d directories D devices \
         include exclude exclude-dir exclude-from label binary-files",
    );
    let options = Options::parse(args, valued);
    let syntax = match name {
        "egrep" => RegexSyntax::Extended,
        "fgrep" => RegexSyntax::Fixed,
        _ => grep_syntax(&options),
    };
    let (lines, starts) = pattern_and_paths(call, &options, syntax);
    let prints_lines = prints_lines(&options, &lines) && !options.has(["L"]);
    let search = Search { names: grep_filter(&options), lines: Some(Box::new(lines)), ..Search::default() };
    let follows_links = options.has(["R", "dereference-recursive"]);
    let recurses = follows_links
        || options.has(["r", "recursive"])
        || options.value(["d", "directories"]) == Some("recurse");
    for start in if starts.is_empty() { &["."] } else { starts } {
        let is_folder = call.kind(start) == PathKind::Folder;
        let is_entered = starts.is_empty() || search.names.enters(start);
        if !is_folder || (recurses && prints_lines && is_entered) {
            call.read_tree(start, start, &search);
            if is_folder && follows_links {
                call.read_through_links(start, &search);
            }
        }
    }
}

pub fn grep_syntax(options: &Options) -> RegexSyntax {
    match options.last_of(names("E extended-regexp F fixed-strings P perl-regexp G basic-regexp")) {
        Some("E" | "extended-regexp") => RegexSyntax::Extended,
        Some("F" | "fixed-strings") => RegexSyntax::Fixed,
        Some("P" | "perl-regexp") => RegexSyntax::Perl,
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
    let has_pattern_operand = !options.has(["e", "regexp", "f", "file"]);
    let mut patterns = call.lines_of(&options.values(["f", "file"]));
    patterns.extend(options.values(["e", "regexp"]).into_iter().map(str::to_owned));
    patterns.extend(options.first().filter(|_| has_pattern_operand).map(str::to_owned));
    let lines = LinePattern {
        patterns,
        syntax,
        ignores_case: options.has(["i", "ignore-case"]),
        whole_words: options.has(["w", "word-regexp"]),
        whole_lines: options.has(["x", "line-regexp"]),
        is_inverted: options.has(["v", "invert-match"]),
        spans_lines: false,
        prints_binary: options.has(["a", "text"]),
    };
    (lines, options.after(usize::from(has_pattern_operand)))
}

/// Whether a search with a known pattern shows content, and not just names, counts or its own pattern.
pub fn prints_lines(options: &Options, lines: &LinePattern) -> bool {
    let silencing = names("l files-with-matches files-without-match c count count-matches q quiet silent");
    let is_literal =
        |pattern: &String| lines.syntax == RegexSyntax::Fixed || !pattern.contains(['.', '[', '\\']);
    let echoes_pattern = options.has(["o", "only-matching"]) && lines.patterns.iter().all(is_literal);
    !options.has(silencing) && !echoes_pattern && lines.patterns.iter().all(|pattern| text::is_known(pattern))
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
    let prints = search.lines.as_ref().is_some_and(|lines| prints_lines(options, lines));
    if !prints || (starts.is_empty() && call.machine.streams.has_input()) {
        return;
    }
    for start in if starts.is_empty() { &["."] } else { starts } {
        if call.kind(start) != PathKind::Folder {
            continue;
        }
        let cwd = call.scope.cwd.as_deref().and_then(|cwd| cwd.to_str());
        let relative = cwd.and_then(|cwd| start.strip_prefix(cwd)).unwrap_or(start);
        call.read_tree(start, relative, search);
        if follows_links {
            call.read_through_links(start, search);
        }
    }
}
