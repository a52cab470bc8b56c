//! The settings files that Claude Code loads for a session, each read through lint's parser.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::forge::{self, ForgeHook};
use super::{Check, Diagnoses, client};
use crate::claude::host;
use crate::claude::protocol::{Event, Matched};
use crate::claude::settings::{self, Installation, SettingsScope, merge, wiring};
use crate::formats::tree::Node;
use crate::lint::{
    self, FileKind, Finding, Handler, Harm, HookConfig, HookFile, IsSubcommand, Matcher, SourceFile,
};
use crate::project::Project;
use crate::sys::env::Env;

/// A file that loads.
pub struct SettingsFile {
    pub name: String,
    /// `None` if it is an administrator's.
    pub scope: Option<SettingsScope>,
    /// Whether `init` would replace any of hookgate's entries.
    pub is_outdated: bool,
    pub root: Node,
    pub own_hooks: Vec<OwnHook>,
    pub forge_hooks: Vec<ForgeHook>,
}

/// A handler that calls one of hookgate's hooks.
pub struct OwnHook {
    pub file: String,
    pub event: Event,
    matcher: String,
    /// With variables as written, like the arguments.
    pub program: String,
    pub arguments: Vec<String>,
    /// The line for a shell, unless the handler is in exec form.
    pub shell_line: Option<String>,
    /// Whether the handler runs nothing but hookgate.
    pub is_alone: bool,
}

impl SettingsFile {
    pub fn is_managed(&self) -> bool {
        self.scope.is_none()
    }

    fn without_own_hooks(self) -> Self {
        Self { own_hooks: Vec::new(), is_outdated: false, ..self }
    }
}

/// The settings files that a session here loads. A later file overrides an earlier one.
pub fn load_all(
    project: &Project,
    client_version: Option<&str>,
    env: &Env,
    is_subcommand: IsSubcommand,
    diagnoses: &mut Diagnoses,
) -> Vec<SettingsFile> {
    let mut loader = Loader { project, scope: None, is_subcommand, diagnoses };
    let installations = [SettingsScope::User, SettingsScope::Project, SettingsScope::Local]
        .map(|scope| Installation::at(scope, &project.start, env));
    let mut installations: Vec<_> = installations.into_iter().flatten().collect();
    // In the home folder, the user's settings are the project's.
    installations.dedup_by_key(|installation| installation.hooks_file());

    let mut files = Vec::new();
    for installation in installations {
        loader.scope = Some(installation.scope);
        files.extend(loader.load(&installation.hooks_file()));
    }
    files.extend(loader.load_tops_private_file());
    files.extend(loader.load_main_checkouts_private_file(client_version));
    loader.scope = None;
    files.extend(
        managed_paths(&host::managed_settings_folder(env)).iter().filter_map(|path| loader.load(path)),
    );
    files
}

fn managed_paths(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let is_loaded = |name: &[u8]| name.ends_with(b".json") && !name.starts_with(b".");
    let drop_ins = listing.filter(|entry| is_loaded(entry.file_name().as_encoded_bytes()));
    let mut paths: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
    paths.sort();
    paths.insert(0, folder.join("managed-settings.json"));
    paths
}

struct Loader<'a> {
    project: &'a Project,
    /// The scope of the file at hand.
    scope: Option<SettingsScope>,
    is_subcommand: IsSubcommand,
    diagnoses: &'a mut Diagnoses,
}

impl Loader<'_> {
    /// `None` for a file that is absent, or that Claude Code ignores.
    fn load(&mut self, path: &Path) -> Option<SettingsFile> {
        let name = self.project.shown(path);
        let text = settings::read(path).map_err(|error| self.unusable(format!("{error:#}"))).ok()?;
        let source = SourceFile::new(path.to_owned(), text);
        let root = lint::parse(FileKind::Settings, &source.text).unwrap_or_else(|error| {
            let line = source.position(error.at).line;
            let cause = error.message;
            self.unusable(format!("{name}:{line}: not valid JSON ({cause}), so the whole file is lost"));
            None
        })?;
        let project = Some(self.project.start.clone());
        let place = HookFile {
            path: path.to_owned(),
            kind: FileKind::Settings,
            project,
            plugin: None,
            is_unread: false,
        };
        let config = HookConfig::new(&place, &source, &root, &self.project.config, self.is_subcommand);

        let faults = self.report_faults(&name, &config);
        if faults.iter().any(|fault| fault.harm == Harm::File) {
            return None;
        }
        let loaded = || config.handlers.iter().filter(|handler| handler.loaded_kind().is_some());
        let own_hooks = loaded().filter_map(|handler| OwnHook::of(handler, &name)).collect();
        let forge_hooks = loaded().filter_map(|handler| forge::hook_of(handler, &config)).collect();
        let is_outdated = merge::is_outdated(&source.text, &wiring::wiring());
        Some(SettingsFile { name, scope: self.scope, is_outdated, root, own_hooks, forge_hooks })
    }

    /// The private settings at the top of the work tree. In a subfolder only recent clients load them, so they
    /// can turn the guards off, but are not relied on for them.
    fn load_tops_private_file(&mut self) -> Option<SettingsFile> {
        let top = &self.project.root.repo.as_ref()?.work_tree;
        if *top == self.project.start {
            return None;
        }
        let private = top.join(host::PRIVATE_SETTINGS);
        self.load(&private).map(SettingsFile::without_own_hooks)
    }

    /// The main checkout's private settings, which recent clients load in every linked work tree too.
    fn load_main_checkouts_private_file(&mut self, client_version: Option<&str>) -> Option<SettingsFile> {
        let repo = self.project.root.repo.as_ref()?;
        // A bare repository has no main checkout.
        let is_linked = repo.git_dir != repo.common_dir && repo.common_dir.ends_with(".git");
        if !is_linked {
            return None;
        }
        let private = repo.common_dir.parent()?.join(host::PRIVATE_SETTINGS);
        let file = self.load(&private)?;
        let is_relied_on =
            repo.work_tree == self.project.start && client::reads_main_checkout(client_version);
        // `init` here would not bring that file up to date.
        Some(if is_relied_on {
            SettingsFile { is_outdated: false, ..file }
        } else {
            file.without_own_hooks()
        })
    }

    /// Reports lint's findings that turn a guard off, and returns them.
    fn report_faults(&mut self, name: &str, config: &HookConfig) -> Vec<Finding> {
        let own: Vec<_> =
            config.handlers.iter().filter(|handler| handler.hookgate_call().is_some()).collect();
        let mut faults = lint::check_hooks(config);
        faults.retain(|fault| match fault.harm {
            Harm::Guard => true,
            // From managed settings Claude Code drops only the bad entry.
            Harm::File if self.scope.is_some() => true,
            Harm::File | Harm::Entry => {
                fault.is_error() && own.iter().any(|hook| concerns(fault, hook, config))
            }
        });
        for fault in &faults {
            let line = fault.source.position(fault.span.start).line;
            self.diagnoses.problem(Check::Settings, format!("{name}:{line}: {}", fault.message), &fault.help);
        }
        faults
    }

    fn unusable(&mut self, message: String) {
        if self.scope.is_none() {
            let remedy = "ask your administrator whether it is meant to turn hooks off";
            self.diagnoses.note(Check::Settings, message, remedy);
        } else {
            self.diagnoses.problem(Check::Settings, message, "make it a readable file of strict JSON");
        }
    }
}

/// Whether the finding is about the handler, or about the group or the event that it stands in.
fn concerns(finding: &Finding, handler: &Handler, config: &HookConfig) -> bool {
    let is_in = |node: &Node| node.span().contains(&finding.span.start);
    let event = config.events.iter().find(|entry| entry.value.span().contains(&handler.node.at));
    Rc::ptr_eq(&finding.source, config.source)
        && (is_in(handler.node)
            || handler.group.get("matcher").is_some_and(is_in)
            || event.is_some_and(|entry| is_in(entry.key) || finding.span == entry.value.span()))
}

impl OwnHook {
    fn of(handler: &Handler, file: &str) -> Option<Self> {
        let call = handler.hookgate_call().filter(|call| call.hook().is_some())?;
        let is_exec_form = handler.node.get("args").is_some();
        let command = handler.node.get_str("command")?;
        Some(Self {
            file: file.to_owned(),
            event: handler.event?,
            matcher: handler.matcher_text().to_owned(),
            program: call.program.clone(),
            arguments: call.arguments.clone(),
            shell_line: (!is_exec_form).then(|| command.to_owned()),
            is_alone: call.is_alone,
        })
    }

    /// Whether the two run the same command. Claude Code runs that once, even from different files.
    pub fn is_same_command(&self, other: &Self) -> bool {
        self.shell_line == other.shell_line
            && self.program == other.program
            && self.arguments == other.arguments
    }

    /// Whether it fires for this event and tool. With no tool, whether it fires for every such event.
    pub fn sees(&self, event: &str, tool: Option<&str>) -> bool {
        self.event.name == event
            && match (Matcher::new(&self.matcher), tool) {
                (matcher, Some(tool)) => matcher.matches_tool(tool),
                (Matcher::Everything, None) => true,
                (_, None) => self.event.matched == Matched::Nothing,
            }
    }
}

/// `text` with `folder` in place of the variable `name`.
pub fn with_variable(text: &str, name: &str, folder: &str) -> String {
    text.replace(&format!("${{{name}}}"), folder).replace(&format!("${name}"), folder)
}
