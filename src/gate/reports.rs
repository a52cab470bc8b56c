//! The JUnit XML reports that a command wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::result::{counts_of, sum};
use crate::base::digest::Digest;
use crate::runners::{self, Counts, Suite};
use crate::sys::file_info::FileInfo;
use crate::sys::{env, files, paths};

const MOST_REPORT_BYTES: u64 = 256 << 20;
/// `**` does not enter these.
const NOT_SEARCHED: [&str; 2] = [".git", "node_modules"];
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The files that a check's globs matched before one of its commands ran.
pub struct Watch<'a> {
    globs: &'a [String],
    dir: &'a Path,
    before: BTreeMap<PathBuf, Digest>,
}

/// What one command wrote.
#[derive(Default)]
pub struct Reports<'a> {
    pub suites: Vec<Suite>,
    /// The globs that match a written file.
    pub matched: Vec<&'a str>,
    /// Why a report cannot be read.
    pub fault: Option<String>,
}

impl<'a> Watch<'a> {
    pub fn begin(globs: &'a [String], dir: &'a Path) -> Self {
        let found: Vec<_> = globs.iter().flat_map(|glob| matching(glob, dir)).collect();
        // A report this young could be written again without its times showing it.
        if found.iter().any(|(_, file)| !file.is_settled(env::now())) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Self { globs, dir, before: found.into_iter().map(|(path, file)| (path, file.stamp())).collect() }
    }

    /// Reads the reports that are new, or have been written again.
    pub fn written(self) -> Reports<'a> {
        let mut reports = Reports::default();
        let mut written = Vec::new();
        for glob in self.globs {
            let mut found = matching(glob, self.dir);
            found.retain(|(path, file)| self.before.get(path) != Some(&file.stamp()));
            reports.matched.extend((!found.is_empty()).then_some(glob.as_str()));
            written.extend(found.into_iter().map(|(path, _)| path));
        }
        written.sort();
        written.dedup();
        for path in written {
            match read(&path, self.dir) {
                Ok(suite) => reports.suites.push(suite),
                Err(why) => {
                    let name = paths::shown(&path, self.dir);
                    reports.fault = Some(format!("wrote {name}, which cannot be read as JUnit XML: {why}"));
                }
            }
        }
        reports
    }
}

fn read(path: &Path, dir: &Path) -> Result<Suite, String> {
    let bytes = files::read_up_to(path, MOST_REPORT_BYTES).map_err(|error| error.to_string())?;
    runners::read_junit(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'), dir)
}

/// The reports' suites, and whatever the output says beyond them.
pub fn joined(reported: Vec<Suite>, printed: Vec<Suite>) -> Vec<Suite> {
    if reported.is_empty() {
        return printed;
    }
    // A report lists an expected failure as skipped, so passes and skips are taken together.
    let not_failed = |counts: Counts| counts.passed.saturating_add(counts.skipped);
    let total = sum(reported.iter().map(counts_of));
    let (mut failed, mut others) = (total.failed, not_failed(total));
    let has_breakage = reported.iter().any(|suite| !suite.breakages.is_empty());
    let mut suites = reported;
    for mut suite in printed {
        let counts = counts_of(&suite);
        if counts.failed <= failed && not_failed(counts) <= others {
            failed -= counts.failed;
            others -= not_failed(counts);
            suite.breakages.retain(|_| !has_breakage);
            suite = Suite { counts: Some(Counts::default()), tests: Vec::new(), files: Vec::new(), ..suite };
        }
        suites.push(suite);
    }
    suites
}

fn matching(glob: &str, dir: &Path) -> Vec<(PathBuf, FileInfo)> {
    let start = if glob.starts_with('/') { Path::new("/") } else { dir };
    let parts: Vec<&str> = glob.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let mut found = Vec::new();
    search(start, &parts, &mut found);
    found
}

fn search(path: &Path, parts: &[&str], found: &mut Vec<(PathBuf, FileInfo)>) {
    let Some((part, rest)) = parts.split_first() else {
        let file = path.metadata().ok().filter(fs::Metadata::is_file);
        return found.extend(file.map(|file| (path.to_owned(), FileInfo::of(&file))));
    };
    if !part.contains(WILDCARDS) {
        return search(&path.join(part), rest, found);
    }
    if *part == "**" {
        search(path, if rest.is_empty() { &["*"] } else { rest }, found);
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if *part != "**" {
            if fast_glob::glob_match(part, name.as_encoded_bytes()) {
                search(&entry.path(), rest, found);
            }
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !NOT_SEARCHED.iter().any(|skip| name == *skip)
        {
            search(&entry.path(), parts, found);
        }
    }
}
