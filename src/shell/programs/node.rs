//! npm, pnpm, yarn and bun.

/// Whether `word` is a subcommand of the package manager itself, which comes before a script of that name.
#[rustfmt::skip]
pub fn is_own_subcommand(manager: &str, word: &str) -> bool {
    let is_shared = matches!(word,
        "add" | "install" | "remove" | "link" | "unlink" | "init" | "create" | "run" | "exec" | "publish"
        | "outdated" | "audit" | "why" | "info" | "help" | "upgrade" | "patch"
    );
    is_shared || match manager {
        "pnpm" => matches!(word,
            "i" | "rm" | "un" | "uninstall" | "up" | "update" | "ln" | "import" | "rebuild" | "rb" | "prune"
            | "fetch" | "dedupe" | "dlx" | "list" | "ls" | "ll" | "licenses" | "pack" | "store" | "root"
            | "bin" | "config" | "env" | "setup" | "deploy" | "doctor" | "view" | "version" | "pkg"
            | "run-script" | "approve-builds" | "patch-commit" | "self-update" | "login" | "whoami"
        ),
        "yarn" => matches!(word,
            "up" | "dlx" | "dedupe" | "list" | "licenses" | "pack" | "bin" | "config" | "cache" | "check"
            | "global" | "import" | "node" | "npm" | "plugin" | "rebuild" | "set" | "version" | "versions"
            | "workspace" | "workspaces" | "upgrade-interactive" | "login"
        ),
        "bun" => matches!(word, "i" | "a" | "rm" | "update" | "x" | "pm" | "test" | "build" | "repl"),
        _ => true,
    }
}
