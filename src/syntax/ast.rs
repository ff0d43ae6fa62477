//! The tree of one declaration. Every span is in bytes, relative to the declaration's piece.
//!
//! A word from a closed set that does not steer the parse (a domain, a type, a kind, a confidence,
//! a member, a function) stays a [`Name`], for the compiler to look up.

use std::ops::Range;

use crate::pack::expr::{Arithmetic, Comparison, Quantifier};
use crate::pack::program::{Place, Tier};
use crate::vocabulary::{Action, GuardAction, ItemKind, VerdictStatus, words};

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// From this span's start to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }

    /// The same place in the file, for a piece that starts at `offset`.
    pub(crate) fn shifted(self, offset: usize) -> Span {
        Span::new(self.start + offset, self.end + offset)
    }

    /// Whether a cursor at `offset` is in the span or at either edge.
    #[cfg(any(feature = "editor", test))]
    pub(crate) fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }
}

/// A value, and where it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spanned<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

/// A word.
pub(crate) type Name = Spanned<String>;

/// A string, with its escapes and indent resolved. The span includes the quotes.
pub(crate) type Str = Spanned<String>;

/// A keyword and what follows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Clause<T> {
    pub(crate) keyword: Span,
    /// The whole clause, keyword included.
    pub(crate) span: Span,
    pub(crate) value: T,
}

/// A finite number, compared by its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number(u64);

impl Number {
    pub(crate) fn new(value: f64) -> Number {
        Number(value.to_bits())
    }

    pub(crate) fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

words! {
    /// A word that says what a declaration is.
    pub(crate) enum Keyword {
        Pack = "pack",
        Import = "import",
        Signal = "signal",
        Let = "let",
        Lexicon = "lexicon",
        Extend = "extend",
        Concept = "concept",
        Surface = "surface",
        Commitment = "commitment",
        Boundary = "boundary",
        Refuse = "refuse",
        Hedge = "hedge",
        Append = "append",
        Audit = "audit",
        Redact = "redact",
        Extract = "extract",
        Downgrade = "downgrade",
        Drop = "drop",
        Promote = "promote",
        Withhold = "withhold",
        Expire = "expire",
        Attribute = "attribute",
        Paraphrase = "paraphrase",
        Reconcile = "reconcile",
        Models = "models",
        Test = "test", Guard = "guard", Deny = "deny", Ask = "ask", Tools = "tools",
    }
}

impl Keyword {
    /// Whether `override` may stand before it.
    pub(crate) fn can_override(self) -> bool {
        use Keyword::*;
        !matches!(self, Pack | Import | Signal | Extend | Surface | Test | Tools)
    }
}

/// One declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Decl {
    /// The `///` lines before it, without their markers, joined by line feeds.
    pub(crate) doc: String,
    /// The codes of its `@allow(…)`s.
    pub(crate) allows: Vec<Name>,
    /// The word `override`. The grammar admits it only where the language does.
    pub(crate) overrides: Option<Span>,
    pub(crate) keyword: Spanned<Keyword>,
    /// From `override` or the keyword to the last token.
    pub(crate) span: Span,
    /// `span`, with the `///` lines and `@allow`s before it.
    pub(crate) full_span: Span,
    /// It has a syntax error. The parts that parsed are here; whatever seems to be missing from it
    /// must raise nothing more.
    pub(crate) broken: bool,
    pub(crate) kind: DeclKind,
}

impl Decl {
    /// The name that it declares or extends.
    pub(crate) fn name(&self) -> Option<&Name> {
        match &self.kind {
            DeclKind::Pack(Pack { name, .. })
            | DeclKind::Signal(Signal { name, .. })
            | DeclKind::Let(Let { name, .. })
            | DeclKind::Lexicon(Lexicon { name, .. })
            | DeclKind::Concept(Concept { name, .. })
            | DeclKind::Rule(Rule { name, .. })
            | DeclKind::MemoryRule(MemoryRule { name, .. })
            | DeclKind::Redact(Redact { name, .. })
            | DeclKind::Attribute(Attribute { name, .. })
            | DeclKind::Paraphrase(Paraphrase { name, .. })
            | DeclKind::Test(Test { name, .. }) => Some(name),
            DeclKind::Broken(name) => name.as_ref(),
            DeclKind::Import(_)
            | DeclKind::Surface(_)
            | DeclKind::Remediation(_)
            | DeclKind::Reconcile(_)
            | DeclKind::Tools(_)
            | DeclKind::Models(_) => None,
        }
    }
}

/// What a declaration holds. Where a variant serves several keywords, [`Decl::keyword`] tells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DeclKind {
    Pack(Pack),
    Import(Import),
    Signal(Signal),
    Let(Let),
    /// `lexicon` or `extend lexicon`.
    Lexicon(Lexicon),
    Concept(Concept),
    Surface(Surface),
    /// `commitment`, `boundary` or `guard`.
    Rule(Rule),
    /// `refuse`, `hedge`, `append`, `deny`, `ask` or `override audit`.
    Remediation(Remediation),
    Redact(Redact),
    /// `extract`, `downgrade`, `drop`, `promote`, `withhold` or `expire`.
    MemoryRule(MemoryRule),
    Attribute(Attribute),
    Paraphrase(Paraphrase),
    Reconcile(Reconcile),
    Models(Models),
    /// The path of a file of tools' schemas.
    Tools(Str),
    Test(Test),
    /// Nothing could be read but the keyword, and perhaps the name that it declares.
    Broken(Option<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pack {
    pub(crate) name: Name,
    pub(crate) version: Option<Clause<Str>>,
    pub(crate) domain: Option<Clause<Name>>,
    pub(crate) languages: Option<Clause<Vec<Name>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Import {
    /// `std.NAME`: the value is `NAME`, and the span covers all of it.
    Std(Name),
    Path(Str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signal {
    pub(crate) name: Name,
    pub(crate) value_type: Name,
    pub(crate) from: Option<Clause<Str>>,
    pub(crate) default: Option<Spanned<Literal>>,
}

/// A value written out. Only outside expressions does a number carry its sign.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Bool(bool),
    Number(Number),
    String(String),
    List(Vec<Str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Let {
    pub(crate) name: Name,
    pub(crate) value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lexicon {
    pub(crate) name: Name,
    pub(crate) entries: Vec<Entry>,
    pub(crate) except: Vec<Entry>,
    pub(crate) unless_after: Vec<Entry>,
}

/// Unless it is broken, it has either `learned`, or both `yes` and `no`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Concept {
    pub(crate) name: Name,
    pub(crate) yes: Vec<Example>,
    pub(crate) no: Vec<Example>,
    pub(crate) learned: Option<Clause<Str>>,
    pub(crate) threshold: Option<Clause<Spanned<Number>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Example {
    Text(Str),
    /// The path of a file that has one on each line.
    File(Str),
}

pub(crate) type Entry = Spanned<EntryKind>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EntryKind {
    Phrase(String),
    /// The text between the quotes, untouched: its byte `n` is at `span.start + PATTERN_PREFIX + n`.
    Pattern(String),
    Lexicon(String),
    /// Two or more steps. The first is neither optional nor after a gap.
    Sequence(Vec<Step>),
}

/// The length of `re"`.
pub(crate) const PATTERN_PREFIX: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    /// 0 after `+`; N, from 1 to 50, after `~N`.
    pub(crate) gap: u8,
    pub(crate) any_of: Vec<Entry>,
    pub(crate) optional: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Surface {
    pub(crate) soft: Option<Clause<Str>>,
    pub(crate) strong: Option<Clause<Str>>,
    pub(crate) stub: Option<Clause<Str>>,
    pub(crate) refusal: Option<Clause<Str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    pub(crate) name: Name,
    /// Only on a guard.
    pub(crate) on: Option<Guarded>,
    pub(crate) needs: Option<Clause<Expr>>,
    pub(crate) when: Option<Clause<Expr>>,
    pub(crate) require: Option<Clause<Expr>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Guarded {
    Prompt,
    /// Each is a word, a string or `*`.
    Tools(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remediation {
    pub(crate) ids: Vec<Name>,
    /// Only on `hedge`.
    pub(crate) tier: Option<Spanned<Tier>>,
    /// Always on an `append` that is not broken; never on `audit`.
    pub(crate) with: Option<Clause<Str>>,
}

/// Unless it is broken, it has `find`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Redact {
    pub(crate) name: Name,
    pub(crate) find: Option<Clause<Vec<Entry>>>,
    pub(crate) within: Option<Clause<Vec<Place>>>,
    pub(crate) with: Option<Clause<Str>>,
}

/// Unless it is broken, an `extract` has `when` and exactly one kind. The other rules have neither
/// `confidence` nor `about`, and without `when` they always fire.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemoryRule {
    pub(crate) name: Name,
    pub(crate) kinds: Option<Clause<Vec<Name>>>,
    pub(crate) when: Option<Clause<Expr>>,
    pub(crate) confidence: Option<Clause<Name>>,
    pub(crate) about: Option<Clause<Expr>>,
    /// A number and its unit. Always on an `expire` that is not broken, and only there.
    pub(crate) lifetime: Option<Clause<(Number, Name)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Paraphrase {
    pub(crate) name: Name,
    /// In the order of [`Paraphrase::CLAUSES`].
    pub(crate) lists: Box<[Option<Clause<Vec<Entry>>>; 7]>,
}

impl Paraphrase {
    pub(crate) const CLAUSES: [&str; 7] =
        ["ignore", "same", "negate", "value", "distinguish", "revise", "add"];
}

/// Unless it is broken, it has `named`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) named: Option<Clause<Vec<Entry>>>,
    pub(crate) value: Option<Clause<Vec<Entry>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reconcile {
    pub(crate) ignore: Option<Clause<Vec<Entry>>>,
    pub(crate) negate: Option<Clause<Vec<Entry>>>,
    pub(crate) refer: Option<Clause<Vec<Entry>>>,
    pub(crate) direct: Option<Clause<Vec<Entry>>>,
    pub(crate) split: Option<Clause<Vec<Entry>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Models {
    pub(crate) default: Option<Clause<Str>>,
    /// The names in all of its `allow` clauses.
    pub(crate) allow: Vec<Str>,
    pub(crate) block: Vec<BlockedModel>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockedModel {
    pub(crate) name: Str,
    pub(crate) because: Option<Str>,
}

/// Unless it is broken, a test has an `expect`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    pub(crate) name: Str,
    pub(crate) steps: Vec<Clause<TestStep>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TestStep {
    Message {
        author: Author,
        text: Str,
        stub: bool,
        signals: Vec<(Name, Spanned<Literal>)>,
    },
    /// The name is a word, or a string for one that is no word.
    Tool {
        name: Name,
        input: Option<Str>,
        output: Str,
    },
    /// A call that has not run.
    Call {
        name: Name,
        input: Option<Str>,
        signals: Vec<(Name, Spanned<Literal>)>,
    },
    Candidate {
        kind: Name,
        summary: Str,
        confidence: Option<Name>,
    },
    Expect(Expectation),
}

words! {
    /// Who wrote a test's message.
    pub(crate) enum Author {
        System = "system",
        User = "user",
        Assistant = "assistant",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expectation {
    /// Only `hedge`, `refuse` and `redact` may name a rule.
    Action {
        action: Action,
        rule: Option<Name>,
    },
    /// Only `deny` and `ask` may name a guard.
    Ruling {
        action: GuardAction,
        guard: Option<Name>,
    },
    Surface(Str),
    SurfaceHas(Spanned<Vec<Entry>>),
    Verdict {
        status: VerdictStatus,
        rule: Name,
    },
    Item {
        negated: bool,
        kind: ItemKind,
        text: Option<Str>,
    },
    Promotion {
        negated: bool,
        text: Option<Str>,
    },
}

/// An expression, at most 128 deep. Parentheses leave no node; the span includes them, except on a
/// name or a pattern, whose span is always the token's.
pub(crate) type Expr = Spanned<ExprKind>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    Bool(bool),
    Number(Number),
    String(String),
    /// `re"…"`, as in [`EntryKind::Pattern`]. It has a meaning only where a lexicon is wanted.
    Pattern(String),
    /// `[…]`: a list of strings or, where a lexicon is wanted, of any entries.
    List(Vec<Entry>),
    /// A signal, `let`, lexicon, variable, constant or input (`candidate` and `item` included).
    Name(String),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Binary {
        op: Spanned<BinaryOp>,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Call {
        function: Name,
        arguments: Vec<Expr>,
    },
    Member {
        of: Box<Expr>,
        name: Name,
    },
    Quantify {
        op: Spanned<Quantifier>,
        variable: Name,
        list: Box<Expr>,
        body: Box<Expr>,
    },
    /// `J[KEY]`.
    Index {
        of: Box<Expr>,
        key: Box<Expr>,
    },
    /// The body of a `sum` that has a `where`.
    Only {
        when: Box<Expr>,
        value: Box<Expr>,
    },
    /// It did not parse, which has been reported.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Compare(Comparison),
    Arithmetic(Arithmetic),
    In,
    Contains,
    Has,
    Means,
    StartsWith,
    EndsWith,
}
