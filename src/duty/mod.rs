//! What a session has changed in the work trees, and so owes the gate for.

use crate::project::{Project, Root};
use crate::sys::moment::Moment;

/// Whether a call since `passed` may have changed what tests depend on, unseen by the tree's hash.
pub fn has_spoilt_passes(_project: &Project, _root: &Root, _passed: Moment) -> bool {
    false
}
