//! fd. Its matches are not worked out, so each folder that it searches stands for them.

use super::call::ProgramCall;
use crate::shell::options::Options;
use crate::shell::text::{self, SOME_NAME};

pub fn fd(call: &mut ProgramCall) {
    let cut = call.args.iter().position(|arg| matches!(*arg, "-x" | "-X" | "--exec" | "--exec-batch"));
    let (own, command) = call.args.split_at(cut.unwrap_or(call.args.len()));
    let options = call.adopt(Options::parse(
        own,
        ["e", "extension", "t", "type", "E", "exclude", "d", "max-depth", "S", "size", "c", "j"],
    ));
    for folder in options.paths_after(1) {
        let found = text::joined(folder, SOME_NAME);
        match command {
            [] => call.print_line(&found),
            [_, command @ ..] if command.iter().any(|word| word.contains("{}")) => {
                call.start_with(command, "{}", &found)
            }
            [_, command @ ..] => call.start(&[command, &[&found]].concat()),
        }
    }
}
