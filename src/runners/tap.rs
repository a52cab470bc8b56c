//! TAP, which `node --test` prints into a pipe before Node 23, and other runners on request.

use super::assemble::{self, count, recount_failures, test};
use super::folder::Folder;
use super::span::{Marks, Span};
use super::text::{Groups, indent, number, until};
use super::{Complaint, Found, Outcome, Suite, javascript, node};

pub const NAME: &str = "TAP";

/// The marks of node's TAP. Other runners end theirs with the plan, or with nothing.
pub const MARKS: Marks = Marks::new(
    |line| line.trim_start_matches('.').starts_with("TAP version 1"),
    |line| line.starts_with("# duration_ms "),
);

/// A line such as "not ok 2 - adds up # TODO".
struct Point {
    is_ok: bool,
    is_skipped: bool,
    name: String,
}

pub fn read(lines: &[&str], folder: &Folder) -> Found {
    let spans = MARKS.split(lines);
    spans.iter().filter_map(|span| Some((span.range.end - 1, read_run(span, folder)?))).collect()
}

fn read_run(span: &Span, folder: &Folder) -> Option<Suite> {
    let lines = &span.lines[..];
    let summed = node::summary(lines, "# ");
    if summed.is_none() && !span.started {
        return None;
    }
    let mut suite = assemble::suite(if span.ended { node::NAME } else { NAME }, summed);
    let mut groups = Groups::default();
    let mut explained = 0;
    let mut comments = Vec::new();
    // The indent of the last failure, which tells that a parent has a failed subtest.
    let mut failed_at = None;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        at += 1;
        let depth = indent(line);
        if let Some(name) = line.trim_start().strip_prefix("# Subtest: ") {
            groups.open(depth, name);
        } else if let Some(comment) = line.strip_prefix("# ") {
            comments.push(comment);
        } else if let Some(point) = point(line) {
            if line.ends_with(" {") {
                groups.open(depth, description(line).unwrap_or_default());
                continue;
            }
            let has_details = is_yaml(&lines[at..]) || !point.is_ok;
            let details = until(&lines[at..], |next| !has_details || indent(next) <= depth);
            at += details.len();
            let name = unescape(&groups.name(depth, &folder.test_name(&point.name), " > "));
            let is_suite = field(details, "type").first() == Some(&"suite");
            let said = std::mem::take(&mut comments);
            if point.is_ok || point.is_skipped {
                let outcome = if point.is_skipped { Outcome::Skipped } else { Outcome::Passed };
                suite.tests.extend((!is_suite).then(|| test("", name, outcome)));
                continue;
            }
            explained += usize::from(!is_suite);
            let has_failed_subtest = failed_at.replace(depth).is_some_and(|last| last > depth);
            let kind = field(details, "failureType").first().copied();
            if kind.map_or(has_failed_subtest, |kind| kind == "subtestsFailed") {
                continue;
            }
            if !field(details, "exitCode").is_empty() {
                suite.breakages.push(node::file_failure(&said, &name, folder));
            } else if is_suite {
                suite.breakages.push(javascript::group_failure(complaint(details, folder)));
            } else {
                suite.tests.push(test("", name, Outcome::Failed(complaint(details, folder))));
            }
        }
    }
    recount_failures(&mut suite, explained);
    let has_plan = lines.iter().any(|line| line.strip_prefix("1..").and_then(number).is_some());
    let named = count(&suite.tests);
    match &mut suite.counts {
        None => suite.counts = has_plan.then_some(named),
        // Mocha's summary leaves them out.
        Some(counts) if !span.ended => counts.skipped = counts.skipped.max(named.skipped),
        Some(_) => {}
    }
    if lines.iter().any(|line| line.starts_with("Bail out!")) {
        suite.stopped_early = Some("remove --bail".to_owned());
    }
    Some(suite)
}

/// The name in a test's line, without its directive.
fn description(line: &str) -> Option<&str> {
    let rest = line.trim_start().trim_start_matches("not ").strip_prefix("ok ")?;
    let (position, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    number(position)?;
    rest.strip_prefix("- ").unwrap_or(rest).trim_end_matches(" {").split(" # ").next()
}

fn point(line: &str) -> Option<Point> {
    let name = description(line)?.to_owned();
    let directive = line.split_once(" # ").map_or("", |(_, directive)| directive).to_ascii_uppercase();
    let is_skipped = directive.starts_with("SKIP") || directive.starts_with("TODO");
    Some(Point { is_ok: line.trim_start().starts_with("ok"), is_skipped, name })
}

fn unescape(name: &str) -> String {
    name.replace("\\#", "#").replace("\\\\", "\\")
}

fn is_yaml(details: &[&str]) -> bool {
    details.first().is_some_and(|line| line.trim() == "---")
}

/// The lines of a value in a test's YAML block.
fn field<'a>(details: &[&'a str], key: &str) -> Vec<&'a str> {
    let margin = details.first().map_or(0, |line| indent(line));
    let value = |line: &'a str| line.get(margin..)?.strip_prefix(key)?.strip_prefix(':').map(str::trim);
    let Some((at, value)) = details.iter().enumerate().find_map(|(at, line)| Some((at, value(line)?))) else {
        return Vec::new();
    };
    if value.is_empty() || value.starts_with(['|', '>']) {
        return until(&details[at + 1..], |line| indent(line) <= margin).to_vec();
    }
    let unquoted = ['\'', '"', '`'].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    vec![unquoted.unwrap_or(value)]
}

fn complaint(details: &[&str], folder: &Folder) -> Complaint {
    if !is_yaml(details) {
        return javascript::complaint(details, "", folder);
    }
    // Deno writes its block as JSON.
    let json = details.get(1).and_then(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    if let Some(error) = json.as_ref().and_then(|json| json["message"].as_str()) {
        return javascript::complaint(&error.lines().collect::<Vec<_>>(), "", folder);
    }
    let declared = [field(details, "location"), field(details, "at")].concat();
    let declared = declared.first().and_then(|location| folder.location(location));
    let frames: Vec<String> =
        field(details, "stack").iter().map(|call| format!("at {}", call.trim())).collect();
    let frames: Vec<&str> = frames.iter().map(String::as_str).collect();
    let file = declared.as_ref().map_or("", |place| &place.file);
    let place = javascript::complaint(&frames, file, folder).place.or(declared);
    Complaint {
        place,
        message: folder.message([field(details, "error"), field(details, "message")].concat()),
    }
}
