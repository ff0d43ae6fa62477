//! The parser that pest makes from `grammar/policy.pest`, and what can be asked of the grammar.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::Span;
use super::ast::Keyword;

pub(super) use generated::Rule;

#[allow(unreachable_pub, reason = "pest's generated items are `pub`")]
mod generated {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/policy.pest"]
    pub struct Grammar;
}

/// A node of the concrete tree. It knows where it is in its piece, even if only a part was parsed.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pair: pest::iterators::Pair<'a, Rule>,
    base: usize,
}

impl<'a> Node<'a> {
    pub(super) fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub(super) fn text(&self) -> &'a str {
        self.pair.as_str()
    }

    pub(super) fn children(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        let base = self.base;
        self.pair.clone().into_inner().map(move |pair| Node { pair, base })
    }

    pub(super) fn child(&self, rule: Rule) -> Option<Node<'a>> {
        self.children().find(|child| child.rule() == rule)
    }

    pub(super) fn first(&self) -> Node<'a> {
        self.children().next().expect("only tokens have no children")
    }

    pub(super) fn last(&self) -> Node<'a> {
        self.children().next_back().expect("only tokens have no children")
    }

    /// From its first token to its last. pest's own span may include the white space after that.
    pub(super) fn span(&self) -> Span {
        let mut last = self.pair.clone();
        while let Some(inner) = last.clone().into_inner().next_back() {
            last = inner;
        }
        let mut first = self.pair.clone();
        while let Some(inner) = first.clone().into_inner().next() {
            first = inner;
        }
        Span::new(first.as_span().start(), last.as_span().end()).shifted(self.base)
    }
}

/// The furthest that a parse came, and the rules that it tried there.
pub(super) struct Failure {
    pub(super) offset: usize,
    pub(super) expected: Vec<Rule>,
}

/// Parses `part` of `piece`. Nesting must have been checked first.
pub(super) fn parse(rule: Rule, piece: &str, part: Span) -> Result<Vec<Node<'_>>, Failure> {
    let base = part.start;
    match generated::Grammar::parse(rule, &piece[part.range()]) {
        Ok(pairs) => {
            let pairs = pairs.filter(|pair| pair.as_rule() != Rule::EOI);
            Ok(pairs.map(|pair| Node { pair, base }).collect())
        }
        Err(error) => {
            let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
            let expected = match error.variant {
                ErrorVariant::ParsingError { positives, .. } => positives,
                ErrorVariant::CustomError { .. } => Vec::new(),
            };
            Err(Failure { offset: base + offset, expected })
        }
    }
}

fn is_all(rule: Rule, word: &str) -> bool {
    generated::Grammar::parse(rule, word).is_ok_and(|pairs| pairs.as_str() == word)
}

/// Whether `word` may name a declaration or a variable.
#[cfg(feature = "editor")]
pub(crate) fn is_name(word: &str) -> bool {
    is_all(Rule::name, word)
}

/// Whether `word` is a keyword wherever it stands.
pub(crate) fn is_keyword(word: &str) -> bool {
    is_all(Rule::keyword, word)
}

/// Whether `word` is a keyword or a built-in input, and so cannot name anything.
pub(crate) fn is_reserved(word: &str) -> bool {
    is_keyword(word) || is_all(Rule::input, word)
}

/// The word that `rule` reads, if it reads one keyword.
pub(super) fn keyword_of(rule: Rule) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(str::to_owned)
}

/// Whether `word` is a keyword in some places.
#[cfg(feature = "editor")]
pub(crate) fn is_contextual_keyword(word: &str) -> bool {
    use std::sync::LazyLock;

    static WORDS: LazyLock<Vec<String>> =
        LazyLock::new(|| Rule::all_rules().iter().copied().filter_map(keyword_of).collect());
    WORDS.iter().any(|known| known == word)
}

/// The words that may open a declaration.
pub(crate) fn openers() -> impl Iterator<Item = &'static str> {
    Keyword::WORDS.iter().copied().filter(|word| *word != "audit").chain(["override"])
}

/// The braces of a declaration.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    /// The words that open its clauses.
    pub(crate) clauses: &'static [&'static str],
    /// The rule for a run of them.
    pub(super) part: Rule,
}

/// The block that a declaration has, if it has one.
pub(crate) fn block_of(keyword: Keyword) -> Option<Block> {
    let (clauses, part): (&[&str], _) = match keyword {
        Keyword::Pack => (&["version", "domain", "languages"], Rule::pack_part),
        Keyword::Lexicon | Keyword::Extend => (&["except", "unless"], Rule::lexicon_part),
        Keyword::Concept => (&["yes", "no", "learned", "threshold"], Rule::concept_part),
        Keyword::Surface => (&["soft", "strong", "stub", "refusal"], Rule::surface_part),
        Keyword::Commitment | Keyword::Boundary | Keyword::Guard => {
            (&["needs", "when", "require"], Rule::rule_part)
        }
        Keyword::Redact => (&["find", "in", "with"], Rule::redact_part),
        Keyword::Extract => (&["kind", "when", "confidence", "about"], Rule::extract_part),
        Keyword::Downgrade | Keyword::Drop | Keyword::Promote | Keyword::Withhold => {
            (&["kind", "when"], Rule::filter_part)
        }
        Keyword::Expire => (&["kind", "when", "lifetime"], Rule::expiry_part),
        Keyword::Paraphrase => (&super::ast::Paraphrase::CLAUSES, Rule::paraphrase_part),
        Keyword::Attribute => (&["named", "value"], Rule::attribute_part),
        Keyword::Reconcile => {
            (&["ignore", "negate", "refer", "direct", "split"], Rule::reconcile_part)
        }
        Keyword::Models => (&["default", "allow", "block"], Rule::models_part),
        Keyword::Test => (
            &["system", "user", "assistant", "tool", "call", "candidate", "expect"],
            Rule::test_part,
        ),
        Keyword::Import
        | Keyword::Signal
        | Keyword::Let
        | Keyword::Refuse
        | Keyword::Hedge
        | Keyword::Append
        | Keyword::Deny
        | Keyword::Ask
        | Keyword::Tools
        | Keyword::Audit => return None,
    };
    Some(Block { clauses, part })
}
