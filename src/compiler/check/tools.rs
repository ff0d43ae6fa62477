//! Checks guards against the schemas that `tools` names: the tools that they are on, the arguments
//! that they read, and what they take those to be.

use foldhash::HashMap;

use super::compilation::Compilation;
use super::schemas::{Schema, Tool, tools_in, tools_of};
use crate::compiler::lower::Part;
use crate::compiler::parse::mentions::as_input;
use crate::compiler::report::diagnostic::{Code, Diagnostic, one_of, with_article};
use crate::compiler::resolve::declarations::{DeclId, Declaration, Space};
use crate::compiler::resolve::graph;
use crate::compiler::source::db::Db;
use crate::pack::types::Type;
use crate::pack::{Comparison, Quantifier, names_tool};
use crate::support::suggest::nearest;
use crate::syntax::Span;
use crate::syntax::ast::{
    BinaryOp, DeclKind, EntryKind, Expr, ExprKind, Guarded, Keyword, Name, TestStep,
};

/// How many names a message lists.
const MOST_LISTED: usize = 12;

pub(crate) fn check(db: &dyn Db, compilation: &Compilation, out: &mut Vec<Diagnostic>) {
    let decls = &compilation.names.decls;
    let before = out.len();
    out.extend(decls.iter().filter_map(|decl| unreadable(db, decl)));
    if out.len() > before || decls.iter().all(|decl| decl.keyword() != Keyword::Tools) {
        return;
    }
    let known =
        Vec::from_iter(compilation.names.modules.list.iter().map(|it| tools_of(db, it.file)));
    // By declaration, the tools whose calls it may be reading. A `let` has those of all its readers.
    let mut covered: HashMap<DeclId, Vec<&Tool>> = HashMap::default();
    for (id, decl) in decls.iter().enumerate() {
        let DeclKind::Rule(rule) = &decl.ast().kind else { continue };
        let Some(Guarded::Tools(names)) = rule.on.as_ref().filter(|_| !decl.ast().broken) else {
            continue;
        };
        let tools = &known[decl.module];
        let unknown = names.iter().filter(|name| {
            !tools.is_empty() && !tools.iter().any(|it| names_tool(&name.value, &it.name))
        });
        let unknown = Vec::from_iter(unknown.map(|name| unknown_tool(decl, name, tools)));
        if unknown.is_empty() {
            let on = tools
                .iter()
                .filter(|it| names.iter().any(|name| names_tool(&name.value, &it.name)));
            for (reader, _) in graph::reached(&compilation.reads, [id]) {
                covered.entry(reader).or_default().extend(on.clone());
            }
        }
        out.extend(unknown);
    }
    let mut lets = HashMap::default();
    for &id in &compilation.bottom_up {
        let decl = &decls[id];
        let arguments = Schema::arguments(covered.remove(&id).unwrap_or_default());
        let tools = &known[decl.module];
        let mut walk = Walk {
            compilation,
            decl,
            tools,
            arguments,
            lets: &lets,
            variables: Vec::new(),
            found: Vec::new(),
        };
        let value = walk.declaration();
        out.extend(walk.found.into_iter().map(|it| it.placed(decl.file, decl.piece.offset)));
        lets.insert(id, value);
    }
}

fn unreadable(db: &dyn Db, decl: &Declaration) -> Option<Diagnostic> {
    let DeclKind::Tools(path) = &decl.ast().kind else { return None };
    let cause = match db.imported_file(decl.file, &path.value) {
        Some(file) => tools_in(db, file).as_ref().err()?,
        None => "it is not in the standard library",
    };
    let message = format!("cannot read the tools in `{}`", path.value);
    Some(Diagnostic::new(Code::UnknownId, decl.place(path.span), message).label(cause).help(
        "the path starts from this file's folder, and leads to a list of tools as OpenAI, Anthropic, \
         Gemini, Bedrock or MCP take one",
    ))
}

fn unknown_tool(decl: &Declaration, name: &Name, tools: &[&Tool]) -> Diagnostic {
    let known = Vec::from_iter(tools.iter().map(|tool| &*tool.name));
    let is_quoted = decl.piece.text[name.span.range()].starts_with('"');
    let error = unknown("tool", name, is_quoted, &known).label("not in the schemas");
    error.placed(decl.file, decl.piece.offset)
}

/// The error for a name that is none of `known`, with the likeliest in its place.
fn unknown(what: &str, name: &Name, is_quoted: bool, known: &[&str]) -> Diagnostic<Span> {
    let error =
        Diagnostic::new(Code::UnknownId, name.span, format!("unknown {what} `{}`", name.value));
    let is_word = |it: &str| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match nearest(&name.value, known.iter().copied()) {
        Some(meant) if is_quoted || !is_word(meant) && what == "tool" => {
            error.did_you_mean(&format!("{meant:?}"))
        }
        Some(meant) if is_word(meant) => error.did_you_mean(meant),
        Some(meant) => error.help(format!("did you mean `[{meant:?}]`?")),
        None if known.is_empty() => error.help("the schema lists none"),
        None if known.len() > MOST_LISTED => error.help(format!(
            "the schemas list {}, such as {}",
            known.len(),
            one_of(known[..3].iter().copied())
        )),
        None => error.help(format!("use {}", one_of(known.iter().copied()))),
    }
}

/// What the schemas say of a value.
#[derive(Clone, Default)]
enum Known<'a> {
    #[default]
    Nothing,
    /// The call being judged.
    Call,
    EarlierCall,
    ToolName,
    Json(Schema<'a>),
    /// A value that is no JSON, with the name of the JSON type that it compares with.
    Plain(&'static str),
}

struct Walk<'a, 'w> {
    compilation: &'a Compilation,
    decl: &'a Declaration,
    tools: &'w [&'a Tool],
    arguments: Schema<'a>,
    lets: &'w HashMap<DeclId, Known<'a>>,
    variables: Vec<(&'a str, Known<'a>)>,
    found: Vec<Diagnostic<Span>>,
}

impl<'a> Walk<'a, '_> {
    fn declaration(&mut self) -> Known<'a> {
        match &self.decl.ast().kind {
            DeclKind::Let(binding) => return self.expr(&binding.value),
            DeclKind::Rule(rule) => {
                for clause in [&rule.needs, &rule.when, &rule.require].into_iter().flatten() {
                    self.expect(&clause.value, &["boolean"]);
                }
            }
            DeclKind::Test(test) => {
                for step in &test.steps {
                    if let TestStep::Call { name, .. } | TestStep::Tool { name, .. } = &step.value {
                        self.slip(&Known::ToolName, name);
                    }
                }
            }
            _ => {}
        }
        Known::Nothing
    }

    fn expect(&mut self, expr: &'a Expr, wanted: &[&str]) -> Known<'a> {
        let known = self.expr(expr);
        self.check(expr, &known, wanted)
    }

    /// Gives `known` back, unless it can have none of the types that are wanted.
    fn check(&mut self, expr: &Expr, known: &Known<'a>, wanted: &[&str]) -> Known<'a> {
        let Known::Json(schema) = known else { return known.clone() };
        let Some(types) =
            schema.types().filter(|types| !types.iter().any(|it| wanted.contains(&&**it)))
        else {
            return known.clone();
        };
        let found = Vec::from_iter(types.iter().map(|it| with_article(it))).join(" or ");
        let message = format!("expected {}, found {found}", with_article(wanted[0]));
        self.found.push(
            Diagnostic::new(Code::TypeMismatch, expr.span, message)
                .label(format!("the tool's schema makes this {found}"))
                .help("nothing is converted, so this would be unknown on every call"),
        );
        Known::Nothing
    }

    /// Reports a string that is nearly one of those that `known` can be. One that is far from all
    /// may be there on purpose, to forbid it.
    fn slip(&mut self, known: &Known<'a>, written: &Name) {
        let (what, choices) = match known {
            Known::ToolName => ("tool", Vec::from_iter(self.tools.iter().map(|tool| &*tool.name))),
            Known::Json(schema) => ("value", schema.choices().unwrap_or_default()),
            _ => return,
        };
        if !choices.contains(&&*written.value)
            && nearest(&written.value, choices.iter().copied()).is_some()
        {
            let is_quoted = self.decl.piece.text[written.span.range()].starts_with('"');
            self.found
                .push(unknown(what, written, is_quoted, &choices).label("not in the schemas"));
        }
    }

    fn expr(&mut self, expr: &'a Expr) -> Known<'a> {
        match &expr.value {
            ExprKind::Bool(_) => Known::Plain("boolean"),
            ExprKind::Number(_) => Known::Plain("number"),
            ExprKind::String(_) => Known::Plain("string"),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Not(of) => self.all(std::slice::from_ref(of), "boolean"),
            ExprKind::And(operands) | ExprKind::Or(operands) => self.all(operands, "boolean"),
            ExprKind::Negate(of) => self.all(std::slice::from_ref(of), "number"),
            ExprKind::Binary { op, left, right } => self.binary(op.value, left, right),
            ExprKind::Call { function, arguments } => {
                let wanted: &[&str] = match (&*function.value, arguments.len()) {
                    ("count", 1) => &["array", "object"],
                    (_, 2) => &["string"],
                    _ => &["object", "array", "string", "number", "boolean"],
                };
                arguments.first().map(|first| self.expect(first, wanted));
                if function.value == "count" { Known::Plain("number") } else { Known::Nothing }
            }
            ExprKind::Member { of, name } => self.member(of, name, false),
            ExprKind::Index { of, key } => match (&key.value, self.expr(key)) {
                (ExprKind::String(name), _) => {
                    self.member(of, &Name { value: name.clone(), span: key.span }, true)
                }
                (_, Known::Plain("number")) => self.element(of),
                _ => {
                    self.expect(of, &["object", "array"]);
                    Known::Nothing
                }
            },
            ExprKind::Quantify { op, variable, list, body } => {
                let element = self.element(list);
                self.variables.push((&variable.value, element.clone()));
                self.expect(
                    body,
                    if op.value == Quantifier::Sum { &["number"] } else { &["boolean"] },
                );
                self.variables.pop();
                match op.value {
                    Quantifier::First | Quantifier::Last => element,
                    Quantifier::Count | Quantifier::Sum => Known::Plain("number"),
                    Quantifier::Any | Quantifier::All => Known::Plain("boolean"),
                }
            }
            ExprKind::Only { when, value } => {
                self.expect(when, &["boolean"]);
                self.expr(value)
            }
            _ => Known::Nothing,
        }
    }

    fn all(&mut self, operands: &'a [Expr], wanted: &'static str) -> Known<'a> {
        operands.iter().for_each(|operand| drop(self.expect(operand, &[wanted])));
        Known::Plain(wanted)
    }

    fn name(&self, name: &str) -> Known<'a> {
        if let Some((_, known)) = self.variables.iter().rfind(|(variable, _)| *variable == name) {
            return known.clone();
        }
        let names = &self.compilation.names;
        let Some(id) =
            names.lookup(self.decl.module, Space::Value, name).found().map(|it| names.holder(it))
        else {
            return if name == "call" { Known::Call } else { Known::Nothing };
        };
        match &self.compilation.lowered[id].part {
            Part::Signal(signal) => match signal.value_type.into() {
                Type::Bool => Known::Plain("boolean"),
                Type::Number => Known::Plain("number"),
                Type::Text => Known::Plain("string"),
                _ => Known::Nothing,
            },
            _ => self.lets.get(&id).cloned().unwrap_or_default(),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Known<'a> {
        match op {
            BinaryOp::Arithmetic(_) => {
                self.expect(left, &["number"]);
                return self.all(std::slice::from_ref(right), "number");
            }
            BinaryOp::Compare(op) => {
                let sides = [(left, self.expr(left)), (right, self.expr(right))];
                for [(one, known), (other, beside)] in
                    [[&sides[0], &sides[1]], [&sides[1], &sides[0]]]
                {
                    let Known::Plain(wanted) = beside else { continue };
                    self.check(one, known, &[wanted]);
                    if let (Comparison::Equal | Comparison::NotEqual, ExprKind::String(value)) =
                        (op, &other.value)
                    {
                        self.slip(known, &Name { value: value.clone(), span: other.span });
                    }
                }
            }
            BinaryOp::In if let ExprKind::List(entries) = &right.value => {
                let item = self.expect(left, &["string"]);
                for entry in entries {
                    if let EntryKind::Phrase(value) = &entry.value {
                        self.slip(&item, &Name { value: value.clone(), span: entry.span });
                    }
                }
            }
            BinaryOp::In => {
                self.expr(left);
                self.expect(right, &["array", "object"]);
            }
            _ => {
                self.expect(left, &["string"]);
                self.expect(right, &["string"]);
            }
        }
        Known::Plain("boolean")
    }

    fn element(&mut self, list: &'a Expr) -> Known<'a> {
        match self.expect(list, &["array"]) {
            _ if as_input(list).is_some_and(|it| it.value_type() == Type::Calls) => {
                Known::EarlierCall
            }
            Known::Json(schema) => Known::Json(schema.elements()),
            _ => Known::Nothing,
        }
    }

    fn member(&mut self, of: &'a Expr, name: &Name, is_quoted: bool) -> Known<'a> {
        let owner = self.expr(of);
        let schema = match (&owner, &*name.value) {
            (Known::Call | Known::EarlierCall, "name") => return Known::ToolName,
            (Known::Call, "args") => return Known::Json(self.arguments.clone()),
            (Known::Json(schema), _) if !schema.is_empty() => schema,
            _ => return Known::Nothing,
        };
        if let Some(member) = schema.member(&name.value) {
            return Known::Json(member);
        }
        let wanted: &[&str] = match &*name.value {
            "words" | "sentences" | "clauses" | "prose" | "is_question" => &["object", "string"],
            _ => &["object"],
        };
        let is_string = schema.types().is_some_and(|types| types.iter().any(|it| it == "string"));
        if let Known::Json(_) = self.check(of, &owner, wanted)
            && !(is_string && wanted.len() > 1)
        {
            let known = Vec::from_iter(schema.members().into_iter().map(|(name, _)| name));
            self.found.push(
                unknown("argument", name, is_quoted, &known)
                    .label("no tool that the guard is on has this"),
            );
        }
        Known::Nothing
    }
}
