//! Every declaration of a policy and its imports, in one list.

use super::modules::{ModuleId, Modules, ROOT};
use crate::compiler::parse::pieces::{Piece, pieces};
use crate::compiler::report::diagnostic::{Code, Place};
use crate::compiler::source::db::{Db, File};
use crate::syntax::Span;
use crate::syntax::ast::{Decl, DeclKind, Keyword};

/// A position in the list of declarations, which is in order.
pub(crate) type DeclId = usize;

/// A declaration, and where it is.
pub(crate) struct Declaration {
    pub(crate) module: ModuleId,
    pub(crate) file: File,
    pub(crate) piece: Piece,
}

/// Names in different spaces never clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// Signals, `let`s, lexicons and concepts.
    Value,
    /// The IDs of rules, guards and redactions.
    Rule,
}

/// All that counts in the pack: an imported file's `pack` and tests don't.
pub(crate) fn declarations(db: &dyn Db, modules: &Modules) -> Vec<Declaration> {
    let mut list = Vec::new();
    for (module, file) in modules.list.iter().map(|module| module.file).enumerate() {
        let counts = |decl: &Decl| {
            module == ROOT || !matches!(decl.keyword.value, Keyword::Pack | Keyword::Test)
        };
        let kept = pieces(db, file).iter().filter(|piece| piece.decl().is_some_and(counts));
        list.extend(kept.map(|piece| Declaration { module, file, piece: piece.clone() }));
    }
    list
}

pub(crate) fn space_of(keyword: Keyword) -> Option<Space> {
    use Keyword::*;
    match keyword {
        Signal | Let | Lexicon | Concept => Some(Space::Value),
        Commitment | Boundary | Guard | Redact | Extract | Downgrade | Drop | Promote
        | Withhold | Expire | Attribute | Paraphrase => Some(Space::Rule),
        _ => None,
    }
}

impl Declaration {
    pub(crate) fn ast(&self) -> &Decl {
        self.piece.decl().expect("only pieces with a declaration are listed")
    }

    pub(crate) fn keyword(&self) -> Keyword {
        self.ast().keyword.value
    }

    /// The name that it declares or extends; empty without one.
    pub(crate) fn name(&self) -> &str {
        self.ast().name().map_or("", |name| &name.value)
    }

    /// The space that it declares a name in.
    pub(crate) fn space(&self) -> Option<Space> {
        self.ast().name().and(space_of(self.keyword()))
    }

    /// What messages call it.
    pub(crate) fn noun(&self) -> String {
        use Keyword::*;
        match self.keyword() {
            keyword @ (Signal | Lexicon | Concept | Commitment | Boundary | Guard | Test) => {
                keyword.to_string()
            }
            keyword if self.is_memory_rule() => format!("`{keyword}` rule"),
            keyword => format!("`{keyword}`"),
        }
    }

    pub(crate) fn is_private(&self) -> bool {
        self.name().starts_with('_')
    }

    pub(crate) fn is_override(&self) -> bool {
        self.ast().overrides.is_some()
    }

    pub(crate) fn is_reply_rule(&self) -> bool {
        matches!(self.keyword(), Keyword::Commitment | Keyword::Boundary)
    }

    /// Whether it is a rule for replies or a guard, which hosts know by its ID.
    pub(crate) fn has_verdicts(&self) -> bool {
        self.is_reply_rule() || self.keyword() == Keyword::Guard
    }

    pub(crate) fn is_memory_rule(&self) -> bool {
        use Keyword::*;
        matches!(self.keyword(), Extract | Downgrade | Drop | Promote | Withhold)
    }

    /// Whether it is a rule for memory, or says how items last and compare.
    pub(crate) fn is_about_memory(&self) -> bool {
        use Keyword::*;
        self.is_memory_rule() || matches!(self.keyword(), Expire | Attribute | Paraphrase)
    }

    /// Whether it is known to have no `require`.
    pub(crate) fn lacks_require(&self) -> bool {
        let decl = self.ast();
        !decl.broken && matches!(&decl.kind, DeclKind::Rule(rule) if rule.require.is_none())
    }

    pub(crate) fn allows(&self, code: Code) -> bool {
        self.ast().allows.iter().any(|allowed| allowed.value == code.as_str())
    }

    /// The place of one of its spans.
    pub(crate) fn place(&self, span: Span) -> Place {
        Place { file: self.file, span: span.shifted(self.piece.offset) }
    }

    /// Its name, or without one its keyword.
    pub(crate) fn name_place(&self) -> Place {
        let decl = self.ast();
        self.place(decl.name().map_or(decl.keyword.span, |name| name.span))
    }

    /// The empty place just before its keyword.
    pub(crate) fn before_keyword(&self) -> Place {
        let start = self.ast().keyword.span.start;
        self.place(Span::new(start, start))
    }

    /// What to delete to be rid of it: with its documentation, and its line if that is left empty.
    pub(crate) fn removal(&self) -> Place {
        let span = self.ast().full_span;
        let rest = &self.piece.text[span.end..];
        let after_spaces = rest.trim_start_matches([' ', '\t']);
        let after_line = ["\r\n", "\n"].iter().find_map(|end| after_spaces.strip_prefix(end));
        let end = span.end + rest.len() - after_line.unwrap_or(after_spaces).len();
        self.place(Span::new(span.start, end))
    }
}
