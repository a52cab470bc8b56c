//! The problems that hookgate's own readers find in `hookgate.toml` and in pipeline specs.

use std::rc::Rc;

use crate::config::{Problem, ProblemKind};
use crate::lint::{Finding, Findings, Lint, Severity, Source};
use crate::text;

pub static INVALID: Lint = Lint {
    id: "config-invalid",
    severity: Severity::Error,
    doc: "\
`hookgate.toml` or a pipeline spec does not parse, or a value in it has the wrong type.

hookgate ignores that part of a config, and refuses to start such a spec.",
    check: |_, _| {},
};

pub static UNKNOWN_KEY: Lint = Lint {
    id: "config-unknown-key",
    severity: Severity::Error,
    doc: "\
`hookgate.toml` or a pipeline spec has a key that hookgate does not know.

It has no effect, so a misspelt limit leaves the default in force.",
    check: |_, _| {},
};

pub static OVER_CAP: Lint = Lint {
    id: "config-over-cap",
    severity: Severity::Warning,
    doc: "\
A limit is set beyond its hard cap.

hookgate clamps it; `hookgate limits` lists the caps.",
    check: |_, _| {},
};

pub static GRAPH: Lint = Lint {
    id: "spec-graph",
    severity: Severity::Error,
    doc: "\
A spec has a dependency cycle, an unknown dependency, a name defined twice, or too many nodes.

`hookgate start` refuses it.",
    check: |_, _| {},
};

/// The problems' places are in the text after any byte order mark.
pub fn findings(problems: Vec<Problem>, source: &Rc<Source>) -> Vec<Finding> {
    let mark = text::bom_length(&source.text);
    let mut found = Vec::new();
    for Problem { kind, span, message } in problems {
        let (lint, help) = match kind {
            ProblemKind::Syntax | ProblemKind::BadValue => (&INVALID, "correct it"),
            ProblemKind::UnknownKey => (&UNKNOWN_KEY, "correct or remove the key, which has no effect"),
            ProblemKind::Clamped => (&OVER_CAP, "write the value that applies"),
            ProblemKind::Graph => (&GRAPH, "change the nodes; the spec cannot start as it is"),
        };
        Findings { lint, source, all: &mut found }.add(span.start + mark..span.end + mark, message, help);
    }
    found
}
