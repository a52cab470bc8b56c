//! Findings in rustc's style.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::lint::{Finding, Severity};
use crate::terminal::{one_line, printable};

/// Of a line that is longer on either side of the finding, as in minified JSON, only this much is shown.
const CONTEXT_BYTES: usize = 2000;
const MOST_MARKED_BYTES: usize = 80;
const WIDTH: usize = 140;

pub fn render(findings: &[Finding], colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(WIDTH);
    let mut text: String = findings.iter().map(|finding| one(finding, &renderer) + "\n\n").collect();
    let errors = findings.iter().filter(|finding| finding.lint.severity == Severity::Error).count();
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    text += &match findings.iter().filter(|finding| !finding.fix.is_empty()).count() {
        _ if findings.is_empty() => return text,
        0 => format!("{}, {}\n", count(errors, "error"), count(findings.len() - errors, "warning")),
        fixable => format!(
            "{}, {}; --fix puts {fixable} right\n",
            count(errors, "error"),
            count(findings.len() - errors, "warning")
        ),
    };
    text
}

fn one(finding: &Finding, renderer: &Renderer) -> String {
    let (source, span) = (&finding.source, &finding.span);
    let ((number, line), (_, column)) = (source.line_at(span.start), source.position(span.start));
    let cut = |at: usize| source.text.floor_char_boundary(at.clamp(line.start, line.end));
    let (start, end) = (cut(span.start), cut(span.end.min(span.start + MOST_MARKED_BYTES)));
    let ends = [cut(start.saturating_sub(CONTEXT_BYTES)), start, end.max(start), cut(end + CONTEXT_BYTES)];
    let [before, marked, after] = [0, 1, 2].map(|part| printable(&source.text[ends[part]..ends[part + 1]]));
    let (lead, trail) =
        (if ends[0] > line.start { "…" } else { "" }, if ends[3] < line.end { "…" } else { "" });
    let from = lead.len() + before.len();
    let snippet = Snippet::source(format!("{lead}{before}{marked}{after}{trail}")).line_start(number);

    let level = if finding.lint.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let path = one_line(&source.path.to_string_lossy()).into_owned();
    let snippet = snippet.annotation(AnnotationKind::Primary.span(from..from + marked.len()));
    let group = Group::with_title(level.primary_title(one_line(&finding.message)).id(finding.lint.id));
    // A snippet works out its own column, which is right only if it begins as its line does.
    let group = match from == start - line.start && lead.is_empty() {
        true => group.element(snippet.path(path)),
        false => group.element(Origin::path(path).line(number).char_column(column)).element(snippet),
    };
    let group = group.element(Level::HELP.message(one_line(&finding.help)));
    renderer.render(&[group])
}
