//! Completion: finds the place of the cursor, and lists what fits there, the likeliest kind first.

mod context;
mod paths;
mod snippets;
mod tools;
mod values;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, Documentation,
    InsertTextFormat, TextEdit,
};

use super::resolve::piece_at;
use super::{built_ins, describe, markdown};
use crate::compiler::{Code, Db, File, Severity, Symbol, pieces, std_modules, tools_of, visible};
use crate::lsp::workspace::Workspace;
use crate::syntax::Span;
use crate::syntax::ast::Keyword;
use crate::syntax::lexer::{self, BOM, Kind, LINE_BREAKS, Token, line_ending};
use context::Want;

pub(super) fn complete(
    workspace: &Workspace,
    params: CompletionParams,
) -> Option<CompletionResponse> {
    let db = &workspace.db;
    let (file, cursor) = workspace.cursor(&params.text_document_position);
    let typed = token_before(db, file, cursor);
    let text = file.text(db);
    let (start, mut items) = match typed {
        Some(token) if is_inside_text(&token, cursor) => {
            let ending = match &tokens_before(db, file, token.start)[..] {
                [Token { text: "import", .. }] => ".policy",
                [Token { text: "tools", .. }] => ".json",
                _ => return None,
            };
            let written =
                text.get(token.start + 1..cursor).filter(|_| token.text.starts_with('"'))?;
            let (folder, name) = written.rsplit_once('/').unwrap_or(("", written));
            (cursor - name.len(), paths::beside(db, file, folder, ending))
        }
        // Only a path is continued after a slash.
        Some(Token { text: "/", .. }) => return None,
        _ => {
            let start =
                typed.filter(|token| token.kind == Kind::Word).map_or(cursor, |word| word.start);
            let starts_line =
                (text[..start].trim_start_matches(BOM).trim_end_matches([' ', '\t']).chars())
                    .next_back()
                    .is_none_or(|last| LINE_BREAKS.contains(&last));
            let tokens = tokens_before(db, file, start);
            let wants = context::wanted(&tokens, starts_line);
            (start, ranked(wants.into_iter().map(|want| items(workspace, file, &tokens, want))))
        }
    };
    let range = workspace.lines(file).range(Span::new(start, cursor));
    for item in &mut items {
        let text = item.insert_text.clone().unwrap_or_else(|| item.label.clone());
        item.text_edit = Some(TextEdit::new(range, text).into());
    }
    Some(items.into())
}

/// The token that has the character before the cursor, with its start in the file.
fn token_before(db: &dyn Db, file: File, cursor: usize) -> Option<Token<'_>> {
    let piece = piece_at(db, file, cursor.checked_sub(1)?)?;
    let mut tokens =
        lexer::tokens(&piece.text).map(|it| Token { start: it.start + piece.offset, ..it });
    tokens.find(|token| token.end() >= cursor)
}

fn is_inside_text(token: &Token<'_>, cursor: usize) -> bool {
    match token.kind {
        Kind::String | Kind::Pattern | Kind::Misquoted => cursor < token.end(),
        Kind::Comment | Kind::Doc | Kind::ForeignComment | Kind::Unclosed | Kind::Number => true,
        _ => false,
    }
}

/// The tokens before `offset` of the nearest piece that has any.
fn tokens_before(db: &dyn Db, file: File, offset: usize) -> Vec<Token<'_>> {
    let earlier = pieces(db, file).iter().rev().filter(|piece| piece.offset < offset);
    let mut runs = earlier.map(|piece| {
        lexer::significant(&piece.text[..piece.text.len().min(offset - piece.offset)])
    });
    runs.find(|tokens| !tokens.is_empty()).unwrap_or_default()
}

/// Keeps the order in editors, which sort by `sort_text`.
fn ranked(groups: impl Iterator<Item = Vec<CompletionItem>>) -> Vec<CompletionItem> {
    let numbered = groups.flatten().enumerate();
    numbered
        .map(|(rank, item)| CompletionItem { sort_text: Some(format!("{rank:05}")), ..item })
        .collect()
}

fn items(
    workspace: &Workspace,
    file: File,
    tokens: &[Token<'_>],
    want: Want<'_, '_>,
) -> Vec<CompletionItem> {
    let db = &workspace.db;
    let named = |keywords: &[Keyword], is_wanted: &dyn Fn(&Symbol<'_>) -> bool| -> Vec<_> {
        let symbols = visible(db, file)
            .into_iter()
            .filter(|it| keywords.contains(&it.keyword) && is_wanted(it));
        symbols.map(|symbol| of_symbol(&symbol)).collect()
    };
    match want {
        Want::Declaration { overriding } => declarations(overriding, workspace.client.snippets),
        Want::Keywords(words) => words.iter().map(|word| keyword(word)).collect(),
        Want::Constants(words) => {
            words.iter().map(|word| item(word, CompletionItemKind::ENUM_MEMBER, "", "")).collect()
        }
        Want::Names([Keyword::Lexicon]) => {
            [named(&[Keyword::Lexicon], &|_| true), importable_lexicons(workspace, file)].concat()
        }
        Want::Names(keywords) => named(keywords, &|_| true),
        Want::Imported(keywords) => {
            named(keywords, &|it| it.declarations.iter().any(|it| it.file != file))
        }
        Want::Modules { qualified } => {
            let prefix = if qualified { "std." } else { "" };
            std_modules()
                .map(|name| item(&format!("{prefix}{name}"), CompletionItemKind::MODULE, "", ""))
                .collect()
        }
        Want::Warnings => {
            let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning);
            warnings
                .map(|code| item(code.as_str(), CompletionItemKind::CONSTANT, "", code.summary()))
                .collect()
        }
        Want::Value(scope, before) => values::operands(&visible(db, file), scope, before),
        Want::Member(before) => [
            tools::arguments(&tools_of(db, file), tokens, before),
            values::members(&visible(db, file), before),
        ]
        .concat(),
        Want::Tools => tools::names(&tools_of(db, file)),
    }
}

fn item(label: &str, kind: CompletionItemKind, detail: &str, doc: &str) -> CompletionItem {
    CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        detail: (!detail.is_empty()).then(|| detail.to_owned()),
        documentation: (!doc.is_empty())
            .then(|| Documentation::MarkupContent(markdown::page([doc.to_owned()]))),
        ..Default::default()
    }
}

fn keyword(words: &str) -> CompletionItem {
    let doc = words.split(' ').next().and_then(built_ins::keyword);
    item(words, CompletionItemKind::KEYWORD, "", doc.unwrap_or(""))
}

fn of_symbol(symbol: &Symbol<'_>) -> CompletionItem {
    let kind = match symbol.keyword {
        Keyword::Lexicon | Keyword::Concept => CompletionItemKind::ENUM,
        Keyword::Signal | Keyword::Let => CompletionItemKind::VARIABLE,
        _ => CompletionItemKind::FUNCTION,
    };
    item(symbol.name, kind, &describe::signature(symbol), symbol.doc)
}

fn declarations(overriding: bool, as_snippets: bool) -> Vec<CompletionItem> {
    let fits = |keyword: &&Keyword| {
        if overriding { keyword.can_override() } else { **keyword != Keyword::Audit }
    };
    let declaration = |&keyword: &Keyword| {
        let plain = item(
            keyword.as_str(),
            CompletionItemKind::KEYWORD,
            "",
            built_ins::declaration(keyword),
        );
        if !as_snippets || overriding {
            return plain;
        }
        CompletionItem {
            kind: Some(CompletionItemKind::SNIPPET),
            insert_text: Some(snippets::outline(keyword).to_owned()),
            insert_text_format: Some(InsertTextFormat::SNIPPET),
            ..plain
        }
    };
    let prefix = (!overriding).then(|| keyword("override"));
    Keyword::ALL.iter().filter(fits).map(declaration).chain(prefix).collect()
}

/// The lexicons of `std.english`, if the file lacks that import, each with the edit that adds it.
fn importable_lexicons(workspace: &Workspace, file: File) -> Vec<CompletionItem> {
    let db = &workspace.db;
    let Some(english) = db.std_file("english") else { return Vec::new() };
    if crate::compiler::dependencies(db, file).contains(&english) {
        return Vec::new();
    }
    let (text, ending) = (file.text(db), line_ending(file.text(db)));
    let heading = pieces(db, file).iter().map_while(|piece| {
        let decl = piece
            .decl()
            .filter(|it| matches!(it.keyword.value, Keyword::Pack | Keyword::Import))?;
        Some((piece.offset + piece.text.trim_end().len(), decl.keyword.value))
    });
    let (at, import) = match heading.last() {
        Some((end, Keyword::Import)) => (end, "\nimport std.english"),
        Some((end, _)) => (end, "\n\nimport std.english"),
        None => (text.len() - text.trim_start_matches(BOM).len(), "import std.english\n\n"),
    };
    let edit =
        TextEdit::new(workspace.lines(file).range(Span::new(at, at)), import.replace('\n', ending));
    let taken = visible(db, file);
    let is_free =
        |it: &Symbol<'_>| !it.name.starts_with('_') && taken.iter().all(|own| own.name != it.name);
    let importing = |symbol: Symbol<'_>| CompletionItem {
        detail: Some(format!("{} (imports std.english)", describe::signature(&symbol))),
        additional_text_edits: Some(vec![edit.clone()]),
        ..of_symbol(&symbol)
    };
    visible(db, english).into_iter().filter(is_free).map(importing).collect()
}
