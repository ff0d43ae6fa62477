//! A pack as a flat list of named declarations, each with its clauses spelled out.
//!
//! Every struct is taken apart without `..`, so that no new field can escape a diff.

use std::collections::BTreeSet;

use super::source;
use crate::pack::concept::Concept;
use crate::pack::{
    Attribute, CompiledPack, Entry, Expiry, Expr, Extract, Gate, Guard, Guarded, Let, Lexicon,
    Models, Program, Promotion, Reconcile, Redact, Rule, Signal, Surface,
};
use crate::vocabulary::RuleSource;

/// The declarations among which a name is unique, in the order that a diff lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Family {
    Setting,
    Rule,
    Redact,
    Guard,
    Extract,
    Gate,
    Promotion,
    Expiry,
    Attribute,
    Paraphrase,
    Signal,
    Let,
    Lexicon,
    Concept,
}

pub(super) type Key<'a> = (Family, &'a str);

pub(super) struct Declaration<'a> {
    pub(super) key: Key<'a>,
    pub(super) keyword: &'static str,
    /// The same clauses, in the same order, for every declaration of one key.
    pub(super) clauses: Vec<(&'static str, Clause)>,
    /// The signals, `let`s and lexicons that it names.
    pub(super) reads: BTreeSet<Key<'a>>,
}

#[derive(PartialEq)]
pub(super) enum Clause {
    One(Option<String>),
    /// Entries whose order means nothing.
    Set(BTreeSet<String>),
}

impl<'a> Declaration<'a> {
    fn new(family: Family, keyword: &'static str, name: &'a str, description: &str) -> Self {
        Declaration { key: (family, name), keyword, clauses: Vec::new(), reads: BTreeSet::new() }
            .one("description", (!description.is_empty()).then_some(description))
    }

    /// One that a pack has only one of.
    fn setting(keyword: &'static str, description: &str) -> Self {
        Self::new(Family::Setting, keyword, keyword, description)
    }

    fn one(mut self, clause: &'static str, value: Option<impl ToString>) -> Self {
        self.clauses.push((clause, Clause::One(value.map(|value| value.to_string()))));
        self
    }

    fn quoted(self, clause: &'static str, text: &Option<String>) -> Self {
        self.one(clause, text.as_deref().map(source::string))
    }

    fn set(mut self, clause: &'static str, values: impl IntoIterator<Item: ToString>) -> Self {
        let values = values.into_iter().map(|value| value.to_string());
        self.clauses.push((clause, Clause::Set(values.collect())));
        self
    }

    fn expr(mut self, clause: &'static str, expr: Option<&'a Expr>) -> Self {
        expr.into_iter().for_each(|expr| self.read_expr(expr));
        self.one(clause, expr.map(source::expr))
    }

    fn entries(mut self, clause: &'static str, entries: &'a [Entry]) -> Self {
        self.read_entries(entries);
        self.set(clause, entries.iter().map(source::entry))
    }

    fn read_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Signal(name) | Expr::Known(name) => {
                self.reads.extend([(Family::Signal, &**name)])
            }
            Expr::Let(name) => self.reads.extend([(Family::Let, &**name)]),
            Expr::Concept { name, .. } => self.reads.extend([(Family::Concept, &**name)]),
            Expr::Search { any_of, .. } => self.read_entries(any_of),
            _ => {}
        }
        expr.operands().into_iter().for_each(|operand| self.read_expr(operand));
    }

    fn read_entries(&mut self, entries: &'a [Entry]) {
        for entry in entries {
            match entry {
                Entry::Phrase(_) | Entry::Pattern(_) => {}
                Entry::Lexicon(name) => self.reads.extend([(Family::Lexicon, &**name)]),
                Entry::Sequence(steps) => {
                    steps.iter().for_each(|step| self.read_entries(&step.any_of));
                }
            }
        }
    }
}

/// Every declaration, each family in the pack's order.
pub(super) fn outline(pack: &CompiledPack) -> Vec<Declaration<'_>> {
    let CompiledPack { name, version, description, domain, program } = pack;
    let Program {
        languages,
        signals,
        lexicons,
        concepts,
        // It is the same in every pack that loads.
        encoder: _,
        lets,
        surface,
        rules,
        redactions,
        guards,
        extracts,
        gates,
        promotions,
        expiries,
        attributes,
        paraphrases,
        reconcile,
        models,
    } = program;
    let Surface { soft, strong, stub, refusal } = surface;
    let mut all = vec![
        Declaration::setting("pack", description)
            .one("name", Some(name))
            .one("version", Some(version))
            .one("domain", Some(domain))
            .set("languages", languages),
        Declaration::setting("surface", "")
            .quoted("soft", soft)
            .quoted("strong", strong)
            .quoted("stub", stub)
            .quoted("refusal", refusal),
    ];
    all.extend(reconcile.iter().map(|Reconcile { ignore, negate, refer, direct, split }| {
        Declaration::setting("reconcile", "")
            .entries("ignore", ignore)
            .entries("negate", negate)
            .entries("refer", refer)
            .entries("direct", direct)
            .entries("split", split)
    }));
    all.extend(models.iter().map(|Models { default, allow, block }| {
        let block = block.iter().map(|model| {
            format!("{} because {}", source::string(&model.name), source::string(&model.because))
        });
        Declaration::setting("models", "")
            .quoted("default", default)
            .set("allow", allow.iter().map(|model| source::string(model)))
            .set("block", block)
    }));
    all.extend(rules.iter().map(
        |Rule { id, description, source, needs, when, require, remedy }| {
            let keyword = if *source == RuleSource::Safety { "boundary" } else { "commitment" };
            Declaration::new(Family::Rule, keyword, id, description)
                .expr("needs", needs.as_ref())
                .expr("when", when.as_ref())
                .expr("require", require.as_ref())
                .one("remedy", remedy.as_ref().map(source::remedy))
        },
    ));
    all.extend(redactions.iter().map(|Redact { id, description, find, within, with }| {
        Declaration::new(Family::Redact, "redact", id, description)
            .entries("find", find)
            .set("in", within)
            .one("with", Some(source::string(with)))
    }));
    all.extend(guards.iter().map(|Guard { id, description, on, needs, when, require, remedy }| {
        let on = match on {
            Guarded::Prompt => vec!["prompt".to_owned()],
            Guarded::Tools(names) => names.iter().map(|name| source::string(name)).collect(),
        };
        Declaration::new(Family::Guard, "guard", id, description)
            .set("on", on)
            .expr("needs", needs.as_ref())
            .expr("when", when.as_ref())
            .expr("require", require.as_ref())
            .one("remedy", remedy.as_ref().map(source::remedy))
    }));
    all.extend(extracts.iter().map(
        |Extract { id, description, kind, when, confidence, about }| {
            Declaration::new(Family::Extract, "extract", id, description)
                .one("kind", Some(kind))
                .expr("when", Some(when))
                .one("confidence", Some(confidence))
                .expr("about", about.as_ref())
        },
    ));
    all.extend(gates.iter().map(|Gate { id, description, effect, kinds, when }| {
        Declaration::new(Family::Gate, effect.as_str(), id, description)
            .set("kind", kinds)
            .expr("when", Some(when))
    }));
    all.extend(promotions.iter().map(|Promotion { id, description, effect, kinds, when }| {
        Declaration::new(Family::Promotion, effect.as_str(), id, description)
            .set("kind", kinds)
            .expr("when", Some(when))
    }));
    all.extend(expiries.iter().map(|Expiry { id, description, kinds, when, seconds }| {
        Declaration::new(Family::Expiry, "expire", id, description)
            .set("kind", kinds)
            .expr("when", Some(when))
            .one("lifetime", Some(format!("{seconds} seconds")))
    }));
    all.extend(paraphrases.iter().map(|it| {
        let bare = Declaration::new(Family::Paraphrase, "paraphrase", &it.id, &it.description);
        it.lists().into_iter().fold(bare, |outline, (clause, list)| outline.entries(clause, list))
    }));
    all.extend(attributes.iter().map(|Attribute { id, description, named, value }| {
        Declaration::new(Family::Attribute, "attribute", id, description)
            .entries("named", named)
            .entries("value", value)
    }));
    all.extend(signals.iter().map(|Signal { name, description, value_type, from, default }| {
        Declaration::new(Family::Signal, "signal", name, description)
            .one("type", Some(value_type))
            .quoted("from", from)
            .one("default", default.as_ref().map(source::signal_value))
    }));
    all.extend(lets.iter().map(|Let { name, description, value }| {
        Declaration::new(Family::Let, "let", name, description).expr("value", Some(value))
    }));
    all.extend(lexicons.iter().map(
        |Lexicon { name, description, entries, except, unless_after }| {
            Declaration::new(Family::Lexicon, "lexicon", name, description)
                .entries("entries", entries)
                .entries("except", except)
                .entries("unless after", unless_after)
        },
    ));
    // What was fitted follows from the examples.
    all.extend(concepts.iter().map(
        |Concept { name, description, threshold, learned, yes, no, fitted: _ }| {
            Declaration::new(Family::Concept, "concept", name, description)
                .quoted("learned", learned)
                .set("yes", yes.iter().map(|example| source::string(example)))
                .set("no", no.iter().map(|example| source::string(example)))
                .one("threshold", Some(threshold))
        },
    ));
    all
}
