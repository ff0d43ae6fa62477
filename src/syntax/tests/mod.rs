mod editors;
mod errors;
mod format;
mod generate;
mod properties;
mod trees;

use super::ast::{Decl, Spanned};
use super::{Span, SyntaxError};

/// The declarations of a file, with spans relative to their pieces.
fn declarations(text: &str) -> Vec<Decl> {
    let pieces = super::pieces(text).into_iter();
    pieces.filter_map(|piece| super::parse(&text[piece.range()]).decl).collect()
}

/// The errors of a file, with spans in the file.
fn errors(text: &str) -> Vec<SyntaxError> {
    let of_piece = |piece: Span| {
        let shift =
            move |text: Spanned<String>| Spanned { span: text.span.shifted(piece.start), ..text };
        super::parse(&text[piece.range()]).errors.into_iter().map(move |error| SyntaxError {
            span: error.span.shifted(piece.start),
            related: error.related.map(shift),
            fix: error.fix.map(shift),
            ..error
        })
    };
    super::pieces(text).into_iter().flat_map(of_piece).collect()
}
