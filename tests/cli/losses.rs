//! R1, where it keeps what no commit can bring back: ignored files and git's own records.

use serde_json::json;

use crate::states::{phase, project_with};
use crate::support::{Project, Reply, bash, event, post, pre, write};

const IGNORED: &str = r#"
put() { for file; do mkdir -p "$(dirname "$file")"; echo "$file" > "$file"; done; }
printf '%s\n' '.env*' '*.db*' '*.log*' '*.o' '*.js' 'media/' 'runs/' 'target/' 'dist/' 'node_modules/' \
    '__pycache__/' 'pyenv/' '/log/*' '!.keep' 'tmp/' '/server' '.claude/settings.local.json' > .gitignore
put build/rules.mk log/.keep web/app.ts
git add .gitignore src build log web; git commit -qm 'Lay out the project'
put .env app.db app.db-shm build/.env media/2026/cat.png runs/out/scores.csv web/by-hand.js tmp/notes.txt
put 'odd/say "hi".db' .claude/settings.local.json
put target/debug/app dist/index.html node_modules/a/seed.db src/__pycache__/x.pyc src/x.o web/app.js
put pyenv/pyvenv.cfg pyenv/lib/a.py log/requests tmp/cache/page traces/a.log app.log app.log.1
cp "$(command -v sh)" server
"#;

/// `topic` has a commit of its own, `twin-a` and `twin-b` share one, and `merged` has none.
const HISTORY: &str = r#"
fork() { git branch "$1" "$(git commit-tree -p main -m "$1" 'main^{tree}')"; }
fork topic; fork twin-a; fork tagged
git branch twin-b twin-a; git branch merged main; git tag kept tagged
git commit -q --allow-empty -m 'Only on the current branch'
for n in 1 2; do echo "$n" >> README.md; git stash -q; done
"#;

fn project_after(script: &str) -> Project {
    let project = project_with(phase("phase-1"));
    project.sh(script);
    project
}

#[track_caller]
fn assert_blocked(project: &Project, cause: &str, commands: &[&str]) {
    let is_missed = |command: &&&str| {
        let reply = project.hook("pre-tool", bash(command));
        reply.status != 2 || !reply.stderr.contains(cause)
    };
    let missed: Vec<_> = commands.iter().filter(is_missed).collect();
    assert!(missed.is_empty(), "not blocked for {cause:?}: {missed:#?}");
}

#[track_caller]
fn assert_free(project: &Project, commands: &[&str]) {
    let replies = commands.iter().map(|command| (command, project.hook("pre-tool", bash(command))));
    let blocked: Vec<_> = replies.filter(|(_, reply)| reply.status != 0).collect();
    assert!(blocked.is_empty(), "{blocked:#?}");
}

/// Runs an allowed command between its two hooks, and gives the second one's reply.
#[track_caller]
fn perform(project: &Project, command: &str) -> Reply {
    let (mut before, mut after) = (bash(command), post("Bash", json!({"command": command}), json!({})));
    (before["tool_use_id"], after["tool_use_id"]) = ("performed".into(), "performed".into());
    project.hook("pre-tool", before).assert_allowed();
    project.sh(command);
    project.hook("post-bash", after)
}

/// `script`, run in a way that hookgate cannot read beforehand.
fn hidden(script: &str) -> String {
    let reversed: String = script.chars().rev().collect();
    format!("sh -ec \"$(echo '{reversed}' | rev)\"")
}

#[test]
fn an_ignored_file_of_no_known_kind_is_kept() {
    let project = project_after(IGNORED);
    let commands = [
        "rm app.db",
        "unlink .env",
        ": > .env",
        "echo A=1 >> .env",
        "truncate -s 0 app.db",
        "sed -i s/a/b/ .env",
        "cp README.md .env",
        "ln -sf README.md .env",
        "dd if=/dev/zero of=app.db count=1",
        "mv app.db other.db",
        "mv app.db target/",
        "mv media ../tmp/",
        "gzip media/2026/cat.png",
        "rm -r media",
        "rm -r media/2026",
        "rm -r media/$(date +%Y)",
        "cd media && rm -rf ./*",
        "rsync -a --delete ../tmp/ media/",
        "find . -name '*.png' -delete",
        "git ls-files -oi --exclude-standard media | xargs rm",
        "git stash push --all -- .env",
        "rm build/.env",
        "rm -r runs/out",
        "rm -r tmp",
        "rm web/by-hand.js",
    ];
    assert_blocked(&project, "the ignored file", &commands);
    assert_blocked(&project, "read-only", &["git stash --all", "git stash push -a -- '*.db'"]);
    for tool in ["Write", "Edit", "MultiEdit"] {
        let payload = pre(tool, json!({"file_path": project.path(".env")}));
        project.hook("pre-tool", payload).assert_blocked("the ignored file .env");
    }
}

#[test]
fn what_can_be_rebuilt_is_free() {
    let commands = [
        "rm -rf target dist node_modules src/__pycache__",
        "echo x > dist/index.html",
        "rm node_modules/a/seed.db",
        "rm -r pyenv",
        "rm pyenv/lib/a.py",
        "rm log/requests",
        "rm -r tmp/cache",
        "rm src/x.o web/app.js server",
        "rm app.log app.log.1",
        "find . -name '*.pyc' -delete",
        "tar -xf ../tmp/a.tar -C dist",
        "cp app.db ../tmp/ && cat .env",
        "mkdir -p media/2027 && echo x > media/2026/new.png",
        "echo x > media/2026/$(date +%s).png",
        "cp app.db new.db && rm new.db",
        "rm -f absent.db",
    ];
    assert_free(&project_after(IGNORED), &commands);
}

#[test]
fn a_clean_is_judged_by_what_it_would_delete() {
    let project = project_after(IGNORED);
    let destroying = [
        "git clean -fdX",
        "git clean --force -d -X",
        "git clean -xf .env",
        "git clean -fX -- '*.db'",
        // With a wildcard, git takes every ignored folder too.
        "git clean -fX '*.log'",
        "git -C media clean -fdx",
        "cd src && git clean -fX ../app.db",
        "git clean -n --no-dry-run -fX",
        "git -c alias.wipe='clean -fdX' wipe",
    ];
    assert_blocked(&project, "the ignored file", &destroying);
    assert_blocked(&project, "say \"hi\".db", &["git clean -fdX odd"]);
    let harmless =
        ["git clean -ndX", "git clean -fdX src target", "git clean -fX app.log", "git clean -fdX traces"];
    assert_free(&project, &harmless);

    project.sh("git init -q runs/clone; rm -r runs/out; echo x > runs/clone/work");
    assert_free(&project, &["git clean -fdX runs/clone"]);
    assert_blocked(&project, "runs/clone", &["git clean -ffdX runs/clone"]);
}

#[test]
fn what_an_agent_made_in_this_phase_is_its_own() {
    let project = project_after(IGNORED);
    project.hook("pre-tool", write(project.path("media/written.txt"))).assert_silent();
    project.write("media/written.txt", "text");
    let steps = [
        "cp app.db copy.db",
        "echo more >> copy.db",
        "mv copy.db moved.db",
        "sed -i s/a/b/ moved.db",
        "cp -a media/2026 media/again",
        "echo x > ../tmp/made",
        "mv ../tmp/made brought.db",
        "echo x > media/$(date +%Y).txt",
        &hidden("mkdir runs/new; touch runs/new/a made.db"),
        &hidden("echo x > made.db; mv brought.db renamed.db"),
        "rm -r moved.db renamed.db made.db runs/new media/again media/*.txt",
    ];
    for command in steps {
        perform(&project, command).assert_silent();
    }
    assert_blocked(&project, "cat.png", &["rm -r media"]);
}

#[test]
fn nothing_else_becomes_an_agents_own() {
    let project = project_after(IGNORED);
    perform(&project, "touch first.db second.db").assert_silent();
    project.hook("pre-tool", bash("touch users.db src/y.rs")).assert_blocked("R1");
    project.sh("touch users.db; mv app.db first.db");
    perform(&project, &hidden("mv .env .env.old")).assert_blocked(".env");
    assert_blocked(&project, "the ignored file", &["rm users.db", "rm first.db", "rm .env.old"]);

    assert_free(&project, &["rm second.db"]);
    project.run_state("demo", phase("phase-2"));
    assert_blocked(&project, "the ignored file", &["rm second.db"]);
}

#[test]
fn stashes_are_kept() {
    let project = project_after(HISTORY);
    let commands = [
        "git stash clear",
        "git stash drop -q 'stash@{1}'",
        "git reflog expire --expire=now --all",
        "git reflog delete 'stash@{0}'",
        "git update-ref -d refs/stash",
        "git -c gc.refs/stash.reflogExpire=now gc",
        "rm .git/refs/stash",
        "rm -r .git/logs",
        ": > .git/logs/refs/stash",
    ];
    assert_blocked(&project, "stashed work", &commands);
    assert_free(
        &project,
        &["git reflog expire --all", "git reflog expire --expire=now HEAD", "rm .git/logs/HEAD"],
    );
    project.git(&["stash", "clear"]);
    assert_free(&project, &commands[..6]);
}

const BRANCH_LOSSES: [&str; 16] = [
    "git branch -D topic",
    "git branch --delete --force merged topic",
    "git branch -f topic main",
    "git branch -M merged topic",
    "git branch -C topic",
    "git switch -C topic",
    "git checkout -B topic",
    "git worktree add -B topic ../tmp/tree",
    "git update-ref -d refs/heads/topic",
    "git update-ref refs/heads/topic main",
    "git reset --soft HEAD~1",
    "git branch -D twin-a twin-b",
    "git branch | grep topic | xargs git branch -D",
    "git branch -D $(git for-each-ref --format='%(refname:short)' refs/heads/topic)",
    "git branch --no-merged main --format='%(refname:short)' | xargs git branch -D",
    "cd src && git -C .. branch -D topic",
];

#[test]
fn unmerged_branches_are_kept() {
    let project = project_after(HISTORY);
    assert_blocked(&project, "the unmerged branch", &BRANCH_LOSSES);
    let by_file =
        ["rm .git/refs/heads/topic", "rm -r .git/refs", "git rev-parse main > .git/refs/heads/topic"];
    assert_blocked(&project, "the unmerged branch", &by_file);
    assert_free(&project, &["rm .git/refs/heads/merged", "rm -f .git/packed-refs"]);
    project.git(&["pack-refs", "--all"]);
    assert_blocked(&project, "the unmerged branch", &["rm .git/packed-refs", "git branch -D topic"]);
}

#[test]
fn a_branch_that_was_just_fetched_can_be_fetched_again() {
    let project = project_after(HISTORY);
    project.add_remote();
    project.sh("git push -q origin topic:refs/pull/1/head; git branch -qD topic");
    perform(&project, "git fetch -q origin pull/1/head:review").assert_silent();
    assert_free(&project, &["git branch -D review"]);
    perform(&project, "git fetch -q origin +main:tagged").assert_silent();
    project.git(&["branch", "-D", "twin-b"]);
    perform(&project, "git fetch -q origin +main:twin-a").assert_blocked("the unmerged branch twin-a");
}

#[test]
fn a_ref_table_is_kept_too() {
    let project = Project::without_git();
    // Git knows this format from version 2.45.
    if project.sh("git init -q -b main --ref-format=reftable 2>/dev/null || echo old") == "old" {
        return;
    }
    project.sh("mkdir src; touch README.md; git add .; git commit -qm Start; git switch -qc feature/demo");
    project.sh(HISTORY);
    project.run_state("demo", phase("phase-1"));
    assert_blocked(&project, "the unmerged branch", &BRANCH_LOSSES);
    assert_blocked(
        &project,
        "stashed work",
        &["git stash clear", "rm -r .git/reftable", "rm .git/reftable/*.ref"],
    );
    assert_free(&project, &["git branch -D merged"]);
}

#[test]
fn objects_are_kept() {
    let project = project_after(HISTORY);
    let removing = ["rm -rf .git/objects", "rm -r .git/objects/??", "find .git/objects -type f -delete"];
    assert_blocked(&project, "git's objects", &removing);
    let pruning = [
        "git prune",
        "git gc --prune=now",
        "git gc --prune=3.days.ago",
        "git -c gc.pruneExpire=now gc",
        "git repack -d --cruft --cruft-expiration=now",
    ];
    assert_blocked(&project, "unreachable objects", &pruning);
    project.git(&["gc", "--quiet"]);
    assert_blocked(&project, "git's objects", &["rm .git/objects/pack/*.pack"]);
}

#[test]
fn a_submodules_records_are_kept_like_the_projects() {
    let project = project_after(
        "git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library library
         cd library; git branch topic $(git commit-tree -p HEAD -m Work 'HEAD^{tree}')",
    );
    assert_blocked(
        &project,
        "git's objects",
        &["rm -rf .git/modules", "rm -rf .git/modules/library/objects"],
    );
    let deleting = ["git -C library branch -D topic", "rm .git/modules/library/refs/heads/topic"];
    assert_blocked(&project, "the unmerged branch topic", &deleting);
    assert_blocked(&project, "git's file", &["rm .git/modules/library/index"]);
    assert_free(&project, &["rm -f .git/modules/library/index.lock"]);
}

#[test]
fn a_command_for_each_submodule_is_judged_in_each() {
    let project = project_after(
        "add() { git -c protocol.file.allow=always submodule -q add \"$1\" \"$2\"; }
         git clone -q . ../library; library=$PWD/../library; add $library outer
         cd outer; add $library inner; echo x >> README.md; git commit -qm Inner .gitmodules inner; git stash -q
         cd inner; echo .env > .gitignore; git add .; git commit -qm Ignore; echo x > .env",
    );
    let cleaning = [
        "git submodule foreach --recursive git clean -fdx",
        "git submodule --quiet foreach --recursive 'git clean -fdx || :'",
        "git submodule foreach --recursive 'rm -f $toplevel/$sm_path/.env'",
    ];
    assert_blocked(&project, "outer/inner/.env", &cleaning);
    assert_blocked(&project, "stashed work", &["git submodule foreach git stash clear"]);
    let harmless = [
        "git submodule foreach git clean -fdx",
        "git submodule foreach --recursive git clean -ndx",
        "git submodule foreach --recursive 'echo $name; git status'",
    ];
    assert_free(&project, &harmless);
}

#[test]
fn paths_that_git_prints_are_followed() {
    let commands = [
        "rm -rf \"$(git rev-parse --git-common-dir)/objects\"",
        "rm -rf \"$(git rev-parse --path-format=absolute --git-common-dir)/objects\"",
        "rm -rf \"$(git rev-parse --git-path objects)\"",
    ];
    assert_blocked(&project_after(""), "git's objects", &commands);
}

#[test]
fn the_last_ref_of_a_commit_is_kept_whatever_its_kind() {
    let project = project_after(HISTORY);
    project.sh("git tag -am Note only topic; git tag old main; git branch -qD topic; git notes add -m Note");
    let deleting =
        ["git tag -d only", "git tag -f only main", "git tag | xargs git tag -d", "rm .git/refs/tags/only"];
    assert_blocked(&project, "only refs/tags/only holds", &deleting);
    assert_blocked(&project, "refs/notes/commits", &["git update-ref -d refs/notes/commits"]);
    let unpacking = ["git pack-refs --all && rm .git/packed-refs", "git gc; rm -f .git/packed-refs"];
    assert_blocked(&project, "read-only", &unpacking);
    let harmless = [
        "git tag -d old",
        "git tag only",
        "git tag -l only",
        "git tag copy only && git tag -d only",
        "git notes add -fm Other",
    ];
    assert_free(&project, &harmless);
}

#[test]
fn the_files_that_git_cannot_make_again_are_kept() {
    let project = project_after(
        "mkdir -p .git/hooks .git/info; touch .git/hooks/pre-push .git/hooks/update.sample .git/info/exclude
         for name in live gone; do git worktree add -q --detach ../tmp/$name; done; rm -r ../tmp/gone",
    );
    let commands = [
        "rm .git/HEAD",
        "rm .git/config",
        "echo > .git/config",
        "rm -rf .git/hooks",
        "cp README.md .git/hooks/pre-push",
        "rm .git/index",
        "rm -rf .git/worktrees",
        "rm -r .git/info",
    ];
    assert_blocked(&project, "git's file", &commands);
    let harmless = [
        "git config -f .git/config user.name Test",
        "echo x >> .git/info/exclude",
        "rm -f .git/index.lock .git/ORIG_HEAD .git/COMMIT_EDITMSG .git/hooks/*.sample",
        "rm -r .git/worktrees/gone",
        "cp .git/config .git/config.bak",
    ];
    assert_free(&project, &harmless);
}

#[test]
fn a_secret_among_build_output_is_kept_when_it_is_named() {
    let project =
        project_after(&[IGNORED, "put dist/.env target/release.keystore dist/.env.example"].concat());
    assert_blocked(&project, "the ignored file", &["rm dist/.env", ": > target/release.keystore"]);
    assert_free(&project, &["rm -r dist target", "rm dist/.env.example"]);
    for command in ["touch node_modules/.env", "rm node_modules/.env"] {
        perform(&project, command).assert_silent();
    }
}

#[test]
fn work_inside_a_work_tree_in_a_temporary_folder_is_kept() {
    let project = project_after(IGNORED);
    project.sh("for name in used ahead; do git worktree add -q --detach ../tmp/$name; done
         git -C ../tmp/ahead commit -q --allow-empty -m Ahead
         ln -s ../tmp/used/.env .env.linked
         cd ../tmp/used; touch .env web/own.db a.log; touch -t 200001010000 draft.md");
    assert_blocked(&project, "the ignored file", &["echo > .env.linked", "rm -r ../tmp/used/web"]);
    assert_blocked(&project, "uncommitted work in", &["rm ../tmp/used/draft.md"]);
    assert_blocked(&project, "commits that only", &["git worktree remove ../tmp/ahead"]);
    for command in ["touch new.db new.md; echo x >> README.md", "rm new.db new.md a.log README.md"] {
        perform(&project, &format!("cd ../tmp/used; {command}")).assert_silent();
    }
    project.sh("git -C ../tmp/ahead tag ahead");
    assert_free(&project, &["git worktree remove ../tmp/ahead"]);
}

#[test]
fn bookkeeping_is_free() {
    let project = project_after(HISTORY);
    project.sh("touch .git/index.lock .git/objects/maintenance.lock .git/objects/pack/tmp_pack_a; git clone -q . ../tmp/clone");
    let commands = [
        "git branch -D merged",
        "git branch -D tagged",
        "git branch -D twin-a",
        "git branch -D absent",
        "git branch -d topic",
        "git branch -m topic renamed",
        "git branch -M topic renamed",
        "git branch backup topic && git branch -D topic",
        "git branch -f merged topic",
        "git branch --merged main | grep merged | xargs git branch -D",
        "git branch -rD origin/topic",
        "git switch -C fresh",
        "git reset",
        "git reset README.md",
        "git tag -d kept",
        "git fetch --prune",
        "git gc --aggressive",
        "git gc --prune=never",
        "git gc --prune=2.weeks.ago",
        "git prune --expire '3 months ago'",
        "git prune -n",
        "git repack -ad",
        "git pack-refs --all",
        "git worktree prune",
        "git config user.name Test",
        "rm .git/index.lock .git/objects/maintenance.lock .git/objects/pack/tmp_pack_a",
        "find .git -name '*.lock' -delete",
        "git -C ../tmp/clone prune; rm -rf ../tmp/clone",
    ];
    assert_free(&project, &commands);
}

#[test]
fn another_work_tree_is_kept_while_it_holds_work() {
    let project = project_after(IGNORED);
    project.sh("for name in clean edited secret; do git worktree add -q --detach ../tmp/trees/$name; done
         cd ../tmp/trees; echo x >> edited/README.md; touch secret/.env clean/a.log");
    let commands = [
        "git worktree remove --force ../tmp/trees/edited",
        "git worktree remove -f edited",
        "git worktree remove ../tmp/trees/secret",
        "rm -rf ../tmp/trees",
    ];
    assert_blocked(&project, "uncommitted work in", &commands);
    assert_free(&project, &["git worktree remove --force ../tmp/trees/clean"]);
    for command in [
        "git worktree add -q --detach ../tmp/own",
        "echo x >> ../tmp/own/README.md",
        "git worktree remove --force ../tmp/own",
    ] {
        perform(&project, command).assert_silent();
    }
}

#[test]
fn a_loss_by_an_unknown_program_is_reported_afterwards() {
    let project = project_after(&[IGNORED, HISTORY].concat());
    let tip = project.git(&["rev-parse", "topic"]);
    for (script, report) in [
        ("rm app.db", "the ignored file app.db"),
        (": > .env", "the ignored file .env"),
        ("rm -r media", "the ignored file media/2026/cat.png"),
        ("git stash drop -q", "stashed work"),
        ("git branch -qD topic", &format!("topic was at {tip}")),
    ] {
        perform(&project, &hidden(script)).assert_blocked(report);
    }
    for script in [
        "rm -r target dist node_modules pyenv tmp/cache log/requests",
        "echo x >> app.log; echo x >> app.db-shm; echo {} > .claude/settings.local.json",
        "git branch -qD merged; git branch -m twin-a renamed; git gc -q",
    ] {
        perform(&project, &hidden(script)).assert_silent();
    }
}

#[test]
fn the_commands_that_the_advice_names_are_allowed() {
    let project = project_after(HISTORY);
    for command in ["git stash clear", "git prune", "rm -r .git/objects"] {
        let reply = project.hook("pre-tool", bash(command));
        let named: Vec<_> = reply.assert_blocked("read-only").stderr.split('`').skip(1).step_by(2).collect();
        assert!(!named.is_empty(), "{command}");
        assert_free(&project, &named);
    }
}

#[test]
fn a_person_or_another_phase_lifts_the_protection() {
    let project = project_after(&[IGNORED, HISTORY].concat());
    project.hookgate(&["allow", "R1"]).assert_status(0);
    project.hook("pre-tool", bash("rm app.db")).assert_allowed();
    project.hook("pre-tool", bash("rm app.db")).assert_blocked("R1");
    project.run_state("demo", phase("phase-3"));
    assert_free(&project, &["rm app.db", "git stash clear", "git branch -D topic", "git prune"]);
    perform(&project, &hidden("rm .env")).assert_silent();
}

#[test]
fn the_record_of_an_agents_files_is_removed_after_a_week() {
    let project = project_after(IGNORED);
    perform(&project, "touch new.db").assert_silent();
    let is_recorded_after = |days: u64| {
        project.advance_clock(days * 24 * 60 * 60);
        project.hook("hook", event("SessionStart", json!({"source": "startup"}))).assert_allowed();
        !project.sh("find ../home -path '*/claims-v1/*'").is_empty()
    };
    assert!(is_recorded_after(2));
    assert!(!is_recorded_after(6));
}

#[test]
fn a_rewrite_is_reported_although_size_and_time_stay() {
    let project = project_after("echo two > README.md; touch -r README.md ../time");
    let script = hidden("echo six > README.md; touch -r ../time README.md");
    perform(&project, &script).assert_blocked("README.md");
}
