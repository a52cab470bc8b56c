//! The exact effects of the commands in `cases.txt` and `programs.txt`.

use hookgate::shell::{Effect, Repo};
use hookgate::sys::paths;
use serde_json::json;

use crate::support::Project;
use crate::{effects, fixture};

fn described(effect: &Effect, project: &Project) -> String {
    let place = |repo: &Repo| match repo {
        Repo::WorkTree(root) if *root == project.dir => String::new(),
        Repo::WorkTree(root) => format!(" in {}", paths::shown(root, &project.root)),
        Repo::NoneAt(_) => " in no repository".to_owned(),
        Repo::Unknown => " somewhere".to_owned(),
    };
    match effect {
        Effect::Write(write) => {
            let base = if write.path.starts_with(&project.dir) { &project.dir } else { &project.root };
            format!("{:?} {}", write.kind, paths::shown(&write.path, base))
        }
        Effect::Commit { repo, verb, .. } => format!("Commit {verb}{}", place(repo)),
        Effect::Push { repo, .. } => format!("Push{}", place(repo)),
        Effect::Discard { repo } => format!("Discard{}", place(repo)),
        Effect::Switch { repo, branch, .. } => format!("Switch {branch}{}", place(repo)),
        Effect::History { repo, change } => format!("History {change}{}", place(repo)),
        Effect::Unknown(_) => "Unknown".to_owned(),
    }
}

#[test]
fn commands_have_the_listed_effects() {
    check_cases(include_str!("cases.txt"), fixture::project());
}

#[test]
fn wrappers_and_package_scripts_have_the_listed_effects() {
    check_cases(include_str!("programs.txt"), workspace());
}

/// A project with scripts and two packages.
fn workspace() -> Project {
    let scripts = json!({
        "wipe": "rm -rf db",
        "reset": "npm run wipe",
        "test": "ls db",
        "premake": "touch before",
        "make": "touch",
        "postmake": "touch after",
        "circle": "touch round && npm run circle -- more",
        "all": "run-s 'step:*'",
        "step:1": "touch one",
        "step:2": "touch two",
        "both": "concurrently -n a,b npm:wipe 'touch three'",
        "lint": "eslint apps",
        "other": "mystery",
        "clean": "rimraf lib dist",
        "build": "npm run clean && tsc && cp README.md dist",
        "test:scratch": "mkdir scratch && jest; rm -r scratch",
        "build:docs": "rm -r lib; echo > README.md; echo > .env",
    });
    let project = Project::new();
    project.write("package.json", json!({"workspaces": ["apps/*"], "scripts": scripts}).to_string());
    project.write("pnpm-workspace.yaml", "packages:\n  - apps/**\n");
    for (folder, name) in [("api", "@shop/api"), ("web", "web")] {
        let manifest = json!({"name": name, "scripts": {"mark": "touch marked"}});
        project.write(format!("apps/{folder}/package.json"), manifest.to_string());
    }
    project.write("tsconfig.json", "{ /* Defaults */ }");
    project.write("apps/base.json", r#"{"compilerOptions": {"incremental": true,}}"#);
    project.write("apps/web/tsconfig.json", r#"{"extends": "../base"}"#);
    project.write(".gitignore", "lib/\ndist/\n.env\n");
    for name in ["README.md", "db/a.sql", "lib/a.js", "crate/Cargo.toml", "crate/Cargo.lock"] {
        project.write(name, "");
    }
    project.sh("tar --format=ustar -cf db.tar db");
    project
}

fn check_cases(cases: &str, project: Project) {
    let mut wrong = Vec::new();
    for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (command, expected) = line.rsplit_once(" => ").unwrap();
        let effects = effects(&fixture::fill_in(command, &project).replace('⏎', "\n"), &project);
        // What is discarded is listed in `git.txt`.
        let effects = effects.iter().filter(|effect| !matches!(effect, Effect::Discard { .. }));
        let mut found: Vec<_> = effects.map(|effect| described(effect, &project)).collect();
        found.dedup();
        let found = if found.is_empty() { "nothing".to_owned() } else { found.join(", ") };
        if found != expected {
            wrong.push(format!("{line}, but found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_switch_is_reported_without_a_repository() {
    let project = Project::without_git();
    let switch = Effect::Switch {
        repo: Repo::NoneAt(project.dir.clone()),
        branch: "main".to_owned(),
        keeps_edits: true,
    };
    assert!(effects("git checkout main", &project).contains(&switch));
}
