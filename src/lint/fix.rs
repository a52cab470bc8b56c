//! Applying the safe fixes, and leaving every other byte as it was.

use std::rc::Rc;

use super::{Finding, Source};

/// One fix can uncover another, as when a renamed event's handlers are checked at last.
const MOST_ROUNDS: usize = 10;

/// The source once no fix is left to make, and how many were made.
pub fn settle(mut source: Rc<Source>, check: impl Fn(&Rc<Source>) -> Vec<Finding>) -> (Rc<Source>, usize) {
    let mut total = 0;
    for _ in 0..MOST_ROUNDS {
        let (text, made) = apply(&source, &check(&source));
        if made == 0 {
            break;
        }
        (source, total) = (Source::new(source.path.clone(), text), total + made);
    }
    (source, total)
}

/// Of fixes that touch each other, the later waits for the next round.
fn apply(source: &Rc<Source>, findings: &[Finding]) -> (String, usize) {
    let own =
        findings.iter().filter(|finding| Rc::ptr_eq(&finding.source, source) && !finding.fix.is_empty());
    let mut fixes: Vec<_> = own.map(|finding| finding.fix.clone()).collect();
    fixes.iter_mut().for_each(|edits| edits.sort_by_key(|(span, _)| span.start));
    fixes.sort_by_key(|edits| edits[0].0.start);
    let (mut text, mut copied, mut made) = (String::new(), 0, 0);
    for edits in fixes {
        if made > 0 && edits[0].0.start <= copied {
            continue;
        }
        for (span, replacement) in edits {
            text += source.text.get(copied..span.start).unwrap_or_default();
            text += &replacement;
            copied = copied.max(span.end);
        }
        made += 1;
    }
    (text + &source.text[copied..], made)
}
