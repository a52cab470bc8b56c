//! What the git commands in `git.txt` commit, send and discard, and the options that rules see.

use hookgate::shell::{Effect, WriteKind};
use hookgate::sys::paths;

use crate::support::Project;
use crate::{analyse, effects, fixture};

fn described(effect: &Effect, project: &Project) -> Option<String> {
    let or_none = |name: &Option<String>| name.clone().unwrap_or_else(|| "none".to_owned());
    Some(match effect {
        Effect::Commit { branch, pulls_upstream: true, .. } => format!("Pull {}", or_none(branch)),
        Effect::Commit { branch, .. } => format!("Commit {}", or_none(branch)),
        Effect::Push { branch, source, .. } => format!("Push {} to {}", or_none(source), or_none(branch)),
        Effect::Discard { .. } => "Discard".to_owned(),
        Effect::Write(write) if matches!(write.kind, WriteKind::File | WriteKind::Remove) => {
            format!("{:?} {}", write.kind, paths::shown(&write.path, &project.dir))
        }
        _ => return None,
    })
}

#[test]
fn git_commands_have_the_listed_effects() {
    let project = fixture::project();
    let mut wrong = Vec::new();
    for line in include_str!("git.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (command, expected) = line.rsplit_once(" => ").unwrap();
        let effects = effects(command, &project);
        let found = Vec::from_iter(effects.iter().filter_map(|effect| described(effect, &project)));
        let found = if found.is_empty() { "nothing".to_owned() } else { found.join(", ") };
        if found != expected {
            wrong.push(format!("{line}, but found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_option_is_seen_in_all_its_spellings() {
    let project = Project::new();
    for (command, present, absent) in [
        ("git commit -anm x", "-a --all -n --no-verify -m --message", "--amend"),
        ("git commit --no-veri", "-n --no-verify", "-v"),
        ("git commit -n --verify", "--verify", "-n --no-verify"),
        ("git commit --verify -n", "-n --no-verify", "--verify"),
        ("git commit -m -n --mess --no-verify -uno", "-m -u", "-n --no-verify -o"),
        ("git push --force", "-f --force", "--force-with-lease"),
        ("git push -n --force-with-lease", "--dry-run --force-with-lease", "--no-verify -f --force"),
        ("git add -A", "--all", "-a"),
        ("git branch -D x", "-d --delete -f --force", "-M"),
        ("git branch --delete -f x", "-D", "-M"),
        ("git reset --ha", "--hard", "--soft"),
        ("git stash -u", "--include-untracked", "--all"),
    ] {
        let analysis = analyse(command, &project);
        let git = analysis.commands().next().unwrap();
        assert!(present.split(' ').all(|name| git.has_option(name)), "{git:?}");
        assert!(!absent.split(' ').any(|name| git.has_option(name)), "{git:?}");
    }
}

#[test]
fn an_added_work_tree_leads_back_to_its_repository() {
    let project = Project::new();
    let analysis = analyse("git worktree add ../a && git -C ../a worktree add ../b", &project);
    assert_eq!(analysis.older_tree(&project.root.join("b")), project.dir);
    assert_eq!(analysis.older_tree(&project.root.join("c")), project.root.join("c"));
}
