//! What is wrong with a policy, where, and what to do about it.

pub(crate) use crate::codes::{Code, Severity};
use crate::compiler::source::db::File;
use crate::syntax::Span;

/// Some bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) file: File,
    pub(crate) span: Span,
}

/// An error or a warning. Its places are [`Span`]s while they are relative to a piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagnostic<P = Place> {
    pub(crate) code: Code,
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) place: P,
    /// A few words to show at `place`. May be empty.
    pub(crate) label: String,
    /// The other places that explain it, each with its label.
    pub(crate) related: Vec<(P, String)>,
    pub(crate) notes: Vec<String>,
    /// The next step.
    pub(crate) help: Option<String>,
    /// Alternative repairs, the likeliest first.
    pub(crate) fixes: Vec<Fix<P>>,
}

/// A repair that an editor can apply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fix<P = Place> {
    pub(crate) title: String,
    /// Places that don't overlap, each with the text to put there.
    pub(crate) edits: Vec<(P, String)>,
}

impl<P> Diagnostic<P> {
    pub(crate) fn new(code: Code, place: P, message: impl Into<String>) -> Self {
        Diagnostic {
            code,
            severity: code.severity(),
            message: message.into(),
            place,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fixes: Vec::new(),
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub(crate) fn related(mut self, place: P, label: impl Into<String>) -> Self {
        self.related.push((place, label.into()));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn fix(mut self, title: impl Into<String>, at: P, text: impl Into<String>) -> Self {
        self.fixes.push(Fix { title: title.into(), edits: vec![(at, text.into())] });
        self
    }

    /// Offers `meant` in place of what is written at the diagnostic's place.
    pub(crate) fn did_you_mean(self, meant: &str) -> Self
    where
        P: Copy,
    {
        let place = self.place;
        self.help(format!("did you mean `{meant}`?")).fix(
            format!("Change to `{meant}`"),
            place,
            meant,
        )
    }
}

impl Diagnostic<Span> {
    /// The same diagnostic, for a piece that starts at `offset` in `file`.
    pub(crate) fn placed(self, file: File, offset: usize) -> Diagnostic {
        let place = |span: Span| Place { file, span: span.shifted(offset) };
        let labelled = |list: Vec<(Span, String)>| {
            list.into_iter().map(|(span, text)| (place(span), text)).collect()
        };
        let fix = |Fix { title, edits }| Fix { title, edits: labelled(edits) };
        Diagnostic {
            code: self.code,
            severity: self.severity,
            message: self.message,
            place: place(self.place),
            label: self.label,
            related: labelled(self.related),
            notes: self.notes,
            help: self.help,
            fixes: self.fixes.into_iter().map(fix).collect(),
        }
    }
}

/// The words in backquotes, as in "`a`, `b` or `c`".
pub(crate) fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| format!("`{word}`")).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// The error for a word that is not one of a closed set.
pub(crate) fn unknown_word(what: &str, word: &str, span: Span, known: &[&str]) -> Diagnostic<Span> {
    let error = Diagnostic::new(Code::UnknownId, span, format!("unknown {what} `{word}`"));
    let error = error.label(format!("not {}", with_article(what)));
    match crate::support::suggest::nearest(word, known.iter().copied()) {
        Some(meant) => error.did_you_mean(meant),
        None => error.help(format!("use {}", one_of(known.iter().copied()))),
    }
}

pub(crate) fn with_article(noun: &str) -> String {
    let is_vowel = noun.trim_start_matches('`').starts_with(['a', 'e', 'i', 'o', 'u']);
    format!("{} {noun}", if is_vowel { "an" } else { "a" })
}
