//! The names that mean the same to common programs. A table is one string, with commas between its groups.

use crate::shell::Command;
use crate::shell::programs::is_own_subcommand;

/// The group of `table` that holds `name`.
pub fn group_of(name: &str, table: &'static str) -> Option<&'static str> {
    table.split(',').find(|group| group.split_whitespace().any(|member| member == name))
}

/// Whether `program` is `wanted` under another name, such as `pip3` for `pip`.
pub fn is_other_name(program: &str, wanted: &str) -> bool {
    match wanted {
        "pip" | "python" => program.strip_prefix(wanted).is_some_and(is_version),
        "pip3" | "python3" => {
            program == wanted.trim_end_matches('3') || program.strip_prefix(wanted).is_some_and(is_version)
        }
        "yarn" => program == "yarnpkg",
        "node" => program == "nodejs",
        "pytest" => program == "py.test",
        "sed" | "tar" | "find" | "xargs" | "grep" | "cp" | "mv" | "rm" | "ln" | "timeout" | "make"
        | "awk" => program.strip_prefix('g') == Some(wanted),
        _ => false,
    }
}

fn is_version(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
}

/// Whether `-name` and `--name` are the same option to a program.
pub fn takes_any_dashes(program: &str) -> bool {
    matches!(program, "go" | "terraform" | "tofu")
}

/// The other ways to spell a command's subcommand: how many operands are replaced, and by which words.
pub fn subcommands(command: &Command) -> Vec<(usize, &'static str)> {
    let program = command.program.as_str();
    let first = command.subcommand().unwrap_or_default();
    let second = command.operands.get(1).map_or("", String::as_str);
    let aliases = group_of(first, aliases(program)).unwrap_or_default();
    let mut forms: Vec<_> = aliases.split_whitespace().map(|alias| (1, alias)).collect();
    forms.extend(match (program, first, second) {
        ("yarn", "", _) => Some((0, "install")),
        ("npm", "test" | "t" | "tst", _) => Some((1, "run test")),
        ("npm", "start" | "stop" | "restart", _) => Some((0, "run")),
        ("npm", "run" | "run-script", "test" | "start" | "stop" | "restart") => Some((1, "")),
        ("pnpm" | "yarn" | "bun", "run", script) if !is_own_subcommand(program, script) => Some((1, "")),
        ("pnpm" | "yarn" | "bun", script, _) if !is_own_subcommand(program, script) => Some((0, "run")),
        ("docker" | "podman", "container", "ls" | "list") => Some((2, "ps")),
        ("docker" | "podman", "container", _) => Some((1, "")),
        ("docker" | "podman", "image", "rm" | "remove") => Some((2, "rmi")),
        ("docker" | "podman", "image", "build" | "push" | "pull" | "tag") => Some((1, "")),
        ("docker" | "podman", "volume", "remove") => Some((2, "volume rm")),
        ("docker" | "podman", "rmi", _) => Some((1, "image rm")),
        ("docker" | "podman", "build" | "push" | "pull" | "tag", _) => Some((0, "image")),
        ("docker" | "podman", "rm" | "run" | "exec" | "kill" | "stop" | "start", _) => Some((0, "container")),
        ("terraform" | "tofu", "apply", _) if command.has_option("-destroy") => Some((1, "destroy")),
        _ => None,
    });
    forms
}

/// The groups of a program's subcommands.
fn aliases(program: &str) -> &'static str {
    match program {
        "npm" => {
            "install i add in ins inst insta instal isnt isnta isntal isntall,
             uninstall remove rm r un unlink, ci clean-install ic install-clean,
             update up upgrade udpate, run run-script rum urn, test t tst, exec x, ls list, link ln,
             view info show v, init create"
        }
        "pnpm" => "install i, remove rm uninstall un, update up upgrade, run run-script, test t, list ls",
        "bun" => "install i, add a, remove rm",
        "cargo" => "build b, check c, doc d, run r, test t, remove rm",
        "helm" => "uninstall delete del un, list ls",
        "brew" => "uninstall remove rm, list ls",
        _ => "",
    }
}

/// The groups of a command's flags. Git's are left to its model.
pub fn flags(command: &Command) -> &'static str {
    let program = command.program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    match program {
        "rm" | "grm" => "-r -R --recursive, -f --force, -d --dir, -v --verbose",
        "cp" | "gcp" => "-r -R --recursive, -f --force, -a --archive, -n --no-clobber",
        "mv" | "gmv" => "-f --force, -n --no-clobber",
        "ln" | "gln" => "-f --force, -s --symbolic",
        "chmod" | "chown" | "chgrp" => "-R --recursive",
        "mkdir" => "-p --parents, -m --mode",
        "sed" | "gsed" => "-i --in-place, -E -r --regexp-extended, -n --quiet --silent, -e --expression",
        "grep" | "ggrep" => "-r -R --recursive, -i --ignore-case, -E --extended-regexp, -P --perl-regexp",
        "tar" | "gtar" => "-x --extract, -c --create, -f --file, -C --directory, -P --absolute-names",
        "rsync" => "-r --recursive, -a --archive, -n --dry-run",
        "curl" => {
            "-k --insecure, -X --request, -d --data, -F --form, -T --upload-file, -o --output, -u --user"
        }
        "wget" => "-O --output-document, -r --recursive",
        "sudo" => "-u --user, -i --login, -s --shell, -E --preserve-env",
        "make" | "gmake" => "-B --always-make, -C --directory, -f --file, -j --jobs, -k --keep-going",
        "npm" | "pnpm" => {
            "-g --global, -D --save-dev, -E --save-exact, -f --force, -y --yes, -r --recursive, -F --filter,
             -w --workspace --workspace-root, -h --help"
        }
        "yarn" | "bun" => "-g --global, -D -d --dev, -E --exact, -f --force, -h --help",
        "pip" | "uv" => {
            "-U --upgrade, -r --requirement, -e --editable, -i --index-url, -t --target, -y --yes, -h --help"
        }
        "cargo" => "-r --release, -p --package, -F --features, -f --force, -h --help",
        "jest" => "-u --updateSnapshot --update-snapshot, -t --testNamePattern",
        "vitest" => "-u --update, -t --testNamePattern",
        "playwright" => "-u --update-snapshots",
        "pytest" => "-x --exitfirst, -h --help",
        "prettier" => "-w --write, -c --check",
        "apt" | "apt-get" | "dnf" | "yum" => "-y --yes --assume-yes --assumeyes",
        "psql" => "-c --command, -h --host, -d --dbname, -U --username, -f --file",
        "mysql" => "-e --execute, -h --host, -D --database, -u --user",
        "gh" => "-R --repo, -X --method, -y --yes, -B --base, -h --help",
        "kubectl" | "oc" | "helm" => {
            "-n --namespace, -A --all-namespaces, -f --filename --values, -l --selector, -o --output, -h --help"
        }
        "gcloud" => "-q --quiet, -h --help",
        "terraform" | "tofu" => "-h -help --help",
        "git" if !command.operands.iter().any(|name| matches!(&**name, "grep" | "ls-remote")) => "-h --help",
        "docker" | "podman" | "docker-compose" => container_flags(command),
        _ => "",
    }
}

fn container_flags(command: &Command) -> &'static str {
    let has_verb = |verb: &str| command.operands.iter().take(2).any(|operand| operand == verb);
    if has_verb("run") || has_verb("exec") || has_verb("create") {
        "-v --volume, -e --env, -p --publish, -u --user, -d --detach, -i --interactive, -t --tty, --net --network"
    } else if has_verb("build") {
        "-f --file, -t --tag"
    } else if command.program == "docker-compose" || has_verb("compose") {
        "-f --file, -v --volumes, -d --detach, -p --project-name"
    } else {
        "-f --force, -a --all, -v --volumes, -H --host, -c --context"
    }
}
