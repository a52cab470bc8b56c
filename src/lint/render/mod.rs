//! The four forms in which findings are printed.

mod github;
mod sarif;
mod text;

use serde_json::{Value, json};

use super::Finding;
use crate::formats::text::Position;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Like rustc's messages
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0
    Sarif,
}

pub fn render(findings: &[Finding], format: Format, colour: bool) -> String {
    match format {
        Format::Text => text::render(findings, colour),
        Format::Json => format!("{:#}\n", Value::from_iter(findings.iter().map(as_json))),
        Format::Github => findings.iter().map(github::annotation).collect(),
        Format::Sarif => format!("{:#}\n", sarif::log(findings)),
    }
}

fn as_json(finding: &Finding) -> Value {
    let Position { line, column } = finding.source.position(finding.span.start);
    json!({
        "rule": finding.lint.id,
        "severity": finding.lint.severity,
        "message": whole_message(finding),
        "path": finding.source.path.to_string_lossy(),
        "line": line,
        "column": column,
    })
}

fn whole_message(finding: &Finding) -> String {
    format!("{}. Fix: {}.", finding.message, finding.help)
}
