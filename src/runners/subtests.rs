//! Python's subtests, which are reported only if they fail, each under the name of its test.

use indexmap::IndexMap;

use super::assemble::test;
use super::{Complaint, Outcome, Subtest, Test};

/// Gathers the failures of each test.
#[derive(Default)]
pub struct Failures {
    by_file_and_name: IndexMap<(String, String), Vec<Subtest>>,
}

impl Failures {
    /// `label` is empty for a failure outside any subtest.
    pub fn add(&mut self, file: &str, name: &str, label: &str, complaint: Complaint) {
        let subtest = Subtest { label: without_addresses(label.trim()), complaint };
        self.by_file_and_name.entry((file.to_owned(), name.to_owned())).or_default().push(subtest);
    }

    /// One failed test for each name, with its first complaint.
    pub fn into_tests(self) -> Vec<Test> {
        let failed_test = |((file, name), mut subtests): ((String, String), Vec<Subtest>)| {
            let outcome = Outcome::Failed(subtests[0].complaint.clone());
            if subtests.iter().all(|subtest| subtest.label.is_empty()) {
                subtests.clear();
            }
            Test { subtests, ..test(&file, name, outcome) }
        };
        self.by_file_and_name.into_iter().map(failed_test).collect()
    }
}

/// Drops the address from "<Cart object at 0x7f776f2c47e0>", since it differs from run to run.
fn without_addresses(label: &str) -> String {
    let mut parts = label.split(" at 0x");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |label, part| label + part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
}
