//! GitHub's client, which runs git for a few of its subcommands.

use super::call::ProgramCall;
use crate::shell::WriteKind;
use crate::shell::text::ANYTHING;

pub fn gh(call: &mut ProgramCall) {
    let options = call.options([
        "R", "repo", "b", "branch", "body", "t", "subject", "title", "D", "dir", "O", "output", "p",
        "pattern", "n", "name",
    ]);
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
        [_, "view" | "list" | "status" | "diff" | "checks", ..] | ["search", ..] => call.only_reports(),
        [_, "watch" | "comment", ..] | ["api", ..] => call.print(ANYTHING),
        _ => call.may_do_anything(),
    }
}
