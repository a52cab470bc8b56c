//! Workflow commands, which GitHub Actions shows beside the code.

use crate::formats::text::Position;
use crate::lint::Finding;
use crate::sys::terminal::printable;

pub fn annotation(finding: &Finding) -> String {
    let level = if finding.is_error() { "error" } else { "warning" };
    let Position { line, column } = finding.source.position(finding.span.start);
    let file = escape(&finding.source.path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{level} file={file},line={line},col={column},title={}::{}\n",
        finding.lint.id,
        escape(&super::whole_message(finding))
    )
}

/// A line break would let a file's text start a command of its own.
fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
