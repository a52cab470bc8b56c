//! A run's workspace and work tree on disk, as the engine asks about them.

use std::fs;

use anyhow::{Context, Result};

use crate::delivery::Delivery;
use crate::gate::Fault;
use crate::git::PushTarget;
use crate::pipeline::artifact::{self, Text};
use crate::pipeline::engine::{Unpushed, Workspace};
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::redactor::Redactor;
use crate::pipeline::run::Run;

/// Where superseded artifacts go, inside the workspace.
const HISTORY: &str = "history";

pub struct DiskWorkspace<'a> {
    pub run: &'a Run,
    pub delivery: Delivery<'a>,
}

impl DiskWorkspace<'_> {
    pub fn archive(&self, name: &str) -> Result<()> {
        let file = self.run.workspace.join(name);
        let history = self.run.workspace.join(HISTORY);
        if file.symlink_metadata().is_err() {
            return Ok(());
        }
        let move_it = || {
            fs::create_dir_all(&history)?;
            let first = fs::read_dir(&history)?.count() + 1;
            let mut places = (first..).map(|number| history.join(format!("{number}-{name}")));
            places.find(|path| !path.exists()).map_or(Ok(()), |free| fs::rename(&file, free))
        };
        move_it().with_context(|| format!("cannot move {name} to {HISTORY}/"))
    }
}

impl Workspace for DiskWorkspace<'_> {
    fn read(&self, name: &str) -> Text {
        artifact::read(&self.run.workspace.join(name))
    }

    fn path(&self, name: &str) -> String {
        self.run.workspace.join(name).display().to_string()
    }

    fn gate_fault(&self, gate: PhaseGate) -> Result<Option<Fault>> {
        self.delivery.gate_fault(gate)
    }

    fn redactor(&self) -> &Redactor {
        self.delivery.redactor()
    }

    fn unpushed(&self) -> Option<Unpushed> {
        let branch = self.run.branch().or(self.run.checked_out.as_deref())?;
        let target = PushTarget::of(self.run.root.repo.as_ref()?, branch)?;
        target.is_missing().then(|| Unpushed { branch: branch.to_owned(), remote: target.remote })
    }
}
