//! The symbols of a document, and of the whole workspace.
#![expect(deprecated, reason = "the protocol's structs have a deprecated field and no default")]

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, SymbolInformation, SymbolKind,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};

use crate::compiler::{File, Place, pieces};
use crate::lsp::workspace::Workspace;
use crate::syntax::Span;
use crate::syntax::ast::{Decl, DeclKind, Keyword};

/// The most that a search of the workspace returns; typing more narrows it.
const MOST_FOUND: usize = 500;

struct Heading {
    name: String,
    keyword: Keyword,
    whole: Span,
    focus: Span,
}

pub(super) fn of_document(
    workspace: &Workspace,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let file = workspace.file(&params.text_document.uri);
    let headings = headings(workspace, file);
    if !workspace.client.nested_symbols {
        return Some(flat(workspace, headings.map(|heading| (file, heading))).into());
    }
    let lines = workspace.lines(file);
    let symbols = headings.map(|heading| DocumentSymbol {
        name: heading.name,
        detail: Some(heading.keyword.to_string()),
        kind: kind(heading.keyword),
        tags: None,
        deprecated: None,
        range: lines.range(heading.whole),
        selection_range: lines.range(heading.focus),
        children: None,
    });
    Some(DocumentSymbolResponse::Nested(symbols.collect()))
}

pub(super) fn of_workspace(
    workspace: &Workspace,
    params: WorkspaceSymbolParams,
) -> Option<WorkspaceSymbolResponse> {
    let query = params.query.to_lowercase();
    let fits = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let own =
        workspace.all_files().into_iter().filter(|file| file.std_path(&workspace.db).is_none());
    let all = own.flat_map(|file| headings(workspace, file).map(move |heading| (file, heading)));
    let found = all.filter(|(_, heading)| fits(&heading.name)).take(MOST_FOUND);
    Some(WorkspaceSymbolResponse::Flat(flat(workspace, found)))
}

fn flat(
    workspace: &Workspace,
    headings: impl Iterator<Item = (File, Heading)>,
) -> Vec<SymbolInformation> {
    let mut locator = workspace.locator();
    let symbols = headings.filter_map(|(file, heading)| {
        Some(SymbolInformation {
            name: heading.name,
            kind: kind(heading.keyword),
            tags: None,
            deprecated: None,
            location: locator.location(Place { file, span: heading.whole })?,
            container_name: None,
        })
    });
    symbols.collect()
}

fn headings(workspace: &Workspace, file: File) -> impl Iterator<Item = Heading> {
    pieces(&workspace.db, file).iter().filter_map(|piece| {
        let decl = piece.decl().filter(|decl| decl.keyword.value != Keyword::Import)?;
        Some(Heading {
            name: title(decl),
            keyword: decl.keyword.value,
            whole: decl.full_span.shifted(piece.offset),
            focus: decl.name().map_or(decl.keyword.span, |name| name.span).shifted(piece.offset),
        })
    })
}

/// Never blank, which editors reject.
fn title(decl: &Decl) -> String {
    match (&decl.kind, decl.name()) {
        (DeclKind::Remediation(remediation), _) => {
            let ids: Vec<_> = remediation.ids.iter().map(|id| id.value.as_str()).collect();
            format!("{} {}", decl.keyword.value, ids.join(", "))
        }
        (_, Some(name)) if !name.value.trim().is_empty() => name.value.clone(),
        _ => decl.keyword.value.to_string(),
    }
}

fn kind(keyword: Keyword) -> SymbolKind {
    use Keyword::*;
    match keyword {
        Pack | Import | Tools => SymbolKind::PACKAGE,
        Signal => SymbolKind::VARIABLE,
        Let => SymbolKind::CONSTANT,
        Lexicon | Extend | Concept => SymbolKind::ENUM,
        Commitment | Boundary | Guard | Extract | Downgrade | Drop | Promote | Withhold => {
            SymbolKind::FUNCTION
        }
        Refuse | Hedge | Append | Audit | Redact | Deny | Ask => SymbolKind::EVENT,
        Expire | Attribute | Paraphrase => SymbolKind::PROPERTY,
        Surface | Reconcile | Models => SymbolKind::OBJECT,
        Test => SymbolKind::METHOD,
    }
}
