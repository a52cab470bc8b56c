//! GitHub's client, which runs git for a few of its subcommands.

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::options::names;
use crate::shell::text::ANYTHING;

pub fn gh(call: &mut ProgramCall) {
    let options = call.options(names(
        "R repo b branch body t subject title D dir O output p pattern n name X method H header q jq json
         hostname B base body-file field raw-field input",
    ));
    match &options.operands[..] {
        _ if options.has(["h", "help"]) => call.only_reports(),
        ["pr", "checkout", target, ..] | ["co", target, ..] => {
            let is_branch = target.parse::<u32>().is_err() && !target.contains("://");
            call.start(&["git", "switch", if is_branch { target } else { ANYTHING }]);
        }
        ["issue", "develop", ..] if options.has(["c", "checkout"]) => {
            call.start(&["git", "switch", ANYTHING])
        }
        // To delete the branch that it is on, gh leaves it for the default one.
        ["pr", "merge"] if options.has(["d", "delete-branch"]) && !options.has(["auto"]) => {
            call.start(&["git", "switch", "origin/HEAD"])
        }
        ["run" | "release", "download", ..] => match options.value(["O", "output"]) {
            Some(file) => call.output(file),
            None => call.write(options.value(["D", "dir"]).unwrap_or("."), WriteKind::Within),
        },
        ["repo", "clone", ..] => call.start(&[&["git"], &options.operands[1..]].concat()),
        [_, "view" | "list" | "status" | "diff" | "checks", ..]
        | ["search" | "status" | "version" | "help", ..]
        | ["auth", "token"] => call.only_reports(),
        [_, "watch" | "comment", ..] | ["api", ..] => call.print(ANYTHING),
        // These change something on GitHub alone.
        ["pr" | "issue", "edit" | "ready" | "review" | "reopen", ..]
        | ["issue", "create" | "close", ..]
        | ["run", "rerun" | "cancel", ..]
        | ["workflow", "run", ..] => call.print(ANYTHING),
        _ => call.may_do_anything(),
    }
}
