//! `test`, `[` and `[[`. An answer is given only when it is certain.

use super::Machine;
use super::shell::{Shell, ShellScope, ShellStatus};
use crate::shell::disk::{Disk, PathKind};
use crate::shell::options::borrowed;
use crate::shell::syntax::Word;
use crate::shell::{pattern, text};

impl Machine<'_> {
    /// Answers one test inside `[[ ]]`.
    pub(super) fn extended_test(&mut self, words: &[Word], shell: &mut Shell) -> ShellStatus {
        let mut texts: Vec<_> = words.iter().take(2).map(|word| self.expand_text(word, shell)).collect();
        if let ([subject, operator], [_, _, right]) = (&texts[..], words) {
            if matches!(operator.as_str(), "=" | "==" | "!=") {
                let answer = matches_pattern(&self.expand_pattern(right, shell), subject);
                return ShellStatus::of(answer.map(|fits| fits != (operator == "!=")));
            }
            texts.push(self.expand_text(right, shell));
        }
        ShellStatus::of(test(&self.disk, &shell.scope, &borrowed(&texts)))
    }
}

/// Whether `subject` matches a shell pattern.
pub fn matches_pattern(glob: &str, subject: &str) -> Option<bool> {
    let is_plain = |text: &str| text::is_known(text) && text.len() <= pattern::MAX_BYTES;
    match glob {
        "*" => Some(true),
        _ => (is_plain(glob) && is_plain(subject) && !glob.contains('('))
            .then(|| pattern::matches(glob, subject)),
    }
}

/// The answer of `test` to `args`, if it is certain.
pub fn test(disk: &Disk, scope: &ShellScope, args: &[&str]) -> Option<bool> {
    if !args.iter().all(|arg| text::is_known(arg)) {
        return None;
    }
    match *args {
        [] => Some(false),
        [word] | ["-n", word] => Some(!word.is_empty()),
        ["-z", word] => Some(word.is_empty()),
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        ["!", _] | ["!", _, _] | ["!", _, _, _] => test(disk, scope, &args[1..]).map(|answer| !answer),
        [operator, name] => file_test(disk, scope, operator, name),
        [left, operator, right] => compare(left.parse().ok()?, operator, right.parse().ok()?),
        _ => None,
    }
}

fn file_test(disk: &Disk, scope: &ShellScope, operator: &str, name: &str) -> Option<bool> {
    let path = disk.resolve(scope.cwd.as_deref(), name).filter(|path| disk.is_untouched(path))?;
    match (operator, disk.kind(&path)) {
        _ if crate::sys::paths::is_device(&path) => None,
        ("-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x", PathKind::Missing) => Some(false),
        ("-e", _) => Some(true),
        ("-f", kind) => Some(kind == PathKind::File),
        ("-d", kind) => Some(kind == PathKind::Folder),
        _ => None,
    }
}

fn compare(left: i64, operator: &str, right: i64) -> Option<bool> {
    match operator {
        "-eq" => Some(left == right),
        "-ne" => Some(left != right),
        "-lt" => Some(left < right),
        "-le" => Some(left <= right),
        "-gt" => Some(left > right),
        "-ge" => Some(left >= right),
        _ => None,
    }
}
