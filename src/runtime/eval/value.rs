//! Values. All are small and copied freely; their text stays where it is.

use crate::runtime::calls::Spot;
use crate::runtime::context::Source;
use crate::text::{LexiconId, Region};

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Value {
    #[default]
    Unknown,
    Bool(bool),
    Number(f64),
    /// The position of a constant in its enumeration.
    Constant(u8),
    Text(Text),
    List(List),
    /// The position of a tool call, and of the one that its index counts from.
    Call {
        at: u32,
        first: u32,
    },
    /// Anything but `null`, which is unknown.
    Json(Spot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::runtime) enum Text {
    Part(Part),
    /// A string that is not in a document, by its position in its list.
    Stored(Store, u32),
    /// A call's field as it was written, or a JSON string in one.
    OfCall(Spot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::runtime) struct Part {
    pub(in crate::runtime) source: Source,
    pub(in crate::runtime) region: Region,
}

/// A list of strings that is not made of a document's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::runtime) enum Store {
    Literal(u32),
    Signal(u32),
    /// The matches of a running search.
    Running(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum List {
    /// A run of the evaluator's regions, with the lexicon that matched them, if one did.
    Parts {
        source: Source,
        start: u32,
        end: u32,
        lexicon: Option<LexiconId>,
    },
    Stored(Store),
    /// The earlier calls, from this position on.
    Calls(u32),
    Prompts,
    /// One of the context's `system_lists`.
    OfSystem(u32),
    /// A JSON array's first element, and its length.
    Elements(Spot, u32),
}

impl Default for Part {
    /// Empty text.
    fn default() -> Part {
        Part { source: Source::Summary, region: Region::default() }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Value {
        truth.map_or(Value::Unknown, Value::Bool)
    }
}

impl From<Part> for Value {
    fn from(part: Part) -> Value {
        Value::Text(Text::Part(part))
    }
}
