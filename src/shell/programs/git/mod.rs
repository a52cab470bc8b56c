//! Git: its global options, its aliases and a table of its subcommands.

mod flags;
mod head;
mod history;
mod pathspecs;
mod push;
mod queries;
mod records;
mod refs;
mod refspec;
mod repositories;
mod submodules;
mod tree;

use std::path::{Path, PathBuf};

use self::flags::Flags;
use super::call::ProgramCall;
use crate::git::Repository;
use crate::shell::disk::PathKind;
use crate::shell::options::{Names, Options, borrowed};
use crate::shell::text::{self, ANYTHING};
use crate::shell::{Effect, Repo, WriteKind, syntax};

const GLOBAL_VALUED: [&str; 6] = ["C", "c", "git-dir", "work-tree", "namespace", "config-env"];
const MAX_ALIAS_DEPTH: usize = 8;

/// One git subcommand, with what the global options have set.
struct Git<'g, 'c, 'm> {
    call: &'g mut ProgramCall<'c, 'm>,
    verb: &'g str,
    args: &'g [&'g str],
    git_dir: Option<&'g str>,
    work_tree: Option<&'g str>,
    /// What `-c` sets, each as `key=value`.
    settings: Vec<&'g str>,
}

/// The table of subcommands.
fn subcommand(verb: &str) -> Option<fn(&mut Git)> {
    Some(match verb {
        "checkout" => head::checkout,
        "switch" => head::switch,
        "branch" => head::branch,
        "symbolic-ref" => head::symbolic_ref,
        "commit" => history::commit,
        "merge" | "pull" | "cherry-pick" | "revert" | "am" => history::integrate,
        "rebase" => history::rebase,
        "commit-tree" => history::commit_tree,
        "update-ref" => history::update_ref,
        "fetch" => refs::fetch,
        "push" => push::push,
        "add" | "stage" => tree::add,
        "tag" => refs::tag,
        "pack-refs" => refs::pack,
        "reflog" => refs::reflog,
        "gc" | "maintenance" => refs::collect_garbage,
        "prune" => refs::prune,
        "repack" => refs::repack,
        "for-each-ref" => queries::for_each_ref,
        "subtree" => history::subtree,
        "lfs" => tree::lfs,
        "restore" => tree::restore,
        "reset" | "read-tree" | "checkout-index" => tree::reset,
        "stash" => tree::stash,
        "clean" => tree::clean,
        "apply" => tree::apply,
        "rm" | "mv" => tree::remove_or_move,
        "merge-file" => tree::merge_file,
        "submodule" => submodules::submodule,
        "sparse-checkout" | "bisect" => tree::rearrange,
        "init" | "clone" => repositories::create,
        "worktree" => repositories::worktree,
        "config" => repositories::config,
        "diff" | "log" | "show" | "archive" | "format-patch" | "bundle" => queries::export,
        "rev-parse" => queries::rev_parse,
        "grep" => queries::grep,
        "ls-files" => queries::ls_files,
        "remote" | "notes" => queries::show_or_edit,
        "hash-object" => queries::hash_object,
        _ if is_report(verb) => |git| git.call.only_reports(),
        _ if changes_only_records(verb) => |git| git.call.print(ANYTHING),
        _ => return None,
    })
}

/// Whether a subcommand prints something and changes nothing, whatever its arguments.
#[rustfmt::skip]
fn is_report(verb: &str) -> bool {
    matches!(verb,
        "status" | "blame" | "annotate" | "describe" | "shortlog" | "ls-tree" | "ls-remote" | "cat-file"
        | "rev-list" | "show-ref" | "show-branch" | "merge-base" | "name-rev" | "cherry" | "count-objects"
        | "check-ignore" | "check-attr" | "check-ref-format" | "diff-tree" | "diff-index" | "diff-files"
        | "range-diff" | "help" | "version" | "var" | "verify-commit" | "verify-tag" | "verify-pack"
        | "whatchanged" | "patch-id" | "stripspace" | "request-pull"
    )
}

/// Whether a subcommand can change the index, the objects or the refs, but loses nothing.
#[rustfmt::skip]
fn changes_only_records(verb: &str) -> bool {
    matches!(verb,
        "update-index" | "write-tree" | "merge-tree" | "mktree" | "mktag" | "replace"
        | "rerere" | "fsck" | "interpret-trailers" | "fast-export" | "commit-graph"
    )
}

/// Git itself: it reads the global options, resolves aliases and hands over to the subcommand's model.
pub fn git(call: &mut ProgramCall) {
    let scope = call.scope.clone();
    let mut words: Vec<String> = call.args.iter().map(|&arg| arg.to_owned()).collect();
    for _ in 0..MAX_ALIAS_DEPTH {
        let global = Options::leading(&borrowed(&words), GLOBAL_VALUED);
        call.scope = scope.clone();
        global.values(["C"]).iter().filter(|folder| !folder.is_empty()).for_each(|folder| call.enter(folder));
        let [verb, args @ ..] = &global.operands[..] else {
            call.only_reads = true;
            return call.set_arguments(None, &Options::default());
        };
        call.set_arguments(Some(verb), &Options::parse(args, []));
        if global.has(["h", "help", "version"]) || matches!(args, ["-h" | "--help", ..]) {
            call.only_reads = true;
            return;
        }
        if let Some(model) = subcommand(verb) {
            super::reads::follow(call, |call| super::reads::of_git(call, verb, args));
            let git_dir = global.value(["git-dir"]).or(scope.exported("GIT_DIR"));
            let work_tree = global.value(["work-tree"]).or(scope.exported("GIT_WORK_TREE"));
            return model(&mut Git { call, verb, args, git_dir, work_tree, settings: global.values(["c"]) });
        }
        let Some(alias) = alias(call, &global, verb) else { break };
        if let Some(code) = alias.strip_prefix('!') {
            return run_shell_alias(call, code, &global.operands);
        }
        let at = words.len() - global.operands.len();
        words.splice(at..=at, syntax::split(&alias));
    }
    call.may_do_anything();
}

/// Runs an alias that begins with `!`, at the top of the work tree as git does. `words` are its name and
/// arguments.
fn run_shell_alias(call: &mut ProgramCall, code: &str, words: &[&str]) {
    let repo = call.scope.cwd.as_ref().map(|cwd| call.machine.disk.repo_holding(cwd));
    if let Some(Repo::WorkTree(root)) = repo {
        call.scope = call.scope.at(Some(root));
    }
    call.only_reads = true;
    let arguments = if words.len() > 1 { " \"$@\"" } else { "" };
    call.shell(&format!("{code}{arguments}"), words);
}

/// What the alias `name` stands for, by `-c` or by the configuration.
fn alias(call: &ProgramCall, global: &Options, name: &str) -> Option<String> {
    let prefix = format!("alias.{name}=");
    match global.values(["c"]).iter().rev().find_map(|setting| setting.strip_prefix(&prefix)) {
        Some(alias) => Some(alias.to_owned()),
        None if text::is_known(name) => call.machine.disk.git_alias(call.scope.cwd.as_deref()?, name),
        None => None,
    }
}

impl<'g> Git<'g, '_, '_> {
    /// The subcommand's arguments, in which the options in `valued` take a value.
    fn options(&mut self, valued: impl Names) -> Options<'g> {
        self.adopt(Options::parse(self.args, valued))
    }

    /// Like [`Self::options`], for a subcommand whose options are all in the table of flags.
    fn known_options(&mut self) -> Options<'g> {
        let flags = Flags::of(self.verb);
        let parsed = flags.parse(self.args);
        self.adopt(flags.in_all_spellings(&parsed));
        parsed
    }

    /// Makes the subcommand and `parsed` the command's arguments, and hands `parsed` back.
    fn adopt(&mut self, parsed: Options<'g>) -> Options<'g> {
        self.call.set_arguments(Some(self.verb), &parsed);
        parsed
    }

    fn repo(&self) -> Repo {
        let disk = &self.call.machine.disk;
        let repo = match self.git_dir {
            Some(git_dir) => self.call.path(git_dir).map(|git_dir| disk.repo_of_git_dir(&git_dir)),
            None => self.call.scope.cwd.as_ref().map(|cwd| disk.repo_holding(cwd)),
        };
        repo.unwrap_or(Repo::Unknown)
    }

    /// The folder that stands for the repository whose HEAD is meant.
    fn root(&self) -> Option<PathBuf> {
        match self.repo() {
            Repo::WorkTree(root) | Repo::NoneAt(root) => Some(root),
            Repo::Unknown => None,
        }
    }

    fn repository(&self) -> Option<Repository> {
        self.call.machine.disk.repository(&self.root()?)
    }

    /// The folder whose files are the work tree.
    fn tree(&self) -> Option<PathBuf> {
        match self.work_tree.or(self.git_dir.map(|_| ".")) {
            Some(folder) => self.call.path(folder),
            None => self.root(),
        }
    }

    /// Notes that some files of the work tree change.
    fn change_tree(&mut self) {
        let tree = self.tree();
        self.call.machine.write(tree.as_deref(), WriteKind::Within);
    }

    /// Notes that the files which `pathspecs` name change.
    fn change_paths(&mut self, pathspecs: &[&str]) {
        let is_inside = |cwd: &Path| self.tree().is_some_and(|tree| cwd.starts_with(tree));
        if let Some(folder) = self.work_tree
            && !self.call.scope.cwd.as_deref().is_some_and(is_inside)
        {
            self.call.enter(folder);
        }
        for pathspec in pathspecs {
            let from_top = self.named_from_top(pathspec);
            let pathspec = from_top.as_deref().unwrap_or(pathspec);
            match self.call.entry(pathspec) {
                _ if pathspec.starts_with(':') => self.change_tree(),
                Some(link) if self.call.entry_kind(pathspec) == PathKind::Link => {
                    self.call.machine.note_write(&link, WriteKind::File)
                }
                _ => self.call.change_matching(pathspec),
            }
        }
    }

    /// Whether an earlier part of the command may have done anything at all.
    fn follows_unknown_program(&self) -> bool {
        !self.call.machine.disk.is_untouched(Path::new("/"))
    }

    /// Notes that a new commit becomes HEAD.
    fn commit(&mut self) {
        self.commit_on(self.current_branch(), false);
    }

    fn commit_on(&mut self, branch: Option<String>, pulls_upstream: bool) {
        let repo = self.repo();
        if repo == Repo::Unknown {
            self.call.machine.unknown("a commit in a repository that is not known");
        }
        let branch = branch.map(text::into_reported).filter(|branch| branch != ANYTHING);
        self.call.machine.note(Effect::Commit { repo, verb: self.verb.to_owned(), branch, pulls_upstream });
    }
}
