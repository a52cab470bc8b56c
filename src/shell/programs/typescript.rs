//! TypeScript's compiler, which changes nothing only if it emits nothing and keeps no record of its work.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::disk::PathKind;
use crate::shell::options::{Options, names};
use crate::shell::text;

/// How many files of settings are followed through `extends`.
const MAX_FILES: usize = 8;

pub fn tsc(call: &mut ProgramCall) {
    let valued = names("p project t target m module lib jsx outDir outFile rootDir moduleResolution types");
    let options = call.adopt(Options::unbundled(call.args, valued));
    if options.has(["v", "version", "h", "help", "showConfig", "listFilesOnly"]) {
        return call.only_reports();
    }
    if options.has(["init"]) {
        return call.write("tsconfig.json", WriteKind::File);
    }
    if only_checks(call, &options) == Some(true) { call.only_reports() } else { call.may_do_anything() }
}

/// `None` if the settings cannot be read.
fn only_checks(call: &ProgramCall, options: &Options) -> Option<bool> {
    if options.has(["b", "build", "i", "generateTrace", "generateCpuProfile"]) {
        return Some(false);
    }
    let settings = settings(call, options)?;
    let is_on = |name: &'static str| {
        let flag = format!("--{name}");
        let is_denied = call.args.windows(2).any(|pair| pair == [&flag, "false"]);
        let configured = settings.iter().find_map(|file| file.get("compilerOptions")?.get(name)?.as_bool());
        !is_denied && (options.has([name]) || configured == Some(true))
    };
    Some(is_on("noEmit") && !is_on("incremental") && !is_on("composite"))
}

/// The project's settings, then those that they extend.
fn settings(call: &ProgramCall, options: &Options) -> Option<Vec<Value>> {
    let disk = &call.machine.disk;
    let first = match options.value(["p", "project"]) {
        Some(name) if call.kind(name) == PathKind::Folder => Some(call.path(name)?.join("tsconfig.json")),
        Some(name) => Some(call.path(name)?),
        None => {
            let mut files = call.scope.cwd.as_deref()?.ancestors().map(|folder| folder.join("tsconfig.json"));
            files.find(|file| disk.kind(file).exists())
        }
    };
    let mut waiting = Vec::from_iter(first);
    let mut found = Vec::new();
    while let Some(file) = waiting.pop() {
        let content =
            disk.read(&file).filter(|content| text::is_known(content) && found.len() < MAX_FILES)?;
        let parsed = jsonc_parser::parse_to_ast(&content, &Default::default(), &Default::default()).ok()?;
        let settings = Value::from(parsed.value?);
        let bases = match settings.get("extends") {
            Some(Value::Array(bases)) => bases.iter().collect(),
            base => Vec::from_iter(base),
        };
        for base in bases {
            waiting.push(extended_file(call, file.parent()?, base.as_str()?)?);
        }
        found.push(settings);
    }
    Some(found)
}

/// The file that `"extends": name` means in `folder`: a path, or a file of an installed package.
fn extended_file(call: &ProgramCall, folder: &Path, name: &str) -> Option<PathBuf> {
    let disk = &call.machine.disk;
    let places = match name.starts_with(['.', '/']) {
        true => vec![folder.to_owned()],
        false => folder.ancestors().map(|above| above.join("node_modules")).collect(),
    };
    let file_in = |place: &PathBuf| {
        let names = ["", ".json", "/tsconfig.json"].map(|ending| format!("{name}{ending}"));
        let mut files =
            names.iter().filter_map(|name| disk.resolve(Some(folder), place.join(name).to_str()?));
        files.find(|file| disk.kind(file) == PathKind::File)
    };
    places.iter().find_map(file_in)
}
