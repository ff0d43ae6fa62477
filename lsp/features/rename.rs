//! Renaming, which is refused with the reason whenever it could change what a policy means.

use std::collections::HashSet;

use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit};

use super::resolve::{Usage, in_file, occurrence_at, piece_at, text_at, usage};
use crate::compiler::{
    Db, File, Occurrence, Place, Symbol, Target, occurrences, pieces, symbol, visible,
};
use crate::lsp::workspace::Workspace;
use crate::syntax::ast::Keyword;
use crate::syntax::grammar::{is_name, is_reserved};
use crate::syntax::{Span, lexer};

pub(super) fn prepare(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>, String> {
    let (file, offset) = workspace.cursor(&params);
    let found = renameable(&workspace.db, file, offset)?;
    Ok(found.map(|found| PrepareRenameResponse::Range(workspace.lines(file).range(found.span))))
}

pub(super) fn rename(
    workspace: &Workspace,
    params: RenameParams,
) -> Result<Option<WorkspaceEdit>, String> {
    let (db, new) = (&workspace.db, params.new_name.as_str());
    let (file, offset) = workspace.cursor(&params.text_document_position);
    let Some(found) = renameable(db, file, offset)? else { return Ok(None) };
    if is_reserved(new) {
        return Err(format!("`{new}` is a reserved word"));
    } else if !is_name(new) {
        return Err(format!(
            "`{new}` is not a name: use ASCII letters, digits and `_`, and no digit first"
        ));
    } else if new == text_at(db, file, found.span) {
        return Ok(Some(WorkspaceEdit::default()));
    }
    let places: Vec<Place> = match found.target {
        Target::Symbol(id) => {
            let (symbol, usage) = (symbol(db, file, id), usage(workspace, file, id));
            check_clashes(db, &symbol, &usage, new)?;
            check_unparsed_uses(db, symbol.name, &usage)?;
            usage.occurrences.into_iter().map(|(place, _)| place).collect()
        }
        variable => {
            if visible(db, file).iter().any(|other| other.name == new && is_value(other)) {
                return Err(format!("`{new}` is already declared"));
            }
            in_file(db, file, variable).map(|it| Place { file, span: it.span }).collect()
        }
    };
    check_captures(db, &places, new)?;
    let edit = workspace.locator().edit(places.into_iter().map(|place| (place, new.to_owned())));
    edit.map(Some).ok_or_else(|| "the standard library uses this name".to_owned())
}

fn renameable(db: &dyn Db, file: File, offset: usize) -> Result<Option<Occurrence>, String> {
    let Some(found) = occurrence_at(db, file, offset) else { return Ok(None) };
    let name = text_at(db, file, found.span);
    let declared_in = match found.target {
        Target::Builtin(_) => return Err(format!("`{name}` is built in")),
        Target::Symbol(id) => {
            symbol(db, file, id).declarations.iter().map(|place| place.file).collect()
        }
        Target::Variable { .. } => vec![file],
    };
    match declared_in.into_iter().find(|file| file.std_path(db).is_some()) {
        Some(module) => {
            Err(format!("`{name}` belongs to `{}`, which is built in", module.name(db)))
        }
        None => Ok(Some(found)),
    }
}

/// Values and rules have separate names.
fn is_value(symbol: &Symbol<'_>) -> bool {
    matches!(symbol.keyword, Keyword::Signal | Keyword::Let | Keyword::Lexicon | Keyword::Concept)
}

fn check_clashes(
    db: &dyn Db,
    renamed: &Symbol<'_>,
    usage: &Usage,
    new: &str,
) -> Result<(), String> {
    if new.starts_with('_') {
        let mut files = usage.occurrences.iter().map(|(place, _)| place.file);
        if let Some(other) = files.find(|file| *file != renamed.place.file) {
            return Err(format!("`{new}` would be private, and `{}` uses it", other.name(db)));
        }
    }
    let mut others = usage.files.iter().flat_map(|file| visible(db, *file));
    match others.find(|other| other.name == new && is_value(other) == is_value(renamed)) {
        Some(other) => {
            Err(format!("`{new}` is already declared in `{}`", other.place.file.name(db)))
        }
        None => Ok(()),
    }
}

/// A use in a clause that does not parse would be left behind.
fn check_unparsed_uses(db: &dyn Db, name: &str, usage: &Usage) -> Result<(), String> {
    for &file in &usage.files {
        let is_known =
            |span: Span| occurrences(db, file).binary_search_by_key(&span, |it| it.span).is_ok();
        for piece in pieces(db, file).iter().filter(|piece| !piece.parsed.errors.is_empty()) {
            let mut words = lexer::tokens(&piece.text).filter(|token| token.text == name);
            if words.any(|word| !is_known(word.span().shifted(piece.offset))) {
                return Err(format!(
                    "`{name}` is used beside a syntax error in `{}`; mend that first",
                    file.name(db)
                ));
            }
        }
    }
    Ok(())
}

/// A quantifier's variable of that name, in the same declaration, would take the uses over.
fn check_captures(db: &dyn Db, places: &[Place], new: &str) -> Result<(), String> {
    let declaration =
        |file, span: Span| (file, piece_at(db, file, span.start).map(|piece| piece.offset));
    let edited: HashSet<_> =
        places.iter().map(|place| declaration(place.file, place.span)).collect();
    let files: HashSet<File> = places.iter().map(|place| place.file).collect();
    let captures = |file: File| {
        let mut variables =
            occurrences(db, file).iter().filter(|it| matches!(it.target, Target::Variable { .. }));
        variables.any(|it| {
            text_at(db, file, it.span) == new && edited.contains(&declaration(file, it.span))
        })
    };
    match files.into_iter().any(captures) {
        true => Err(format!("`{new}` is already a quantifier's variable where this is used")),
        false => Ok(()),
    }
}
