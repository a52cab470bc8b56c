//! The packages of a workspace, and the options that choose among them.

use std::path::{Path, PathBuf};

use super::manifest::Package;
use crate::formats::yaml;
use crate::shell::disk::PathKind;
use crate::shell::options::Options;
use crate::shell::programs::call::ProgramCall;
use crate::shell::{pattern, text};

/// How many folders deep `**` looks for packages.
const MAX_DEPTH: usize = 4;

/// The packages in which a command is to run. With nothing given, it runs where it was started.
#[derive(Default)]
pub struct Selection<'a> {
    /// Names or folders, perhaps with wildcards.
    included: Vec<&'a str>,
    excluded: Vec<&'a str>,
    is_all: bool,
    has_root: bool,
}

impl<'a> Selection<'a> {
    pub fn of(call: &ProgramCall, options: &Options<'a>) -> Self {
        let mut selectors = options.values(["filter", "filter-prod", "F", "workspace", "w"]);
        // npm's `-ws` is short for `--workspaces`, and no bundle.
        let has_ws = call.args.contains(&"-ws");
        selectors.retain(|&selector| !(has_ws && selector == "s"));
        let is_pnpm = call.name == "pnpm";
        let is_recursive = is_pnpm && options.has(["r", "recursive"]);
        let is_all = has_ws || is_recursive || options.has(["workspaces", "ws"]);
        let excluded: Vec<_> = selectors.iter().filter_map(|selector| selector.strip_prefix('!')).collect();
        selectors.retain(|selector| !selector.starts_with('!'));
        Self {
            is_all: selectors.is_empty() && (is_all || !excluded.is_empty()),
            has_root: options.has(["include-workspace-root"])
                || (is_pnpm && options.has(["w", "workspace-root"])),
            included: selectors,
            excluded,
        }
    }

    /// From the options of `yarn workspaces foreach`.
    pub fn of_foreach(options: &Options<'a>) -> Self {
        let included = options.values(["include", "from"]);
        Self { is_all: included.is_empty(), included, excluded: options.values(["exclude"]), has_root: false }
    }

    pub fn named(name: &'a str) -> Self {
        Self { included: vec![name], ..Self::default() }
    }

    pub fn all() -> Self {
        Self { is_all: true, ..Self::default() }
    }

    pub fn is_given(&self) -> bool {
        self.is_all || self.has_root || !self.included.is_empty()
    }

    /// Does `work` in each package's folder. If the workspace cannot be read, this folder stands for them.
    pub fn in_each(&self, call: &mut ProgramCall, work: impl Fn(&mut ProgramCall)) {
        if !self.in_each_found(call, &work) {
            work(call);
        }
    }

    /// Does `work` in each package's folder, and says whether the workspace could be read.
    pub fn in_each_found(&self, call: &mut ProgramCall, work: impl Fn(&mut ProgramCall)) -> bool {
        if !self.is_given() {
            work(call);
            return true;
        }
        let Some(folders) = self.folders(call) else { return false };
        // Neither the packages' dependencies nor their changes are looked up.
        let is_open = |selector: &&str| selector.contains("...") || selector.contains('[');
        if folders.is_empty() || self.included.iter().any(is_open) {
            call.may_do_anything();
        }
        let outer = call.scope.clone();
        for folder in folders {
            call.scope = outer.at(Some(folder));
            work(call);
        }
        call.scope = outer;
        true
    }

    fn folders(&self, call: &ProgramCall) -> Option<Vec<PathBuf>> {
        let (root, patterns) = workspace(call)?;
        let mut packages = members(call, &root, &patterns);
        if packages.is_empty() && !self.has_root {
            return None;
        }
        if !self.is_all {
            packages.extend(Package::at(call, &root));
        }
        let is_chosen = |package: &Package| {
            let selects = |selector: &&str| selects(call, selector, package);
            // The root is chosen by its full name alone.
            let is_included = match package.folder == root {
                true => self.included.contains(&package.name.as_str()),
                false => self.is_all || self.included.iter().any(selects),
            };
            is_included && !self.excluded.iter().any(selects)
        };
        let mut folders: Vec<_> =
            packages.into_iter().filter(is_chosen).map(|package| package.folder).collect();
        folders.extend(self.has_root.then_some(root));
        Some(folders)
    }
}

fn selects(call: &ProgramCall, selector: &str, package: &Package) -> bool {
    // Dots add a package's dependencies or dependents, and a caret beside them leaves the package itself out.
    let selector = selector.trim_start_matches("...").trim_end_matches("...");
    let unscoped = package.name.split_once('/').map_or("", |(_, name)| name);
    let is_pnpm = call.name == "pnpm";
    if pattern::matches(selector, &package.name) || (is_pnpm && selector == unscoped) {
        return true;
    }
    let is_folder = call.name == "npm" || selector.starts_with(['.', '{']);
    let Some(folder) = call.path(selector.trim_matches(['{', '}'])).filter(|_| is_folder) else {
        return false;
    };
    // To npm, a folder stands for the packages in it.
    (call.name == "npm" && package.folder.starts_with(&folder))
        || fast_glob::glob_match(&*folder.to_string_lossy(), &*package.folder.to_string_lossy())
}

/// The root of the workspace around the program's folder, and the patterns for its members' folders.
fn workspace(call: &ProgramCall) -> Option<(PathBuf, Vec<String>)> {
    let cwd = call.scope.cwd.as_deref()?;
    let patterns_at = |folder: &Path| {
        if call.name != "pnpm" {
            return Package::at(call, folder)?.members();
        }
        let settings = yaml::parse(&call.machine.disk.read(&folder.join("pnpm-workspace.yaml"))?).ok()?;
        let patterns = settings.get("packages")?.items().iter();
        Some(patterns.filter_map(|pattern| pattern.as_str()).map(str::to_owned).collect())
    };
    let declared = cwd.ancestors().find_map(|folder| Some((folder.to_owned(), patterns_at(folder)?)));
    // With no workspace, pnpm takes every package below its folder.
    declared.or_else(|| (call.name == "pnpm").then(|| (cwd.to_owned(), vec!["**".to_owned()])))
}

fn members(call: &ProgramCall, root: &Path, patterns: &[String]) -> Vec<Package> {
    let mut folders = Vec::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        let parts: Vec<_> = pattern.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        add_matching(call, root, &parts, MAX_DEPTH, &mut folders);
    }
    folders.sort();
    folders.dedup();
    let is_excluded = |folder: &Path| {
        let name = folder.strip_prefix(root).unwrap_or(folder).to_string_lossy();
        let mut excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
        excluded.any(|pattern| fast_glob::glob_match(pattern.trim_start_matches("./"), &*name))
    };
    folders.retain(|folder| folder != root && !is_excluded(folder));
    folders.iter().filter_map(|folder| Package::at(call, folder)).collect()
}

/// Adds the folders below `folder` that the `parts` of a pattern lead to.
fn add_matching(call: &ProgramCall, folder: &Path, parts: &[&str], depth: usize, found: &mut Vec<PathBuf>) {
    let Some((&part, rest)) = parts.split_first() else { return found.push(folder.to_owned()) };
    if !pattern::has_wildcard(part) {
        let next = call.machine.disk.resolve(Some(folder), part);
        return next.iter().for_each(|next| add_matching(call, next, rest, depth, found));
    }
    if part == "**" {
        add_matching(call, folder, rest, depth, found);
    }
    if depth == 0 {
        return;
    }
    let remaining = if part == "**" { parts } else { rest };
    for (name, kind) in call.machine.disk.list(folder).unwrap_or_default() {
        let is_skipped = name.starts_with('.') || name == "node_modules" || !text::is_known(&name);
        if kind == PathKind::Folder && !is_skipped && pattern::matches(part, &name) {
            add_matching(call, &folder.join(name), remaining, depth - 1, found);
        }
    }
}
