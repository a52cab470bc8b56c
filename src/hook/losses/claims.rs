//! The paths that agents have created in the phase that is in progress, and so may change and delete.
//!
//! A claim is an empty file among the project's records, named after the path. It covers the files at or below
//! that path that were born since the agents' first call in the phase. A file keeps its birth time when it is
//! renamed, so moving an older one onto a claimed path does not free it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::time::{DAY, Time};
use crate::pipeline::run::Run;
use crate::rules::Facts;
use crate::sys::files;

const FOLDER: &str = "claims-v1";
/// The file whose time is that of the first call. Birth times come from the same clock.
const OPENED: &str = "opened";
const KEPT_SECONDS: u64 = 7 * DAY;

#[derive(Default, Serialize, Deserialize)]
pub struct Claims {
    /// Holds one phase's claims; `None` where nothing can be recorded.
    folder: Option<PathBuf>,
    #[serde(skip)]
    recorded: OnceCell<Option<Recorded>>,
}

struct Recorded {
    opened: SystemTime,
    names: HashSet<OsString>,
}

impl Claims {
    pub fn of(run: &Run, facts: &Facts) -> Self {
        let phase = Digest::of(&(&run.id, &run.state.current_phase, &run.state.timestamps.phase_started));
        let folder =
            facts.project.records.as_ref().map(|records| records.join(FOLDER).join(phase.to_string()));
        Self { folder, recorded: OnceCell::new() }
    }

    /// Notes the time, unless an earlier call in the phase has. It comes before any call that can create a file.
    pub fn open(&self) {
        self.create(OPENED.as_ref());
    }

    pub fn add(&self, path: &Path) {
        self.create(&name_of(path));
    }

    /// Claims a file that appeared during a call, and with it the folders above it that were born since `began`.
    pub fn add_appeared(&self, file: &Path, began: SystemTime) {
        let newborn = file.ancestors().take_while(|path| birth(path).is_some_and(|born| born >= began));
        self.add(newborn.last().unwrap_or(file));
    }

    /// Whether an agent has made `file` in this phase.
    pub fn cover(&self, file: &Path) -> bool {
        let Some(recorded) = self.recorded.get_or_init(|| self.read()) else { return false };
        file.ancestors().any(|path| recorded.names.contains(&name_of(path)))
            && birth(file).is_some_and(|born| born >= recorded.opened)
    }

    /// Whether `file` exists, and was last written before the agents' first call in this phase.
    pub fn is_older_than_phase(&self, file: &Path) -> bool {
        let recorded = self.recorded.get_or_init(|| self.read()).as_ref();
        let written = file.symlink_metadata().and_then(|about| about.modified());
        written.is_ok_and(|written| recorded.is_none_or(|recorded| written < recorded.opened))
    }

    fn create(&self, name: &OsStr) {
        if let Some(folder) = &self.folder {
            // A fault here is one of the state folder, which is reported with the ledger's.
            files::open_record(&folder.join(name)).ok();
        }
    }

    fn read(&self) -> Option<Recorded> {
        let folder = self.folder.as_ref()?;
        let opened = folder.join(OPENED).metadata().ok()?.modified().ok()?;
        let names = fs::read_dir(folder).ok()?.flatten().map(|claim| claim.file_name()).collect();
        Some(Recorded { opened, names })
    }
}

/// Removes the claims of phases that ended long ago.
pub fn sweep(facts: &Facts) {
    let Some(records) = &facts.project.records else { return };
    for phase in fs::read_dir(records.join(FOLDER)).into_iter().flatten().flatten() {
        let last_claim = phase.metadata().and_then(|about| about.modified());
        if last_claim.is_ok_and(|at| facts.now.seconds_since(Time::from(at)) > KEPT_SECONDS) {
            fs::remove_dir_all(phase.path()).ok();
        }
    }
}

fn name_of(path: &Path) -> OsString {
    Digest::of(path).to_string().into()
}

/// When `path` was created or, on a file system that does not record that, last written.
fn birth(path: &Path) -> Option<SystemTime> {
    let about = path.symlink_metadata().ok()?;
    about.created().or_else(|_| about.modified()).ok()
}
