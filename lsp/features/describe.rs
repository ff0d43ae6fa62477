//! A symbol in words, for hovers, completions and hints.

use super::markdown::{block, code};
use super::resolve::piece_at;
use crate::compiler::{Db, File, Place, Symbol};
use crate::syntax::ast::Keyword;

/// How much of a declaration is shown.
const MOST_LINES: usize = 24;
const MOST_BYTES: usize = 2400;

/// What it is, in a few words.
pub(super) fn signature(symbol: &Symbol<'_>) -> String {
    let Symbol { keyword, name, .. } = symbol;
    match symbol.value_type {
        Some(value_type) => format!("{keyword} {name}: {}", value_type.name()),
        None => format!("{keyword} {name}"),
    }
}

/// What a violation of the rule leads to, in a word or two, and the wording that goes with it.
pub(super) fn remediation<'db>(symbol: &Symbol<'db>) -> Option<(String, Option<&'db str>)> {
    Some(match (symbol.keyword, symbol.remedy.map(|(remedy, _)| remedy)) {
        (_, Some(remedy)) => remedy.spelled(),
        (Keyword::Boundary, None) => ("refuse".to_owned(), None),
        (Keyword::Commitment | Keyword::Guard, None) => ("audit only".to_owned(), None),
        _ => return None,
    })
}

/// The paragraphs of a symbol's page, for a reader of `file`.
pub(super) fn paragraphs(db: &dyn Db, file: File, symbol: &Symbol<'_>) -> Vec<String> {
    let mut paragraphs = vec![block(&source(db, symbol.place)), symbol.doc.to_owned()];
    if let (Keyword::Let, Some(value_type)) = (symbol.keyword, symbol.value_type) {
        paragraphs.push(format!("Type: `{}`", value_type.name()));
    }
    if let Some((action, wording)) = remediation(symbol) {
        let wording = wording.map(|text| format!(" with {}", code(text))).unwrap_or_default();
        paragraphs.push(format!("When violated: **{action}**{wording}"));
    }
    paragraphs.extend(symbol.extensions.iter().map(|place| block(&source(db, *place))));
    if symbol.place.file != file {
        paragraphs.push(format!("From {}", code(&short_name(db, symbol.place.file))));
    }
    paragraphs
}

pub(super) fn short_name(db: &dyn Db, file: File) -> String {
    match (file.std_path(db), file.path(db).file_name()) {
        (None, Some(name)) => name.to_string_lossy().into_owned(),
        _ => file.name(db).to_owned(),
    }
}

/// The start of the declaration that has this place.
fn source(db: &dyn Db, place: Place) -> String {
    let piece = piece_at(db, place.file, place.span.start);
    let text = piece.and_then(|piece| Some(&piece.text[piece.decl()?.span.range()])).unwrap_or("");
    let start = &text[..text.floor_char_boundary(MOST_BYTES)];
    let mut lines: Vec<&str> = start.lines().collect();
    if lines.len() > MOST_LINES || start.len() < text.len() {
        lines.truncate(MOST_LINES);
        lines.push("  // …");
    }
    lines.join("\n")
}
