//! Editors, and the interpreters that can edit in place.

use super::call::ProgramCall;
use super::scripts;
use crate::shell::WriteKind;
use crate::shell::options::{Grammar, Options};

/// Writes the copy of `name` that `-i.bak` keeps.
pub fn back_up(call: &mut ProgramCall, options: &Options, name: &str) {
    if let Some(suffix) = options.value(["i", "in-place"])
        && !call.is_unmatched(name)
    {
        call.write(&format!("{name}{suffix}"), WriteKind::File);
    }
}

/// `perl` and `ruby`.
pub fn perl(call: &mut ProgramCall) {
    let (valued, attached) = if call.name == "perl" {
        (["e", "E", "I"], vec!["i", "M", "m", "F", "C", "x"])
    } else {
        (["e", "I", "r"], vec!["i", "F"])
    };
    let grammar = Grammar { valued: &valued, attached: &attached, stops_at_operand: false };
    let options = call.adopt(Options::read(call.args, grammar));
    if options.has(["i"]) {
        for name in options.after(usize::from(!options.has(["e", "E"]))) {
            back_up(call, &options, name);
            call.change(name);
        }
    }
    let leading = Options::read(call.args, Grammar { stops_at_operand: true, ..grammar });
    scripts::interpret(call, if leading.has(["e", "E"]) { &[] } else { &leading.operands });
}

/// `ed`, `ex` and `vim`, which write only when told to.
pub fn ed(call: &mut ProgramCall) {
    let options = call.options(["c", "cmd", "p", "u", "S"]);
    let (commands, files): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|operand| operand.starts_with('+'));
    let script = [call.read(&[]), commands.join("\n"), options.values(["c", "cmd"]).join("\n")].join("\n");
    let saves = |command: &str| {
        matches!(
            command.trim_matches([':', '+', ' ']),
            "w" | "wq" | "x" | "w!" | "wq!" | "x!" | "wa" | "xa" | "update"
        )
    };
    if script.split(['\n', '|']).any(saves) {
        files.iter().for_each(|name| call.write(name, WriteKind::File));
    }
    call.may_do_anything();
}
