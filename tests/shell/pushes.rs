//! The pushes in `pushes.txt`, compared with what git does to a real remote.

use std::collections::BTreeSet;

use hookgate::shell::Effect;

use crate::effects;
use crate::support::Project;

/// The local branches are ahead of the remote's. Only the remote has `gone`, and only the project has `local`.
const SCRIPT: &str = r#"
cd ..
mkdir start
git init -q --template= --bare -b main start/origin.git
git init -q --template= -b main start/project
cd start/project
git commit -q --allow-empty -m Start
git remote add origin ../origin.git
git remote add fork ../origin.git
for branch in develop feature/a gone; do git branch $branch; done
git tag v1
git push -qu origin --all
git push -q origin v1
git fetch -q fork
git remote set-head origin main
git branch -qD gone
git commit -q --allow-empty -m More
for branch in develop feature/a local; do git branch -f $branch; done
git tag v2
git switch -q feature/a
git config alias.pf 'push --force-with-lease'
mkdir ../origin.git/hooks
printf '#!/bin/sh\ncat >> ../pushed\n' > ../origin.git/hooks/post-receive
chmod +x ../origin.git/hooks/post-receive
git -C ../origin.git config receive.denyDeleteCurrent ignore
git -C ../origin.git config receive.advertisePushOptions true
touch ../pushed
cd ../..
cp -R start diverged
cd diverged/project
other=$(git commit-tree -p v1 -m Other 'v1^{tree}')
git push -q origin $other:main $other:develop $other:feature/a $other:gone
git fetch -q fork
: > ../pushed
"#;

/// The branches that `command` is found to push, with whether each is forced, and those that it does push.
fn found_and_pushed(start: &str, line: &str, project: &Project) -> (Vec<(String, bool)>, BTreeSet<String>) {
    let (setup, command) = line.split_once(" ;; ").unwrap_or(("true", line));
    project.sh(&format!("rm -rf ../case; cp -R ../{start} ../case; cd ../case/project; {setup}"));
    let command = format!("cd ../case/project; {command}");
    let found = effects(&command, project).into_iter().filter_map(|effect| match effect {
        Effect::Push { branch, is_forced, .. } => Some((branch?, is_forced)),
        _ => None,
    });
    let found = found.collect();
    let log = project.sh(&format!("(set +e; {command}) >/dev/null 2>&1 || true; cat ../case/pushed"));
    let pushed = log.lines().filter_map(|line| Some(line.split_once(" refs/heads/")?.1.to_owned()));
    (found, pushed.collect())
}

#[test]
fn pushes_land_where_git_puts_them() {
    let project = Project::without_git();
    project.sh(SCRIPT);
    let is_on_remote = |branch: &String| ["main", "develop", "feature/a", "gone"].contains(&branch.as_str());
    let mut wrong = Vec::new();
    for line in include_str!("pushes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (found, pushed) = found_and_pushed("start", line, &project);
        if BTreeSet::from_iter(found.iter().map(|(branch, _)| branch.clone())) != pushed {
            wrong.push(format!("{line}: found {found:?}, but git pushed {pushed:?}"));
        }
        // Where the remote's branches have diverged, only force gets through.
        let (found, mut pushed) = found_and_pushed("diverged", line, &project);
        pushed.retain(is_on_remote);
        let forced = found.into_iter().filter_map(|(branch, is_forced)| is_forced.then_some(branch));
        let forced = BTreeSet::from_iter(forced.filter(is_on_remote));
        if forced != pushed {
            wrong.push(format!("{line}: found {forced:?} forced, but git forced {pushed:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
