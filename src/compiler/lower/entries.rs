//! Phrases, patterns, sequences and the names of lexicons.

use super::{Lowering, Meaning, Wanted, described, mismatch};
use crate::compiler::parse::mentions::as_input;
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::compiler::source::db::Db;
use crate::pack::{Entry, Step};
use crate::syntax::Span;
use crate::syntax::ast::{self, EntryKind, ExprKind, PATTERN_PREFIX};
use crate::text::{self, CheckedPattern, TermError};

const SEARCH_BY_VALUE: &str =
    "to look for a value, write `TEXT contains STRING`, or `any x in LIST: TEXT contains x`";

#[salsa::interned]
struct Pattern<'db> {
    #[returns(deref)]
    source: String,
}

/// Compiling a pattern costs far more than the rest of its declaration, so it has its own cache.
#[salsa::tracked]
fn check_pattern<'db>(
    db: &'db dyn Db,
    pattern: Pattern<'db>,
) -> Result<(CheckedPattern, Option<TermError>), TermError> {
    let checked = text::check_pattern(pattern.source(db))?;
    let doubt = text::unmatchable_pattern(&checked);
    Ok((checked, doubt))
}

impl<'a> Lowering<'a> {
    /// Also raises `height` to the levels of lexicons and sequences that are beneath the entries.
    pub(super) fn entries(&mut self, entries: &[ast::Entry], height: &mut usize) -> Vec<Entry> {
        entries.iter().map(|entry| self.entry(entry, height)).collect()
    }

    /// Entries that are not a lexicon's own. Naming a lexicon there is not a level of nesting.
    pub(super) fn inline_entries(&mut self, entries: &[ast::Entry], span: Span) -> Vec<Entry> {
        let mut height = 0;
        let entries = self.entries(entries, &mut height);
        self.check_height(height.saturating_sub(1), span);
        entries
    }

    /// An expression that stands where a lexicon is wanted.
    pub(super) fn as_entries(&mut self, expr: &'a ast::Expr) -> Vec<Entry> {
        match &expr.value {
            ExprKind::String(phrase) => vec![self.phrase(phrase, expr.span)],
            ExprKind::Pattern(pattern) => vec![self.pattern(pattern, expr.span)],
            ExprKind::List(entries) => self.inline_entries(entries, expr.span),
            ExprKind::Name(name) if as_input(expr).is_none() => {
                vec![self.lexicon(name, expr.span, &mut 0)]
            }
            ExprKind::Binary { op, .. } if matches!(op.value, ast::BinaryOp::Arithmetic(_)) => {
                let error = mismatch(expr.span, "expected a lexicon, found arithmetic");
                self.report(
                    error
                        .label("this `+` adds numbers")
                        .help("here a sequence needs brackets: `[\"take\" + doses]`"),
                );
                self.check_loosely(expr);
                Vec::new()
            }
            _ => {
                if let Some(found) = self.expr(expr).value_type {
                    self.not_a_lexicon(expr.span, &described(found), SEARCH_BY_VALUE);
                }
                Vec::new()
            }
        }
    }

    /// Finds the errors inside an expression whose place is in error, so that it may be meant as a
    /// value or as a lexicon.
    pub(super) fn check_loosely(&mut self, expr: &'a ast::Expr) {
        match &expr.value {
            ExprKind::Name(name) if self.bare_word(expr).is_some() => {
                self.resolve(name, expr.span, Wanted::Value(self.scope));
            }
            ExprKind::Pattern(_) | ExprKind::List(_) => drop(self.as_entries(expr)),
            ExprKind::Binary { op, left, right }
                if matches!(op.value, ast::BinaryOp::Arithmetic(_)) =>
            {
                self.check_loosely(left);
                self.check_loosely(right);
            }
            _ => drop(self.expr(expr)),
        }
    }

    fn entry(&mut self, entry: &ast::Entry, height: &mut usize) -> Entry {
        match &entry.value {
            EntryKind::Phrase(phrase) => self.phrase(phrase, entry.span),
            EntryKind::Pattern(pattern) => self.pattern(pattern, entry.span),
            EntryKind::Lexicon(name) => self.lexicon(name, entry.span, height),
            EntryKind::Sequence(steps) => {
                let mut beneath = 0;
                let step = |step: &ast::Step| Step {
                    gap: step.gap,
                    any_of: self.entries(&step.any_of, &mut beneath),
                    optional: step.optional,
                };
                let steps = steps.iter().map(step).collect();
                *height = (beneath + 1).max(*height);
                Entry::Sequence(steps)
            }
        }
    }

    fn lexicon(&mut self, name: &str, span: Span, height: &mut usize) -> Entry {
        if self.variable(name).is_some() {
            self.not_a_lexicon(span, "a variable", SEARCH_BY_VALUE);
            return Entry::Lexicon(String::new());
        }
        match self.resolve(name, span, Wanted::Lexicon) {
            Meaning::Lexicon { stored, height: beneath } => {
                *height = (beneath + 1).max(*height);
                return Entry::Lexicon(stored.to_string());
            }
            Meaning::Unknown | Meaning::Undeclared => {}
            found @ Meaning::Signal(_) => {
                self.not_a_lexicon(span, &found.described(), SEARCH_BY_VALUE)
            }
            Meaning::Concept { .. } => self.stray_concept(name, span),
            found @ Meaning::Let { .. } => {
                let help = format!("phrases to look for are declared as `lexicon {name} {{ … }}`");
                self.not_a_lexicon(span, &found.described(), &help);
            }
        }
        Entry::Lexicon(String::new())
    }

    fn not_a_lexicon(&mut self, span: Span, found: &str, help: &str) {
        let error = mismatch(span, format!("expected a lexicon, found {found}"));
        self.report(error.label("not a lexicon, a phrase or a pattern").help(help));
    }

    fn phrase(&mut self, phrase: &str, span: Span) -> Entry {
        if let Err(error) = text::check_phrase(phrase) {
            self.bad_term(Code::BadPattern, &error, span, "in this phrase");
        } else if let Some(doubt) = text::unmatchable_phrase(phrase) {
            self.bad_term(Code::Unmatchable, &doubt, span, "in this phrase");
        }
        Entry::Phrase(phrase.to_owned())
    }

    fn pattern(&mut self, pattern: &str, span: Span) -> Entry {
        let fault = match check_pattern(self.db, Pattern::new(self.db, pattern)) {
            Ok((_, doubt)) => doubt.as_ref().map(|doubt| (Code::Unmatchable, doubt)),
            Err(error) => Some((Code::BadPattern, error)),
        };
        if let Some((code, error)) = fault {
            let part = error.span.as_ref();
            let part =
                part.map(|it| Span::new(it.start, it.end).shifted(span.start + PATTERN_PREFIX));
            self.bad_term(code, error, part.unwrap_or(span), "in this pattern");
        }
        self.patterns.push(ast::Spanned { value: pattern.to_owned(), span });
        Entry::Pattern(pattern.to_owned())
    }

    fn bad_term(&mut self, code: Code, error: &TermError, span: Span, label: &str) {
        let help =
            error.help.as_deref().unwrap_or("patterns have the syntax of Rust's `regex` crate");
        self.report(Diagnostic::new(code, span, &error.message).label(label).help(help));
    }
}
