//! The typing tables that the compiler and the pack loader both check against.

use super::expr::{Input, Member, Quantifier, Scalar, Search, Sense};
use super::program::SignalType;
use crate::vocabulary::{Confidence, Origin, Speaker};

/// The type of an expression. Strings and text are one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    Number,
    Text,
    /// A list of texts.
    List,
    History,
    Calls,
    Call,
    Speaker,
    Confidence,
    Origin,
    /// A JSON value of any type.
    Json,
}

/// Where an expression stands, which decides the inputs that it may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Reply,
    Extract,
    Gate,
    Promotion,
    /// A guard on tools.
    Call,
    /// A guard on prompts.
    Prompt,
}

impl Type {
    const ENUMERATIONS: [Type; 3] = [Type::Speaker, Type::Confidence, Type::Origin];

    /// The type as a message names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Type::Bool => "bool",
            Type::Number => "number",
            Type::Text => "text",
            Type::List => "list",
            Type::History => "history",
            Type::Calls => "list of calls",
            Type::Call => "call",
            Type::Speaker => "speaker",
            Type::Confidence => "confidence",
            Type::Origin => "origin",
            Type::Json => "JSON value",
        }
    }

    /// The constants of an enumeration, in order; none for another type.
    pub(crate) fn constants(self) -> &'static [&'static str] {
        match self {
            Type::Speaker => Speaker::WORDS,
            Type::Confidence => Confidence::WORDS,
            Type::Origin => Origin::WORDS,
            _ => &[],
        }
    }

    /// The enumeration that has this constant, and the constant's position in it.
    pub(crate) fn of_constant(word: &str) -> Option<(Type, usize)> {
        Self::ENUMERATIONS.into_iter().find_map(|enumeration| {
            let position = enumeration.constants().iter().position(|known| *known == word)?;
            Some((enumeration, position))
        })
    }

    /// What a quantifier over this type binds.
    pub(crate) fn element(self) -> Option<Type> {
        match self {
            Type::List => Some(Type::Text),
            Type::Calls => Some(Type::Call),
            Type::Json => Some(Type::Json),
            _ => None,
        }
    }

    /// Whether `==` and `!=` apply.
    pub(crate) fn has_equality(self) -> bool {
        matches!(self, Type::Bool | Type::Number | Type::Text) || !self.constants().is_empty()
    }

    /// Whether `<`, `<=`, `>` and `>=` apply.
    pub(crate) fn is_ordered(self) -> bool {
        matches!(self, Type::Number | Type::Confidence)
    }
}

impl From<SignalType> for Type {
    fn from(value_type: SignalType) -> Type {
        match value_type {
            SignalType::Bool => Type::Bool,
            SignalType::Number => Type::Number,
            SignalType::String => Type::Text,
            SignalType::List => Type::List,
        }
    }
}

impl Input {
    pub(crate) fn value_type(self) -> Type {
        match self {
            Input::History => Type::History,
            Input::Calls | Input::HistoryCalls => Type::Calls,
            Input::Call => Type::Call,
            Input::HistoryPrompts => Type::List,
            Input::Speaker | Input::ItemSpeaker => Type::Speaker,
            Input::CandidateConfidence | Input::ItemConfidence => Type::Confidence,
            Input::CandidateOrigin => Type::Origin,
            Input::ItemMentions => Type::Number,
            _ => Type::Text,
        }
    }

    /// The scopes that may read this input. Signals may be read in all but [`Scope::Promotion`].
    pub(crate) fn scopes(self) -> &'static [Scope] {
        use Input::*;
        match self {
            Reply => &[Scope::Reply],
            Prompt | System | History | HistoryCalls | HistoryPrompts => {
                &[Scope::Reply, Scope::Call, Scope::Prompt]
            }
            Calls => &[Scope::Reply, Scope::Call],
            Call => &[Scope::Call],
            Sentence | Before | After | Turn | Previous | Speaker => &[Scope::Extract, Scope::Gate],
            CandidateSummary | CandidateConfidence | CandidateOrigin => &[Scope::Gate],
            ItemSummary | ItemConfidence | ItemSpeaker | ItemMentions => &[Scope::Promotion],
        }
    }
}

impl Member {
    /// The type that has this member, and the member's own type.
    pub(crate) fn signature(self) -> (Type, Type) {
        match self {
            Member::Prose | Member::First | Member::Last => (Type::Text, Type::Text),
            Member::Sentences | Member::Clauses | Member::Words => (Type::Text, Type::List),
            Member::IsQuestion => (Type::Text, Type::Bool),
            Member::Name | Member::Input | Member::Output => (Type::Call, Type::Text),
            Member::Index => (Type::Call, Type::Number),
            Member::Args | Member::Result => (Type::Call, Type::Json),
        }
    }
}

impl Scalar {
    pub(crate) fn value_type(self) -> Type {
        match self {
            Scalar::Bool => Type::Bool,
            Scalar::Number => Type::Number,
            Scalar::Text => Type::Text,
        }
    }

    /// The one that has this type, if JSON can be read as that.
    pub(crate) fn of(value_type: Type) -> Option<Scalar> {
        Scalar::ALL.iter().copied().find(|scalar| scalar.value_type() == value_type)
    }
}

impl Quantifier {
    /// The type of its body, and its own over elements of this type.
    pub(crate) fn signature(self, element: Type) -> (Type, Type) {
        match self {
            Quantifier::Any | Quantifier::All => (Type::Bool, Type::Bool),
            Quantifier::First | Quantifier::Last => (Type::Bool, element),
            Quantifier::Count => (Type::Bool, Type::Number),
            Quantifier::Sum => (Type::Number, Type::Number),
        }
    }
}

impl Sense {
    pub(crate) fn result(self) -> Type {
        match self {
            Sense::Means => Type::Bool,
            Sense::Score => Type::Number,
            Sense::Passage => Type::Text,
        }
    }
}

impl Search {
    pub(crate) fn result(self) -> Type {
        match self {
            Search::Has | Search::StartsWith | Search::EndsWith => Type::Bool,
            Search::Count => Type::Number,
            Search::Matches => Type::List,
            Search::Preceding | Search::Following => Type::Text,
        }
    }

    /// Whether the search may look in a value of this type.
    pub(crate) fn accepts(self, subject: Type) -> bool {
        subject == Type::Text
            || subject == Type::History
                && matches!(self, Search::Has | Search::Count | Search::Matches)
    }
}
