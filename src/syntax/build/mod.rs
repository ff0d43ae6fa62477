//! From the concrete tree to the [`ast`](super::ast), with the checks that a grammar words badly:
//! repeated and missing clauses, escapes, and the ranges of numbers.
//!
//! A declaration is built from a flat list of its parts, so that recovery can leave some out.

mod clauses;
mod expr;
mod steps;
mod values;

use super::ast::{Decl, DeclKind, Guarded, Keyword, Name, Spanned};
use super::grammar::{Node, Rule};
use super::lexer::{self, Kind, Token};
use super::{Parsed, Span, SyntaxError, length_of_attributes, strings};

pub(super) use clauses::Part;

type Errors = Vec<SyntaxError>;

/// What a declaration says before its clauses. It is read from the tokens, which always exist.
pub(super) struct Head {
    pub(super) keyword: Spanned<Keyword>,
    /// The index of the keyword's token.
    pub(super) index: usize,
    pub(super) name: Option<Name>,
    /// What a guard is on.
    on: Option<Guarded>,
}

impl Head {
    /// The head whose keyword, perhaps misspelt, is `tokens[index]`.
    pub(super) fn new(
        tokens: &[Token<'_>],
        index: usize,
        keyword: Keyword,
        errors: &mut Errors,
    ) -> Head {
        let extended = keyword == Keyword::Extend
            && tokens.get(index + 1).is_some_and(|token| token.text == "lexicon");
        let name = tokens.get(index + 1 + usize::from(extended)).and_then(|token| {
            let value = match (keyword, token.kind) {
                (Keyword::Import | Keyword::Surface | Keyword::Reconcile | Keyword::Models, _)
                | (
                    Keyword::Refuse
                    | Keyword::Hedge
                    | Keyword::Append
                    | Keyword::Audit
                    | Keyword::Deny
                    | Keyword::Ask
                    | Keyword::Tools,
                    _,
                ) => {
                    return None;
                }
                (_, Kind::String) => strings::value(token.text, token.start, errors),
                (_, Kind::Word) => token.text.to_owned(),
                _ => return None,
            };
            Some(Spanned { value, span: token.span() })
        });
        let on = (keyword == Keyword::Guard)
            .then(|| guarded(tokens.get(index + 2..).unwrap_or_default(), errors));
        Head { keyword: Spanned { value: keyword, span: tokens[index].span() }, index, name, on }
    }
}

/// What stands between a guard's `on` and its brace. `tokens` start after its name.
fn guarded(tokens: &[Token<'_>], errors: &mut Errors) -> Guarded {
    let start = usize::from(tokens.first().is_some_and(|first| first.text == "on"));
    let list = tokens[start..].iter().take_while(|token| token.text != "{");
    if tokens.get(start).is_some_and(|first| first.text == "prompt") {
        return Guarded::Prompt;
    }
    let name = |token: &Token<'_>| {
        let value = match token.kind {
            Kind::String => strings::value(token.text, token.start, errors),
            _ if token.is_name() || token.text == "*" => token.text.to_owned(),
            _ => return None,
        };
        Some(Spanned { value, span: token.span() })
    };
    Guarded::Tools(list.filter_map(name).collect())
}

/// The index of the token that should be a declaration's keyword.
pub(super) fn keyword_index(tokens: &[Token<'_>]) -> usize {
    let first = length_of_attributes(tokens);
    first + usize::from(tokens.get(first).is_some_and(|token| token.text == "override"))
}

/// The parts of the `declaration` node.
pub(super) fn parts<'a>(declaration: &Node<'a>) -> Vec<Part<'a>> {
    let body = declaration.last();
    let is_block = body.last().rule() == Rule::close_brace;
    let children = body.children().skip_while(|node| is_block && node.rule() != Rule::open_brace);
    children.map(Part::Parsed).collect()
}

/// Builds a declaration that the grammar accepted.
pub(super) fn whole(piece: &str, tokens: &[Token<'_>], declaration: &Node<'_>) -> Parsed {
    let index = keyword_index(tokens);
    let keyword = Keyword::from_word(tokens[index].text).expect("the grammar accepted it");
    let mut errors = Vec::new();
    let head = Head::new(tokens, index, keyword, &mut errors);
    from_parts(piece, tokens, head, Some(parts(declaration)), errors)
}

/// Builds a declaration from the parts that parsed; without any, only its name is kept.
pub(super) fn from_parts(
    piece: &str,
    tokens: &[Token<'_>],
    head: Head,
    parts: Option<Vec<Part<'_>>>,
    mut errors: Errors,
) -> Parsed {
    let kind = parts
        .and_then(|parts| clauses::declaration(&head, &parts, &mut errors))
        .unwrap_or_else(|| DeclKind::Broken(head.name.clone()));
    let (attributes, rest) = tokens.split_at(length_of_attributes(tokens));
    let span = rest[0].span().to(rest[rest.len() - 1].span());
    let docs: Vec<_> =
        lexer::tokens(&piece[..span.start]).filter(|token| token.kind == Kind::Doc).collect();
    let lines = docs.iter().map(|doc| {
        let line = &doc.text["///".len()..];
        line.strip_prefix(' ').unwrap_or(line).trim_end()
    });
    let start = docs.first().map_or(tokens[0].start, |doc| doc.start.min(tokens[0].start));
    let codes = attributes.iter().filter(|token| token.kind == Kind::Word);
    let decl = Decl {
        doc: lines.collect::<Vec<_>>().join("\n"),
        allows: codes
            .map(|code| Spanned { value: code.text.to_owned(), span: code.span() })
            .collect(),
        overrides: (rest[0].text == "override").then(|| rest[0].span()),
        keyword: head.keyword,
        span,
        full_span: Span::new(start, span.end),
        broken: !errors.is_empty(),
        kind,
    };
    Parsed { decl: Some(decl), errors }
}
