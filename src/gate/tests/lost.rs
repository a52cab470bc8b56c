use super::*;
use crate::gate::lost::{self, Checkout, Seen, Trace};

/// `trace` is what the source shows of any test afterwards. Before, it showed them all.
fn lost(before: Suite, after: Suite, trace: Trace) -> Vec<String> {
    let seen = Seen::in_result(&ran(before), Checkout::default(), &|_, _| Trace::Intact);
    lost::since(&seen, &ran(after), &|_, _| trace)
}

#[test]
fn a_loss_is_told_by_name_else_by_file_else_by_counts() {
    for (before, after, trace, expected) in [
        (suite("+a:x -a:y"), suite("+a:x"), Trace::Unknown, "y (a) no longer runs"),
        (suite("+a:x +a:y"), suite("+a:x +a:z"), Trace::Unknown, "y (a) no longer runs"),
        (suite("+a:x +a:y"), suite("+a:x ~a:y"), Trace::Unknown, "y (a) is now skipped"),
        (by_file("+a:x -b:y"), by_file("+a:x"), Trace::Unknown, "y (b) no longer runs"),
        (by_file("+a:x -a:y"), by_file("+a:x ~a:y"), Trace::Marked, "y (a) is now skipped"),
        (by_listed_file("+a:x -a:y"), by_listed_file("+a:x ~a:y"), Trace::Marked, "y (a) is now skipped"),
        (stopped("-a:y"), by_counts("+a:x ~a:y"), Trace::Marked, "y (a) is now skipped"),
        (by_counts("+a:x -a:y"), by_counts("+a:x +a:z"), Trace::Absent, "y (a) no longer runs"),
        (by_file("+a:x -a:y"), by_file("+a:y"), Trace::Intact, "a runs 1 test fewer"),
        (by_counts("+a:x +a:y +a:z"), by_counts("+a:x"), Trace::Unknown, "`pytest` runs 2 tests fewer"),
    ] {
        assert_eq!(lost(before, after, trace), [expected]);
    }
}

#[test]
fn there_is_no_false_alarm() {
    for (why, before, after) in [
        ("mended", by_file("+a:x -a:y"), by_file("+a:x +a:y")),
        ("mended", by_counts("-a:y"), by_counts("+a:y")),
        ("moved", suite("+a:x +a:y"), suite("+a:x +b:y")),
        ("moved", by_file("+a:x +a:y"), by_file("+a:x +b:y")),
        ("moved and mended", by_file("+a:x -b:y"), by_file("+a:x +c:y")),
        ("skipped all along", suite("+a:x ~a:y"), suite("+a:x")),
        ("stopped", suite("+a:x +a:y"), stopped("-a:x")),
        ("crashed", suite("+a:x +a:y"), unfinished("+a:x")),
        ("broken", suite("+a:x"), broken(Cause::Syntax, "a")),
    ] {
        assert_eq!(lost(before, after, Trace::Marked), [""; 0], "{why}");
    }
}
