//! Which of an act's files a trigger is about. The disk and git are asked only once a pattern could match.

use std::path::PathBuf;

use super::Matcher;
use super::acts::{FileDeed, Files};
use crate::config::PathClass;
use crate::project::path_set::PathSet;
use crate::rules::Situation;
use crate::shell::UNKNOWN_PART;

pub fn hit(deed: &FileDeed, matcher: &Matcher) -> Vec<PathBuf> {
    let situation = matcher.situation;
    let wanted = matcher.paths.get_or_init(|| situation.probe.path_set(matcher.patterns));
    let mut files = candidates(deed, wanted, matcher.assumes_files, situation);
    let is_new = matches!(deed.files, Files::New);
    let is_by_link = deed.link.is_some_and(|link| wanted.has_by_name(link));
    if !is_by_link {
        files = split(files, wanted, is_new, situation).0;
    }
    if !files.is_empty() && !matcher.except.is_empty() {
        let excepted = matcher.excepted_paths.get_or_init(|| situation.probe.path_set(matcher.except));
        files = split(files, excepted, is_new, situation).1;
    }
    match deed.files {
        // All in such a folder is in the class, and no search through it is worth following.
        Files::Searched(_) if wanted.has_by_place(deed.path) => files,
        Files::Searched(search) if !files.is_empty() => situation.probe.picks(search, deed.path, files),
        Files::Untracked if !files.is_empty() => {
            situation.probe.in_class(PathClass::Untracked, &files).into_iter().collect()
        }
        _ => files,
    }
}

fn candidates(deed: &FileDeed, wanted: &PathSet, assumes_files: bool, situation: &Situation) -> Vec<PathBuf> {
    let (path, probe) = (deed.path, situation.probe);
    let may_be_itself = wanted.may_have(path) || deed.link.is_some_and(|link| wanted.has_by_name(link));
    let itself = || Vec::from_iter(may_be_itself.then(|| path.to_owned()));
    let or_itself =
        |files: Vec<PathBuf>| if files.is_empty() && wanted.has_by_place(path) { itself() } else { files };
    match deed.files {
        Files::One | Files::New => itself(),
        // A folder counts only if every file that it could hold would.
        Files::Some => {
            let any_file = path.join(UNKNOWN_PART.to_string());
            if wanted.has_by_place(path) {
                itself()
            } else if wanted.has_by_name(&any_file) {
                [probe.files_below(path, wanted), vec![any_file]].concat()
            } else {
                Vec::new()
            }
        }
        Files::Removed if wanted.has_by_place(path) => [itself(), probe.files_below(path, wanted)].concat(),
        Files::Removed | Files::All | Files::Searched(_) if probe.is_folder(path) => {
            or_itself(probe.files_below(path, wanted))
        }
        Files::Removed => itself(),
        Files::Untracked => probe.files_below(path, wanted),
        Files::All | Files::Searched(_) if may_be_itself && (assumes_files || probe.exists(path)) => itself(),
        Files::All | Files::Searched(_) => Vec::new(),
    }
}

/// Those of `files` that are in `set`, and the others.
fn split(
    files: Vec<PathBuf>,
    set: &PathSet,
    is_new: bool,
    situation: &Situation,
) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut within, mut rest): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| set.has_by_name(file));
    for class in &set.git_classes {
        let in_project = Vec::from_iter(
            rest.iter().filter(|file| situation.probe.ground().root_of(file).is_some()).cloned(),
        );
        // The call that made a file may have staged it too.
        let is_certain = in_project.is_empty() || (is_new && *class == PathClass::Untracked);
        let found = if is_certain {
            in_project.into_iter().collect()
        } else {
            situation.probe.in_class(*class, &in_project)
        };
        within.extend(rest.extract_if(.., |file| found.contains(file)));
    }
    (within, rest)
}
