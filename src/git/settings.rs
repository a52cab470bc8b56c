//! Git's configuration, as one listing.

use std::path::Path;

use super::{Repository, stdout_of};
use crate::sys::files;
use crate::sys::process::Process;

/// Keys and their values, in the order in which git reads them.
pub type Settings = Vec<(String, String)>;

/// All that is configured for git in `folder`. A key without a value is `true`.
pub fn settings(folder: &Path) -> Settings {
    let listing = stdout_of(Process::new("git", folder).args(["config", "--list", "-z"])).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let entries =
        listing.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
    entries.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// Whether two keys are the same. Letter case counts only in the middle part, as in `branch.NAME.merge`.
pub fn is_same_key(one: &str, other: &str) -> bool {
    fn middle(key: &str) -> Option<&str> {
        Some(key.split_once('.')?.1.rsplit_once('.')?.0)
    }
    one.eq_ignore_ascii_case(other) && middle(one) == middle(other)
}

impl Repository {
    /// A setting of `branch`, where git itself writes it. This takes no process, and follows no `include`.
    pub fn branch_setting(&self, branch: &str, name: &str) -> Option<String> {
        let config = files::read_text(&self.common_dir.join("config")).ok()?;
        let (_, rest) = config.split_once(&format!("[branch \"{branch}\"]"))?;
        let section = rest.lines().map(str::trim).take_while(|line| !line.starts_with('['));
        let (_, value) =
            section.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == name)?;
        Some(value.trim().trim_matches('"').to_owned())
    }
}
