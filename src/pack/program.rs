//! The declarations of a compiled policy, with imports, overrides and extensions resolved.
//!
//! Every list is in *order*: a file's own declarations from the top, then each import in turn.
//! A lexicon, `let` or memory rule whose plain name is taken in the pack is stored as
//! `MODULE::NAME`; [`display_name`] gives back the plain one.

use serde::{Deserialize, Serialize};

use super::concept::{Concept, Encoder};
use super::expr::Expr;
use crate::vocabulary::{CandidateKind, Confidence, ItemKind, RuleSource, words};

/// Declares a part of the pack's JSON.
macro_rules! stored {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )+};
}
pub(super) use stored;

/// A name as its author wrote it, without the module that makes it unique in a pack.
pub(crate) fn display_name(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// A whole compiled policy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CompiledPack {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) description: String,
    pub(crate) domain: Domain,
    pub(crate) program: Program,
}

words! {
    /// The field that a pack is written for.
    pub(crate) enum Domain {
        General = "general",
        Medical = "medical",
        Legal = "legal",
        Financial = "financial",
        Robotics = "robotics",
        Custom = "custom",
    }
}

words! {
    /// The type of a signal.
    pub(crate) enum SignalType {
        Bool = "bool",
        Number = "number",
        String = "string",
        List = "list",
    }
}

words! {
    /// The strength of a hedge. Strong outranks soft.
    pub(crate) enum Tier {
        Soft = "soft",
        Strong = "strong",
    }
}

words! {
    /// A kind of message that a redaction covers.
    pub(crate) enum Place {
        Reply = "reply",
        Prompt = "prompt",
    }
}

words! {
    /// What a gate does to a candidate.
    pub(crate) enum GateEffect {
        Downgrade = "downgrade",
        Drop = "drop",
    }
}

words! {
    /// What a promotion rule does to an item.
    pub(crate) enum PromotionEffect {
        Promote = "promote",
        Withhold = "withhold",
    }
}

stored! {
    /// Everything that the interpreter runs.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Program {
        /// The languages that its rules can read, such as `english`. Empty states nothing.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) languages: Vec<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) signals: Vec<Signal>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) lexicons: Vec<Lexicon>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) concepts: Vec<Concept>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) encoder: Option<Encoder>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) lets: Vec<Let>,
        pub(crate) surface: Surface,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) rules: Vec<Rule>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) redactions: Vec<Redact>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) guards: Vec<super::Guard>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) extracts: Vec<Extract>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) gates: Vec<Gate>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) promotions: Vec<Promotion>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) expiries: Vec<Expiry>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) attributes: Vec<Attribute>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) paraphrases: Vec<Paraphrase>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) reconcile: Option<Reconcile>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) models: Option<Models>,
    }

    /// A value that the host supplies.
    pub(crate) struct Signal {
        pub(crate) name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        #[serde(rename = "type")]
        pub(crate) value_type: SignalType,
        /// A dotted path in the message or conversation, read in place of the usual places.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) from: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) default: Option<SignalValue>,
    }

    /// The value of a signal.
    #[serde(untagged, expecting = "expected a bool, a number, a string or a list of strings")]
    pub(crate) enum SignalValue {
        Bool(bool),
        Number(f64),
        String(String),
        List(Vec<String>),
    }

    /// A named set of things to look for in text.
    pub(crate) struct Lexicon {
        pub(crate) name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) entries: Vec<Entry>,
        /// Cancels the matches that it overlaps.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) except: Vec<Entry>,
        /// Cancels the matches later in the same clause.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) unless_after: Vec<Entry>,
    }

    /// One thing to look for, as it was written.
    #[derive(Eq, Hash)]
    pub(crate) enum Entry {
        Phrase(String),
        Pattern(String),
        /// Whatever the lexicon of this name matches.
        Lexicon(String),
        /// Two or more steps that match one after another, within one sentence.
        Sequence(Vec<Step>),
    }

    /// One step of a sequence. The first is neither optional nor after a gap.
    #[derive(Eq, Hash)]
    pub(crate) struct Step {
        /// The most words that may come between the step before and this one.
        #[serde(default, skip_serializing_if = "is_default")]
        pub(crate) gap: u8,
        pub(crate) any_of: Vec<Entry>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub(crate) optional: bool,
    }

    /// A named expression.
    pub(crate) struct Let {
        pub(crate) name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) value: Expr,
    }

    /// The pack's wording. An absent key has the language's default.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Surface {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) soft: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) strong: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) stub: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) refusal: Option<String>,
    }

    /// A commitment (`ethics`) or a boundary (`safety`).
    pub(crate) struct Rule {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) source: RuleSource,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) needs: Option<Expr>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) when: Option<Expr>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) require: Option<Expr>,
        /// A boundary refuses with or without one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) remedy: Option<Remedy>,
    }

    /// What a violation does to the reply, call or prompt.
    pub(crate) enum Remedy {
        Refuse {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            with: Option<String>,
        },
        Hedge {
            tier: Tier,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            with: Option<String>,
        },
        Append { with: String },
        /// Stops a guard's call or prompt.
        Deny {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            with: Option<String>,
        },
        /// Leaves a guard's call or prompt to a person.
        Ask {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            with: Option<String>,
        },
    }

    /// Replaces each match in what is shown. Since format 2.
    pub(crate) struct Redact {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) find: Vec<Entry>,
        #[serde(rename = "in")]
        pub(crate) within: Vec<Place>,
        pub(crate) with: String,
    }

    /// Makes a candidate of a sentence.
    pub(crate) struct Extract {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) kind: CandidateKind,
        pub(crate) when: Expr,
        pub(crate) confidence: Confidence,
        /// The summary, where that is not the sentence.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) about: Option<Expr>,
    }

    /// A `downgrade` or `drop`.
    pub(crate) struct Gate {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) effect: GateEffect,
        /// Empty covers every kind that it can.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) kinds: Vec<CandidateKind>,
        pub(crate) when: Expr,
    }

    /// A `promote` or `withhold`.
    pub(crate) struct Promotion {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) effect: PromotionEffect,
        /// Empty covers every kind that it can.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) kinds: Vec<ItemKind>,
        pub(crate) when: Expr,
    }

    /// An `expire`, which gives promoted items a lifetime.
    pub(crate) struct Expiry {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        /// Empty covers every kind.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) kinds: Vec<ItemKind>,
        pub(crate) when: Expr,
        pub(crate) seconds: u64,
    }

    /// Something that has one value at a time, such as a name.
    pub(crate) struct Attribute {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        /// The words that bring it up.
        pub(crate) named: Vec<Entry>,
        /// How its value starts. Without this, the value is whatever follows.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) value: Vec<Entry>,
    }

    /// Lets the encoder compare statements that have different words. The lists of all are joined.
    pub(crate) struct Paraphrase {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        /// Words that need no counterpart.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) ignore: Vec<Entry>,
        /// Each entry is one term, whichever words match it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) same: Vec<Entry>,
        /// Words that reverse the sense, beside those of `reconcile`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) negate: Vec<Entry>,
        /// Words that count as numbers do: another one is another value.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) value: Vec<Entry>,
        /// Words that both statements must have, or neither.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) distinguish: Vec<Entry>,
        /// Words that announce a change.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) revise: Vec<Entry>,
        /// Words that make a statement one of many.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) add: Vec<Entry>,
    }

    /// Which words the reconciler does not count as content.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Reconcile {
        pub(crate) ignore: Vec<Entry>,
        pub(crate) negate: Vec<Entry>,
        /// Words by which a revision points at what was just said, such as "make it".
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) refer: Vec<Entry>,
        /// Words that are not content, but give it a direction, such as "to" and "from".
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) direct: Vec<Entry>,
        /// Where a sentence starts another statement, such as "and I".
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub(crate) split: Vec<Entry>,
    }

    /// Which language models may propose candidates.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Models {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) default: Option<String>,
        pub(crate) allow: Vec<String>,
        pub(crate) block: Vec<BlockedModel>,
    }

    /// A model that may not be used, and why.
    pub(crate) struct BlockedModel {
        pub(crate) name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) because: String,
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl BlockedModel {
    /// Whether the block covers `model`: its own name or a longer tag, in any letter case.
    pub(crate) fn covers(&self, model: &str) -> bool {
        model
            .to_lowercase()
            .strip_prefix(&self.name.to_lowercase())
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    }
}

impl Paraphrase {
    /// Each clause, with its keyword.
    pub(crate) fn lists(&self) -> [(&'static str, &Vec<Entry>); 7] {
        let Paraphrase {
            id: _,
            description: _,
            ignore,
            same,
            negate,
            value,
            distinguish,
            revise,
            add,
        } = self;
        [
            ("ignore", ignore),
            ("same", same),
            ("negate", negate),
            ("value", value),
            ("distinguish", distinguish),
            ("revise", revise),
            ("add", add),
        ]
    }
}

#[cfg(feature = "editor")]
impl Remedy {
    /// How a policy spells it, without the rule, and its wording.
    pub(crate) fn spelled(&self) -> (String, Option<&str>) {
        match self {
            Remedy::Refuse { with } => ("refuse".to_owned(), with.as_deref()),
            Remedy::Hedge { tier, with } => (format!("hedge {tier}"), with.as_deref()),
            Remedy::Append { with } => ("append".to_owned(), Some(with)),
            Remedy::Deny { with } => ("deny".to_owned(), with.as_deref()),
            Remedy::Ask { with } => ("ask".to_owned(), with.as_deref()),
        }
    }
}
