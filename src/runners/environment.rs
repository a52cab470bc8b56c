//! Asking runners to name their tests, in ways that cannot change what a command does.

/// jest, vitest and bun name only failures when one of these says that an agent is reading.
const AGENT_VARIABLES: [&str; 9] = [
    "AGENT",
    "AI_AGENT",
    "AUGMENT_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
];

/// The variables that make runners name more of their tests, given the `present` ones. `None` unsets one.
///
/// The variable `GOFLAGS` hides what `go env -w` has stored. So where it is not set, `present` should
/// answer with the stored value, which [`stored_go_flags`] finds.
pub fn environment(present: &dyn Fn(&str) -> Option<String>) -> Vec<(&'static str, Option<String>)> {
    // A project may well use the name AGENT for something else, and bun heeds only the value 1.
    let is_set = |name: &&str| present(name).is_some_and(|value| *name != "AGENT" || value == "1");
    let mut changes: Vec<_> = AGENT_VARIABLES.into_iter().filter(is_set).map(|name| (name, None)).collect();
    let flags = present("GOFLAGS").unwrap_or_default();
    if !flags.split_whitespace().any(decides_verbosity) {
        changes.push(("GOFLAGS", Some(format!("{} -v", flags.trim()).trim_start().to_owned())));
    }
    changes
}

/// The `GOFLAGS` in the text of Go's own settings: the file `$GOENV`, or `go/env` in the user's config folder.
pub fn stored_go_flags(settings: &str) -> Option<String> {
    settings.lines().rev().find_map(|line| line.strip_prefix("GOFLAGS=")).map(str::to_owned)
}

fn decides_verbosity(flag: &str) -> bool {
    let name = flag.trim_start_matches('-').split('=').next();
    matches!(name, Some("v" | "test.v" | "json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(variables: &[(&str, &str)]) -> Vec<(&'static str, Option<String>)> {
        environment(&|name| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        })
    }

    #[test]
    fn go_is_made_verbose_unless_the_user_has_decided() {
        assert_eq!(changes(&[]), [("GOFLAGS", Some("-v".to_owned()))]);
        assert_eq!(changes(&[("GOFLAGS", "-vet=off")]), [("GOFLAGS", Some("-vet=off -v".to_owned()))]);
        for decided in ["-v", "-tags=db --v=false", "-json"] {
            assert_eq!(changes(&[("GOFLAGS", decided)]), [], "{decided}");
        }
    }

    #[test]
    fn signs_of_an_agent_are_unset() {
        let variables = [("GOFLAGS", "-v"), ("CLAUDECODE", "1"), ("AGENT", "build-7")];
        assert_eq!(changes(&variables), [("CLAUDECODE", None)]);
    }

    #[test]
    fn stored_flags_are_found() {
        assert_eq!(stored_go_flags("GOPROXY=off\nGOFLAGS=-tags=db -p=1\n").as_deref(), Some("-tags=db -p=1"));
        assert_eq!(stored_go_flags("GOPROXY=off\n"), None);
    }
}
