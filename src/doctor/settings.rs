//! What the settings files amount to: which hooks and plugins run, and which a switch turns off.

use std::collections::BTreeMap;

use super::files::{OwnHook, SettingsFile};
use super::{Check, Diagnoses};
use crate::claude::settings::wiring::PROGRAM;
use crate::formats::tree::{Node, Value};

/// The settings of a session, from all its files.
pub struct Settings {
    /// Those whose hooks run.
    pub files: Vec<SettingsFile>,
    /// Those that are enabled, and whose hooks run.
    plugins: Vec<Plugin>,
}

struct Plugin {
    /// Without its marketplace.
    name: String,
    is_managed: bool,
}

/// A setting that turns hooks off.
struct Switch {
    key: &'static str,
    file: String,
    exemption: Exemption,
}

/// The hooks that still run in spite of a switch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exemption {
    Nothing,
    ManagedHooks,
    ManagedHooksAndTheirPlugins,
    ManagedHooksAndAllPlugins,
}

impl Settings {
    /// If a switch turns hookgate off altogether, that is reported and the rest is examined as if it were gone.
    pub fn of(files: Vec<SettingsFile>, diagnoses: &mut Diagnoses) -> Self {
        let switches = switches(&files);
        let mut settings = Self { plugins: enabled_plugins(&files), files };
        for switch in switches {
            if settings.has_hookgate_despite(switch.exemption) {
                settings.files.retain(|file| switch.exemption.covers_file(file));
                settings.plugins.retain(|plugin| switch.exemption.covers_plugin(plugin));
            } else {
                switch.report(diagnoses);
            }
        }
        diagnoses.ok_unless_reported(Check::Settings, "no fault or switch turns the hooks off");
        settings
    }

    pub fn hooks(&self) -> impl Iterator<Item = &OwnHook> {
        self.files.iter().flat_map(|file| &file.own_hooks)
    }

    /// What the settings' `env` gives this variable, for the client and its hooks.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.file_setting(name)?.root.get("env")?.get_str(name)
    }

    /// The file that gives this variable its value.
    pub fn file_setting(&self, name: &str) -> Option<&SettingsFile> {
        self.files.iter().rfind(|file| file.root.get("env").is_some_and(|env| env.get_str(name).is_some()))
    }

    pub fn has_plugin(&self, name: &str) -> bool {
        self.plugins.iter().any(|plugin| plugin.name == name)
    }

    fn has_hookgate_despite(&self, exemption: Exemption) -> bool {
        self.files.iter().any(|file| exemption.covers_file(file) && !file.own_hooks.is_empty())
            || self.plugins.iter().any(|plugin| exemption.covers_plugin(plugin) && plugin.name == PROGRAM)
    }
}

fn enabled_plugins(files: &[SettingsFile]) -> Vec<Plugin> {
    let mut enabled = BTreeMap::new();
    for file in files {
        for (key, value) in file.root.get("enabledPlugins").map_or(&[][..], Node::entries) {
            let id = key.inline();
            if matches!(value.value, Value::Bool(false)) {
                enabled.remove(&id);
            } else {
                let name = id.split('@').next().unwrap_or_default().to_owned();
                enabled.insert(id, Plugin { name, is_managed: file.is_managed() });
            }
        }
    }
    enabled.into_values().collect()
}

fn switches(files: &[SettingsFile]) -> Vec<Switch> {
    let names_hooks = |value: &Node| value.items().iter().any(|item| item.as_str() == Some("hooks"));
    let all = switch(files, "disableAllHooks", |file, value| {
        value.is_true().then_some(if file.is_managed() {
            Exemption::Nothing
        } else {
            Exemption::ManagedHooks
        })
    });
    // Only an administrator can set these two.
    let unmanaged = switch(files, "allowManagedHooksOnly", |file, value| {
        (file.is_managed() && value.is_true()).then_some(Exemption::ManagedHooksAndTheirPlugins)
    });
    let outside_plugins = switch(files, "strictPluginOnlyCustomization", |file, value| {
        (file.is_managed() && (value.is_true() || names_hooks(value)))
            .then_some(Exemption::ManagedHooksAndAllPlugins)
    });
    [all, unmanaged, outside_plugins].into_iter().flatten().collect()
}

/// The switch `key`, if it is on. The last file that has the key decides.
fn switch(
    files: &[SettingsFile],
    key: &'static str,
    effect: impl Fn(&SettingsFile, &Node) -> Option<Exemption>,
) -> Option<Switch> {
    let (file, value) = files.iter().rev().find_map(|file| Some((file, file.root.get(key)?)))?;
    Some(Switch { key, file: file.name.clone(), exemption: effect(file, value)? })
}

impl Exemption {
    fn covers_file(self, file: &SettingsFile) -> bool {
        file.is_managed() && self != Self::Nothing
    }

    fn covers_plugin(self, plugin: &Plugin) -> bool {
        match self {
            Self::Nothing | Self::ManagedHooks => false,
            Self::ManagedHooksAndTheirPlugins => plugin.is_managed,
            Self::ManagedHooksAndAllPlugins => true,
        }
    }
}

impl Switch {
    fn report(&self, diagnoses: &mut Diagnoses) {
        let remedy = match self.exemption {
            Exemption::ManagedHooks => "remove it",
            Exemption::Nothing => "ask your administrator to remove it",
            Exemption::ManagedHooksAndTheirPlugins => {
                "ask your administrator to add hookgate's hooks, or its plugin, to the managed settings"
            }
            Exemption::ManagedHooksAndAllPlugins => "use hookgate as a plugin, in place of `hookgate init`",
        };
        diagnoses.problem(
            Check::Settings,
            format!("{} in {} turns hookgate's hooks off", self.key, self.file),
            remedy,
        );
    }
}
