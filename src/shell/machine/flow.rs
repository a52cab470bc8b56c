//! Control flow. Running a node turns one shell into all the shells that can come out of it.

use std::mem;
use std::rc::Rc;

use super::Machine;
use super::condition::fits;
use super::shell::{Jump, Shell, Status};
use crate::shell::budget;
use crate::shell::syntax::{Arm, Node, Word};
use crate::shell::text::ANYTHING;

const MAX_PATHS: usize = 8;
const MAX_ROUNDS: usize = 2000;

impl Machine<'_> {
    pub(super) fn run(&mut self, node: &Node, shell: Shell) -> Vec<Shell> {
        self.budget.spend(budget::COMMAND);
        if !self.descend() {
            return vec![shell.with(Status::Either)];
        }
        let ends = self.step(node, shell);
        self.ascend();
        ends
    }

    fn step(&mut self, node: &Node, mut shell: Shell) -> Vec<Shell> {
        let status = match node {
            Node::Simple { assignments, words } => return self.simple(assignments, words, shell),
            Node::Sequence(nodes) => return self.sequence(nodes, vec![shell]),
            Node::Chain(first, later) => return self.chain(first, later, shell),
            Node::Redirected(node, redirects) => return self.redirected(node, redirects, shell),
            Node::If(branches, otherwise) => return self.branch(branches, otherwise, shell),
            Node::For { name, words, body } => return self.for_each(name, words, body, shell),
            Node::While { condition, body } => return self.repeat(condition, body, shell),
            Node::Case(word, arms) => return self.case(word, arms, shell),
            Node::Not(node) => {
                let negate = |shell: Shell| Shell { status: shell.status.negated(), ..shell };
                return self.ask(node, vec![shell]).into_iter().map(negate).collect();
            }
            Node::Declare { keyword, assignments, words } => {
                self.declare(keyword, assignments, words, &mut shell)
            }
            Node::Test(words) => self.extended_test(words, &mut shell),
            Node::Pipeline(stages) => self.pipeline(stages, &shell),
            Node::Subshell(node) => self.subshell(node, shell.clone()),
            Node::Arithmetic(word) => {
                self.arithmetic(word, &mut shell);
                Status::Either
            }
            Node::Function(name, body) => {
                if self.budget.affords(shell.scope.functions.len()) {
                    Rc::make_mut(&mut shell.scope.functions).insert(name.clone(), self.functions.len());
                    self.functions.push(body.clone());
                }
                Status::Success
            }
            Node::Unsupported => {
                self.opaque("shell syntax that is not followed");
                Status::Either
            }
        };
        vec![shell.with(status)]
    }

    pub(super) fn subshell(&mut self, node: &Node, shell: Shell) -> Status {
        self.in_subshell(|machine| machine.run(node, shell))
    }

    /// Does `work`, and then what the shell's traps leave for its end.
    pub(super) fn in_subshell(&mut self, work: impl FnOnce(&mut Self) -> Vec<Shell>) -> Status {
        let outer_traps = mem::take(&mut self.traps);
        let ends = work(self);
        for trap in mem::replace(&mut self.traps, outer_traps) {
            for end in &ends {
                self.run_script(&trap, end.scope.clone());
            }
        }
        let outcome = ends.into_iter().reduce(|mut all, end| {
            all.absorb(&end);
            all
        });
        outcome.map_or(Status::Either, |shell| shell.status)
    }

    /// Runs `node` in each shell that has not jumped.
    fn run_all(&mut self, node: &Node, shells: Vec<Shell>) -> Vec<Shell> {
        let mut ends = Vec::new();
        for shell in shells {
            match shell.jump {
                None => ends.extend(self.run(node, shell)),
                Some(_) => ends.push(shell),
            }
        }
        self.merged(ends)
    }

    fn ask(&mut self, condition: &Node, shells: Vec<Shell>) -> Vec<Shell> {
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
                Some(same) => same.absorb(&shell),
                None => distinct.push(shell),
            }
        }
        distinct.sort_by_key(|shell| (shell.jump.is_some(), shell.unlikely));
        let room = if self.budget.affords(distinct.len()) { MAX_PATHS } else { 1 };
        self.budget.within(distinct.len() <= room);
        distinct.truncate(room);
        distinct
    }

    pub(super) fn sequence(&mut self, nodes: &[Node], mut shells: Vec<Shell>) -> Vec<Shell> {
        if nodes.is_empty() {
            shells.iter_mut().for_each(|shell| shell.status = Status::Success);
        }
        for node in nodes {
            // After `git clone … && cd copy`, the next line is meant to run in the copy.
            if shells.iter().any(|shell| !shell.unlikely && shell.jump.is_none()) {
                shells.retain(|shell| !shell.unlikely || shell.jump.is_some());
            }
            shells = self.run_all(node, shells);
            if !self.in_condition && matches!(node, Node::Simple { .. }) {
                shells.iter_mut().for_each(Shell::exit_on_error);
            }
        }
        shells
    }

    fn chain(&mut self, first: &Node, later: &[(bool, Node)], shell: Shell) -> Vec<Shell> {
        let mut shells = self.ask(first, vec![shell]);
        for (after_success, node) in later {
            let (going_on, skipping) = split(shells, *after_success);
            let ends = self.ask(node, going_on);
            shells = self.merged([ends, skipping].concat());
        }
        shells
    }

    fn branch(&mut self, branches: &[(Node, Node)], otherwise: &Node, shell: Shell) -> Vec<Shell> {
        let (mut undecided, mut ends) = (vec![shell], Vec::new());
        for (condition, body) in branches {
            let (taken, others) = split(self.ask(condition, undecided), true);
            ends.extend(self.run_all(body, taken));
            ends = self.merged(ends);
            undecided = others;
        }
        ends.extend(self.run_all(otherwise, undecided));
        self.merged(ends)
    }

    fn case(&mut self, word: &Word, arms: &[Arm], mut shell: Shell) -> Vec<Shell> {
        let subject = self.expand_text(word, &mut shell);
        let (mut ends, mut entering, mut decided) = (Vec::new(), Vec::new(), false);
        for arm in arms {
            if !decided {
                let patterns: Vec<_> =
                    arm.patterns.iter().map(|word| self.expand_pattern(word, &mut shell)).collect();
                let answers: Vec<_> = patterns.iter().map(|pattern| fits(pattern, &subject)).collect();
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
        ends.extend(entering.into_iter().chain((!decided).then(|| shell.with(Status::Success))));
        self.merged(ends)
    }

    fn for_each(&mut self, name: &str, words: &[Word], body: &Node, mut shell: Shell) -> Vec<Shell> {
        let items = self.expand_words(words, &mut shell);
        let (mut shells, mut ends) = (vec![shell], Vec::new());
        for (round, item) in items.iter().enumerate() {
            if shells.is_empty() || !self.affords_round(round) {
                break;
            }
            shells.iter_mut().for_each(|shell| self.assign_text(name, item, shell));
            shells = self.round(body, shells, &mut ends);
        }
        self.merged([shells, ends].concat())
    }

    /// Runs a `while` loop until its condition fails, or until a round changes nothing.
    fn repeat(&mut self, condition: &Node, body: &Node, shell: Shell) -> Vec<Shell> {
        let (mut shells, mut ends) = (vec![shell], Vec::new());
        for round in 0.. {
            if shells.is_empty() || !self.affords_round(round) {
                break;
            }
            let (before, read_before) = (shells.clone(), self.streams.position());
            let (going_on, done) = split(self.ask(condition, shells), true);
            let is_open_ended = !going_on.is_empty() && !done.is_empty();
            ends.extend(done.into_iter().map(|shell| shell.with(Status::Likely)));
            shells = self.round(body, going_on, &mut ends);
            let is_new = |shell: &Shell| before.iter().all(|earlier| earlier.scope != shell.scope);
            if self.streams.position() == read_before
                && (!shells.iter().any(is_new) || (is_open_ended && round > 1))
            {
                self.streams.print(ANYTHING);
                break;
            }
        }
        self.merged([shells, ends].concat())
    }

    fn affords_round(&self, round: usize) -> bool {
        round == 0 || (self.budget.within(round < MAX_ROUNDS) && self.budget.affords(1))
    }

    /// Runs a loop's body once. Returns the shells that go round again, and adds the others to `ends`.
    fn round(&mut self, body: &Node, shells: Vec<Shell>, ends: &mut Vec<Shell>) -> Vec<Shell> {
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
    let (mut matching, mut others) = (Vec::new(), Vec::new());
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
