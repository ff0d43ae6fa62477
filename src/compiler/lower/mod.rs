//! Checks one declaration's types and turns it into its part of the pack.
//!
//! The result depends on nothing but the piece's text and the [`Meaning`] of each name that it
//! mentions, and is cached by those. It never asks about another declaration, so no chain of names
//! can overflow the stack. Whatever is already in error has no type, and raises nothing more.

mod concepts;
mod decl;
mod entries;
mod expr;
mod functions;
mod json;
mod operators;
mod test;

use std::sync::Arc;

use crate::compiler::parse::mentions::Mention;
use crate::compiler::parse::pieces::{PieceText, parse_piece};
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::compiler::source::db::Db;
use crate::pack::types::{Scope, Type};
use crate::pack::{self, Input, MAX_NESTING, Member};
use crate::syntax::Span;
use crate::syntax::ast::Spanned;
use crate::testing;

/// What a declaration needs to know about a name. `stored` is its name in the pack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Signal(Type),
    Let {
        stored: Arc<str>,
        shape: Shape,
    },
    Lexicon {
        stored: Arc<str>,
        height: usize,
    },
    Concept {
        stored: Arc<str>,
    },
    Undeclared,
    /// Its declaration is in error, or there are two.
    Unknown,
}

/// What the readers of a `let` need to know about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) value_type: Type,
    /// How many levels its name stands for.
    height: usize,
    reads: Reads,
}

/// A set of inputs, and whether any signal is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Reads {
    inputs: u32,
    signal: bool,
}

/// A declaration as the pack has it, but without its name and description.
#[derive(Debug, PartialEq)]
pub(crate) enum Part {
    Signal(pack::Signal),
    Let(pack::Expr, Shape),
    /// With its height.
    Lexicon(pack::Lexicon, usize),
    Concept(pack::concept::Concept),
    Rule(pack::Rule),
    Redact(pack::Redact),
    Guard(pack::Guard),
    Extract(pack::Extract),
    Gate(pack::Gate),
    Promotion(pack::Promotion),
    Expiry(pack::Expiry),
    Attribute(pack::Attribute),
    Paraphrase(pack::Paraphrase),
    Reconcile(pack::Reconcile),
    Models(pack::Models),
    /// Its domain and its languages.
    Pack(pack::Domain, Vec<String>),
    Test(Vec<testing::Step>),
    /// It is in error, or has nothing to lower.
    None,
}

/// A word that refers to something.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) span: Span,
    pub(crate) referent: Referent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Referent {
    /// A name in the file's scope.
    Name(Wanted),
    Builtin(Builtin),
    Variable {
        declared: Span,
        value_type: Option<Type>,
    },
}

/// What would make sense where a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// A signal or a `let`, in a rule of this scope or in a `let`.
    Value(Option<Scope>),
    Lexicon,
    Concept,
    Signal,
    /// A signal, which a test supplies and does not read.
    Supplied,
    /// A commitment, a boundary or a guard.
    Rule,
}

/// A word that the language defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Input(Input),
    Member(Member),
    /// A constant of this enumeration.
    Constant(Type),
    Function,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Lowered {
    pub(crate) part: Part,
    pub(crate) uses: Vec<Use>,
    pub(crate) patterns: Vec<Spanned<String>>,
    /// All but those about unknown names, which need the whole scope.
    pub(crate) diagnostics: Vec<Diagnostic<Span>>,
}

#[salsa::interned]
pub(crate) struct Unit<'db> {
    text: Arc<str>,
    /// One for each of the piece's mentions.
    meanings: Vec<Meaning>,
}

#[salsa::tracked(returns(clone))]
pub(crate) fn lower_piece<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Arc<Lowered> {
    let piece = parse_piece(db, PieceText::new(db, Arc::clone(unit.text(db))));
    let mut lowering = Lowering {
        db,
        mentions: &piece.mentions,
        meanings: unit.meanings(db),
        scope: None,
        variables: Vec::new(),
        reads: Reads::default(),
        is_in_doubt: false,
        uses: Vec::new(),
        patterns: Vec::new(),
        diagnostics: Vec::new(),
    };
    let part = piece.decl().map_or(Part::None, |decl| lowering.decl(decl));
    let Lowering { uses, patterns, diagnostics, .. } = lowering;
    Arc::new(Lowered { part, uses, patterns, diagnostics })
}

struct Lowering<'a> {
    db: &'a dyn Db,
    mentions: &'a [Mention],
    meanings: &'a [Meaning],
    /// Absent in a `let`, which may read anything.
    scope: Option<Scope>,
    /// The quantifiers' variables in scope, innermost last.
    variables: Vec<Variable<'a>>,
    reads: Reads,
    /// It reads something that is in error, so its own height and reads can't be trusted.
    is_in_doubt: bool,
    uses: Vec<Use>,
    patterns: Vec<Spanned<String>>,
    diagnostics: Vec<Diagnostic<Span>>,
}

#[derive(Clone, Copy)]
struct Variable<'a> {
    name: &'a str,
    declared: Span,
    value_type: Option<Type>,
}

impl<'a> Lowering<'a> {
    fn meaning(&self, name: &str) -> &'a Meaning {
        let position = self.mentions.binary_search_by(|mention| mention.name.as_str().cmp(name));
        position.map_or(&Meaning::Undeclared, |position| &self.meanings[position])
    }

    /// Looks a name up, and records its use.
    fn resolve(&mut self, name: &str, span: Span, wanted: Wanted) -> &'a Meaning {
        self.record(span, Referent::Name(wanted));
        let meaning = self.meaning(name);
        self.is_in_doubt |= matches!(meaning, Meaning::Unknown | Meaning::Undeclared);
        meaning
    }

    fn variable(&self, name: &str) -> Option<Variable<'a>> {
        self.variables.iter().rfind(|variable| variable.name == name).copied()
    }

    fn record(&mut self, span: Span, referent: Referent) {
        self.uses.push(Use { span, referent });
    }

    fn report(&mut self, error: Diagnostic<Span>) {
        self.diagnostics.push(error);
    }

    fn check_height(&mut self, height: usize, span: Span) {
        if height > MAX_NESTING && !self.is_in_doubt {
            self.is_in_doubt = true;
            let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
            self.report(
                Diagnostic::new(Code::Limit, span, message)
                    .label(format!("{height} levels deep, counting through the names that it reads"))
                    .help("flatten the chain: one `and`, `or` or lexicon can have any number of parts"),
            );
        }
    }
}

fn mismatch(span: Span, message: impl Into<String>) -> Diagnostic<Span> {
    Diagnostic::new(Code::TypeMismatch, span, message)
}

/// A type, as it reads after "expected" or "this is".
fn described(value_type: Type) -> String {
    match value_type {
        Type::Text => "text".to_owned(),
        Type::History => "the history".to_owned(),
        Type::Json => "JSON".to_owned(),
        other => crate::compiler::report::diagnostic::with_article(other.name()),
    }
}

impl Meaning {
    /// What it is, as that reads after "this is".
    fn described(&self) -> String {
        match self {
            Meaning::Signal(value_type) => {
                format!("a signal that holds {}", described(*value_type))
            }
            Meaning::Let { shape, .. } => {
                format!("a `let` that gives {}", described(shape.value_type))
            }
            Meaning::Lexicon { .. } => "a lexicon".to_owned(),
            Meaning::Concept { .. } => "a concept".to_owned(),
            Meaning::Unknown | Meaning::Undeclared => "unknown".to_owned(),
        }
    }
}
