//! Cuts a file at its declarations, so that each is parsed, and fails, on its own.
//!
//! A valid file is cut exactly at its declarations, whatever its layout. Layout only decides the
//! doubtful cases of a broken one, such as a keyword used as a name.

use super::Span;
use super::ast::Keyword;
use super::grammar::{block_of, is_keyword, openers};
use super::lexer::{self, Kind, LINE_BREAKS, Token};
use crate::support::suggest::nearest;

/// Cuts a file into pieces that cover it, each with at most one declaration.
pub(crate) fn pieces(text: &str) -> Vec<Span> {
    let tokens = lexer::significant(text);
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut index = 0;
    while index < tokens.len() {
        index += length_of_piece(text, &tokens[index..]);
        if index < tokens.len() {
            let end = end_of_piece(text, tokens[index - 1].end(), tokens[index].start);
            pieces.push(Span::new(start, end));
            start = end;
        }
    }
    pieces.push(Span::new(start, text.len()));
    pieces
}

/// How many of `tokens`, at least one, belong with the first.
fn length_of_piece(text: &str, tokens: &[Token<'_>]) -> usize {
    let first = length_of_attributes(tokens);
    let keyword = first + usize::from(tokens.get(first).is_some_and(|it| it.text == "override"));
    let mut depth = 0_usize;
    for index in first..tokens.len() {
        // The word after a declaration's keyword is its name, even if it could be a keyword too.
        let is_name = index == keyword + 1
            && tokens[index].is_name()
            && tokens[keyword].is_name()
            && is_opener(&tokens[keyword]);
        if index > first
            && !is_name
            && opens_declaration(text, &tokens[index - 1], &tokens[index..], depth)
        {
            return index;
        }
        match tokens[index].text {
            "{" => depth += 1,
            "}" if depth == 1 => return index + 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    tokens.len()
}

/// How many tokens stand before the declaration proper: its attributes, broken ones included.
pub(crate) fn length_of_attributes(tokens: &[Token<'_>]) -> usize {
    let mut index = 0;
    while tokens.get(index).is_some_and(|token| token.kind == Kind::Attribute) {
        index += 1;
        while let Some(token) = tokens.get(index) {
            if token.kind == Kind::Attribute || is_opener(token) {
                break;
            }
            index += 1;
            if token.text == ")" {
                break;
            }
        }
    }
    index
}

fn is_opener(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && openers().any(|word| word == token.text)
}

/// Whether a declaration starts at `rest[0]`, which is `depth` braces deep.
fn opens_declaration(text: &str, previous: &Token<'_>, rest: &[Token<'_>], depth: usize) -> bool {
    let (token, next) = (&rest[0], rest.get(1));
    let at_margin = text[..token.start].ends_with(LINE_BREAKS);
    if token.kind == Kind::Attribute {
        return token.text == "@allow" || at_margin;
    }
    if !is_opener(token) {
        return token.starts_line && depth == 0 && is_misspelt_opener(previous, token, next);
    }
    if !is_keyword(token.text) {
        return opens_contextually(previous, rest, depth, at_margin);
    }
    let continues = match previous.text {
        "expect" => is_expectation(rest),
        "extend" => token.text == "lexicon",
        "override" => Keyword::from_word(token.text).is_some_and(Keyword::can_override),
        _ => false,
    };
    let stands_as_name = !token.starts_line
        && (is_opener(previous) && is_keyword(previous.text)
            || matches!(previous.text, "." | "tool" | "expect")
            || depth > 0 && previous.text == "call");
    !continues
        && !stands_as_name
        && (at_margin || token.starts_line && depth == 0 || fits_after(token.text, next))
}

/// Whether a word that could also be a name opens a declaration. It does only where no name could
/// stand, so no valid file is cut anywhere else.
fn opens_contextually(
    previous: &Token<'_>,
    rest: &[Token<'_>],
    depth: usize,
    at_margin: bool,
) -> bool {
    let follows_declaration = match previous.text {
        "soft" | "strong" => true,
        "audit" => at_margin,
        _ => previous.ends_operand(),
    };
    let opens_block = rest.get(2).is_some_and(|token| token.text == "{")
        || rest[0].text == "guard" && rest.get(2).is_some_and(|token| token.text == "on");
    fits_after(rest[0].text, rest.get(1))
        && previous.text != "override"
        && (depth == 0 && follows_declaration || at_margin && opens_block)
}

/// Whether the keyword that `rest` starts with reads as what a test expects.
fn is_expectation(rest: &[Token<'_>]) -> bool {
    let steps = block_of(Keyword::Test).map_or(&[][..], |block| block.clauses);
    let next = rest.get(1);
    match rest[0].text {
        "surface" => next.is_some_and(|next| next.kind == Kind::String || next.text == "has"),
        "hedge" | "refuse" => rest
            .get(1 + usize::from(next.is_some_and(Token::is_name)))
            .is_some_and(|after| after.text == "}" || steps.contains(&after.text)),
        _ => false,
    }
}

/// Whether `next` is what follows `opener` in a declaration.
fn fits_after(opener: &str, next: Option<&Token<'_>>) -> bool {
    next.is_some_and(|next| match opener {
        "surface" | "reconcile" | "models" => next.text == "{",
        "import" => next.text == "std" || next.kind == Kind::String,
        "test" | "tools" => next.kind == Kind::String,
        "extend" => next.text == "lexicon",
        "override" => is_opener(next) || next.text == "audit",
        _ => next.is_name(),
    })
}

fn is_misspelt_opener(previous: &Token<'_>, token: &Token<'_>, next: Option<&Token<'_>>) -> bool {
    token.kind == Kind::Word
        && previous.text != "audit"
        && previous.ends_operand()
        && !is_keyword(token.text)
        && nearest(token.text, openers()).is_some_and(|opener| fits_after(opener, next))
}

/// Where to cut the trivia in `from..to`: after the rest of the line, unless that is documentation.
fn end_of_piece(text: &str, from: usize, to: usize) -> usize {
    let gap = &text[from..to];
    match gap.find(LINE_BREAKS) {
        Some(length) if lexer::tokens(&gap[..length]).all(|token| token.kind != Kind::Doc) => {
            from + length + if gap[length..].starts_with("\r\n") { 2 } else { 1 }
        }
        _ => from,
    }
}
