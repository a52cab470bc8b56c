//! Applying the safe fixes, and leaving every other byte as it was.

use std::rc::Rc;

use super::{Edit, Finding, SourceFile};

/// One fix can uncover another, as when a renamed event's handlers are checked at last.
const MOST_ROUNDS: usize = 10;

/// The source once no fix is left to make, and how many were made.
pub fn settle(
    mut source: Rc<SourceFile>,
    check: impl Fn(&Rc<SourceFile>) -> Vec<Finding>,
) -> (Rc<SourceFile>, usize) {
    let mut made = 0;
    for _ in 0..MOST_ROUNDS {
        let edits = separate_edits(&source, check(&source));
        if edits.is_empty() {
            break;
        }
        made += edits.len();
        source = SourceFile::new(source.path.clone(), apply(&source.text, &edits));
    }
    (source, made)
}

/// In order of place. Of edits that touch each other, the later waits for the next round.
fn separate_edits(source: &Rc<SourceFile>, findings: Vec<Finding>) -> Vec<Edit> {
    let own = findings.into_iter().filter(|finding| Rc::ptr_eq(&finding.source, source));
    let mut edits: Vec<_> = own.filter_map(|finding| finding.fix).collect();
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup_by(|later, earlier| later.span.start <= earlier.span.end);
    edits
}

fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::new();
    let mut copied = 0;
    for edit in edits {
        edited += &text[copied..edit.span.start];
        edited += &edit.text;
        copied = edit.span.end;
    }
    edited + &text[copied..]
}
