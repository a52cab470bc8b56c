//! Package managers. What they install mostly lies outside the work tree, or is ignored in it.

use crate::shell::Command;

#[rustfmt::skip]
const MANAGERS: &[&str] = &[
    "apk", "apt", "apt-get", "brew", "bun", "bundle", "cabal", "cargo", "composer", "conda", "cpanm", "deno",
    "dnf", "dotnet", "gem", "go", "mamba", "micromamba", "mise", "mix", "npm", "pdm", "pip", "pipenv", "pipx",
    "pixi", "pnpm", "pod", "poetry", "rustup", "uv", "yarn", "yum",
];
#[rustfmt::skip]
const CHANGING: &[&str] = &[
    "add", "ci", "clean-install", "dedupe", "del", "deps.get", "get", "i", "install", "link", "prune", "purge",
    "r", "rebuild", "reinstall", "remove", "require", "restore", "rm", "sync", "un", "uninstall", "unlink", "up",
    "update", "upgrade",
];
/// These install when they are given nothing to do.
const INSTALL_BY_DEFAULT: [&str; 2] = ["bundle", "yarn"];

pub fn changes_packages(command: &Command) -> bool {
    let name = command.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if !MANAGERS.contains(&name) || command.only_reads {
        return false;
    }
    let mut words = command.spelling().take_while(|word| !matches!(*word, "run" | "exec" | "test" | "--"));
    words.any(|word| CHANGING.contains(&word))
        || (INSTALL_BY_DEFAULT.contains(&name) && command.operands.is_empty())
}
