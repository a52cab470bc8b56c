//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use serde_json::{Value, json};

use crate::lint::{self, Finding, Lint};

pub fn log(findings: &[Finding]) -> Value {
    let is_reported = |lint: &&Lint| findings.iter().any(|finding| finding.lint.id == lint.id);
    let rules = Value::from_iter(lint::all().filter(is_reported).map(rule));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "hookgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.iter().map(result)),
        }],
    })
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.id,
        "shortDescription": {"text": lint.doc.lines().next()},
        "help": {"text": lint.doc},
        "defaultConfiguration": {"level": lint.severity},
    })
}

fn result(finding: &Finding) -> Value {
    let start = finding.source.position(finding.span.start);
    let end = finding.source.position(finding.span.end);
    json!({
        "ruleId": finding.lint.id,
        "level": finding.lint.severity,
        "message": {"text": super::whole_message(finding)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.source.path)},
            "region": {
                "startLine": start.line,
                "startColumn": start.column,
                "endLine": end.line,
                "endColumn": end.column,
            },
        }}],
    })
}

fn uri(path: &Path) -> String {
    let encode = |byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(*byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.is_absolute() { "file://" } else { "" };
    scheme.to_owned() + &path.as_os_str().as_encoded_bytes().iter().map(encode).collect::<String>()
}
