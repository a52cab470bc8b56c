//! Findings in rustc's style.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::base::words::counted;
use crate::formats::text::Position;
use crate::lint::Finding;
use crate::sys::terminal::{one_line, printable};

/// A line of up to this many bytes is shown whole.
const MOST_LINE_BYTES: usize = 130;
/// Of a longer one, as in minified JSON, this much is shown on either side of the finding.
const CONTEXT_BYTES: usize = 35;
const MOST_MARKED_BYTES: usize = 60;

/// The excerpt is already cut to size, so the renderer is told never to cut it again.
const UNLIMITED_WIDTH: usize = 10_000;

/// Each finding with its line of source, then a count of them all.
pub fn render(findings: &[Finding], colour: bool) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(UNLIMITED_WIDTH);
    let reports: String = findings.iter().map(|finding| report(finding, &renderer) + "\n\n").collect();
    reports + &summary(findings)
}

fn summary(findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let counts = format!("{}, {}", counted(errors, "error"), counted(findings.len() - errors, "warning"));
    match findings.iter().filter(|finding| finding.fix.is_some()).count() {
        0 => format!("{counts}\n"),
        fixable => format!("{counts}; --fix puts {fixable} right\n"),
    }
}

fn report(finding: &Finding, renderer: &Renderer) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(one_line(&finding.message)).id(finding.lint.id);

    // The place stands apart from the snippet, which would count columns from the excerpt's start.
    let path = finding.source.path.to_string_lossy();
    let Position { line, column } = finding.source.position(finding.span.start);
    let place = Origin::path(one_line(&path)).line(line).char_column(column);

    let Excerpt { before, marked, after } = Excerpt::of(finding);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let snippet = Snippet::source(format!("{before}{marked}{after}\n")).line_start(line).annotation(mark);

    let help = Level::HELP.message(one_line(&finding.help));
    let rendered = renderer.render(&[title.element(place).element(snippet).element(help)]);

    // The renderer takes a snippet without a path for another file, and heads it with a bare `:::`.
    let is_bare_heading = |line: &str| strip_ansi_escapes::strip_str(line).trim() == ":::";
    let mut lines: Vec<_> = rendered.lines().collect();
    if let Some(heading) = lines.iter().position(|line| line.contains(":::") && is_bare_heading(line)) {
        lines.remove(heading);
    }
    lines.join("\n")
}

/// What is shown of a finding's line. The renderer gets no more, since one minified line can hold a
/// megabyte and thousands of findings.
struct Excerpt {
    before: String,
    marked: String,
    after: String,
}

impl Excerpt {
    fn of(Finding { source, span, .. }: &Finding) -> Self {
        let line = source.line_around(span.start);
        let in_line = |at: usize| source.text.floor_char_boundary(at.clamp(line.start, line.end));
        let start = in_line(span.start);
        let end = in_line(span.end.clamp(start, start + MOST_MARKED_BYTES));
        let context = if line.len() <= MOST_LINE_BYTES { line.len() } else { CONTEXT_BYTES };
        let from = in_line(start.saturating_sub(context));
        let to = in_line(end + context);

        let shown = |part: &str| printable(part).into_owned();
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        Self {
            before: cut(from > line.start).to_owned() + &shown(&source.text[from..start]),
            marked: shown(&source.text[start..end]),
            after: shown(&source.text[end..to]) + cut(to < line.end),
        }
    }
}
