//! The exact effects of the commands in `cases.txt`.

use hookgate::shell::{Effect, Repo};
use hookgate::sys::paths;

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
    let project = fixture::project();
    let mut wrong = Vec::new();
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (command, expected) = line.rsplit_once(" => ").unwrap();
        let effects = effects(&fixture::fill_in(command, &project).replace('⏎', "\n"), &project);
        let mut found: Vec<_> = effects.iter().map(|effect| described(effect, &project)).collect();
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
