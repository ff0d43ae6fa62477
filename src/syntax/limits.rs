//! The limits on a policy's size and nesting, checked before anything recurses.

use super::lexer::Token;
use super::{Span, SyntaxError};
use crate::pack::expr::MAX_NESTING;

/// The most bytes that a policy file may have.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;

/// Nesting that any thread's stack has room for.
const SHALLOW: usize = 16;

/// The error for a file of `bytes` bytes, if that is too many. Such a file should not be parsed.
pub(crate) fn oversized(bytes: usize) -> Option<SyntaxError> {
    (bytes > MAX_FILE_BYTES).then(|| {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        SyntaxError::new(Span::default(), message, "too large")
            .help("split it into several files, and `import` them")
    })
}

pub(super) fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("nesting is deeper than the limit of {MAX_NESTING}"), "too deep")
        .help("simplify this; each bracket, quantifier and operator but `and` and `or` is a level")
}

/// How deep the parser would recurse: brackets, and quantifiers, whose bodies have no closing token.
/// An error is the token that passes the limit.
pub(super) fn nesting(tokens: &[Token<'_>]) -> Result<usize, Span> {
    let mut inside_brackets = Vec::new();
    let (mut depth, mut deepest) = (0, 0);
    let mut previous = "";
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "any" | "all" | "first" if previous == "." => {}
            "(" | "[" => {
                depth += 1;
                inside_brackets.push(depth);
            }
            ")" | "]" => depth = inside_brackets.pop().map_or(depth, |inside| inside - 1),
            "any" | "all" | "first" => depth += 1,
            "last"
                if previous != "."
                    && tokens.get(index + 2).is_some_and(|it| it.text == "in")
                    && tokens[index + 1].is_name() =>
            {
                depth += 1
            }
            "," | "needs" | "when" | "require" => depth = *inside_brackets.last().unwrap_or(&0),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(token.span());
        }
        deepest = deepest.max(depth);
        previous = token.text;
    }
    Ok(deepest)
}

/// Runs `work`, which recurses `nesting` levels deep, on a stack that has room for it.
pub(super) fn with_stack_for<T: Send>(nesting: usize, work: impl Fn() -> T + Sync) -> T {
    if nesting <= SHALLOW {
        return work();
    }
    // Without a thread, pest gives up by itself when the stack runs low.
    crate::support::on_deep_stack(&work).unwrap_or_else(|_| work())
}
