//! The installed copy of the `/pipeline` skill.
//!
//! Its last line holds a digest of the rest, which tells an unedited copy of any release from a user's work.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::digest::Digest;
use crate::sys::files;

const SOURCE: &str = include_str!("../../../skills/pipeline/SKILL.md");
const STAMP: &str = "\n<!-- hookgate init updates this file until you edit it: ";

/// What is there under the skill's name.
#[derive(Debug, PartialEq, Eq)]
pub enum SkillStatus {
    Nothing,
    Current,
    Outdated,
    /// The user wrote or edited this file.
    Theirs(PathBuf),
}

pub fn file(claude_folder: &Path) -> PathBuf {
    claude_folder.join("skills/pipeline/SKILL.md")
}

/// Gives what was there before.
pub fn install(claude_folder: &Path) -> Result<SkillStatus> {
    let file = file(claude_folder);
    let command = claude_folder.join("commands/pipeline.md");
    let found = match examine(&file) {
        // A skill would hide the command of the same name.
        SkillStatus::Nothing if command.exists() => SkillStatus::Theirs(command),
        found => found,
    };
    if matches!(found, SkillStatus::Nothing | SkillStatus::Outdated) {
        files::replace(&file, stamped(SOURCE).as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(found)
}

/// Gives what was there before.
pub fn uninstall(claude_folder: &Path) -> Result<SkillStatus> {
    let file = file(claude_folder);
    let found = examine(&file);
    if matches!(found, SkillStatus::Current | SkillStatus::Outdated) {
        fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
        for folder in file.ancestors().skip(1).take_while(|folder| folder.starts_with(claude_folder)) {
            // Only an empty one goes.
            fs::remove_dir(folder).ok();
        }
    }
    Ok(found)
}

fn examine(file: &Path) -> SkillStatus {
    let text = match files::read_text_if_present(file) {
        Ok(None) => return SkillStatus::Nothing,
        // A checkout may have changed the line ends.
        Ok(Some(text)) if !file.is_symlink() => text.replace("\r\n", "\n"),
        _ => return SkillStatus::Theirs(file.to_owned()),
    };
    match text.rsplit_once(STAMP).filter(|(body, _)| stamped(body) == text) {
        Some((SOURCE, _)) => SkillStatus::Current,
        Some(_) => SkillStatus::Outdated,
        None => SkillStatus::Theirs(file.to_owned()),
    }
}

fn stamped(body: &str) -> String {
    format!("{body}{STAMP}{} -->\n", Digest::of_bytes(body.as_bytes()))
}
