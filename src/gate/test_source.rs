//! Finding one test's own text in its file, by names and indentation rather than by parsing each language.

use std::ops::Range;

const CODE_ENDINGS: &str =
    "rs py go js mjs cjs jsx ts mts cts tsx rb java kt cs swift php c cc cpp ex exs sh bats";
/// In these languages a test is titled by a string. In the others it is a function.
const TITLED_ENDINGS: &str = "js mjs cjs jsx ts mts cts tsx rb ex exs bats";
const FUNCTION_WORDS: &[&str] = &["def", "fn", "func", "void", "fun", "function", "Task"];
const SKIP_WORDS: &[&str] = &["skip", "Skip", "ignore", "todo", "xit(", "xtest(", "#[cfg"];
const TEST_CALLS: &[&str] = &["test(", "it(", "Deno.test("];
const QUOTES: [char; 3] = ['\'', '"', '`'];
const CLOSERS: [char; 3] = ['}', ')', ']'];

/// One test in a file.
pub struct Definition {
    /// Counted from 0.
    lines: Range<usize>,
    /// The first lines of the classes, modules and groups around it.
    scope: Vec<String>,
    /// With its decorators, and without what a formatter would change.
    text: String,
}

impl Definition {
    /// `line` is counted from 1.
    pub fn holds(&self, line: u32) -> bool {
        self.lines.contains(&(line as usize).wrapping_sub(1))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let titles = |test: &Self| test.scope.iter().filter_map(|line| scope_title(line)).collect::<String>();
        self.text == other.text && titles(self) == titles(other)
    }

    pub fn may_be_skipped(&self) -> bool {
        let marks = self.scope.iter().chain([&self.text]);
        marks.into_iter().any(|text| SKIP_WORDS.iter().any(|word| text.contains(word)))
    }

    fn at(index: usize, lines: &[&str]) -> Self {
        // A formatter may put a long title on a line of its own, below the call.
        let opens_above =
            index > 0 && lines[index - 1].trim_end().ends_with(['(', '{']) && is_argument(lines[index]);
        let head = if opens_above { index - 1 } else { index };
        let range = start_of_decorators(head, lines)..end_of_block(head, lines);
        let mut scope = Vec::new();
        let mut depth = indentation(lines[head]);
        for line in lines[..head].iter().rev().filter(|line| !is_blank(line)) {
            if indentation(line) < depth {
                depth = indentation(line);
                scope.push((*line).to_owned());
            }
        }
        Self { text: essence(&lines[range.clone()]), lines: range, scope }
    }

    fn fits_scope_of(&self, name: &str) -> bool {
        self.scope.iter().filter_map(|line| scope_title(line)).all(|title| name.contains(title))
    }
}

pub fn is_code(file: &str) -> bool {
    has_ending(file, CODE_ENDINGS)
}

pub fn has_tests(file: &str, source: &str) -> bool {
    !all_tests(file, source).is_empty()
}

/// The places in `source` that may define the test which a runner calls `name`.
pub fn definitions(file: &str, source: &str, name: &str) -> Vec<Definition> {
    let lines: Vec<&str> = source.lines().collect();
    // nextest puts the binary before the name: "cart::api adds_up".
    let name = if has_ending(file, "rs") { name.rsplit(' ').next().unwrap_or(name) } else { name };
    let heads = if has_ending(file, TITLED_ENDINGS) { titled(&lines, name) } else { functions(&lines, name) };
    let mut found: Vec<_> = heads.into_iter().map(|index| Definition::at(index, &lines)).collect();
    if found.iter().any(|test| test.fits_scope_of(name)) {
        found.retain(|test| test.fits_scope_of(name));
    }
    found
}

/// The titles of the tests that `new` adds or changes, less those that may be skipped or titled as they run.
pub fn new_titles(file: &str, old: &str, new: &str) -> Vec<String> {
    let earlier = all_tests(file, old);
    let mut tests = all_tests(file, new);
    tests.retain(|(_, test)| !test.may_be_skipped() && !earlier.iter().any(|(_, old)| old.is_like(test)));
    tests.into_iter().map(|(title, _)| title.to_owned()).collect()
}

/// Whether `old` lacks the outermost block of `new` that holds `line`, which is counted from 1.
pub fn is_new_around(line: u32, old: &str, new: &str) -> bool {
    let lines: Vec<&str> = new.lines().collect();
    let Some(above) = lines.get(..line as usize) else { return false };
    let Some(head) = above.iter().rposition(|line| !is_blank(line) && indentation(line) == 0) else {
        return false;
    };
    !essence(&old.lines().collect::<Vec<_>>()).contains(&Definition::at(head, &lines).text)
}

/// Whether `text` has `word`, and not just as a part of a longer one.
pub fn has_word(text: &str, word: &str) -> bool {
    let stands_alone = |(start, _): (usize, &str)| {
        !text[..start].ends_with(is_word_character)
            && !text[start + word.len()..].starts_with(is_word_character)
    };
    !word.is_empty() && text.match_indices(word).any(stands_alone)
}

fn all_tests<'a>(file: &str, source: &'a str) -> Vec<(&'a str, Definition)> {
    let lines: Vec<&str> = source.lines().collect();
    let title_at = |index: usize| {
        let line = lines[index].trim_start();
        if has_ending(file, TITLED_ENDINGS) {
            let arguments = TEST_CALLS.iter().find_map(|call| line.strip_prefix(call))?;
            return first_string(arguments)
                .filter(|title| arguments.starts_with(QUOTES) && !title.contains(['$', '\\']));
        }
        let name = function_name(line)?;
        let decorators = &lines[start_of_decorators(index, &lines)..index];
        let is_test = match file.rsplit('.').next() {
            Some("rs") => decorators.iter().any(|line| line.trim_end().ends_with("test]")),
            Some("go") => name.starts_with("Test") && line.contains("*testing.T"),
            _ => name.starts_with("test") && !decorators.iter().any(|line| line.contains("fixture")),
        };
        is_test.then_some(name)
    };
    let tests = (0..lines.len()).filter_map(|index| Some((title_at(index)?, Definition::at(index, &lines))));
    // A function within a function is a helper.
    tests.filter(|(_, test)| !test.scope.iter().any(|line| function_name(line).is_some())).collect()
}

/// The lines that have the longest string with which `name` ends, or else a template that fits it.
fn titled(lines: &[&str], name: &str) -> Vec<usize> {
    let strings = || lines.iter().enumerate().filter_map(|(index, line)| Some((index, first_string(line)?)));
    let is_title_line =
        |index: usize| ["test", "it", "name", "specify"].iter().any(|word| has_word(lines[index], word));
    let exact = strings().filter(|(_, title)| name.ends_with(title) && has_word(name, title));
    let mut found: Vec<_> = exact.collect();
    if found.iter().any(|(index, _)| is_title_line(*index)) {
        found.retain(|(index, _)| is_title_line(*index));
    }
    if found.is_empty() {
        let starts = strings().filter_map(|(index, title)| Some((index, title.split_once(['%', '$'])?.0)));
        found.extend(starts.filter(|(_, start)| start.len() > 2 && name.contains(start)));
    }
    let longest = found.iter().map(|(_, title)| title.len()).max();
    found.into_iter().filter(|(_, title)| Some(title.len()) == longest).map(|(index, _)| index).collect()
}

/// The lines that begin a function named as the last part of `name` that names any.
fn functions(lines: &[&str], name: &str) -> Vec<usize> {
    let without_case = name.split(['[', '/', ' ', '(']).next().unwrap_or(name);
    let lines_of = |part: &str| -> Vec<usize> {
        (0..lines.len())
            .filter(|&index| lines[index].contains(part) && function_name(lines[index]) == Some(part))
            .collect()
    };
    let mut parts = without_case.rsplit([':', '.']).filter(|part| !part.is_empty()).map(lines_of);
    parts.find(|found| !found.is_empty()).unwrap_or_default()
}

fn function_name(line: &str) -> Option<&str> {
    let (head, _) = line.split_once('(').filter(|_| !is_blank(line))?;
    let mut words = head.split_whitespace().rev();
    let name = words.next()?;
    FUNCTION_WORDS.contains(&words.next()?).then_some(name)
}

fn first_string(line: &str) -> Option<&str> {
    let start = line.find(QUOTES).filter(|_| !is_blank(line))?;
    let (quote, rest) = line[start..].split_at(1);
    rest.split_once(quote).map(|(string, _)| string)
}

/// The name of a class or a module, or the title of a group.
fn scope_title(line: &str) -> Option<&str> {
    let mut words =
        line.split(|c| !is_word_character(c)).skip_while(|word| !matches!(*word, "class" | "mod"));
    first_string(line).or_else(|| words.nth(1))
}

fn start_of_decorators(head: usize, lines: &[&str]) -> usize {
    let depth = indentation(lines[head]);
    let mut start = head;
    for (index, line) in lines[..head].iter().enumerate().rev() {
        let text = line.trim_start();
        if indentation(line) == depth && (text.starts_with('@') || text.starts_with("#[")) {
            start = index;
        } else if text.is_empty()
            || !(indentation(line) > depth || text.starts_with([')', ']']) || is_blank(line))
        {
            break;
        }
    }
    start
}

/// The index after the last line that is indented below `head`, or closes a bracket at its depth.
fn end_of_block(head: usize, lines: &[&str]) -> usize {
    let depth = indentation(lines[head]);
    let mut end = head + 1;
    for (index, line) in lines.iter().enumerate().skip(end).filter(|(_, line)| !is_blank(line)) {
        let is_bracket =
            indentation(line) == depth && (line.trim_start().starts_with(CLOSERS) || line.trim() == "{");
        if indentation(line) <= depth && !is_bracket {
            break;
        }
        end = index + 1;
    }
    end
}

fn essence(lines: &[&str]) -> String {
    let code = lines.iter().filter(|line| !is_blank(line));
    let without_remarks =
        code.map(|line| line.split(" // ").next().unwrap_or(line).split("  # ").next().unwrap_or(line));
    let characters = without_remarks.flat_map(str::chars);
    characters.filter(|c| !c.is_whitespace() && !QUOTES.contains(c) && !matches!(c, ',' | ';')).collect()
}

fn is_argument(line: &str) -> bool {
    line.trim_start().starts_with(QUOTES) || line.trim_start().starts_with("name:")
}

/// Whether the line is empty, or only a comment.
fn is_blank(line: &str) -> bool {
    let text = line.trim();
    text.is_empty() || text.starts_with("//") || (text.starts_with('#') && !text.starts_with("#["))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn has_ending(file: &str, endings: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, ending)| endings.split(' ').any(|known| known == ending))
}
