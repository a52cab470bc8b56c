//! Paths, places and messages, made relative to the folder in which the command ran.

use std::path::Path;

use super::Place;
use super::text::{clip, clip_name, contains_any, is_script, number};

const MOST_MESSAGE_LINES: usize = 8;
const MOST_MESSAGE_LINE_BYTES: usize = 300;

pub struct Folder {
    /// It ends with a slash.
    prefix: String,
}

impl Folder {
    pub fn new(dir: &Path) -> Self {
        Self { prefix: format!("{}/", dir.to_string_lossy().trim_end_matches('/')) }
    }

    pub fn relative(&self, path: &str) -> String {
        let path = match path.strip_prefix("file://") {
            Some(url) => url.replace("%20", " "),
            None => path.to_owned(),
        };
        let path = path.strip_prefix(&self.prefix).unwrap_or(&path);
        clip_name(path.trim_start_matches("./")).to_owned()
    }

    /// Node names a file that has no tests, or does not load, by its whole path.
    pub fn test_name(&self, name: &str) -> String {
        name.strip_prefix(&self.prefix).filter(|_| is_script(name)).unwrap_or(name).to_owned()
    }

    /// The place, if it is in the project's own code.
    pub fn place(&self, path: &str, line: &str) -> Option<Place> {
        let line = u32::try_from(number(line)?).ok()?;
        let file = self.relative(path);
        let libraries = ["node_modules/", "site-packages/", "dist-packages/", "lib/python", ":", "<"];
        let is_own = file.contains('.') && !file.starts_with('/') && !contains_any(&file, &libraries);
        is_own.then_some(Place { file, line })
    }

    /// The place in "path:line" or "path:line:column".
    pub fn location(&self, text: &str) -> Option<Place> {
        let (rest, last) = text.trim().rsplit_once(':')?;
        match rest.rsplit_once(':') {
            Some((path, line)) if number(line).is_some() => self.place(path, line),
            _ => self.place(rest, last),
        }
    }

    /// The first few of `lines`, without their indentation and this folder's path.
    pub fn message<'a>(&self, lines: impl IntoIterator<Item = &'a str>) -> String {
        let lines = lines.into_iter().map(str::trim).filter(|line| !line.is_empty());
        let shown: Vec<_> = lines.take(MOST_MESSAGE_LINES).map(|line| self.shorten(line)).collect();
        shown.join("\n")
    }

    fn shorten(&self, line: &str) -> String {
        let mut line = line.to_owned();
        if self.prefix != "/" {
            line = line.replace(&format!("file://{}", self.prefix), "").replace(&self.prefix, "");
        }
        clip(&line, MOST_MESSAGE_LINE_BYTES).to_owned()
    }
}
