//! Findings in rustc's style.

use clap::builder::styling::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::base::words::counted;
use crate::formats::text::Position;
use crate::lint::Finding;
use crate::sys::terminal::{one_line, printable};

/// A line of up to this many bytes is shown whole.
const MOST_LINE_BYTES: usize = 130;
/// Of a longer one, as in minified JSON, this much is shown on either side of the finding.
const CONTEXT_BYTES: usize = 35;
const MOST_MARKED_BYTES: usize = 60;

#[derive(Default)]
struct Palette {
    error: Style,
    warning: Style,
    margin: Style,
    emphasis: Style,
}

const COLOURS: Palette = Palette {
    error: AnsiColor::BrightRed.on_default().bold(),
    warning: AnsiColor::Yellow.on_default().bold(),
    margin: AnsiColor::BrightBlue.on_default().bold(),
    emphasis: Style::new().bold(),
};

pub fn render(findings: &[Finding], colour: bool) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let palette = if colour { COLOURS } else { Palette::default() };
    findings.iter().map(|finding| report(finding, &palette)).chain([summary(findings)]).collect()
}

fn summary(findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let counts = format!("{}, {}", counted(errors, "error"), counted(findings.len() - errors, "warning"));
    match findings.iter().filter(|finding| finding.fix.is_some()).count() {
        0 => format!("{counts}\n"),
        fixable => format!("{counts}; --fix puts {fixable} right\n"),
    }
}

/// A style's alternate form, `{style:#}`, ends it.
fn report(finding: &Finding, Palette { error, warning, margin, emphasis }: &Palette) -> String {
    let (level, alarm) = if finding.is_error() { ("error", error) } else { ("warning", warning) };
    let (id, message, help) = (finding.lint.id, one_line(&finding.message), one_line(&finding.help));
    let path = finding.source.path.to_string_lossy();
    let Position { line, column } = finding.source.position(finding.span.start);
    let gutter = " ".repeat(line.to_string().len());
    let Excerpt { before, marked, after } = Excerpt::of(finding);
    let (indent, carets) = (" ".repeat(before.width()), "^".repeat(marked.width().max(1)));
    format!(
        "{alarm}{level}[{id}]{alarm:#}{emphasis}: {message}{emphasis:#}\n\
         {gutter}{margin}-->{margin:#} {}:{line}:{column}\n\
         {gutter} {margin}|{margin:#}\n\
         {margin}{line} |{margin:#} {before}{marked}{after}\n\
         {gutter} {margin}|{margin:#} {indent}{alarm}{carets}{alarm:#}\n\
         {gutter} {margin}|{margin:#}\n\
         {gutter} {margin}={margin:#} {emphasis}help{emphasis:#}: {help}\n\n",
        one_line(&path)
    )
}

/// What is shown of a finding's line.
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
        let (from, to) = (in_line(start.saturating_sub(context)), in_line(end + context));

        let shown = |part: &str| printable(part).replace('\t', "    ");
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        Self {
            before: cut(from > line.start).to_owned() + &shown(&source.text[from..start]),
            marked: shown(&source.text[start..end]),
            after: shown(&source.text[end..to]) + cut(to < line.end),
        }
    }
}
