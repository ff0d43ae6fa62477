//! What the analysis reports. It names declarations; the compiler finds them in the source.

pub(crate) use crate::codes::Code;
use crate::pack::Entry;

/// One proved claim about a pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) code: Code,
    pub(crate) message: String,
    /// Where the warning belongs: something that the file being checked has written.
    pub(crate) subject: Subject,
    /// A few words to put under the subject.
    pub(crate) label: String,
    /// The other declarations that the claim rests on, the likeliest to be at fault first.
    pub(crate) related: Vec<Related>,
    pub(crate) help: String,
    /// An input that shows it, confirmed by the interpreter, as the steps of a `test` block.
    pub(crate) witness: Option<String>,
}

/// Another declaration that a finding rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub(crate) subject: Subject,
    pub(crate) label: String,
}

/// A declaration, by its name in the pack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    /// The one entry of a lexicon that is meant.
    pub(crate) entry: Option<EntryPlace>,
}

/// Which list of the program a declaration is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A commitment or a boundary.
    Rule,
    /// The `refuse`, `hedge` or `append` of the rule with this id.
    Remedy,
    Extract,
    Gate,
    Promotion,
    Let,
    Lexicon,
}

/// An entry of a lexicon, with every `extend` applied.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EntryPlace {
    pub(crate) section: Section,
    /// Its position in that section.
    pub(crate) index: usize,
    pub(crate) entry: Entry,
}

/// One of a lexicon's three lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Entries,
    Except,
    UnlessAfter,
}

impl Subject {
    pub(super) fn new(kind: Kind, name: &str) -> Subject {
        Subject { kind, name: name.to_owned(), entry: None }
    }
}
