//! The commands of a call: their canonical arguments, who started them, and which effects are theirs.

use hookgate::shell::{self, Analysis, Command, Effect, Write, WriteKind};

use crate::support::Project;
use crate::{analyse, effects, fixture};

/// The program, its operands, and after a `|` its options.
fn shown(command: &Command) -> String {
    let mut words = vec![command.program.clone()];
    words.extend(command.operands.iter().cloned());
    words.push("|".to_owned());
    words.extend(command.options().map(|(name, value)| match value {
        Some(value) => format!("{name}={value}"),
        None => name.to_owned(),
    }));
    words.join(" ")
}

/// Each written file's name, then the programs in the lineage of the command that writes it.
fn writers(analysis: &Analysis) -> Vec<String> {
    let mut found = Vec::new();
    for (command, effect) in analysis.caused() {
        let Effect::Write(write) = effect else { continue };
        let mut words = vec![write.path.file_name().unwrap().to_str().unwrap()];
        let lineage = command.into_iter().flat_map(|command| analysis.lineage(command));
        words.extend(lineage.map(|command| command.program.as_str()));
        found.push(words.join(" "));
    }
    found
}

#[test]
fn arguments_are_canonical() {
    let project = fixture::project();
    for (text, expected) in [
        ("git -C . --no-pager co -q develop", "git checkout develop | -q --quiet"),
        ("git st", "git status | --short"),
        ("git commit -anm 'A b' -- f", "git commit f | -a --all -n --no-verify -m=A b --message=A b"),
        ("v=allow; timeout 5 ./bin/hookgate --reason x $v a-$(date)", "hookgate allow a-… | --reason=x"),
        ("hookgate init --green=true", "hookgate init | --green=true"),
        ("mystery -ab --c d -- -e", "mystery d -e | -ab -a -b --c"),
        ("go test -run X ./...", "go test ./... | -run=X"),
        ("find src -name a -delete", "find src | -name=a -delete"),
        ("tar czf a.tgz src", "tar src | -c -z -f=a.tgz"),
        ("echo > state.sh; bash -e ./state.sh get -v WS", "state.sh get WS | -v"),
        ("python3 -u scripts/gen.py a", "gen.py a |"),
        ("node tool.js a", "tool.js a |"),
        ("python3 -c pass a", "python3 a | -c=pass"),
    ] {
        assert_eq!(shown(analyse(text, &project).commands().last().unwrap()), expected, "{text}");
    }
}

#[test]
fn an_effect_belongs_to_the_command_that_causes_it() {
    let project = Project::new();
    project.write("s.sh", "touch a\n> b\n");
    for (text, expected) in [
        ("echo $(date) > f", &["f echo"][..]),
        ("echo x > $(touch g; echo f)", &["g touch", "f echo"]),
        ("ls; x=$(date) > f", &["f"]),
        ("{ ls; } > f; g() { ls; }; g > h", &["f", "h"]),
        ("touch f; ls > f; touch f", &["f touch", "f ls"]),
        ("env nice touch f > g", &["f touch nice env", "g env"]),
        ("bash s.sh > a", &["a touch s.sh bash", "b s.sh bash", "a bash"]),
        ("./s.sh; touch a", &["a touch s.sh", "b s.sh", "a touch"]),
        (". s.sh", &["a touch s.sh .", "b s.sh ."]),
    ] {
        assert_eq!(writers(&analyse(text, &project)), expected, "{text}");
    }
}

#[test]
fn a_model_says_whether_its_program_only_reads() {
    let project = fixture::project();
    let only_reads = |text| analyse(text, &project).commands().all(|command| command.only_reads);
    for text in [
        "git --no-pager log -1; git branch; git branch --list 'f*'; git tag; git stash list; git st",
        "git config user.name; git remote -v; git worktree list; git reflog",
        "cd src && sha256sum app.py > sum; test -f a; echo a",
        "timeout 5 bash -c 'sed -n 1p README.md | sort'; scripts/check.sh",
        "find . -name '*.py' -exec cat {} +; hookgate status",
    ] {
        assert!(only_reads(text), "{text}");
    }
    for text in [
        "sleep 1",
        "mkdir -p src",
        "rm -f missing",
        "chmod +x scripts/check.sh",
        "find . -name missing -delete",
        "sed -i s/a/b/ *.missing",
        "sort -o f README.md",
        "git add .",
        "git branch develop",
        "git config user.name A",
        "git config --unset user.name",
        "git remote remove origin",
        "git diff --output=f",
        "git fetch",
        "bash missing.sh",
        "mystery",
    ] {
        assert!(!only_reads(text), "{text}");
    }
}

#[test]
fn scripts_and_unknown_programs_have_no_model() {
    let analysis = analyse("cd .; bash scripts/check.sh; mystery", &fixture::project());
    let unmodelled = analysis.commands().filter(|command| !command.is_modelled);
    assert_eq!(unmodelled.map(|command| &command.program).collect::<Vec<_>>(), ["check.sh", "mystery"]);
}

#[test]
fn only_a_plain_switch_keeps_edits() {
    let project = fixture::project();
    for (text, expected) in [
        ("git -C . switch develop", true),
        ("git co -q develop", true),
        ("git switch --discard-changes develop", false),
        ("git checkout -qf develop", false),
        ("git checkout -m develop", false),
        ("git checkout -B develop", false),
        ("git rebase main develop", false),
    ] {
        let found = effects(text, &project).into_iter().find_map(|effect| match effect {
            Effect::Switch { keeps_edits, .. } => Some(keeps_edits),
            _ => None,
        });
        assert_eq!(found, Some(expected), "{text}");
    }
}

#[test]
fn written_text_is_kept() {
    let project = Project::new();
    let analysis = analyse("echo a $(date) > f; echo b >> f; echo c > g; rm g", &project);
    assert_eq!(analysis.content_of(&project.dir.join("f")), Some("a …\nb\n"));
    assert_eq!(analysis.content_of(&project.dir.join("g")), None);
}

#[test]
fn an_edit_has_no_command() {
    let analysis = Analysis::of_write(Write { path: "/a".into(), kind: WriteKind::File });
    assert_eq!(writers(&analysis), ["a"]);
    assert_eq!(analysis.commands().count(), 0);
}

#[test]
fn a_wrapped_command_is_found_among_the_words() {
    for (text, expected) in [
        ("timeout -s KILL 5 x a", Some(4)),
        ("/usr/bin/env -u B A=1 x", Some(4)),
        ("stdbuf -oL x", Some(2)),
        ("exec -a name x", Some(3)),
        ("command x", Some(1)),
        ("command -v x", None),
        ("flock f -c x", None),
        ("nohup", None),
        ("cat x", None),
    ] {
        assert_eq!(shell::wrapped_command(&text.split(' ').collect::<Vec<_>>()), expected, "{text}");
    }
}
