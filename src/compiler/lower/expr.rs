//! Expressions: literals, names, members and quantifiers.

use super::{Builtin, Lowering, Meaning, Reads, Referent, Variable, Wanted, described, mismatch};
use crate::compiler::parse::mentions::{as_input, as_record};
use crate::compiler::report::diagnostic::{Code, Diagnostic, one_of, unknown_word};
use crate::pack::types::{Scope, Type};
use crate::pack::{Expr, Input, Member, Quantifier};
use crate::support::suggest::nearest;
use crate::syntax::Span;
use crate::syntax::ast::{self, EntryKind, ExprKind, Name};

/// A lowered expression.
pub(super) struct Typed {
    pub(super) expr: Expr,
    /// Absent if it is in error.
    pub(super) value_type: Option<Type>,
    /// How many levels are beneath it, through names too.
    pub(super) height: usize,
}

impl Typed {
    pub(super) const ERROR: Typed = Typed { expr: Expr::Bool(false), value_type: None, height: 0 };

    pub(super) fn leaf(expr: Expr, value_type: Type) -> Typed {
        Typed { expr, value_type: Some(value_type), height: 0 }
    }

    pub(super) fn wrap(self, value_type: Type, build: impl FnOnce(Box<Expr>) -> Expr) -> Typed {
        let expr = build(Box::new(self.expr));
        Typed { expr, value_type: Some(value_type), height: self.height + 1 }
    }

    pub(super) fn join(
        self,
        right: Typed,
        value_type: Type,
        build: impl FnOnce(Box<Expr>, Box<Expr>) -> Expr,
    ) -> Typed {
        let left = Typed { height: self.height.max(right.height), ..self };
        left.wrap(value_type, |left| build(left, Box::new(right.expr)))
    }
}

impl<'a> Lowering<'a> {
    /// A rule's clause.
    pub(super) fn clause(&mut self, expr: &'a ast::Expr, wanted: Type, scope: Scope) -> Expr {
        self.scope = Some(scope);
        let typed = self.expect(expr, wanted);
        self.check_height(typed.height, expr.span);
        typed.expr
    }

    pub(super) fn expect(&mut self, expr: &'a ast::Expr, wanted: Type) -> Typed {
        let typed = self.expr(expr).read_as(wanted);
        if let Some(found) = typed.value_type.filter(|found| *found != wanted) {
            self.report(wrong_type(expr.span, wanted, found));
        }
        typed
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Typed {
        if let Some(input) = as_input(expr) {
            return self.input(input, expr.span);
        }
        match &expr.value {
            ExprKind::Bool(value) => Typed::leaf(Expr::Bool(*value), Type::Bool),
            ExprKind::Number(value) => Typed::leaf(Expr::Number(value.get()), Type::Number),
            ExprKind::String(value) => Typed::leaf(Expr::String(value.clone()), Type::Text),
            ExprKind::Pattern(_) => self.stray_lexicon(expr.span, "a pattern", "re\"…\""),
            ExprKind::List(entries) => self.list(entries),
            ExprKind::Name(_) if let Some(record) = as_record(expr) => {
                self.record_alone(record, expr.span)
            }
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Not(of) => self.expect(of, Type::Bool).wrap(Type::Bool, Expr::Not),
            ExprKind::Negate(of) => self.expect(of, Type::Number).wrap(Type::Number, Expr::Negate),
            ExprKind::And(operands) => self.connective(operands, Expr::And),
            ExprKind::Or(operands) => self.connective(operands, Expr::Or),
            ExprKind::Binary { op, left, right } => self.binary(op, left, right),
            ExprKind::Call { function, arguments } => self.call(function, arguments, expr.span),
            ExprKind::Member { of, name } => self.member(of, name),
            ExprKind::Quantify { op, variable, list, body } => {
                self.quantify(op.value, variable, list, body)
            }
            ExprKind::Index { of, key } => self.index(of, key),
            ExprKind::Only { when, value } => {
                let (when, value) =
                    (self.expect(when, Type::Bool), self.expect(value, Type::Number));
                when.join(value, Type::Number, |when, value| Expr::Only { when, value })
            }
            ExprKind::Error => Typed::ERROR,
        }
    }

    fn connective(&mut self, operands: &'a [ast::Expr], build: fn(Vec<Expr>) -> Expr) -> Typed {
        let (mut lowered, mut height) = (Vec::with_capacity(operands.len()), 0);
        for operand in operands {
            let typed = self.expect(operand, Type::Bool);
            height = height.max(typed.height + 1);
            lowered.push(typed.expr);
        }
        Typed { expr: build(lowered), value_type: Some(Type::Bool), height }
    }

    fn list(&mut self, entries: &[ast::Entry]) -> Typed {
        let mut strings = Vec::with_capacity(entries.len());
        for entry in entries {
            let EntryKind::Phrase(string) = &entry.value else {
                self.report(
                    mismatch(entry.span, "a list holds only strings")
                        .label("not a string")
                        .help("patterns and lexicons are for searching, as in `reply has […]`"),
                );
                return Typed::ERROR;
            };
            strings.push(string.clone());
        }
        Typed::leaf(Expr::List(strings), Type::List)
    }

    fn stray_lexicon(&mut self, span: Span, what: &str, written: &str) -> Typed {
        let text = self.scope.map_or("TEXT", main_text);
        self.report(
            mismatch(span, format!("expected a value, found {what}"))
                .label("this says what to look for, but not where")
                .help(format!(
                    "write `{text} has {written}`, or `matches({text}, {written})` for a list"
                )),
        );
        Typed::ERROR
    }

    fn name(&mut self, name: &str, span: Span) -> Typed {
        if let Some(Variable { declared, value_type, .. }) = self.variable(name) {
            self.record(span, Referent::Variable { declared, value_type });
            return Typed { expr: Expr::Variable(name.to_owned()), value_type, height: 0 };
        }
        if name == Input::Call.as_str() && *self.meaning(name) == Meaning::Undeclared {
            return self.input(Input::Call, span);
        }
        if let Some(error) = self.misspelt_variable(name, span) {
            self.report(error);
            return Typed::ERROR;
        }
        match self.resolve(name, span, Wanted::Value(self.scope)) {
            Meaning::Signal(value_type) => {
                self.read_signal(name, span);
                Typed::leaf(Expr::Signal(name.to_owned()), *value_type)
            }
            Meaning::Let { stored, shape } => {
                self.read(shape.reads, name, span, true);
                let expr = Expr::Let(stored.to_string());
                Typed { expr, value_type: Some(shape.value_type), height: shape.height }
            }
            Meaning::Lexicon { .. } => {
                self.stray_lexicon(span, &format!("the lexicon `{name}`"), name)
            }
            Meaning::Concept { .. } => {
                self.stray_concept(name, span);
                Typed::ERROR
            }
            Meaning::Unknown | Meaning::Undeclared => Typed::ERROR,
        }
    }

    /// Variables are in scope only here, so only here can one be suggested.
    fn misspelt_variable(&self, name: &str, span: Span) -> Option<Diagnostic<Span>> {
        if *self.meaning(name) != Meaning::Undeclared {
            return None;
        }
        let meant = nearest(name, self.variables.iter().map(|variable| variable.name))?;
        let error = Diagnostic::new(Code::UnknownId, span, format!("unknown name `{name}`"));
        Some(error.label("not declared").did_you_mean(meant))
    }

    fn input(&mut self, input: Input, span: Span) -> Typed {
        self.record(span, Referent::Builtin(Builtin::Input(input)));
        self.read(Reads { inputs: 1 << input as u32, signal: false }, input.as_str(), span, false);
        Typed::leaf(Expr::Input(input), input.value_type())
    }

    pub(super) fn read_signal(&mut self, name: &str, span: Span) {
        self.read(Reads { inputs: 0, signal: true }, name, span, false);
    }

    /// Notes what `name` reads, and checks that all of it is in scope.
    fn read(&mut self, reads: Reads, name: &str, span: Span, is_let: bool) {
        self.reads.inputs |= reads.inputs;
        self.reads.signal |= reads.signal;
        let Some(scope) = self.scope else { return };
        let mut read = Input::ALL.iter().filter(|input| reads.inputs >> **input as u32 & 1 == 1);
        let outsider = match read.find(|input| !input.scopes().contains(&scope)) {
            Some(input) => format!("`{input}`"),
            None if reads.signal && scope == Scope::Promotion => "a signal".to_owned(),
            None => return,
        };
        let rules = match scope {
            Scope::Reply => "a commitment or a boundary",
            Scope::Extract => "an `extract`",
            Scope::Gate => "a `downgrade` or a `drop`",
            Scope::Promotion => "a `promote` or a `withhold`",
            Scope::Call => "a guard on tools",
            Scope::Prompt => "a guard on prompts",
        };
        let label =
            if is_let { format!("this reads {outsider}") } else { "out of scope".to_owned() };
        let signals = if scope == Scope::Promotion { "" } else { ", and signals" };
        let inputs = one_of(
            Input::ALL.iter().filter(|it| it.scopes().contains(&scope)).map(|it| it.as_str()),
        );
        self.report(
            mismatch(span, format!("`{name}` cannot be read in {rules}"))
                .label(label)
                .help(format!("this rule can read {inputs}{signals}")),
        );
    }

    fn record_alone(&mut self, record: &str, span: Span) -> Typed {
        let members = Input::WORDS.iter().copied().filter(|word| word.starts_with(record));
        let error = mismatch(span, format!("`{record}` is not a value by itself"));
        self.report(error.label("needs a member").help(format!("write {}", one_of(members))));
        Typed::ERROR
    }

    fn member(&mut self, of: &'a ast::Expr, name: &Name) -> Typed {
        if let Some(record) = as_record(of) {
            let member = |word: &&'static str| word.strip_prefix(record)?.strip_prefix('.');
            let members: Vec<&str> = Input::WORDS.iter().filter_map(member).collect();
            self.report(unknown_word("member", &name.value, name.span, &members));
            return Typed::ERROR;
        }
        let typed = self.expr(of);
        if typed.is_json() {
            return typed.get(Typed::leaf(Expr::String(name.value.clone()), Type::Text));
        }
        // What is in error may have been meant as JSON, which has any member.
        let Some(found) = typed.value_type else { return Typed::ERROR };
        let Some(member) = Member::from_word(&name.value) else {
            self.unknown_member(found, name);
            return Typed::ERROR;
        };
        self.record(name.span, Referent::Builtin(Builtin::Member(member)));
        let (owner, value_type) = member.signature();
        if found != owner {
            self.report(
                mismatch(name.span, format!("{} has no member `{member}`", described(found)))
                    .label(format!("a member of {}", described(owner)))
                    .related(of.span, format!("this is {}", described(found)))
                    .help(member_help(found)),
            );
            return Typed::ERROR;
        }
        if typed.expr == Expr::Input(Input::Call)
            && matches!(member, Member::Output | Member::Result)
        {
            self.report(
                mismatch(name.span, format!("`call` has no `{member}` yet"))
                    .label("a guard is judged before the call runs")
                    .help("earlier calls have theirs: `last c in history.calls: …`"),
            );
        }
        typed.wrap(value_type, |of| Expr::Member { of, name: member })
    }

    fn unknown_member(&mut self, owner: Type, name: &Name) {
        let word = name.value.as_str();
        let error = Diagnostic::new(Code::UnknownId, name.span, format!("unknown member `{word}`"));
        let error = error.label(format!("not a member of {}", described(owner)));
        self.report(match nearest(word, members_of(owner)) {
            Some(meant) => error.did_you_mean(meant),
            None if owner == Type::Call
                && matches!(word, "arguments" | "params" | "parameters") =>
            {
                error.did_you_mean("args")
            }
            None if matches!(word, "length" | "len" | "size" | "count") => {
                error.help("`count(LIST)` gives a list's length, as in `count(reply.words)`")
            }
            None => error.help(member_help(owner)),
        });
    }

    fn quantify(
        &mut self,
        op: Quantifier,
        variable: &'a Name,
        list: &'a ast::Expr,
        body: &'a ast::Expr,
    ) -> Typed {
        let elements = self.expr(list);
        match elements.value_type {
            Some(found) if found.element().is_none() => {
                self.report(wrong_type(list.span, Type::List, found));
            }
            _ => {}
        }
        let (declared, value_type) = (variable.span, elements.value_type.and_then(Type::element));
        self.record(declared, Referent::Variable { declared, value_type });
        self.variables.push(Variable { name: &variable.value, declared, value_type });
        let (wanted, result) = op.signature(value_type.unwrap_or(Type::Text));
        let body = match &body.value {
            ExprKind::Only { when, .. } if op != Quantifier::Sum => {
                self.report(
                    mismatch(when.span, "only `sum` takes a `where`")
                        .label("a second condition")
                        .help("join the two with `and`: `count(x in LIST: A and B)`"),
                );
                Typed::ERROR
            }
            _ => self.expect(body, wanted),
        };
        self.variables.pop();
        if value_type.is_none() && matches!(op, Quantifier::First | Quantifier::Last) {
            return Typed::ERROR;
        }
        let variable = variable.value.clone();
        elements.join(body, result, |list, body| Expr::Quantify { op, variable, list, body })
    }
}

fn main_text(scope: Scope) -> &'static str {
    match scope {
        Scope::Reply => "reply",
        Scope::Extract | Scope::Gate => "sentence",
        Scope::Promotion => "item.summary",
        Scope::Call => "call.input",
        Scope::Prompt => "prompt",
    }
}

fn members_of(owner: Type) -> impl Iterator<Item = &'static str> {
    let fits = move |member: &&Member| member.signature().0 == owner;
    Member::ALL.iter().filter(fits).map(|member| member.as_str())
}

fn member_help(owner: Type) -> String {
    match owner {
        Type::Text | Type::Call => format!("use {}", one_of(members_of(owner))),
        Type::List | Type::Calls => {
            "reach its elements with `any x in LIST: …` or `all`".to_owned()
        }
        Type::History => HISTORY_HELP.to_owned(),
        _ => "only text, calls and JSON have members".to_owned(),
    }
}

pub(super) const HISTORY_HELP: &str =
    "`history` supports only `has`, `count`, `matches`, `.calls` and `.prompts`";

pub(super) fn wrong_type(span: Span, wanted: Type, found: Type) -> Diagnostic<Span> {
    let help = match (wanted, found) {
        (_, Type::History) => HISTORY_HELP,
        (Type::Bool, Type::Number) => "compare it with something, as in `… > 0`",
        (Type::Bool, Type::Text) => "ask something of it, as in `… has \"word\"` or `… != \"\"`",
        (Type::Bool, Type::List | Type::Calls) => {
            "to ask whether it is empty, write `count(…) > 0`"
        }
        (Type::Bool, _) => "compare it with something, using `==`",
        (Type::Number, Type::List | Type::Calls) => "`count(…)` gives its length",
        (Type::Number, Type::Text) => {
            "to measure a text, write `count(….words)` or `count(…, LEXICON)`"
        }
        (Type::Number, _) => "arithmetic needs numbers",
        (Type::Text, Type::List) => {
            "take its elements one by one, with `any x in …:` or `first x in …:`"
        }
        (Type::Text, Type::Calls) => {
            "take the calls one by one, as in `any call in calls: call.name == …`"
        }
        (Type::Text, Type::Call) => "use the call's `.name`, `.input` or `.output`",
        (Type::List, Type::Text) => {
            "use its `.sentences`, `.clauses` or `.words`, or `matches(…, LEXICON)`"
        }
        (Type::List, _) => "a list is written `[\"a\", \"b\"]`",
        _ => "text is a string, an input such as `reply`, or a `string` signal",
    };
    mismatch(span, format!("expected {}, found {}", described(wanted), described(found)))
        .label(format!("this is {}", described(found)))
        .help(help)
}
