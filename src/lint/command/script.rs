//! The files that a command runs. Nothing else in this folder looks at the disk.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{MOST_BYTES, launch};
use crate::claude::settings::handler_command;
use crate::lint::SourceFile;
use crate::shell::outline::{Outline, Word};
use crate::sys::file_info::FileInfo;
use crate::sys::files;

/// How much is read of a script that is too long. The kernel reads no more of a `#!` line either.
const SHEBANG_BYTES: u64 = 256;

/// A file that a call runs.
pub struct Script {
    /// The index of the code that names it.
    pub code: usize,
    pub word: Word,
    /// `None` if it is run directly.
    pub interpreter: Option<String>,
    /// Whether it is looked for in the session's current directory.
    pub is_relative: bool,
    /// Whether the code tests for it, or may have made it.
    pub is_provided_for: bool,
    pub lookup: ScriptLookup,
}

/// What looking for a script on disk found.
#[derive(Clone)]
pub enum ScriptLookup {
    /// Its place cannot be told, or it cannot be read.
    Unknown,
    Missing(PathBuf),
    Present(Rc<ScriptFile>),
}

/// A script that exists.
pub struct ScriptFile {
    pub is_executable: bool,
    /// If so, `source` holds only its beginning.
    pub is_too_long: bool,
    pub source: Rc<SourceFile>,
    outline: OnceCell<Rc<Outline>>,
}

/// The scripts that have been looked for, since one often serves many handlers.
#[derive(Default)]
pub struct ScriptCache(RefCell<BTreeMap<PathBuf, ScriptLookup>>);

impl Script {
    pub fn file(&self) -> Option<&ScriptFile> {
        if let ScriptLookup::Present(file) = &self.lookup { Some(file) } else { None }
    }

    pub fn is_sourced(&self) -> bool {
        self.interpreter.as_deref().is_some_and(launch::is_sourcing)
    }

    /// The shell that reads it, or the builtin that sources it.
    pub fn shell(&self) -> Option<&str> {
        let by_first_line = launch::shebang(&self.file()?.source.text);
        let by_name = self.word.text.ends_with(".sh").then_some("sh");
        let reader = self.interpreter.as_deref().or(by_first_line).or(by_name)?;
        (handler_command::is_shell(reader) || launch::is_sourcing(reader)).then_some(reader)
    }
}

impl ScriptFile {
    pub fn outline(&self) -> Rc<Outline> {
        Rc::clone(self.outline.get_or_init(|| Outline::of(&self.source.text).into()))
    }

    fn read(path: &Path) -> io::Result<Self> {
        let (file, metadata) = files::open(path)?;
        let is_too_long = metadata.len() > MOST_BYTES as u64;
        let length = if is_too_long { SHEBANG_BYTES } else { metadata.len() };
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes)?;
        Ok(Self {
            is_executable: FileInfo::of(&metadata).someone_may_execute(),
            is_too_long,
            source: SourceFile::new(path.to_owned(), String::from_utf8_lossy(&bytes).into_owned()),
            outline: OnceCell::new(),
        })
    }
}

impl ScriptCache {
    pub fn look_up(&self, path: PathBuf) -> ScriptLookup {
        let read = |path: &PathBuf| match ScriptFile::read(path) {
            Ok(file) => ScriptLookup::Present(file.into()),
            Err(error) if error.kind() == ErrorKind::NotFound => ScriptLookup::Missing(path.clone()),
            Err(_) => ScriptLookup::Unknown,
        };
        self.0.borrow_mut().entry(path).or_insert_with_key(read).clone()
    }
}
