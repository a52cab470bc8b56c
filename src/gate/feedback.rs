//! The failures of a gate, laid out to fit in a message.

use std::collections::HashMap;

use super::excerpt::{self, Room};
use super::finding::{Failure, Finding};
use crate::base::words::{clipped, counted, some_of};

const MOST_FINDINGS: usize = 4;
/// Lines for a test's name and the start of its assertion, below which failures are folded more boldly.
const LEAST_LINES: usize = 3;

/// Each finding's failures, and where its log is. It takes two lines more than [`Room::WHOLE`] at most.
pub fn of(findings: &[Finding]) -> String {
    let (shown, others) = findings.split_at(findings.len().min(MOST_FINDINGS));
    let mut lines = Vec::new();
    for (index, finding) in shown.iter().enumerate() {
        let room = Room::WHOLE.less(&lines).share(shown.len() - index);
        // The first finding's cause heads the whole message.
        let heading =
            Vec::from_iter((index > 0).then(|| format!("Also, {}", clipped(&finding.cause(), 240))));
        let log = Vec::from_iter(finding.log.as_ref().map(|log| format!("Full log: {}", log.display())));
        let body = account(finding, room.less(&heading).less(&log));
        lines.extend(heading.into_iter().chain(body).chain(log));
    }
    if !others.is_empty() {
        lines.push(format!(
            "Also, {}",
            some_of(others.iter().map(|finding| clipped(&finding.cause(), 100)), 3)
        ));
    }
    lines.join("\n")
}

fn account(finding: &Finding, room: Room) -> Vec<String> {
    if !finding.needs_excerpt() {
        return failures(&finding.failures, room);
    }
    let mut lines = failures(&finding.failures, room.share(2));
    lines.extend(excerpt::of(&finding.excerpt, room.less(&lines)).lines().map(str::to_owned));
    lines
}

fn failures(all: &[Failure], room: Room) -> Vec<String> {
    let mut groups = folded(all, |failure| ("", failure.message.clone()));
    if groups.len() * LEAST_LINES > room.lines {
        groups = folded(all, |failure| {
            (&failure.place, failure.message.replace(|c: char| c.is_ascii_digit(), ""))
        });
    }
    if groups.len() * LEAST_LINES > room.lines {
        let by_place = folded(all, |failure| (&failure.place, String::new()));
        let by_message = folded(all, |failure| ("", failure.message.clone()));
        groups = if by_place.len() < by_message.len() { by_place } else { by_message };
    }
    let fitting =
        if groups.len() * 2 <= room.lines { groups.len() } else { room.lines.saturating_sub(1) / 2 };
    let (shown, others) = groups.split_at(fitting);
    let others: Vec<_> = others.iter().flatten().map(|failure| name_of(failure)).collect();
    let rest = (!others.is_empty())
        .then(|| format!("{}: {}", counted(others.len(), "other failure"), some_of(&others, 3)));
    let rest = room.fill(rest);
    let mut lines = Vec::new();
    for (index, group) in shown.iter().enumerate() {
        let room = room.less(&rest).less(&lines).share(shown.len() - index);
        lines.extend(group_lines(group, room));
    }
    lines.extend(rest);
    lines
}

/// Those with the same key together, in the order of their first.
fn folded(failures: &[Failure], key: fn(&Failure) -> (&str, String)) -> Vec<Vec<&Failure>> {
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    let mut indices = HashMap::new();
    for failure in failures {
        let index = *indices.entry(key(failure)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(failure),
            None => groups.push(vec![failure]),
        }
    }
    groups
}

fn group_lines(group: &[&Failure], room: Room) -> Vec<String> {
    let Some((first, alike)) = group.split_first() else { return Vec::new() };
    let mut heading = format!("- {}", name_of(first));
    if !first.place.is_empty() {
        heading += &format!(" ({})", first.place);
    }
    if !alike.is_empty() {
        heading += &format!(", and likewise {}", some_of(alike.iter().map(|failure| name_of(failure)), 2));
    }
    // A long line is cut rather than dropped, so that each failure shows its assertion.
    let width = room.bytes / 2;
    let message =
        first.message.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("    {line}"));
    room.fill([heading].into_iter().chain(message).map(|line| cut_to(&line, width)))
}

fn cut_to(line: &str, bytes: usize) -> String {
    if line.len() < bytes {
        return line.to_owned();
    }
    format!("{}…", &line[..line.floor_char_boundary(bytes.saturating_sub(4))])
}

fn name_of(failure: &Failure) -> String {
    clipped(&failure.name.replace('\n', " "), 120)
}
