//! Highlighting that knows what each word is. It covers every token but punctuation, for the editors
//! that have no grammar of their own for policies.

use lsp_types::{
    Position, SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens,
    SemanticTokensLegend, SemanticTokensParams, SemanticTokensRangeParams,
    SemanticTokensRangeResult, SemanticTokensResult,
};

use crate::compiler::{Builtin, Db, File, Occurrence, Role, Target, occurrences, pieces, symbol};
use crate::lsp::workspace::Workspace;
use crate::pack::program::{Domain, SignalType};
use crate::syntax::Span;
use crate::syntax::ast::Keyword;
use crate::syntax::grammar::is_contextual_keyword;
use crate::syntax::lexer::{self, Kind, LINE_BREAKS, Token};
use crate::vocabulary::{CandidateKind, Confidence, ItemKind, words};

words! {
    /// The protocol's token types that are used, in the legend's order.
    enum Class {
        Keyword = "keyword",
        Comment = "comment",
        String = "string",
        Pattern = "regexp",
        Number = "number",
        Operator = "operator",
        Attribute = "decorator",
        Module = "namespace",
        Type = "type",
        Lexicon = "enum",
        Constant = "enumMember",
        Function = "function",
        Signal = "parameter",
        Variable = "variable",
        Member = "property",
    }
}

const MODIFIERS: [&str; 3] = ["declaration", "defaultLibrary", "documentation"];
const DECLARATION: u32 = 1;
const BUILT_IN: u32 = 1 << 1;
const DOCUMENTATION: u32 = 1 << 2;

pub(in crate::lsp) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: Class::WORDS.iter().map(|word| SemanticTokenType::new(word)).collect(),
        token_modifiers: MODIFIERS.map(SemanticTokenModifier::new).to_vec(),
    }
}

pub(super) fn full(
    workspace: &Workspace,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let file = workspace.file(&params.text_document.uri);
    Some(encode(workspace, file, Span::new(0, usize::MAX)).into())
}

pub(super) fn range(
    workspace: &Workspace,
    params: SemanticTokensRangeParams,
) -> Option<SemanticTokensRangeResult> {
    let file = workspace.file(&params.text_document.uri);
    Some(encode(workspace, file, workspace.lines(file).span(params.range)).into())
}

fn encode(workspace: &Workspace, file: File, wanted: Span) -> SemanticTokens {
    let (lines, text) = (workspace.lines(file), file.text(&workspace.db));
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (span, class, modifiers) in classify(&workspace.db, file, wanted) {
        // Not every client takes a token of several lines.
        let mut offset = span.start;
        for line in text[span.range()].split(LINE_BREAKS) {
            let range = lines.range(Span::new(offset, offset + line.len()));
            offset += line.len() + 1;
            if line.is_empty() {
                continue;
            }
            let delta_line = range.start.line - last.line;
            data.push(SemanticToken {
                delta_line,
                delta_start: range.start.character
                    - if delta_line == 0 { last.character } else { 0 },
                length: range.end.character - range.start.character,
                token_type: class as u32,
                token_modifiers_bitset: modifiers,
            });
            last = range.start;
        }
    }
    SemanticTokens { result_id: None, data }
}

fn classify(db: &dyn Db, file: File, wanted: Span) -> Vec<(Span, Class, u32)> {
    let overlaps = |span: Span| span.start < wanted.end && wanted.start < span.end;
    let mut known = occurrences(db, file).iter().peekable();
    let mut classified = Vec::new();
    for piece in pieces(db, file)
        .iter()
        .filter(|it| overlaps(Span::new(0, it.text.len()).shifted(it.offset)))
    {
        let is_import = piece.decl().is_some_and(|decl| decl.keyword.value == Keyword::Import);
        let mut previous = "";
        for token in lexer::tokens(&piece.text) {
            let span = token.span().shifted(piece.offset);
            while known.next_if(|occurrence| occurrence.span.end <= span.start).is_some() {}
            let class = match known.peek() {
                Some(it) if token.kind == Kind::Word && it.span.start <= span.start => {
                    Some(of_occurrence(db, file, it))
                }
                _ if piece.decl().is_some_and(|decl| {
                    decl.allows.iter().any(|code| code.span == token.span())
                }) =>
                {
                    Some((Class::Attribute, 0))
                }
                _ if token.kind == Kind::Word && previous == "." && is_import => {
                    Some((Class::Module, 0))
                }
                _ => of_token(&token, previous),
            };
            classified.extend(
                class.filter(|_| overlaps(span)).map(|(class, modifiers)| (span, class, modifiers)),
            );
            previous = if token.is_trivia() { previous } else { token.text };
        }
    }
    classified
}

fn of_occurrence(db: &dyn Db, file: File, occurrence: &Occurrence) -> (Class, u32) {
    let (class, is_built_in) = match occurrence.target {
        Target::Symbol(id) => {
            let symbol = symbol(db, file, id);
            let class = match symbol.keyword {
                Keyword::Lexicon | Keyword::Concept => Class::Lexicon,
                Keyword::Signal => Class::Signal,
                Keyword::Let => Class::Variable,
                _ => Class::Function,
            };
            (class, symbol.place.file.std_path(db).is_some())
        }
        Target::Variable { .. } => (Class::Variable, false),
        Target::Builtin(Builtin::Input(_)) => (Class::Variable, true),
        Target::Builtin(Builtin::Member(_)) => (Class::Member, true),
        Target::Builtin(Builtin::Constant(_)) => (Class::Constant, true),
        Target::Builtin(Builtin::Function) => (Class::Function, true),
    };
    let declares = if occurrence.role == Role::Declaration { DECLARATION } else { 0 };
    (class, declares | if is_built_in { BUILT_IN } else { 0 })
}

/// A token that refers to nothing, after the token `previous`.
fn of_token(token: &Token<'_>, previous: &str) -> Option<(Class, u32)> {
    let is_constant = || {
        let sets = [Domain::WORDS, CandidateKind::WORDS, ItemKind::WORDS, Confidence::WORDS];
        sets.iter().any(|set| set.contains(&token.text))
    };
    let class = match token.kind {
        Kind::Doc => return Some((Class::Comment, DOCUMENTATION)),
        Kind::Comment => Class::Comment,
        Kind::String | Kind::Unclosed => Class::String,
        Kind::Pattern => Class::Pattern,
        Kind::Number => Class::Number,
        Kind::Attribute => Class::Attribute,
        Kind::Symbol if !"{}[]().,:".contains(token.text) => Class::Operator,
        Kind::Word if matches!(previous, "pack" | "import") => Class::Module,
        Kind::Word if previous == "." => Class::Member,
        Kind::Word if previous == "tool" => Class::Function,
        Kind::Word if previous == ":" && SignalType::WORDS.contains(&token.text) => Class::Type,
        Kind::Word if is_constant() => Class::Constant,
        Kind::Word if !token.is_name() || is_contextual_keyword(token.text) => Class::Keyword,
        _ => return None,
    };
    Some((class, 0))
}
