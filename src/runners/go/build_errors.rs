//! Why a package did not build. Go prints that under "# package", apart from the package's result.

use indexmap::IndexMap;

use crate::runners::assemble::{breakage, trouble};
use crate::runners::folder::Folder;
use crate::runners::text::{clip_name, contains_any, starts_with_any};
use crate::runners::{Breakage, Cause, Complaint};

const UNFETCHED: [&str; 9] = [
    "no required module provides",
    "cannot find module providing",
    "missing go.sum entry",
    "module lookup disabled",
    "dial tcp",
    "unrecognized import path",
    "invalid version",
    "updates to go.mod needed",
    ": reading http",
];

pub struct BuildErrors {
    /// Under "" are the errors that name no package.
    by_package: IndexMap<String, Vec<Breakage>>,
}

impl BuildErrors {
    pub fn read(lines: &[&str], folder: &Folder) -> Self {
        let mut by_package: IndexMap<String, Vec<Breakage>> = IndexMap::new();
        let mut package = "";
        for line in lines {
            if let Some(heading) = line.strip_prefix("# ") {
                let name = heading.trim_start_matches('[').split([' ', ']']).next().unwrap_or(heading);
                package = clip_name(name.trim_end_matches("_test"));
            } else if let Some(error) = error(line, package, folder) {
                by_package.entry(package.to_owned()).or_default().push(error);
            } else if !line.starts_with(['\t', ' ']) && !line.starts_with("package ") {
                package = "";
            }
        }
        Self { by_package }
    }

    /// Why `package` failed. If it has no errors of its own, one that it imports has.
    pub fn of_package(&mut self, package: &str, note: &str) -> Vec<Breakage> {
        let own = self.by_package.get_mut(package).map(std::mem::take).filter(|errors| !errors.is_empty());
        let imported =
            || self.by_package.values().take(16).find_map(|errors| Some(vec![errors.first()?.clone()]));
        let errors = own.or_else(imported).unwrap_or_else(|| vec![trouble(Cause::Other, note)]);
        errors.into_iter().map(|error| Breakage { file: package.to_owned(), ..error }).collect()
    }

    pub fn rest(self) -> Vec<Breakage> {
        self.by_package.into_values().flatten().collect()
    }
}

fn error(line: &str, package: &str, folder: &Folder) -> Option<Breakage> {
    let located =
        line.trim_start_matches("vet: ").split_once(": ").filter(|_| !line.starts_with([' ', '\t']));
    let located = located.and_then(|(location, said)| Some((folder.location(location)?, said)));
    let (cause, place, said) = match located.filter(|(place, _)| place.file.ends_with(".go")) {
        // Without a heading, any other such line is a linter's.
        Some((place, said)) if !package.is_empty() || contains_any(said, &UNFETCHED) => {
            (cause(said, package), Some(place), said)
        }
        _ if line.starts_with("go: ") && contains_any(line, &UNFETCHED) => (Cause::Dependency, None, line),
        _ if is_misuse(line) => (Cause::Usage, None, line),
        _ => return None,
    };
    Some(breakage(cause, package, Complaint { place, message: folder.message([said]) }))
}

fn is_misuse(line: &str) -> bool {
    let refusals = [
        "go: errors parsing go.mod",
        "go: go.mod file not found",
        "go: cannot find main module",
        "go: parsing $GOFLAGS",
        "no Go files in ",
        "usage: go test ",
    ];
    starts_with_any(line, &refusals) || (line.starts_with("pattern ") && line.contains("main module"))
}

fn cause(said: &str, package: &str) -> Cause {
    let missing = [
        "undefined",
        "is not in std",
        "is not in GOROOT",
        "cannot use ",
        "arguments in call",
        "assignment mismatch",
        "unknown field",
        "does not implement",
        "mismatched types",
        "used as value",
        "not exported",
        "no non-test Go files",
    ];
    if contains_any(said, &UNFETCHED) {
        let wanted = said.split_once(" package ").and_then(|(_, rest)| rest.split([';', ':', ' ']).next());
        let is_unwritten = wanted.is_some_and(|wanted| module(wanted) == module(package));
        if is_unwritten { Cause::MissingCode } else { Cause::Dependency }
    } else if starts_with_any(said, &["syntax error", "expected ", "missing ',", "illegal "])
        || said.contains("not terminated")
    {
        Cause::Syntax
    } else if contains_any(said, &missing) {
        Cause::MissingCode
    } else {
        Cause::Other
    }
}

/// The part of a package's path that most likely names its module.
fn module(package: &str) -> Vec<&str> {
    let hosts = ["github.com/", "gitlab.com/", "bitbucket.org/", "codeberg.org/", "golang.org/"];
    package.split('/').take(if starts_with_any(package, &hosts) { 3 } else { 2 }).collect()
}
