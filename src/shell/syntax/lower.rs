//! From shuck's tree to ours.

use std::rc::Rc;

use shuck_ast as ast;
use shuck_parser::ShellDialect;
use shuck_parser::parser::Parser;

use super::lexer::Lexer;
use super::{Arm, AssignedValue, Assignment, Part, Redirect, Statement, Word, literal};
use crate::shell::text::{ANYTHING, SOME_NAME};

/// The statements of `text`; `None` if it does not parse.
pub fn parse(text: &str) -> Option<Vec<Statement>> {
    lowered(text, Parser::new(text))
}

/// Like [`parse`], by zsh's grammar.
pub fn parse_zsh(text: &str) -> Option<Vec<Statement>> {
    lowered(text, Parser::with_dialect(text, ShellDialect::Zsh))
}

fn lowered(text: &str, parser: Parser) -> Option<Vec<Statement>> {
    let result = parser.parse();
    result.is_ok().then(|| ParsedText(text).statements(&result.file.body))
}

/// The text that shuck's spans point into.
#[derive(Clone, Copy)]
struct ParsedText<'a>(&'a str);

impl<'a> ParsedText<'a> {
    fn text(self, span: ast::Span) -> &'a str {
        self.0.get(span.start.offset()..span.end.offset()).unwrap_or(ANYTHING)
    }

    fn word(self, span: ast::Span) -> Word {
        Lexer::new(self.text(span)).whole_word()
    }

    fn words<'w>(self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Word> {
        words.into_iter().map(|word| self.word(word.span)).filter(|word| !word.is_empty()).collect()
    }

    fn statements(self, statements: &ast::StmtSeq) -> Vec<Statement> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn sequence(self, statements: &ast::StmtSeq) -> Statement {
        Statement::Sequence(self.statements(statements))
    }

    fn statement(self, statement: &ast::Stmt) -> Statement {
        let redirects = statement.redirects.iter().filter_map(|redirect| self.redirect(redirect));
        let mut node = self.command(&statement.command).redirected(redirects.collect());
        if statement.negated {
            node = Statement::Not(Box::new(node));
        }
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Statement::Background(Box::new(node)),
            _ => node,
        }
    }

    fn command(self, command: &ast::Command) -> Statement {
        match command {
            ast::Command::Simple(simple) => Statement::Simple {
                assignments: simple
                    .assignments
                    .iter()
                    .map(|assignment| self.assignment(assignment))
                    .collect(),
                words: self.words([&simple.name].into_iter().chain(&simple.args)),
            },
            ast::Command::Builtin(builtin) => self.jump(builtin),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Binary(binary) => self.binary(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => match function.static_names().next() {
                Some(name) => Statement::Function(name.to_string(), Rc::new(self.statement(&function.body))),
                None => Statement::Unsupported,
            },
            ast::Command::AnonymousFunction(_) => Statement::Unsupported,
        }
    }

    fn jump(self, builtin: &ast::BuiltinCommand) -> Statement {
        let (name, argument) = match builtin {
            ast::BuiltinCommand::Break(command) => ("break", &command.depth),
            ast::BuiltinCommand::Continue(command) => ("continue", &command.depth),
            ast::BuiltinCommand::Return(command) => ("return", &command.code),
            ast::BuiltinCommand::Exit(command) => ("exit", &command.code),
        };
        let words = [fixed(name)].into_iter().chain(self.words(argument)).collect();
        Statement::Simple { assignments: Vec::new(), words }
    }

    fn declaration(self, declaration: &ast::DeclClause) -> Statement {
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Assignment(assignment) => assignments.push(self.assignment(assignment)),
                ast::DeclOperand::Name(variable) => words.push(fixed(&variable.name)),
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.push(self.word(word.span))
                }
            }
        }
        Statement::Declare { keyword: declaration.variant.to_string(), assignments, words }
    }

    fn assignment(self, assignment: &ast::Assignment) -> Assignment {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) if assignment.target.subscript.is_some() => {
                AssignedValue::Keyed(self.words([word]))
            }
            ast::AssignmentValue::Scalar(word) => AssignedValue::Scalar(self.word(word.span)),
            ast::AssignmentValue::Compound(array) => {
                let words = self.words(array.elements.iter().map(|element| match element {
                    ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. } => &value.word,
                }));
                let in_order =
                    array.elements.iter().all(|element| matches!(element, ast::ArrayElem::Sequential(_)));
                if in_order { AssignedValue::Array(words) } else { AssignedValue::Keyed(words) }
            }
        };
        Assignment { name: assignment.target.name.to_string(), value, append: assignment.append }
    }

    /// A pipeline or a chain. Long ones lean to the left, and are flattened without recursion.
    fn binary(self, mut binary: &ast::BinaryCommand) -> Statement {
        let is_pipe =
            |binary: &ast::BinaryCommand| matches!(binary.op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut later = Vec::new();
        loop {
            later.push((binary.op == ast::BinaryOp::And, self.statement(&binary.right)));
            match &binary.left.command {
                ast::Command::Binary(left) if is_pipe(left) == is_pipe(binary) && !binary.left.negated => {
                    binary = left
                }
                _ => break,
            }
        }
        later.reverse();
        let first = self.statement(&binary.left);
        if is_pipe(binary) {
            Statement::Pipeline(
                [first].into_iter().chain(later.into_iter().map(|(_, stage)| stage)).collect(),
            )
        } else {
            Statement::Chain(Box::new(first), later)
        }
    }

    fn compound(self, compound: &ast::CompoundCommand) -> Statement {
        use ast::CompoundCommand as Compound;
        let block = |statements| Box::new(self.sequence(statements));
        match compound {
            Compound::BraceGroup(body) => self.sequence(body),
            Compound::Subshell(body) => Statement::Subshell(block(body)),
            Compound::Coproc(coproc) => Statement::Subshell(Box::new(self.statement(&coproc.body))),
            Compound::Time(time) => {
                Statement::Sequence(time.command.iter().map(|timed| self.statement(timed)).collect())
            }
            Compound::If(command) => self.branches(command),
            Compound::Case(command) => Statement::Case(
                self.word(command.word.span),
                command.cases.iter().map(|arm| self.arm(arm)).collect(),
            ),
            Compound::While(command) => {
                Statement::While { condition: block(&command.condition), body: block(&command.body) }
            }
            Compound::Until(command) => Statement::While {
                condition: Box::new(Statement::Not(block(&command.condition))),
                body: block(&command.body),
            },
            Compound::For(command) => Statement::For {
                name: command.targets.first().map_or("", |target| self.text(target.span)).to_owned(),
                words: command
                    .words
                    .as_ref()
                    .map_or_else(|| vec![Lexer::new("\"$@\"").whole_word()], |words| self.words(words)),
                body: block(&command.body),
            },
            Compound::Select(command) => Statement::For {
                name: command.variable.to_string(),
                words: self.words(&command.words),
                body: block(&command.body),
            },
            Compound::ArithmeticFor(command) => {
                let header = self.word(command.left_paren_span.merge(command.right_paren_span));
                Statement::While {
                    condition: Box::new(Statement::Arithmetic(header)),
                    body: block(&command.body),
                }
            }
            Compound::Arithmetic(command) => Statement::Arithmetic(
                command.expr_span.map_or_else(|| fixed(SOME_NAME), |span| self.word(span)),
            ),
            Compound::Conditional(command) => self.condition(&command.expression),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => Statement::Unsupported,
        }
    }

    fn branches(self, command: &ast::IfCommand) -> Statement {
        let later = command.elif_branches.iter().map(|(condition, body)| (condition, body));
        let branches = [(&command.condition, &command.then_branch)].into_iter().chain(later);
        let otherwise =
            Statement::Sequence(command.else_branch.iter().map(|body| self.sequence(body)).collect());
        Statement::If(
            branches.map(|(condition, body)| (self.sequence(condition), self.sequence(body))).collect(),
            Box::new(otherwise),
        )
    }

    fn arm(self, arm: &ast::CaseItem) -> Arm {
        Arm {
            patterns: arm.patterns.iter().map(|pattern| self.word(pattern.span)).collect(),
            body: self.sequence(&arm.body),
            falls_through: arm.terminator == ast::CaseTerminator::FallThrough,
        }
    }

    fn condition(self, expression: &ast::ConditionalExpr) -> Statement {
        use ast::{ConditionalBinaryOp as Binary, ConditionalExpr as Expression};
        match expression {
            Expression::Parenthesized(inner) => self.condition(&inner.expr),
            Expression::Binary(both) if matches!(both.op, Binary::And | Binary::Or) => Statement::Chain(
                Box::new(self.condition(&both.left)),
                vec![(both.op == Binary::And, self.condition(&both.right))],
            ),
            Expression::Binary(test) => Statement::Test(vec![
                self.word(test.left.span()),
                fixed(self.text(test.op_span)),
                self.word(test.right.span()),
            ]),
            Expression::Unary(test) if test.op == ast::ConditionalUnaryOp::Not => {
                Statement::Not(Box::new(self.condition(&test.expr)))
            }
            Expression::Unary(test) => {
                Statement::Test(vec![fixed(self.text(test.op_span)), self.word(test.expr.span())])
            }
            operand => Statement::Test(vec![self.word(operand.span())]),
        }
    }

    fn redirect(self, redirect: &ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind as Kind;
        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word.span),
            ast::RedirectTarget::Heredoc(document) => {
                let mut body = Lexer::new(self.text(document.body.span));
                let ast::HeredocDelimiter { expands_body, strip_tabs, .. } = document.delimiter;
                return Some(Redirect::Text(body.document_body(expands_body, strip_tabs)));
            }
        };
        let stdout = redirect.fd_var.is_none() && matches!(redirect.fd, None | Some(1));
        let names_file = || {
            literal(&target)
                .is_some_and(|name| !name.chars().all(|letter| letter.is_ascii_digit() || letter == '-'))
        };
        match redirect.kind {
            Kind::DupInput => None,
            Kind::DupOutput if !names_file() => stdout.then_some(Redirect::Divert),
            Kind::Input => Some(Redirect::Read(target)),
            Kind::HereString => {
                target.push(Part::Quoted("\n".to_owned()));
                Some(Redirect::Text(target))
            }
            kind => Some(Redirect::Write {
                target,
                stdout: stdout && kind != Kind::ReadWrite,
                append: kind == Kind::Append,
            }),
        }
    }
}

fn fixed(text: &str) -> Word {
    vec![Part::Quoted(text.to_owned())]
}
