//! Huge, deep and endless commands come to an end, and what follows them is still seen.

use hookgate::shell::Effect;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Project;
use crate::{effects, fixture};

/// What a program's main thread has, which is more than a test's.
const STACK_BYTES: usize = 8 << 20;

fn commits_after(text: &str, project: &Project) -> bool {
    let command = format!("{text}\ngit commit");
    let analyse = || effects(&command, project).iter().any(|effect| matches!(effect, Effect::Commit { .. }));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, analyse).unwrap().join().unwrap())
}

#[test]
fn a_commit_is_seen_after_a_command_past_the_bounds() {
    let project = Project::new();
    for text in [
        format!("cat <<E\n{}E", "a $b (c)\n".repeat(120_000)),
        format!("{}ls", "ls && ".repeat(5000)),
        format!("{}ls", "env ".repeat(5000)),
        format!("{}ls", "time ".repeat(50_000)),
        "make; cd b; ".repeat(5000),
        format!("{}ls", "! ".repeat(50_000)),
        format!("echo {}1{}", "$((".repeat(40_000), "))".repeat(40_000)),
        format!("{}{}", "$(".repeat(5000), ")".repeat(5000)),
        format!("((1{}))", "+1".repeat(200_000)),
        format!("[[ {}a ]]", "! ".repeat(50_000)),
        format!("echo {}", "{a,b}".repeat(200)),
        format!("a=x; {}", "a=$a$a; ".repeat(200)),
        format!("zsh -c ': a(.); {}ls'", "repeat 1 ".repeat(20_000)),
        format!("zsh -c ': a(.); {}ls'", "for a (b) ".repeat(20_000)),
        format!("zsh -c ': a(.); {}ls'", "() ".repeat(20_000)),
        format!("zsh -c ': a(.); {}ls'", "noglob nocorrect ".repeat(20_000)),
        format!("zsh -c ': a{}'", "(a|b)".repeat(200)),
        "f() { f; f; }; f".to_owned(),
        "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done".to_owned(),
        "git -c alias.x=x x; git -c 'alias.y=!git y' y".to_owned(),
    ] {
        assert!(commits_after(&text, &project), "{text:.60}");
    }
}

#[test]
fn a_command_has_the_same_effects_when_it_is_parsed_in_pieces() {
    let project = fixture::project();
    // After this much text, the first end of a statement is a cut.
    let comment = format!(": && #{}\n", "-".repeat(32 << 10));
    for case in fixture::cases().filter(|case| case.command.contains([';', '\n'])) {
        let command = format!(": && {}", fixture::fill_in(&case.command, &project));
        assert_eq!(
            effects(&format!("{comment}{command}"), &project),
            effects(&command, &project),
            "{command}"
        );
    }
}

#[test]
fn no_mixture_of_shell_syntax_panics() {
    let project = Project::new();
    let pieces = "$( ) ${ } $(( ` ' \" \\ \n ; && | < > << <( { , .. [ ] * = # % / é … - -i a 1 E if then fi case \
                  in esac for do done sed awk find printf xargs tar read";
    let piece = prop::sample::select(pieces.split(' ').chain([" "; 12]).collect::<Vec<_>>());
    let config =
        Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(pieces in prop::collection::vec(piece, 0..24))| {
        let command = format!("git commit\n{}", pieces.concat());
        let commits = effects(&command, &project).iter().any(|effect| matches!(effect, Effect::Commit { .. }));
        prop_assert!(commits);
    });
}
