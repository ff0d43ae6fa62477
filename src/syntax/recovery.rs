//! Makes the most of a piece that does not parse: cuts its block at the clause keywords, parses each
//! run on its own, and keeps the declaration's name whatever else is lost.

use super::ast::Keyword;
use super::build::{self, Head, Part};
use super::grammar::{self, Block, Failure, Rule, block_of, is_reserved, openers};
use super::lexer::{Kind, Token};
use super::{Parsed, Span, SyntaxError, errors, length_of_attributes};
use crate::support::suggest::nearest;

/// Past this many errors, a declaration is not what it seemed to be, and more would only be noise.
const MOST_ERRORS: usize = 25;

/// The result for a piece that must not be given to the parser.
pub(super) fn name_only(piece: &str, tokens: &[Token<'_>], error: SyntaxError) -> Parsed {
    let mut errors = vec![error];
    match head(tokens, &mut errors) {
        Some(head) => build::from_parts(piece, tokens, head, None, errors),
        None => Parsed { decl: None, errors },
    }
}

pub(super) fn recover(piece: &str, tokens: &[Token<'_>], failure: &Failure) -> Parsed {
    let mut errors = vec![errors::explain(tokens, failure)];
    let Some(head) = head(tokens, &mut errors) else { return Parsed { decl: None, errors } };
    // A broken attribute must not hide an error in what it stands before.
    let start = tokens[length_of_attributes(tokens)].start;
    if failure.offset <= start
        && let Err(failure) = grammar::parse(Rule::piece, piece, Span::new(start, piece.len()))
    {
        errors.push(errors::explain(tokens, &failure));
    }
    let keyword = head.keyword.value;
    let parts = match block_of(keyword) {
        Some(block) => {
            let body = start_of_body(tokens, head.index, block);
            Some(clauses(piece, tokens, body, block, &mut errors))
        }
        // The start of an expression may have another type than the whole.
        None if keyword == Keyword::Let => None,
        None => valid_start(piece, tokens, &head),
    };
    build::from_parts(piece, tokens, head, parts, errors)
}

fn head(tokens: &[Token<'_>], errors: &mut Vec<SyntaxError>) -> Option<Head> {
    let index = build::keyword_index(tokens);
    let word = tokens.get(index).filter(|token| token.kind == Kind::Word)?.text;
    let keyword = Keyword::from_word(word)
        .or_else(|| Keyword::from_word(nearest(word, openers()).filter(|_| !is_reserved(word))?))?;
    Some(Head::new(tokens, index, keyword, errors))
}

/// The parts of the valid declaration that the piece starts with, if it does.
fn valid_start<'a>(piece: &'a str, tokens: &[Token<'_>], head: &Head) -> Option<Vec<Part<'a>>> {
    let first =
        if head.keyword.value == Keyword::Audit { head.index.checked_sub(1)? } else { head.index };
    let nodes =
        grammar::parse(Rule::declaration, piece, Span::new(tokens[first].start, piece.len()));
    Some(build::parts(nodes.ok()?.first()?))
}

/// The index after the opening brace or, if that is missing, of the first clause.
fn start_of_body(tokens: &[Token<'_>], keyword: usize, block: Block) -> usize {
    let found = (keyword + 1..tokens.len()).find_map(|index| match tokens[index] {
        Token { text: "{", .. } => Some(index + 1),
        Token { text, starts_line: true, .. } if block.clauses.contains(&text) => Some(index),
        _ => None,
    });
    found.unwrap_or(tokens.len())
}

fn clauses<'a>(
    piece: &'a str,
    tokens: &[Token<'a>],
    body: usize,
    block: Block,
    errors: &mut Vec<SyntaxError>,
) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let mut start = body;
    while start < tokens.len() && errors.len() < MOST_ERRORS {
        let end = end_of_clause(tokens, start, block);
        let span = tokens[start].span().to(tokens[end - 1].span());
        match grammar::parse(block.part, piece, span) {
            Ok(nodes) => {
                let is_closed = nodes.last().is_some_and(|last| last.rule() == Rule::close_brace);
                parts.extend(nodes.into_iter().map(Part::Parsed));
                let brace = tokens[body - 1];
                if end == tokens.len() && brace.text == "{" && !is_closed {
                    errors.push(errors::unclosed(&brace, &tokens[end - 1]));
                }
            }
            Err(failure) => {
                errors.push(errors::explain(tokens, &failure));
                parts.push(Part::Failed(tokens[start], span));
            }
        }
        start = end;
    }
    parts
}

fn end_of_clause(tokens: &[Token<'_>], start: usize, block: Block) -> usize {
    let mut depth = 0_usize;
    for index in start + 1..tokens.len() {
        let (previous, token) = (&tokens[index - 1], &tokens[index]);
        match previous.text {
            "[" => depth += 1,
            "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        // A lexicon may be long and has few keywords, so each of its entries counts as a clause.
        let ends_entry = previous.text == "," || previous.kind == Kind::Unclosed;
        if block.part == Rule::lexicon_part && depth == 0 && ends_entry
            || block.clauses.contains(&token.text)
                && opens_clause(previous, token, tokens.get(index + 1))
        {
            return index;
        }
    }
    tokens.len()
}

/// Whether a clause's keyword stands as that, and not as a name that is spelled the same.
fn opens_clause(previous: &Token<'_>, word: &Token<'_>, next: Option<&Token<'_>>) -> bool {
    let before_value = next.is_some_and(|next| next.kind == Kind::String || next.is_name());
    if word.starts_line {
        is_reserved(word.text) && next.is_none_or(|next| next.text != ":")
            || previous.ends_operand()
            || before_value
    } else {
        previous.ends_operand()
    }
}
