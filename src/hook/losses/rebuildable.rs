//! Which ignored paths are known to be rebuildable: build output, caches, dependencies and logs.
//!
//! Every function here takes it as given that git ignores the path. What is not listed is precious.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::git::Repository;
use crate::sys::files;

/// Folders that only a tool would name so. In these tables, a `*` at either end stands for any text.
#[rustfmt::skip]
const TOOL_FOLDERS: &[&str] = &[
    // JavaScript
    "node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".npm", ".next", ".nuxt", ".output",
    ".svelte-kit", ".astro", ".angular", ".turbo", ".vite", ".vite-temp", ".docusaurus", ".expo", ".nx", ".swc",
    ".nyc_output", "storybook-static", "playwright-report", "test-results",
    // Python
    "__pycache__", "__pypackages__", ".venv", "venv", ".tox", ".nox", ".eggs", "*.egg-info", "*.dist-info",
    "site-packages", ".hypothesis", ".pytype", ".pyre", ".pixi", ".benchmarks", "htmlcov",
    ".ipynb_checkpoints",
    // The JVM, .NET, Swift and Dart
    ".gradle", ".kotlin", ".bloop", ".metals", ".bsp", ".cpcache", ".cxx", "TestResults", "DerivedData", "Pods",
    ".build", ".dart_tool",
    // Others
    "CMakeFiles", "cmake-build-*", "bazel-*", "buck-out", "vcpkg_installed", ".deps", ".libs", ".ccache", "zig-out",
    "_build", ".elixir_ls", ".stack-work", "dist-newstyle", "elm-stuff", "_opam", "_site", ".yardoc",
    ".terraform", ".serverless", ".aws-sam", "cdk.out", ".direnv",
    // Caches of any tool
    ".cache", "*_cache", "*-cache", "*.cache",
];
/// Folders that hold caches or logs, if git ignores all that is in them.
const CACHE_FOLDERS: &[&str] = &["cache", "caches", "log", "logs", ".logs"];
/// Folders that hold build output or dependencies, if git ignores all that is in them. Inside another
/// ignored folder the name proves nothing, as in `experiments/out`.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "target", "build", "builddir", "build-*", "dist", "dist-*", "out", "bin", "obj", "lib", "Debug", "Release",
    "generated", "__generated__", "coverage", "cover", "vendor", "deps", "bundle", "Build",
    "classes", "site", "unplugged",
];
/// Files by which a tool marks a folder of any name as its own.
const MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "build.ninja"];
#[rustfmt::skip]
const FILES: &[&str] = &[
    // Compiled and packaged code
    "*.o", "*.a", "*.so", "*.dylib", "*.dll", "*.exe", "*.lo", "*.la", "*.gch", "*.pch", "*.rlib", "*.rmeta", "*.wasm",
    "*.class", "*.jar", "*.war", "*.pyc", "*.pyo", "*.pyd", "*.whl", "*.egg", "*.gem", "*.nupkg", "*.beam", "*.hi",
    "*.elc", "*.js.map", "*.css.map", "*.d.ts.map", "*.min.js", "*.min.css", "*.pb.go", "*_pb2.py", "*.g.dart",
    "next-env.d.ts", "compile_commands.json", "CMakeCache.txt", "*.aux", "*.synctex.gz",
    // Resolved dependencies
    "Cargo.lock", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "uv.lock", "poetry.lock",
    "Gemfile.lock", "composer.lock", "pubspec.lock", ".pnp.cjs", ".pnp.loader.mjs", "install-state.gz",
    // Caches
    "*.cache", "*.tsbuildinfo", ".eslintcache", ".stylelintcache", ".DS_Store", "Thumbs.db", "tags", "TAGS",
    // Logs, reports and what a running program leaves
    "*.log", "nohup.out", ".coverage", ".coverage.*", "coverage.xml", "coverage.json", "coverage.out", "cover.out",
    "lcov.info", "*.lcov", "junit.xml", "*.gcda", "*.gcno", "*.gcov", "*.profraw", "*.profdata", "*.prof", "*.pid",
    "*.tmp",
];
/// The ending of a generated file, and that of the source which lies beside it.
const GENERATED: &[(&str, &str)] = &[
    (".js", ".ts"),
    (".js", ".tsx"),
    (".d.ts", ".ts"),
    (".css", ".scss"),
    (".css", ".less"),
    (".c", ".pyx"),
];
/// How ELF and Mach-O programs begin.
const PROGRAM_HEADERS: [[u8; 4]; 2] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe]];
/// A name that only a pattern for a whole folder matches.
const ANY_NAME: &str = "hookgate-any-name";

/// Those of `paths` that are not rebuildable as a whole. Each comes with the work tree that holds it.
pub fn without(mut paths: Vec<(PathBuf, &Path)>) -> Vec<PathBuf> {
    paths.retain(|(path, tree)| !is_known_by_name(path, tree));
    let folders: HashSet<_> = paths.iter().flat_map(|(path, tree)| upwards(path, tree)).collect();
    let (marked, unmarked): (Vec<_>, Vec<_>) = folders.into_iter().partition(|folder| is_marked(folder));
    let mut generated = generated_folders(unmarked);
    generated.extend(marked.into_iter().map(Path::to_owned));
    paths.retain(|(path, tree)| !upwards(path, tree).any(|folder| generated.contains(folder)));
    paths.into_iter().map(|(path, _)| path).collect()
}

/// Whether the names in `path` are enough to show that it is rebuildable.
pub fn is_known_by_name(path: &Path, tree: &Path) -> bool {
    let mut folders = upwards(path, tree).filter(|folder| is_listed(folder, TOOL_FOLDERS));
    folders.any(|folder| !folder.is_file()) || (has_file_name(path) && !path.is_dir())
}

pub fn has_output_name(path: &Path) -> bool {
    is_listed(path, OUTPUT_FOLDERS) || is_listed(path, CACHE_FOLDERS)
}

/// Whether a folder that is met inside an ignored one is rebuildable.
pub fn is_folder_within_ignored(folder: &Path) -> bool {
    is_listed(folder, TOOL_FOLDERS) || is_listed(folder, CACHE_FOLDERS) || is_marked(folder)
}

/// Whether a file is rebuildable wherever it lies.
pub fn is_file(file: &Path) -> bool {
    has_file_name(file) || has_source_beside_it(file) || is_compiled_program(file)
}

/// `path` and the folders above it, as far as they lie inside `tree`.
fn upwards<'a>(path: &'a Path, tree: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().take_while(move |folder| *folder != tree)
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_listed(path: &Path, table: &[&str]) -> bool {
    let name = name_of(path);
    table.iter().any(|pattern| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == *pattern,
    })
}

fn has_file_name(path: &Path) -> bool {
    let rotation = name_of(path).split_once(".log.").map(|(_, rotation)| rotation);
    is_listed(path, FILES)
        || rotation.is_some_and(|text| text.starts_with(|first: char| first.is_ascii_digit()))
}

fn is_marked(folder: &Path) -> bool {
    folder.is_dir() && MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn has_source_beside_it(file: &Path) -> bool {
    GENERATED.iter().any(|(generated, source)| {
        let stem = name_of(file).strip_suffix(generated);
        stem.is_some_and(|stem| file.with_file_name(format!("{stem}{source}")).is_file())
    })
}

fn is_compiled_program(file: &Path) -> bool {
    let mut header = [0; 4];
    files::is_executable(file)
        && files::open(file).and_then(|(mut file, _)| file.read_exact(&mut header)).is_ok()
        && PROGRAM_HEADERS.contains(&header)
}

/// Those of `folders` that have a common name such as `build`, and that git ignores as such a folder is.
/// A tracked `build/` with an ignored `.env` in it is not among them. Git runs once for each repository.
fn generated_folders(folders: Vec<&Path>) -> HashSet<PathBuf> {
    let mut by_tree: BTreeMap<PathBuf, (Repository, Vec<&Path>)> = BTreeMap::new();
    for folder in folders.into_iter().filter(|folder| has_output_name(folder) && folder.is_dir()) {
        if let Some(repo) = folder.parent().and_then(Repository::discover).filter(|_| !folder.is_symlink()) {
            by_tree.entry(repo.work_tree.clone()).or_insert((repo, Vec::new())).1.push(folder);
        }
    }
    let mut generated = HashSet::new();
    for (repo, folders) in by_tree.into_values() {
        let inside_and_beside = |folder: &&Path| [folder.join(ANY_NAME), folder.with_file_name(ANY_NAME)];
        let asked: Vec<_> = folders.iter().flat_map(inside_and_beside).collect();
        let ignored: HashSet<_> = repo.ignored(&asked).unwrap_or_default().into_iter().collect();
        for folder in folders {
            let [inside, beside] = inside_and_beside(&folder);
            let is_topmost = folder.parent() == Some(&repo.work_tree) || !ignored.contains(&beside);
            if ignored.contains(&inside) && (is_topmost || is_listed(folder, CACHE_FOLDERS)) {
                generated.insert(folder.to_owned());
            }
        }
    }
    generated
}
