//! The plugins that Claude Code has installed. Enabling one in the settings does not install it.

use std::path::Path;

use serde_json::Value;

use super::settings::Settings;
use super::{Check, Diagnoses};
use crate::claude::host;
use crate::claude::settings::merge;
use crate::claude::settings::wiring::{self, PROGRAM};
use crate::sys::env::Env;
use crate::sys::files;

pub fn check(settings: &Settings, env: &Env, diagnoses: &mut Diagnoses) {
    if !settings.has_plugin(PROGRAM) {
        return;
    }
    let copies = hooks_of_copies(PROGRAM, env);
    let wiring = wiring::wiring();
    if copies.iter().all(String::is_empty) {
        let message = "the hookgate plugin is enabled, but is not installed";
        diagnoses.problem(
            Check::Wiring,
            message,
            "run `claude plugin install hookgate@hookgate`, or disable it",
        );
    } else if copies.iter().any(|hooks| merge::is_outdated(hooks, &wiring)) {
        let message = "the hookgate plugin's hooks are not those of this version";
        diagnoses.note(Check::Wiring, message, "run `claude plugin update hookgate@hookgate`");
    }
}

/// The text of `hooks/hooks.json` in each installed copy of the plugin; empty where it cannot be read.
pub fn hooks_of_copies(plugin: &str, env: &Env) -> Vec<String> {
    let installed = installed(env).unwrap_or_default();
    let by_id = installed["plugins"].as_object().into_iter().flatten();
    let copies = by_id
        .filter(|(id, _)| id.split('@').next() == Some(plugin))
        .filter_map(|(_, copies)| copies.as_array());
    let folders = copies.flatten().filter_map(|copy| copy["installPath"].as_str());
    folders
        .map(|folder| files::read_text(&Path::new(folder).join("hooks/hooks.json")).unwrap_or_default())
        .collect()
}

fn installed(env: &Env) -> Option<Value> {
    let text = files::read_text(&host::user_folder(env)?.join("plugins/installed_plugins.json")).ok()?;
    crate::formats::json::parse(&text).ok()
}
