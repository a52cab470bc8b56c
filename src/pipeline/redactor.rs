//! Making a text fit to publish: without credentials, and without paths of this machine.

use std::path::{Path, PathBuf};

use crate::project::Root;
use crate::secrets::Credentials;
use crate::sys::paths;

pub struct Redactor {
    /// The credentials in the run's request.
    pub credentials: Credentials,
    project: PathBuf,
    tree: PathBuf,
    home: Option<PathBuf>,
}

impl Redactor {
    pub fn new(request: &str, root: &Root, home: Option<&Path>) -> Self {
        Self {
            credentials: Credentials::in_text(request),
            project: root.path.clone(),
            tree: root.tree().to_owned(),
            home: home.map(Path::to_owned),
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.without_paths(&self.credentials.redact(text))
    }

    /// `text` with its credentials removed instead of marked, for making a name from.
    pub fn words(&self, text: &str) -> String {
        self.without_paths(&self.credentials.remove(text))
    }

    /// A task's file, relative to the project. Of one outside the work tree only the name stays.
    pub fn file(&self, file: &str) -> String {
        let path = Path::new(file);
        let (folder, name) = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.is_absolute() => (folder, name),
            _ => return self.credentials.redact(file),
        };
        let path = paths::resolve(&self.project, folder).join(name);
        let mut way_up = PathBuf::new();
        for base in self.project.ancestors().take_while(|base| base.starts_with(&self.tree)) {
            if let Ok(inside) = path.strip_prefix(base) {
                return way_up.join(inside).display().to_string();
            }
            way_up.push("..");
        }
        format!("…/{}", name.display())
    }

    fn without_paths(&self, text: &str) -> String {
        let folders = [(Some(&self.project), "."), (Some(&self.tree), "…"), (self.home.as_ref(), "~")];
        let mut text = text.to_owned();
        for (folder, short) in folders {
            // A folder at the top, such as /app, is no secret and may as well be a route.
            if let Some(folder) =
                folder.filter(|folder| folder.components().count() > 2).and_then(|folder| folder.to_str())
            {
                let inside = if short == "." { String::new() } else { format!("{short}/") };
                text = text.replace(&format!("{folder}/"), &inside).replace(folder, short);
            }
        }
        text
    }
}
