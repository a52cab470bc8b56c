//! JUnit XML, in the dialects of the tools that write it.

use std::path::Path;

use roxmltree::{Document, Node};

use super::assemble::{self, breakage, count, test, trouble};
use super::folder::Folder;
use super::text::{clip_name, is_script, number};
use super::{Cause, Complaint, Outcome, Place, Suite, javascript, python, rust};

const NAME: &str = "JUnit XML";
/// The parser recurses for each level.
const MOST_DEPTH: usize = 64;

/// The suite in a JUnit XML report, or why it cannot be read.
pub fn read_junit(xml: &str, dir: &Path) -> Result<Suite, String> {
    let xml = xml.trim_start_matches('\u{feff}').trim_start();
    if is_too_deep(xml) {
        return Err(format!("its elements are nested more than {MOST_DEPTH} deep"));
    }
    // Some tools copy colour codes into a report, although XML forbids them.
    let xml = xml.replace(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace(), "");
    let document = Document::parse(&xml).map_err(|error| error.to_string())?;
    let root = document.root_element();
    if !is(root, "testsuites") && !is(root, "testsuite") {
        return Err(format!("its root is <{}>, not <testsuites> or <testsuite>", root.tag_name().name()));
    }
    let folder = Folder::new(dir);
    let mut suite = assemble::suite(NAME, None);
    for node in root.descendants() {
        if is(node, "testcase") {
            read_case(&mut suite, node, &folder);
        } else if is_failure(node) && node.parent().is_some_and(|parent| is(parent, "testsuite")) {
            suite.breakages.push(breakage(Cause::Other, "", complaint(node, "", &folder)));
        }
    }
    let counts = count(&suite.tests);
    if counts.failed == 0 && suite.breakages.is_empty() && root.descendants().any(counts_unlisted_failures) {
        suite.breakages.push(trouble(Cause::Other, "The report counts failures, but lists none."));
    }
    suite.counts = Some(counts);
    Ok(suite)
}

fn is(node: Node, name: &str) -> bool {
    node.tag_name().name() == name
}

/// Surefire's `flakyFailure` and `rerunFailure` are other tries, and decide nothing.
fn is_failure(node: Node) -> bool {
    is(node, "failure") || is(node, "error")
}

fn counts_unlisted_failures(node: Node) -> bool {
    let is_counted = |key: &&str| node.attribute(*key).and_then(number).is_some_and(|count| count > 0);
    is(node, "testsuite")
        && ["failures", "errors"].iter().any(is_counted)
        && !node.children().any(|child| is(child, "testcase") || is(child, "testsuite"))
}

fn is_too_deep(xml: &str) -> bool {
    let mut depth = 0_usize;
    let mut rest = xml;
    while let Some((_, tag)) = rest.split_once('<') {
        let closers = [("![CDATA[", "]]>"), ("!--", "-->"), ("?", "?>")];
        if let Some((_, closer)) = closers.iter().find(|(opener, _)| tag.starts_with(opener)) {
            rest = tag.split_once(closer).map_or("", |(_, rest)| rest);
            continue;
        }
        let (inside, after) = split_tag(tag);
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.ends_with('/') {
            depth += 1;
        }
        if depth > MOST_DEPTH {
            return true;
        }
        rest = after;
    }
    false
}

/// Cuts at the `>` that ends a tag, which is not one in an attribute's value.
fn split_tag(text: &str) -> (&str, &str) {
    let mut quote = None;
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (None, '>') => return (&text[..at], &text[at + 1..]),
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
    }
    (text, "")
}

fn read_case(suite: &mut Suite, case: Node, folder: &Folder) {
    let class = case.attribute("classname").unwrap_or_default();
    let stated = case.ancestors().find_map(|node| node.attribute("file"));
    let file = stated.or(is_script(class).then_some(class)).map(|path| folder.relative(clip_name(path)));
    let file = file.unwrap_or_default();
    let failure = case.children().find(|child| is_failure(*child));
    let skip = case.children().find(|child| is(*child, "skipped"));
    if let Some(failure) =
        failure.filter(|failure| failure.attribute("message") == Some("collection failure"))
    {
        let lines = lines(failure);
        let (cause, complaint) = python::load_failure(&lines, folder);
        suite.breakages.push(breakage(cause, &python::outermost_file(&lines, folder), complaint));
        return;
    }
    if let Some(failure) =
        failure.filter(|_| case.attribute("name").is_some_and(|name| is_script(name) && name == class))
    {
        suite.breakages.push(javascript::load_failure(&lines(failure), &file, folder));
        return;
    }
    let outcome = match (failure, skip.map(|skip| skip.attribute("type"))) {
        (_, Some(Some("todo"))) => Outcome::Skipped,
        (Some(failure), _) => {
            let mut complaint = complaint(failure, &file, folder);
            let declared = || folder.place(&file, case.attribute("line")?);
            complaint.place = complaint.place.or_else(|| java_place(failure, class)).or_else(declared);
            Outcome::Failed(complaint)
        }
        (None, Some(Some("pytest.xfail"))) => Outcome::Passed,
        (None, Some(_)) => Outcome::Skipped,
        (None, None) if matches!(case.attribute("status"), Some("notrun" | "disabled" | "skipped")) => {
            Outcome::Skipped
        }
        (None, None) => Outcome::Passed,
    };
    suite.tests.push(test(&file, name(case, class, folder), outcome));
}

/// The name with its class or, where that says nothing, with the suites around it.
fn name(case: Node, class: &str, folder: &Folder) -> String {
    let own = folder.test_name(case.attribute("name").unwrap_or_default().trim());
    // Node gives every test the class "test".
    if class.is_empty() || class == "test" {
        let suites = case.ancestors().filter(|node| is(*node, "testsuite"));
        let names = suites.filter_map(|suite| suite.attribute("name")).take(8);
        return names.fold(own, |name, suite| format!("{} > {name}", folder.relative(clip_name(suite))));
    }
    if is_script(class) || own.starts_with(class.trim()) { own } else { format!("{class}::{own}") }
}

fn lines<'a>(failure: Node<'a, '_>) -> Vec<&'a str> {
    let texts = failure.children().filter_map(|child| child.text());
    texts.flat_map(str::lines).filter(|line| !line.trim().is_empty()).collect()
}

fn complaint(failure: Node, file: &str, folder: &Folder) -> Complaint {
    let lines = lines(failure);
    if lines.iter().any(|line| rust::panicking_thread(line).is_some()) {
        return rust::complaint(&lines, folder);
    }
    let found = javascript::complaint(&lines, file, folder);
    let python = || lines.iter().find_map(|line| python::frame(line, folder));
    let any = || {
        lines
            .iter()
            .flat_map(|line| line.split_whitespace())
            .find_map(|word| folder.location(word.trim_end_matches(':')))
    };
    let stated = failure.attribute("message").filter(|message| !["", "Failed"].contains(&message.trim()));
    let place = found.place.or_else(python).or_else(|| any().filter(|place| !place.file.contains('(')));
    Complaint { place, message: stated.map_or(found.message, |message| folder.message(message.lines())) }
}

/// The place in "at shop.CartTest.addsUp(CartTest.java:12)", which names the file without its folder.
fn java_place(failure: Node, class: &str) -> Option<Place> {
    let frame = lines(failure)
        .into_iter()
        .find(|line| line.trim_start().starts_with("at ") && line.contains(class))?;
    let (file, line) = frame.trim_end().strip_suffix(')')?.rsplit_once('(')?.1.split_once(':')?;
    Some(Place { file: file.to_owned(), line: line.parse().ok()? })
}
