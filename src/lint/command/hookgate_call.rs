//! A handler's call of hookgate itself.

use super::code::Code;
use super::{launch, reply};
use crate::claude::Hook;
use crate::claude::settings::wiring::PROGRAM;
use crate::lint::{Handler, HookConfig};
use crate::shell::outline::{Call, Word};

pub struct HookgateCall<'a> {
    pub program: &'a Word,
    pub arguments: &'a [Word],
    /// Whether something such as `|| true` or a pipe keeps its exit status from the client.
    pub is_status_lost: bool,
}

impl Handler<'_> {
    /// Of several, the first that is one of hookgate's hooks.
    pub fn hookgate_call(&self, config: &HookConfig) -> Option<HookgateCall<'_>> {
        let inline = self.command(config)?.all_calls().filter(|(code, _)| !code.is_script());
        inline
            .filter_map(|(code, call)| HookgateCall::of(code, call))
            .min_by_key(|call| call.hook().is_none())
    }
}

impl<'a> HookgateCall<'a> {
    fn of(code: &Code, call: &'a Call) -> Option<Self> {
        let (program, arguments) = launch::unwrapped(&call.words).split_first()?;
        (program.file_name() == PROGRAM).then(|| {
            let (_, later) = code.around(call);
            let is_status_lost = call.context.is_tested && !later.iter().any(reply::may_exit_in_failure);
            Self { program, arguments, is_status_lost }
        })
    }

    /// With none, hookgate acts as `hookgate hook`.
    pub fn subcommand(&self) -> &'a str {
        self.arguments.first().map_or("hook", |word| &word.text)
    }

    pub fn hook(&self) -> Option<Hook> {
        Hook::named(self.subcommand())
    }
}
