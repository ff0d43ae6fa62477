//! From the text of a policy to its declarations.
//!
//! - Any text parses: the result is a tree and errors, never a panic.
//! - A piece is parsed without looking outside it, so an error in one declaration hides none in
//!   another, and an edit changes the result of one piece only.
//! - `grammar/policy.pest` alone decides what is well formed. The tokens serve to cut, to word
//!   errors and to keep comments.
//! - No tree is deeper than the nesting limit, so later stages may recurse.

pub(crate) mod ast;
mod build;
mod errors;
#[cfg(any(feature = "editor", test))]
mod format;
pub(crate) mod grammar;
pub(crate) mod lexer;
mod limits;
mod pieces;
mod recovery;
mod strings;
#[cfg(test)]
mod tests;

pub(crate) use ast::Span;
use ast::{Decl, Spanned};
#[cfg(any(feature = "editor", test))]
pub(crate) use format::format;
use grammar::Rule;
pub(crate) use limits::{MAX_FILE_BYTES, oversized};
pub(crate) use pieces::{length_of_attributes, pieces};

/// What one piece holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Parsed {
    pub(crate) decl: Option<Decl>,
    pub(crate) errors: Vec<SyntaxError>,
}

/// Why some text does not parse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub(crate) span: Span,
    pub(crate) message: String,
    /// A few words to show at `span`.
    pub(crate) label: String,
    pub(crate) help: Option<String>,
    /// Another place that explains it, with its label.
    pub(crate) related: Option<Spanned<String>>,
    /// Text to put in place of a span, where the mistake is plain.
    pub(crate) fix: Option<Spanned<String>>,
}

impl SyntaxError {
    fn new(span: Span, message: impl Into<String>, label: impl Into<String>) -> SyntaxError {
        let (message, label) = (message.into(), label.into());
        SyntaxError { span, message, label, help: None, related: None, fix: None }
    }

    fn help(self, help: impl Into<String>) -> SyntaxError {
        SyntaxError { help: Some(help.into()), ..self }
    }

    fn related(self, span: Span, label: impl Into<String>) -> SyntaxError {
        SyntaxError { related: Some(Spanned { value: label.into(), span }), ..self }
    }

    fn fix(self, span: Span, text: impl Into<String>) -> SyntaxError {
        SyntaxError { fix: Some(Spanned { value: text.into(), span }), ..self }
    }
}

/// Parses one of a file's [`pieces`]. Spans are relative to the piece.
pub(crate) fn parse(piece: &str) -> Parsed {
    let tokens = lexer::significant(piece);
    let mut parsed = match limits::nesting(&tokens) {
        Ok(nesting) => limits::with_stack_for(nesting, || {
            match grammar::parse(Rule::piece, piece, Span::new(0, piece.len())) {
                Ok(nodes) => match nodes.first() {
                    Some(declaration) => build::whole(piece, &tokens, declaration),
                    None => Parsed::default(),
                },
                Err(failure) => recovery::recover(piece, &tokens, &failure),
            }
        }),
        Err(span) => recovery::name_only(piece, &tokens, limits::too_deep(span)),
    };
    parsed.errors.sort_by_key(|error| error.span);
    // Recovery meets the first error again.
    parsed.errors.dedup_by_key(|error| error.span);
    parsed
}
