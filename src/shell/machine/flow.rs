//! Control flow. Running a statement turns one shell into all the shells that can come out of it.

use std::mem;
use std::rc::Rc;

use super::Machine;
use super::condition::matches_pattern;
use super::shell::{Jump, Shell, ShellStatus};
use crate::shell::budget;
use crate::shell::syntax::{Arm, Statement, Word};
use crate::shell::text::ANYTHING;

const MAX_PATHS: usize = 8;
const MAX_ROUNDS: usize = 2000;

impl Machine<'_> {
    /// Runs one statement, within the bound on nesting.
    pub(super) fn run(&mut self, statement: &Statement, shell: Shell) -> Vec<Shell> {
        self.budget.spend(budget::COMMAND);
        if !self.descend() {
            return vec![shell.with(ShellStatus::Either)];
        }
        let ends = self.run_statement(statement, shell);
        self.ascend();
        ends
    }

    fn run_statement(&mut self, statement: &Statement, mut shell: Shell) -> Vec<Shell> {
        let status = match statement {
            Statement::Simple { assignments, words } => return self.simple(assignments, words, shell),
            Statement::Sequence(statements) => return self.sequence(statements, vec![shell]),
            Statement::Chain(first, later) => return self.chain(first, later, shell),
            Statement::Redirected(statement, redirects) => {
                return self.redirected(statement, redirects, shell);
            }
            Statement::If(branches, otherwise) => return self.branch(branches, otherwise, shell),
            Statement::For { name, words, body } => return self.for_each(name, words, body, shell),
            Statement::While { condition, body } => return self.repeat(condition, body, shell),
            Statement::Case(word, arms) => return self.case(word, arms, shell),
            Statement::Not(statement) => {
                let negate = |shell: Shell| Shell { status: shell.status.negated(), ..shell };
                return self.run_condition(statement, vec![shell]).into_iter().map(negate).collect();
            }
            Statement::Declare { keyword, assignments, words } => {
                self.declare(keyword, assignments, words, &mut shell)
            }
            Statement::Test(words) => self.extended_test(words, &mut shell),
            Statement::Pipeline(stages) => self.pipeline(stages, &shell),
            Statement::Subshell(statement) => self.subshell(statement, shell.clone()),
            Statement::Background(statement) => {
                self.recorder.note_background();
                self.subshell(statement, shell.clone())
            }
            Statement::Arithmetic(word) => {
                self.arithmetic(word, &mut shell);
                ShellStatus::Either
            }
            Statement::Function(name, body) => {
                if self.budget.affords(shell.scope.functions.len()) {
                    Rc::make_mut(&mut shell.scope.functions).insert(name.clone(), self.functions.len());
                    self.functions.push(body.clone());
                }
                ShellStatus::Success
            }
            Statement::Unsupported => {
                self.may_do_anything("shell syntax that is not followed");
                ShellStatus::Either
            }
        };
        vec![shell.with(status)]
    }

    /// Runs a statement in a shell of its own, of which only the status is left.
    pub(super) fn subshell(&mut self, statement: &Statement, shell: Shell) -> ShellStatus {
        self.in_subshell(|machine| machine.run(statement, shell))
    }

    /// Does `work`, and then what the shell's traps leave for its end.
    pub(super) fn in_subshell(&mut self, work: impl FnOnce(&mut Self) -> Vec<Shell>) -> ShellStatus {
        let outer_traps = mem::take(&mut self.traps);
        let ends = work(self);
        for trap in mem::replace(&mut self.traps, outer_traps) {
            for end in &ends {
                self.run_script(&trap, end.scope.clone());
            }
        }
        let outcome = ends.into_iter().reduce(|mut all, end| {
            all.merge_outcome(&end);
            all
        });
        outcome.map_or(ShellStatus::Either, |shell| shell.status)
    }

    /// Runs `statement` in each shell that has not jumped.
    fn run_all(&mut self, statement: &Statement, shells: Vec<Shell>) -> Vec<Shell> {
        let mut ends = Vec::new();
        for shell in shells {
            match shell.jump {
                None => ends.extend(self.run(statement, shell)),
                Some(_) => ends.push(shell),
            }
        }
        self.merged(ends)
    }

    /// Runs a statement whose failure is being asked about, so that `set -e` ignores it.
    fn run_condition(&mut self, condition: &Statement, shells: Vec<Shell>) -> Vec<Shell> {
        let outer = mem::replace(&mut self.in_condition, true);
        let answers = self.run_all(condition, shells);
        self.in_condition = outer;
        answers
    }

    /// Joins the paths that will behave alike, and bounds their number.
    fn merged(&self, shells: Vec<Shell>) -> Vec<Shell> {
        if shells.len() < 2 {
            return shells;
        }
        let mut distinct: Vec<Shell> = Vec::new();
        for shell in shells {
            match distinct.iter_mut().find(|other| other.jump == shell.jump && other.scope == shell.scope) {
                Some(same) => same.merge_outcome(&shell),
                None => distinct.push(shell),
            }
        }
        distinct.sort_by_key(|shell| (shell.jump.is_some(), shell.unlikely));
        let room = if self.budget.affords(distinct.len()) { MAX_PATHS } else { 1 };
        self.budget.check_limit(distinct.len() <= room);
        distinct.truncate(room);
        distinct
    }

    /// Runs statements one after another.
    pub(super) fn sequence(&mut self, statements: &[Statement], mut shells: Vec<Shell>) -> Vec<Shell> {
        if statements.is_empty() {
            shells.iter_mut().for_each(|shell| shell.status = ShellStatus::Success);
        }
        for statement in statements {
            // After `git clone … && cd copy`, the next line is meant to run in the copy.
            if shells.iter().any(|shell| !shell.unlikely && shell.jump.is_none()) {
                shells.retain(|shell| !shell.unlikely || shell.jump.is_some());
            }
            shells = self.run_all(statement, shells);
            if !self.in_condition && matches!(statement, Statement::Simple { .. }) {
                shells.iter_mut().for_each(Shell::exit_on_error);
            }
        }
        shells
    }

    /// Runs statements that are joined by `&&` and `||`.
    fn chain(&mut self, first: &Statement, later: &[(bool, Statement)], shell: Shell) -> Vec<Shell> {
        let mut shells = self.run_condition(first, vec![shell]);
        for (after_success, statement) in later {
            let (going_on, skipping) = split(shells, *after_success);
            let ends = self.run_condition(statement, going_on);
            shells = self.merged([ends, skipping].concat());
        }
        shells
    }

    /// Runs each branch of an `if` that can be taken.
    fn branch(
        &mut self,
        branches: &[(Statement, Statement)],
        otherwise: &Statement,
        shell: Shell,
    ) -> Vec<Shell> {
        let mut undecided = vec![shell];
        let mut ends = Vec::new();
        for (condition, body) in branches {
            let (taken, others) = split(self.run_condition(condition, undecided), true);
            ends.extend(self.run_all(body, taken));
            ends = self.merged(ends);
            undecided = others;
        }
        ends.extend(self.run_all(otherwise, undecided));
        self.merged(ends)
    }

    /// Runs each arm of a `case` that can match.
    fn case(&mut self, word: &Word, arms: &[Arm], mut shell: Shell) -> Vec<Shell> {
        let subject = self.expand_text(word, &mut shell);
        let mut ends = Vec::new();
        let mut entering = Vec::new();
        let mut decided = false;
        for arm in arms {
            if !decided {
                let patterns: Vec<_> =
                    arm.patterns.iter().map(|word| self.expand_pattern(word, &mut shell)).collect();
                let answers: Vec<_> =
                    patterns.iter().map(|pattern| matches_pattern(pattern, &subject)).collect();
                decided = answers.contains(&Some(true));
                if decided || answers.contains(&None) {
                    entering.push(shell.clone());
                }
            }
            entering = self.run_all(&arm.body, entering);
            if !arm.falls_through {
                ends.append(&mut entering);
                ends = self.merged(ends);
            }
        }
        ends.extend(entering);
        if !decided {
            ends.push(shell.with(ShellStatus::Success));
        }
        self.merged(ends)
    }

    fn for_each(&mut self, name: &str, words: &[Word], body: &Statement, mut shell: Shell) -> Vec<Shell> {
        let items = self.expand_words(words, &mut shell);
        let mut shells = vec![shell];
        let mut ends = Vec::new();
        for (round, item) in items.iter().enumerate() {
            if shells.is_empty() || !self.affords_round(round) {
                break;
            }
            shells.iter_mut().for_each(|shell| self.assign_text(name, item, shell));
            shells = self.run_round(body, shells, &mut ends);
        }
        self.merged([shells, ends].concat())
    }

    /// Runs a `while` loop until its condition fails, or until a round changes nothing.
    fn repeat(&mut self, condition: &Statement, body: &Statement, shell: Shell) -> Vec<Shell> {
        let mut shells = vec![shell];
        let mut ends = Vec::new();
        for round in 0.. {
            if shells.is_empty() || !self.affords_round(round) {
                break;
            }
            let before = shells.clone();
            let read_before = self.streams.position();
            let (going_on, done) = split(self.run_condition(condition, shells), true);
            let is_open_ended = !going_on.is_empty() && !done.is_empty();
            ends.extend(done.into_iter().map(|shell| shell.with(ShellStatus::Likely)));
            shells = self.run_round(body, going_on, &mut ends);
            let is_new = |shell: &Shell| before.iter().all(|earlier| earlier.scope != shell.scope);
            let has_read_input = self.streams.position() != read_before;
            let is_repeating = !shells.iter().any(is_new) || (is_open_ended && round > 1);
            if is_repeating && !has_read_input {
                self.streams.print(ANYTHING);
                break;
            }
        }
        self.merged([shells, ends].concat())
    }

    fn affords_round(&self, round: usize) -> bool {
        round == 0 || (self.budget.check_limit(round < MAX_ROUNDS) && self.budget.affords(1))
    }

    /// Runs a loop's body once. Returns the shells that go round again, and adds the others to `ends`.
    fn run_round(&mut self, body: &Statement, shells: Vec<Shell>, ends: &mut Vec<Shell>) -> Vec<Shell> {
        let mut again = Vec::new();
        for shell in self.run_all(body, shells) {
            match shell.jump {
                None | Some(Jump::Continue(..=1)) => again.push(Shell { jump: None, ..shell }),
                Some(Jump::Break(..=1)) => ends.push(Shell { jump: None, ..shell }),
                Some(Jump::Break(loops)) => ends.push(Shell { jump: Some(Jump::Break(loops - 1)), ..shell }),
                Some(Jump::Continue(loops)) => {
                    ends.push(Shell { jump: Some(Jump::Continue(loops - 1)), ..shell })
                }
                Some(Jump::Return | Jump::Exit) => ends.push(shell),
            }
        }
        *ends = self.merged(mem::take(ends));
        again
    }
}

/// The shells in which the last command had this outcome, and the others. One shell can be in both.
fn split(shells: Vec<Shell>, success: bool) -> (Vec<Shell>, Vec<Shell>) {
    let mut matching = Vec::new();
    let mut others = Vec::new();
    for shell in shells {
        if shell.jump.is_some() {
            others.push(shell);
        } else {
            matching.extend(shell.assuming(success));
            others.extend(shell.assuming(!success));
        }
    }
    (matching, others)
}
