//! Parsing, one piece at a time. A piece is keyed by its text and holds relative spans, so moving
//! it costs nothing, and an edit reparses only the piece that it falls in.

use std::sync::Arc;

use super::mentions::{Mention, mentions};
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::compiler::source::db::{Contents, Db, File};
use crate::syntax::ast::Decl;
use crate::syntax::{self, Parsed, Span, SyntaxError};

/// A stretch of a file with at most one declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    /// Where it starts in the file. The spans in `parsed` count from here.
    pub(crate) offset: usize,
    pub(crate) text: Arc<str>,
    pub(crate) parsed: Arc<Parsed>,
    pub(crate) mentions: Arc<[Mention]>,
}

impl Piece {
    pub(crate) fn decl(&self) -> Option<&Decl> {
        self.parsed.decl.as_ref()
    }
}

#[salsa::interned]
pub(crate) struct PieceText<'db> {
    text: Arc<str>,
}

/// The piece as it would be at the start of a file.
#[salsa::tracked]
pub(crate) fn parse_piece<'db>(db: &'db dyn Db, source: PieceText<'db>) -> Piece {
    let text = Arc::clone(source.text(db));
    let parsed = syntax::parse(&text);
    let mentions = parsed.decl.as_ref().map(mentions).unwrap_or_default().into();
    Piece { offset: 0, text, parsed: Arc::new(parsed), mentions }
}

/// The pieces that cover a file. One that is too large, or is not UTF-8, has none.
#[salsa::tracked(returns(deref))]
pub(crate) fn pieces(db: &dyn Db, file: File) -> Vec<Piece> {
    if whole_file_error(db, file).is_some() {
        return Vec::new();
    }
    let text = file.text(db);
    let piece = |span: Span| {
        let source = PieceText::new(db, Arc::from(&text[span.range()]));
        Piece { offset: span.start, ..parse_piece(db, source).clone() }
    };
    syntax::pieces(text).into_iter().map(piece).collect()
}

/// Why none of the file can be parsed.
pub(crate) fn whole_file_error(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let oversized = syntax::oversized(file.text(db).len());
    oversized.map(|error| diagnostic(&error).placed(file, 0)).or_else(|| encoding_error(db, file))
}

pub(crate) fn encoding_error(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let &Contents::NotUtf8(_, at) = file.contents(db) else { return None };
    let span = Span::new(at, at + char::REPLACEMENT_CHARACTER.len_utf8());
    let error = Diagnostic::new(Code::Syntax, Place { file, span }, "this file is not UTF-8");
    Some(error.label("the first byte that is not").help("save the file as UTF-8"))
}

pub(crate) fn syntax_errors(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let in_pieces = pieces(db, file).iter().flat_map(|piece| {
        piece.parsed.errors.iter().map(|error| diagnostic(error).placed(file, piece.offset))
    });
    whole_file_error(db, file).into_iter().chain(in_pieces).collect()
}

fn diagnostic(error: &SyntaxError) -> Diagnostic<Span> {
    let mut found = Diagnostic::new(Code::Syntax, error.span, &error.message).label(&error.label);
    found.help.clone_from(&error.help);
    found.related.extend(error.related.iter().map(|it| (it.span, it.value.clone())));
    let Some(fix) = &error.fix else { return found };
    let title = match (fix.value.trim(), fix.span.range().is_empty()) {
        ("", _) => "Remove it".to_owned(),
        (text, true) => format!("Insert `{text}`"),
        (text, false) => format!("Change to `{text}`"),
    };
    found.fix(title, fix.span, &fix.value)
}
