//! The walk over statements.

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::{Call, Context, Input, OutlineBuilder, Output, Span, Word};
use crate::shell::syntax::lexer::{Lexer, Token};
use crate::shell::syntax::{MAX_NESTING, Part, has_few_prefixes, is_shallow};

impl OutlineBuilder<'_> {
    pub(super) fn read(&mut self, context: &Context) {
        if self.depth > MAX_NESTING || !is_shallow(self.text) || !has_few_prefixes(self.text) {
            return;
        }
        let result = Parser::new(self.text).parse();
        match result.diagnostics.first() {
            _ if result.is_ok() => self.sequence(&result.file.body, context),
            Some(fault) if !fault.message.contains("unterminated") && has_lone_brace(self.text) => {}
            Some(fault) => self.fault(self.span(fault.span), &fault.message),
            None => self.fault(self.base..self.base + self.text.len(), "it is incomplete"),
        }
    }

    fn sequence(&mut self, statements: &ast::StmtSeq, context: &Context) {
        for statement in statements.iter() {
            self.statement(statement, context);
            statement.terminator_span.into_iter().for_each(|span| self.refuse_after(span, ';'));
        }
    }

    /// The parser lets a second `;`, and a `(` among the arguments, pass.
    fn refuse_after(&mut self, span: ast::Span, stray: char) {
        let rest = self.text.get(span.end.offset()..).unwrap_or_default().trim_start_matches([' ', '\t']);
        if rest.starts_with(stray) && !rest.starts_with(";;") && !rest.starts_with(";&") {
            let at = self.base + self.text.len() - rest.len();
            self.fault(at..at + 1, &format!("unexpected `{stray}`"));
        }
    }

    fn statement(&mut self, statement: &ast::Stmt, outer: &Context) {
        let mut context = outer.clone();
        statement.redirects.iter().for_each(|redirect| self.redirect(redirect, &mut context));
        match &statement.command {
            ast::Command::Simple(simple) => {
                simple.assignments.iter().for_each(|assignment| self.assignment(assignment, &context));
                let words = [&simple.name].into_iter().chain(&simple.args);
                self.call(words.map(|word| word.span), &context);
            }
            ast::Command::Builtin(ast::BuiltinCommand::Exit(exit)) => {
                let status = exit.code.iter().map(|code| self.word(code.span, false, &context)).collect();
                self.keyword_call("exit", self.span(exit.span), status, &context);
            }
            ast::Command::Decl(declaration) => self.declaration(declaration, &context),
            ast::Command::Binary(binary) => self.chain(binary, &context),
            ast::Command::Compound(compound) => self.compound(compound, &context),
            ast::Command::Function(function) => {
                if let Some(keyword) = function.header.function_keyword_span {
                    self.extension(keyword, "`function`");
                }
                self.statement(
                    &function.body,
                    &Context { input: Input::Other, in_function: true, ..context },
                );
            }
            ast::Command::Builtin(_) | ast::Command::AnonymousFunction(_) => {}
        }
    }

    fn call(&mut self, words: impl IntoIterator<Item = ast::Span>, context: &Context) {
        let spans: Vec<_> =
            words.into_iter().filter(|span| span.start.offset() < span.end.offset()).collect();
        spans.iter().for_each(|span| self.refuse_after(*span, '('));
        let words: Vec<_> = spans.into_iter().map(|span| self.word(span, true, context)).collect();
        if !words.is_empty() {
            self.outline.calls.push(Call { words, context: context.clone() });
        }
    }

    fn keyword_call(&mut self, keyword: &str, span: Span, mut words: Vec<Word>, context: &Context) {
        let end = words.last().map_or(span.start + keyword.len(), |word| word.span.end);
        words.insert(0, Word { span: span.start..end, text: keyword.to_owned(), ..Word::default() });
        self.outline.calls.push(Call { words, context: context.clone() });
    }

    fn declaration(&mut self, declaration: &ast::DeclClause, context: &Context) {
        if matches!(self.raw(declaration.variant_span), "declare" | "typeset") {
            self.extension(declaration.variant_span, "this builtin");
        }
        for operand in &declaration.operands {
            if let ast::DeclOperand::Assignment(assignment) = operand {
                self.assignment(assignment, context);
            }
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment, context: &Context) {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => self.word(word.span, false, context),
            ast::AssignmentValue::Compound(array) => {
                self.extension(array.span, "an array");
                self.word(array.span, false, context)
            }
        };
        if assignment.append {
            self.extension(assignment.target.span, "`+=`");
        }
        self.outline.assignments.push((assignment.target.name.to_string(), value));
    }

    /// Long chains lean to the left, and are flattened without recursion.
    fn chain(&mut self, last: &ast::BinaryCommand, outer: &Context) {
        let is_pipe =
            |link: &ast::BinaryCommand| matches!(link.op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let links = std::iter::successors(Some(last), |link| match &link.left.command {
            ast::Command::Binary(left) if is_pipe(left) == is_pipe(last) => Some(left),
            _ => None,
        });
        let links: Vec<_> = links.collect();
        let mut context = outer.clone();
        for (index, link) in links.iter().enumerate().rev() {
            let output = if is_pipe(link) { Output::Captured } else { outer.output };
            let is_tested = outer.is_tested || link.op != ast::BinaryOp::And;
            let stage = links.get(index + 1).map_or(&link.left, |earlier| &earlier.right);
            let before = self.outline.calls.len();
            self.statement(stage, &Context { output, is_tested, ..context.clone() });
            if link.op == ast::BinaryOp::PipeAll {
                self.extension(link.op_span, "`|&`");
            }
            if is_pipe(link) {
                context.input = (before..self.outline.calls.len()).last().map_or(Input::Other, Input::Pipe);
            } else {
                context.condition = Some(self.span(link.left.span));
            }
        }
        self.statement(&last.right, &context);
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, context: &Context) {
        use ast::CompoundCommand as Compound;
        match compound {
            Compound::BraceGroup(body) | Compound::Subshell(body) => self.sequence(body, context),
            Compound::Time(time) => time.command.iter().for_each(|timed| self.statement(timed, context)),
            Compound::If(command) => {
                let mut last = self.branch(&command.condition, &command.then_branch, context);
                for (condition, body) in &command.elif_branches {
                    last = self.branch(condition, body, context);
                }
                command.else_branch.iter().for_each(|body| self.sequence(body, &last));
            }
            Compound::While(command) => drop(self.branch(&command.condition, &command.body, context)),
            Compound::Until(command) => drop(self.branch(&command.condition, &command.body, context)),
            Compound::For(command) => {
                let items = command.words.iter().flatten().map(|word| self.word(word.span, true, context));
                let first = items.collect::<Vec<_>>().into_iter().next().unwrap_or_default();
                for target in &command.targets {
                    self.outline.assignments.push((self.raw(target.span).to_owned(), first.clone()));
                }
                self.sequence(&command.body, context);
            }
            Compound::Case(command) => self.case(command, context),
            Compound::Conditional(command) => {
                self.extension(command.left_bracket_span, "`[[`");
                self.test(&command.expression, context);
            }
            Compound::Arithmetic(command) => self.extension(command.span, "`((`"),
            Compound::ArithmeticFor(command) => {
                self.extension(command.left_paren_span, "`for ((`");
                self.sequence(&command.body, context);
            }
            _ => {}
        }
    }

    /// Returns the body's context.
    fn branch(&mut self, condition: &ast::StmtSeq, body: &ast::StmtSeq, outer: &Context) -> Context {
        self.sequence(condition, &Context { is_tested: true, ..outer.clone() });
        let span = condition.iter().map(|statement| statement.span).reduce(ast::Span::merge);
        let context = Context { condition: span.map(|span| self.span(span)), ..outer.clone() };
        self.sequence(body, &context);
        context
    }

    fn case(&mut self, command: &ast::CaseCommand, outer: &Context) {
        let subject = self.word(command.word.span, false, outer);
        let start = self.span(command.span).start;
        for arm in &command.cases {
            let mut words = vec![subject.clone()];
            words.extend(arm.patterns.iter().map(|pattern| self.word(pattern.span, false, outer)));
            let span = start..words.last().map_or(start, |word| word.span.end);
            self.keyword_call("case", span.clone(), words, outer);
            self.sequence(&arm.body, &Context { condition: Some(span), ..outer.clone() });
        }
    }

    fn test(&mut self, expression: &ast::ConditionalExpr, context: &Context) {
        use ast::{ConditionalBinaryOp as Binary, ConditionalExpr as Expression};
        let mut pending = vec![expression];
        while let Some(expression) = pending.pop() {
            let spans = match expression {
                Expression::Parenthesized(inner) => {
                    pending.push(&inner.expr);
                    continue;
                }
                Expression::Binary(both) if matches!(both.op, Binary::And | Binary::Or) => {
                    pending.extend([&*both.right, &*both.left]);
                    continue;
                }
                Expression::Unary(test) if test.op == ast::ConditionalUnaryOp::Not => {
                    pending.push(&test.expr);
                    continue;
                }
                Expression::Binary(test) => vec![test.left.span(), test.op_span, test.right.span()],
                Expression::Unary(test) => vec![test.op_span, test.expr.span()],
                operand => vec![operand.span()],
            };
            let words = spans.into_iter().map(|span| self.word(span, false, context)).collect();
            self.keyword_call("[[", self.span(expression.span()), words, context);
        }
    }

    fn redirect(&mut self, redirect: &ast::Redirect, context: &mut Context) {
        use ast::RedirectKind as Kind;
        let target = match &redirect.target {
            ast::RedirectTarget::Word(word) => {
                self.word(word.span, redirect.kind != Kind::HereString, context)
            }
            ast::RedirectTarget::Heredoc(document) => {
                return context.input = Input::Text(self.document(document, context));
            }
        };
        if self.raw(redirect.span).starts_with("&>") {
            self.extension(redirect.span, "`&>`");
        }
        match (redirect.kind, target.text.as_str()) {
            (Kind::HereString, _) => {
                self.extension(redirect.span, "`<<<`");
                return context.input = Input::Text(target);
            }
            (Kind::Input, "/dev/stdin") | (_, "1" | "/dev/stdout") => {}
            (Kind::Input | Kind::DupInput, _) => context.input = Input::Other,
            _ if !matches!(redirect.fd, None | Some(1)) => {}
            (_, "2" | "/dev/stderr") => context.output = Output::Stderr,
            _ => context.output = Output::File,
        }
        self.outline.targets.push(target);
    }
}

/// The parser refuses a word such as `a}b`, which a shell takes as it is.
fn has_lone_brace(text: &str) -> bool {
    let count = |word: &[Part], brace| {
        word.iter().filter(|part| matches!(part, Part::Brace(found) if *found == brace)).count()
    };
    let closes_too_often = |word: &[Part]| word.len() > 1 && count(word, '}') > count(word, '{');
    Lexer::new(text).tokens().any(|token| matches!(token, Token::Word(word) if closes_too_often(&word)))
}
