//! find. The tree is really walked, so that what is done to the matches has exact paths.

use std::path::Path;

use super::call::ProgramCall;
use super::reads;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, borrowed};
use crate::shell::text::{self, ANYTHING, SOME_NAME};
use crate::shell::{WriteKind, pattern};

const MAX_VISITS: usize = 20_000;
const MAX_DEPTH: usize = 64;
const MAX_ARGUMENTS: usize = 200;

/// The tests and actions of a `find`, as a tree.
enum Expression<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Test(&'a str, &'a str),
    /// By its place in the list of actions.
    FindAction(usize),
}

/// One `find`: the arguments that are still to be read, its settings and the progress of its walk.
#[derive(Default)]
struct Search<'a> {
    rest: &'a [&'a str],
    actions: Vec<FindAction<'a>>,
    min_depth: usize,
    max_depth: Option<usize>,
    follows_links: bool,
    visits: usize,
}

/// An action such as `-delete` or `-exec`, with its arguments.
struct FindAction<'a> {
    words: &'a [&'a str],
    /// The files that it may be applied to.
    matches: Vec<String>,
}

/// The file that the walk has come to.
struct Visit<'a> {
    name: &'a str,
    path: &'a Path,
    kind: PathKind,
    pruned: bool,
}

pub fn find(call: &mut ProgramCall) {
    call.adopt(Options::unbundled(
        call.args,
        ["name", "iname", "path", "ipath", "regex", "type", "maxdepth", "mindepth"],
    ));
    let flags =
        call.args.iter().take_while(|arg| matches!(**arg, "-H" | "-L" | "-P" | "-E" | "-x" | "-s")).count();
    let args = &call.args[flags..];
    let (starts, rest) =
        args.split_at(args.iter().take_while(|arg| !arg.starts_with(['-', '(', '!'])).count());
    if !call.machine.budget.check_limit(rest.len() <= MAX_ARGUMENTS) {
        return call.may_do_anything();
    }
    let follows_links = call.args.first() == Some(&"-L") || rest.contains(&"-follow");
    let mut search = Search { rest, follows_links, ..Search::default() };
    let expression = search.whole_expression();
    call.only_reads = !search.actions.iter().any(|action| action.words == ["-delete"]);
    if search.actions.iter().all(FindAction::only_prints) && !call.output_matters() {
        return;
    }
    let needs_matches = call.machine.streams.wanted || search.actions.iter().any(FindAction::can_change);
    for &start in if starts.is_empty() { &["."] } else { starts } {
        let is_exact = needs_matches && search.walk_from(call, &expression, start).is_some();
        for action in &mut search.actions {
            let matches = std::mem::take(&mut action.matches);
            let matches = if is_exact { matches } else { vec![text::joined(start, SOME_NAME)] };
            act(call, action.words, &matches);
        }
        if !needs_matches {
            reads::follow(call, |call| search.note_reads(call, &expression, start));
        }
    }
}

impl FindAction<'_> {
    fn only_prints(&self) -> bool {
        self.words[0].starts_with("-print") || self.words[0] == "-ls"
    }

    fn can_change(&self) -> bool {
        match self.words {
            [kind, program, ..] if kind.starts_with("-exec") => !super::never_writes(program),
            _ => !self.only_prints(),
        }
    }
}

impl<'a> Search<'a> {
    fn take(&mut self, count: usize) -> &'a [&'a str] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads all of the expression. One with no action gets `-print`, as in find.
    fn whole_expression(&mut self) -> Expression<'a> {
        let written = self.any();
        if self.actions.is_empty() {
            Expression::All(vec![written, self.add_action(&["-print"])])
        } else {
            written
        }
    }

    fn add_action(&mut self, words: &'a [&'a str]) -> Expression<'a> {
        self.actions.push(FindAction { words, matches: Vec::new() });
        Expression::FindAction(self.actions.len() - 1)
    }

    fn action_length(&self, action: &str) -> usize {
        let ends_command = |pair: &[&str]| pair[1] == ";" || pair == ["{}", "+"];
        match action {
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                self.rest.windows(2).take_while(|pair| !ends_command(pair)).count() + 2
            }
            "-fprintf" => 3,
            "-printf" | "-fprint" | "-fprint0" | "-fls" => 2,
            _ => 1,
        }
    }

    fn any(&mut self) -> Expression<'a> {
        let mut choices = Vec::new();
        loop {
            let mut terms = Vec::new();
            while self.rest.first().is_some_and(|word| !matches!(*word, "-o" | "-or" | "," | ")")) {
                terms.push(self.term());
            }
            choices.push(Expression::All(terms));
            if matches!(self.take(1), [] | [")"]) {
                return Expression::Any(choices);
            }
        }
    }

    fn term(&mut self) -> Expression<'a> {
        let word = self.rest.first().copied().unwrap_or("-true");
        if is_action(word) {
            let words = self.take(self.action_length(word));
            return self.add_action(words);
        }
        self.take(1);
        match word {
            "(" => self.any(),
            "!" | "-not" => Expression::Not(Box::new(self.term())),
            _ if is_always_true(word) => Expression::All(Vec::new()),
            _ if word == "-prune" || is_test_without_value(word) => Expression::Test(word, ""),
            _ => {
                let value = self.take(1).first().copied().unwrap_or_default();
                match word {
                    "-maxdepth" => self.max_depth = value.parse().ok(),
                    "-mindepth" => self.min_depth = value.parse().unwrap_or(0),
                    _ => return Expression::Test(word, value),
                }
                Expression::All(Vec::new())
            }
        }
    }

    /// Walks for the sake of reads alone, where the commands of `-exec` change nothing. Of a tree that is too
    /// large, the matches found so far count.
    fn note_reads(&mut self, call: &mut ProgramCall, expression: &Expression, start: &str) {
        self.walk_from(call, expression, start);
        for action in &mut self.actions {
            let matches = std::mem::take(&mut action.matches);
            let ["-exec" | "-execdir", program, args @ .., _] = action.words else { continue };
            for name in &matches {
                let args: Vec<_> = args.iter().map(|arg| arg.replace("{}", name)).collect();
                reads::of_program(call, program, &borrowed(&args));
            }
        }
    }

    /// Collects the matches at and below `start`; `None` when they cannot be known.
    fn walk_from(&mut self, call: &ProgramCall, expression: &Expression, start: &str) -> Option<()> {
        if !text::is_known(start) {
            return None;
        }
        let path = &call.entry(start)?;
        let kind = Some(call.machine.disk.kind(path)).filter(|kind| *kind != PathKind::Unsure)?;
        self.walk(call, expression, Visit { name: start, path, kind, pruned: false }, 0)
    }

    /// Collects the matches at and below one file; `None` when the tree is too large.
    fn walk(
        &mut self,
        call: &ProgramCall,
        expression: &Expression,
        mut visit: Visit,
        depth: usize,
    ) -> Option<()> {
        self.visits += 1;
        if self.visits > MAX_VISITS || depth >= MAX_DEPTH || !call.machine.budget.affords(2) {
            return None;
        }
        if self.follows_links && visit.kind == PathKind::Link {
            // A link that still leads to a link is a loop.
            if call.kind(visit.name) == PathKind::Link {
                return None;
            }
            let path = &call.path(visit.name)?;
            return self.walk(call, expression, Visit { path, kind: call.kind(visit.name), ..visit }, depth);
        }
        if depth >= self.min_depth && visit.kind.exists() {
            self.holds(call, expression, &mut visit);
        }
        if visit.kind == PathKind::Folder && !visit.pruned && self.max_depth != Some(depth) {
            for (entry, kind) in call.machine.disk.list(visit.path)? {
                let name = &text::joined(visit.name, &entry);
                let path = &visit.path.join(&entry);
                self.walk(call, expression, Visit { name, path, kind, pruned: false }, depth + 1)?;
            }
        }
        Some(())
    }

    /// Whether the file satisfies `expression`, if that can be told. An action is noted if it may be reached.
    fn holds(&mut self, call: &ProgramCall, expression: &Expression, visit: &mut Visit) -> Option<bool> {
        match expression {
            Expression::All(terms) | Expression::Any(terms) => {
                let decisive = matches!(expression, Expression::Any(_));
                let mut answer = Some(!decisive);
                for term in terms {
                    match self.holds(call, term, visit) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => answer = None,
                    }
                }
                answer
            }
            Expression::Not(term) => self.holds(call, term, visit).map(|value| !value),
            Expression::Test(test, value) => visit.test(call, test, value),
            Expression::FindAction(index) => {
                let FindAction { words, matches } = &mut self.actions[*index];
                matches.push(visit.name.to_owned());
                (!words[0].starts_with("-exec")).then_some(true)
            }
        }
    }
}

impl Visit<'_> {
    fn test(&mut self, call: &ProgramCall, test: &str, value: &str) -> Option<bool> {
        let base = text::base_name(self.name);
        match test {
            _ if !text::is_known(value) || value.len() > pattern::MAX_BYTES => None,
            "-name" => Some(pattern::matches(value, base)),
            "-iname" => Some(pattern::matches(&value.to_lowercase(), &base.to_lowercase())),
            "-path" | "-wholename" => Some(pattern::matches(value, self.name)),
            "-ipath" => Some(pattern::matches(&value.to_lowercase(), &self.name.to_lowercase())),
            "-regex" => {
                let whole_path = format!("^{}$", value.trim_matches(['^', '$']));
                Some(pattern::matches(&pattern::from_regex(&whole_path)?, self.name))
            }
            "-type" => Some(value.contains(match self.kind {
                PathKind::Folder => 'd',
                PathKind::Link => 'l',
                _ => 'f',
            })),
            "-empty" if self.kind == PathKind::Folder => Some(call.machine.disk.list(self.path)?.is_empty()),
            "-empty" => Some(call.machine.disk.size(self.path)? == 0),
            "-size" => {
                let number = value.trim_end_matches(char::is_alphabetic);
                let unit = match &value[number.len()..] {
                    "" => 512,
                    "c" => 1,
                    "k" => 1 << 10,
                    "M" => 1 << 20,
                    "G" => 1 << 30,
                    _ => return None,
                };
                rule_out(call.machine.disk.size(self.path)?, number, unit)
            }
            "-mtime" | "-mmin" => {
                let age = call.machine.env.now.seconds_since(call.machine.disk.modified(self.path)?);
                rule_out(age, value, if test == "-mmin" { 60 } else { 24 * 60 * 60 })
            }
            "-prune" => {
                self.pruned = true;
                Some(true)
            }
            _ => None,
        }
    }
}

/// False if `amount` is not within a bound such as `+3` or `-3`. It is never sure to be, since
/// versions of find round differently.
fn rule_out(amount: u64, bound: &str, unit: u64) -> Option<bool> {
    let (sign, count) = bound.split_at_checked(1)?;
    let limit = count.parse::<u64>().ok()?.checked_mul(unit)?;
    ((sign == "+" && amount <= limit) || (sign == "-" && amount > limit)).then_some(false)
}

/// Does an action to its matches.
fn act(call: &mut ProgramCall, action: &[&str], matches: &[String]) {
    match action {
        ["-delete"] => matches.iter().rev().for_each(|name| call.write(name, WriteKind::Remove)),
        ["-print"] => matches.iter().for_each(|name| call.print_line(name)),
        ["-print0"] => matches.iter().for_each(|name| call.print(&format!("{name}\0"))),
        ["-fprint" | "-fprint0" | "-fprintf" | "-fls", file, ..] => call.write(file, WriteKind::File),
        ["-exec", command @ .., "{}", "+"] if !matches.is_empty() => {
            call.start(&[command, &borrowed(matches)].concat())
        }
        [kind, command @ .., ";" | "+"] => {
            let outer = call.scope.clone();
            for name in matches {
                if kind.ends_with("dir") {
                    call.enter(text::dir_name(name));
                }
                let local = format!("./{}", text::base_name(name));
                call.start_with(command, "{}", if kind.ends_with("dir") { &local } else { name });
                call.scope = outer.clone();
            }
        }
        _ => call.print(ANYTHING),
    }
}

/// Whether a word does something with each match.
fn is_action(word: &str) -> bool {
    matches!(
        word,
        "-delete"
            | "-exec"
            | "-execdir"
            | "-ok"
            | "-okdir"
            | "-print"
            | "-print0"
            | "-printf"
            | "-ls"
            | "-fprint"
            | "-fprint0"
            | "-fprintf"
            | "-fls"
    )
}

/// Whether a word is a test that takes no value.
fn is_test_without_value(word: &str) -> bool {
    matches!(word, "-empty" | "-readable" | "-writable" | "-executable" | "-nouser" | "-nogroup")
}

/// Whether a word takes no value and rules out no file, as settings and `-and` do.
fn is_always_true(word: &str) -> bool {
    matches!(
        word,
        "-depth"
            | "-xdev"
            | "-mount"
            | "-follow"
            | "-daystart"
            | "-noleaf"
            | "-true"
            | "-quit"
            | "-a"
            | "-and"
    )
}
