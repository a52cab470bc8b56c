//! Untangling the output of pnpm and turbo, which run packages at once and begin each line with a label.

use indexmap::IndexMap;

use super::text::clip_name;
use super::{Outcome, Suite};

/// The lines of one package, or the lines without a label.
#[derive(Default)]
pub struct Stream<'a> {
    /// Where the package lies, as far as its label tells.
    pub dir: &'a str,
    pub lines: Vec<&'a str>,
}

pub fn split<'a>(lines: &[&'a str]) -> Vec<Stream<'a>> {
    let mut unlabelled = Stream::default();
    let mut labelled: IndexMap<&str, Stream> = IndexMap::new();
    for line in lines {
        if let Some((label, dir)) = announcement(line) {
            labelled.entry(label).or_insert(Stream { dir, lines: Vec::new() });
        }
        let (label, text) = line.split_once(": ").unwrap_or((line.trim_end_matches(':'), ""));
        match labelled.get_mut(label) {
            Some(_) if text.is_empty() => {}
            Some(stream) => stream.lines.push(text),
            None => unlabelled.lines.push(line),
        }
    }
    [unlabelled].into_iter().chain(labelled.into_values()).collect()
}

/// The label and the folder in pnpm's "packages/cart test$ jest", or turbo's "cart:test: cache miss".
fn announcement(line: &str) -> Option<(&str, &str)> {
    if let Some((label, _)) = line.split_once(": cache ").filter(|(label, _)| label.contains(':')) {
        return (!label.contains(' ')).then_some((label, ""));
    }
    let (label, _) = line.split_once("$ ")?;
    let (dir, script) = label.split_once(' ')?;
    let is_label = !dir.is_empty() && !script.is_empty() && !script.contains(' ') && !dir.ends_with(':');
    is_label.then_some((label, clip_name(dir)))
}

/// Makes the paths of a package's suite relative to the folder of the whole command.
pub fn rebase(suite: &mut Suite, dir: &str) {
    for test in suite.tests.iter_mut().filter(|test| test.file.is_empty()) {
        // Nothing else tells it from another package's test of that name.
        test.name = format!("{dir}: {}", test.name);
    }
    let tests = suite.tests.iter_mut().flat_map(|test| {
        let place = match &mut test.outcome {
            Outcome::Failed(complaint) => complaint.place.as_mut(),
            _ => None,
        };
        [Some(&mut test.file), place.map(|place| &mut place.file)]
    });
    let breakages = suite.breakages.iter_mut().flat_map(|breakage| {
        [Some(&mut breakage.file), breakage.complaint.place.as_mut().map(|place| &mut place.file)]
    });
    let files = suite.files.iter_mut().map(|listed| &mut listed.file);
    for path in tests.chain(breakages).flatten().chain(files).filter(|path| !path.is_empty()) {
        *path = format!("{dir}/{path}");
    }
}
