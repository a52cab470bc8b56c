//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use serde_json::{Value, json};

use crate::lint::{self, Finding};

pub fn log(findings: &[Finding]) -> Value {
    let used = lint::all().filter(|lint| findings.iter().any(|finding| finding.lint.id == lint.id));
    let rules = used.map(|lint| {
        json!({
            "id": lint.id,
            "shortDescription": {"text": lint.doc.lines().next()},
            "help": {"text": lint.doc},
            "defaultConfiguration": {"level": lint.severity},
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "hookgate", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let [(line, column), (end_line, end_column)] =
        [finding.span.start, finding.span.end].map(|at| finding.source.position(at));
    json!({
        "ruleId": finding.lint.id,
        "level": finding.lint.severity,
        "message": {"text": super::whole_message(finding)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.source.path)},
            "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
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
