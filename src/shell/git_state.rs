//! What the earlier parts of a command have done to git's records, and the configuration that git has listed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::{self, Budget};
use crate::git::{self, Settings};

/// A place that the command has moved HEAD to.
#[derive(Clone)]
pub struct Checkout {
    /// The branch, or the one at whose tip HEAD is detached, or else the revision.
    pub name: String,
    pub is_detached: bool,
}

/// A change to one key of the configuration.
pub enum SettingChange {
    Set(String),
    Add(String),
    Unset,
}

/// What the command has changed in one repository. Its work trees all share this.
#[derive(Default)]
pub struct Records {
    /// By full name, whether a ref that was made or deleted is there by now.
    pub refs: BTreeMap<String, bool>,
    /// Keys and their changes, in order.
    pub settings: Vec<(String, SettingChange)>,
    /// Whether a fetch may have brought branches that are not known.
    pub has_fetched: bool,
}

#[derive(Default)]
pub struct GitState {
    /// For each work tree, where the command has moved its HEAD, in order.
    pub checkouts: BTreeMap<PathBuf, Vec<Checkout>>,
    /// Each work tree that the command adds, with an older one of the same repository.
    pub added_trees: BTreeMap<PathBuf, PathBuf>,
    /// By the folder that holds the repository's refs.
    pub records: BTreeMap<PathBuf, Records>,
    /// The aliases that the command has defined.
    pub aliases: BTreeMap<String, String>,
    /// By the folder in which git was asked.
    listings: RefCell<BTreeMap<PathBuf, Rc<Settings>>>,
}

impl GitState {
    /// `root`, or for a work tree that the command adds, one of the same repository that is there already.
    pub fn older_tree<'a>(&'a self, root: &'a Path) -> &'a Path {
        self.added_trees.get(root).map_or(root, PathBuf::as_path)
    }

    /// The configuration from before the command, for the work tree at `root`. Git is asked once.
    pub fn configured(&self, root: &Path, budget: &Budget) -> Rc<Settings> {
        let Some(folder) = self.older_tree(root).ancestors().find(|folder| folder.is_dir()) else {
            return Rc::default();
        };
        let ask =
            || if budget.affords(budget::PROCESS) { Rc::new(git::settings(folder)) } else { Rc::default() };
        self.listings.borrow_mut().entry(folder.to_owned()).or_insert_with(ask).clone()
    }
}
