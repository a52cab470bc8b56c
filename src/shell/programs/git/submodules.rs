//! `git submodule foreach`, which runs a command in each submodule that is checked out.

use std::path::{Path, PathBuf};

use super::{Git, tree};
use crate::shell::options::Options;
use crate::shell::text::SOME_NAME;

pub fn submodule(git: &mut Git) {
    match Options::leading(git.args, []).operands[..] {
        ["foreach", ref rest @ ..] => for_each(git, &Options::leading(rest, [])),
        _ => tree::rearrange(git),
    }
}

fn for_each(git: &mut Git, options: &Options) {
    // As in git, the first word is shell code and the others are its arguments.
    let code = match options.operands[..] {
        [] => return,
        [code] => code.to_owned(),
        [code, ..] => format!("{code} \"$@\""),
    };
    let outer = git.call.scope.clone();
    let found = git.root().map(|root| below(git, &root, options.has(["recursive"]))).unwrap_or_default();
    for Submodule { parent, path } in &found {
        git.call.scope = outer.at(Some(parent.join(path)));
        let scope = &mut git.call.scope;
        scope.export("toplevel", &parent.to_string_lossy());
        ["sm_path", "path"].iter().for_each(|name| scope.export(name, &path.to_string_lossy()));
        ["name", "displaypath", "sha1"].iter().for_each(|name| scope.export(name, SOME_NAME));
        git.call.shell(&code, &options.operands);
    }
    // The command may have checked out others on the way.
    git.call.may_do_anything();
}

struct Submodule {
    parent: PathBuf,
    /// Relative to `parent`.
    path: PathBuf,
}

fn below(git: &Git, root: &Path, is_recursive: bool) -> Vec<Submodule> {
    let mut found = Vec::new();
    let repository = git.call.machine.disk.repository_to_ask(root);
    for path in repository.map(|repository| repository.submodules()).unwrap_or_default() {
        let tree = root.join(&path);
        found.push(Submodule { parent: root.to_owned(), path });
        if is_recursive {
            found.extend(below(git, &tree, true));
        }
    }
    found
}
