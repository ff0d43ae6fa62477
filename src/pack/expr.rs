//! Expressions, as the named trees that a pack stores.

use serde::{Deserialize, Serialize};

use super::program::{Entry, stored};
use crate::vocabulary::words;

/// How deep expressions and lexicons may nest, through names too.
pub(crate) const MAX_NESTING: usize = 128;

words! {
    /// What the interpreter hands to a rule.
    pub(crate) enum Input {
        Reply = "reply",
        Prompt = "prompt",
        System = "system",
        History = "history",
        Calls = "calls",
        Sentence = "sentence",
        Before = "before",
        After = "after",
        Turn = "turn",
        Previous = "previous",
        Speaker = "speaker",
        CandidateSummary = "candidate.summary",
        CandidateConfidence = "candidate.confidence",
        CandidateOrigin = "candidate.origin",
        ItemSummary = "item.summary",
        ItemConfidence = "item.confidence",
        ItemSpeaker = "item.speaker",
        ItemMentions = "item.mentions",
        Call = "call",
        HistoryCalls = "history.calls",
        HistoryPrompts = "history.prompts",
    }
}

words! {
    /// What may follow a dot.
    pub(crate) enum Member {
        Prose = "prose",
        Sentences = "sentences",
        Clauses = "clauses",
        Words = "words",
        First = "first",
        Last = "last",
        IsQuestion = "is_question",
        Name = "name",
        Input = "input",
        Output = "output",
        Index = "index",
        Args = "args",
        Result = "result",
    }
}

words! {
    /// A comparison of two values of one type.
    pub(crate) enum Comparison {
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
    }
}

words! {
    /// An operation on two numbers.
    pub(crate) enum Arithmetic {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
    }
}

words! {
    /// What is asked of a lexicon's matches in a text.
    pub(crate) enum Search {
        Has = "has",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
        Count = "count",
        Matches = "matches",
        /// The text before the first match; empty without one.
        Preceding = "preceding",
        /// The text after the first match; empty without one.
        Following = "following",
    }
}

words! {
    /// What is asked of a concept in a text.
    pub(crate) enum Sense {
        /// Whether the score is at least the concept's threshold.
        Means = "means",
        /// The greatest score of the text's sentences, from 0 to 1.
        Score = "score",
        /// The part of the text that carries the concept; all of it if none does.
        Passage = "passage",
    }
}

words! {
    /// What is asked of the elements of a list.
    pub(crate) enum Quantifier {
        Any = "any",
        All = "all",
        First = "first",
        Last = "last",
        Count = "count",
        Sum = "sum",
    }
}

words! {
    /// What a JSON value can be read as.
    pub(crate) enum Scalar {
        Bool = "bool",
        Number = "number",
        Text = "text",
    }
}

stored! {
    /// A statically typed expression.
    pub(crate) enum Expr {
        Bool(bool),
        Number(f64),
        String(String),
        List(Vec<String>),
        /// A speaker, a confidence or an origin. No two enumerations share a word.
        Constant(String),
        Input(Input),
        Signal(String),
        Let(String),
        /// The variable of the nearest enclosing quantifier of this name.
        Variable(String),
        /// Whether this signal was supplied or has a default.
        Known(String),
        Not(Box<Expr>),
        And(Vec<Expr>),
        Or(Vec<Expr>),
        Negate(Box<Expr>),
        /// How many elements a list has.
        Length(Box<Expr>),
        Compare { op: Comparison, left: Box<Expr>, right: Box<Expr> },
        Arithmetic { op: Arithmetic, left: Box<Expr>, right: Box<Expr> },
        In { item: Box<Expr>, list: Box<Expr> },
        Contains { text: Box<Expr>, part: Box<Expr> },
        Search { op: Search, text: Box<Expr>, any_of: Vec<Entry> },
        Concept { op: Sense, text: Box<Expr>, name: String },
        Member { of: Box<Expr>, name: Member },
        Quantify { op: Quantifier, variable: String, list: Box<Expr>, body: Box<Expr> },
        /// A JSON object's member, or an array's element.
        Get { of: Box<Expr>, key: Box<Expr> },
        /// A JSON value as a plain one; unknown if it has another type.
        As { to: Scalar, of: Box<Expr> },
        /// A comparison with JSON, whose type is only known when it runs.
        Relate { op: Comparison, left: Box<Expr>, right: Box<Expr> },
        /// Whether a value is anything but unknown.
        IsKnown(Box<Expr>),
        /// Where an element of a JSON array stands in it.
        Position(Box<Expr>),
        /// A term of a sum: `value` if `when` is true, and 0 if that is false.
        Only { when: Box<Expr>, value: Box<Expr> },
    }
}

impl Arithmetic {
    /// The result, or `None` where it is unknown. What overflows is infinite, and still compares.
    pub(crate) fn apply(self, left: f64, right: f64) -> Option<f64> {
        let result = match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide if right == 0.0 => return None,
            Arithmetic::Divide => left / right,
        };
        (!result.is_nan()).then_some(result)
    }
}

impl Expr {
    /// The expression's operands, left to right.
    pub(crate) fn operands(&self) -> Vec<&Expr> {
        match self {
            Expr::Bool(_)
            | Expr::Number(_)
            | Expr::String(_)
            | Expr::List(_)
            | Expr::Constant(_)
            | Expr::Input(_)
            | Expr::Signal(_)
            | Expr::Let(_)
            | Expr::Variable(_)
            | Expr::Known(_) => Vec::new(),
            Expr::And(operands) | Expr::Or(operands) => operands.iter().collect(),
            Expr::Not(of)
            | Expr::Negate(of)
            | Expr::Length(of)
            | Expr::As { of, .. }
            | Expr::IsKnown(of)
            | Expr::Position(of)
            | Expr::Search { text: of, .. }
            | Expr::Concept { text: of, .. }
            | Expr::Member { of, .. } => vec![of],
            Expr::Compare { left, right, .. }
            | Expr::Arithmetic { left, right, .. }
            | Expr::In { item: left, list: right }
            | Expr::Contains { text: left, part: right }
            | Expr::Get { of: left, key: right }
            | Expr::Relate { left, right, .. }
            | Expr::Only { when: left, value: right }
            | Expr::Quantify { list: left, body: right, .. } => vec![left, right],
        }
    }
}
