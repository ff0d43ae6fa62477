//! Hovers over names, keywords, imports and warning codes.

use lsp_types::{Hover, HoverContents, HoverParams};

use super::markdown::{block, code, page};
use super::resolve::{occurrence_at, piece_at, text_at, word_at};
use super::{built_ins, describe, test_hover};
use crate::compiler::{Builtin, Code, Db, File, Target, imports, pieces, symbol};
use crate::lsp::workspace::Workspace;
use crate::pack::types::Type;
use crate::syntax::Span;
use crate::syntax::ast::Keyword;

/// What a hover is about, and its paragraphs.
pub(super) type Found = Option<(Span, Vec<String>)>;

pub(super) fn hover(workspace: &Workspace, params: HoverParams) -> Option<Hover> {
    let (file, offset) = workspace.cursor(&params.text_document_position_params);
    let (span, paragraphs) = [import, name, test_hover::message, word].into_iter().find_map(
        |describe: fn(&dyn Db, File, usize) -> Found| describe(&workspace.db, file, offset),
    )?;
    let range = Some(workspace.lines(file).range(span));
    Some(Hover { contents: HoverContents::Markup(page(paragraphs)), range })
}

fn import(db: &dyn Db, file: File, offset: usize) -> Found {
    let import = imports(db, file).iter().find(|import| import.span.touches(offset))?;
    let declarations = || pieces(db, import.file).iter().filter_map(|piece| piece.decl());
    let pack = declarations().find(|decl| decl.keyword.value == Keyword::Pack);
    let named = declarations().filter(|decl| {
        !matches!(decl.keyword.value, Keyword::Pack | Keyword::Test | Keyword::Extend)
    });
    let public = named.filter_map(|decl| decl.name()).filter(|name| !name.value.starts_with('_'));
    let names: Vec<_> = public.map(|name| code(&name.value)).collect();
    let paragraphs = vec![
        code(&describe::short_name(db, import.file)),
        pack.map(|pack| pack.doc.clone()).unwrap_or_default(),
        if names.is_empty() { String::new() } else { format!("Declares {}.", names.join(", ")) },
    ];
    Some((import.span, paragraphs))
}

fn name(db: &dyn Db, file: File, offset: usize) -> Found {
    let occurrence = occurrence_at(db, file, offset)?;
    let word = text_at(db, file, occurrence.span);
    let typed = |name: &str, value_type: Type| block(&format!("{name}: {}", value_type.name()));
    let paragraphs = match occurrence.target {
        Target::Symbol(id) => describe::paragraphs(db, file, &symbol(db, file, id)),
        Target::Variable { value_type, .. } => vec![typed(word, value_type?)],
        Target::Builtin(Builtin::Input(input)) => {
            vec![typed(input.as_str(), input.value_type()), built_ins::input(input).to_owned()]
        }
        Target::Builtin(Builtin::Member(member)) => {
            vec![
                typed(&format!(".{member}"), member.signature().1),
                built_ins::member(member).to_owned(),
            ]
        }
        Target::Builtin(Builtin::Constant(enumeration)) => {
            let order = if enumeration.is_ordered() { " < " } else { ", " };
            vec![
                typed(word, enumeration),
                format!("One of `{}`.", enumeration.constants().join(order)),
            ]
        }
        Target::Builtin(Builtin::Function) => {
            let function = built_ins::function(word)?;
            vec![
                typed(&format!("{word}{}", function.parameters), function.result),
                function.doc.to_owned(),
            ]
        }
    };
    Some((occurrence.span, paragraphs))
}

/// A keyword, or a code in `@allow`.
fn word(db: &dyn Db, file: File, offset: usize) -> Found {
    let (word, piece) = (word_at(db, file, offset)?, piece_at(db, file, offset)?);
    let decl = piece.decl()?;
    let is_word = |span: Span| span.shifted(piece.offset) == word.span();
    let doc = if is_word(decl.keyword.span) {
        built_ins::declaration(decl.keyword.value)
    } else if decl.allows.iter().any(|code| is_word(code.span)) {
        Code::from_word(word.text)?.page()
    } else {
        built_ins::keyword(word.text)?
    };
    Some((word.span(), vec![doc.to_owned()]))
}
