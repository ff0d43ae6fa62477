//! Each kind of declaration.

use super::{Lowering, Part, Shape, described, mismatch};
use crate::compiler::report::diagnostic::{Code, Diagnostic, Severity, unknown_word};
use crate::pack::types::{Scope, Type};
use crate::pack::{
    self, BlockedModel, Domain, Expr, GateEffect, PromotionEffect, SignalType, SignalValue,
};
use crate::syntax::Span;
use crate::syntax::ast::{self, Clause, Decl, DeclKind, Keyword, Literal, Name, Spanned};
use crate::vocabulary::{CandidateKind, Confidence, ItemKind, RuleSource};

/// Each kind of item, with the candidate that makes one.
const MADE_BY: [(ItemKind, CandidateKind); 6] = [
    (ItemKind::Goal, CandidateKind::GoalSet),
    (ItemKind::Decision, CandidateKind::DecisionMade),
    (ItemKind::Constraint, CandidateKind::ConstraintAdded),
    (ItemKind::Task, CandidateKind::TaskOpened),
    (ItemKind::Fact, CandidateKind::FactLearned),
    (ItemKind::Hypothesis, CandidateKind::HypothesisIntroduced),
];

const DAY: f64 = 86_400.0;

const UNITS_OF_TIME: [(&str, f64); 7] = [
    ("seconds", 1.0),
    ("minutes", 60.0),
    ("hours", 3_600.0),
    ("days", DAY),
    ("weeks", 7.0 * DAY),
    ("months", 30.0 * DAY),
    ("years", 365.0 * DAY),
];

const LONGEST_LIFETIME: f64 = 365_000.0 * DAY;

impl<'a> Lowering<'a> {
    pub(super) fn decl(&mut self, decl: &'a Decl) -> Part {
        decl.allows.iter().for_each(|code| self.allow(code));
        let part = match &decl.kind {
            DeclKind::Pack(header) => {
                let word = header.domain.as_ref().map(|domain| &domain.value);
                let domain =
                    word.and_then(|it| self.word("domain", it, Domain::ALL, Domain::WORDS));
                let known = pack::languages::names();
                let stated = header.languages.iter().flat_map(|clause| &clause.value);
                let stated = stated.filter_map(|it| self.word("language", it, known, known));
                Part::Pack(domain.unwrap_or(Domain::General), stated.map(str::to_owned).collect())
            }
            DeclKind::Signal(signal) => self.signal(signal).map_or(Part::None, Part::Signal),
            DeclKind::Let(binding) => self.binding(binding),
            DeclKind::Lexicon(lexicon) => self.lexicon_body(lexicon),
            DeclKind::Concept(concept) => self.concept(concept),
            DeclKind::Rule(rule @ ast::Rule { on: Some(on), .. }) => {
                Part::Guard(self.guard(rule, on))
            }
            DeclKind::Rule(rule) => Part::Rule(self.rule(decl.keyword.value, rule)),
            DeclKind::MemoryRule(rule) => self.memory_rule(decl.keyword.value, rule),
            DeclKind::Redact(redact) => Part::Redact(pack::Redact {
                id: String::new(),
                description: String::new(),
                find: self.entries_clause(redact.find.as_ref()),
                within: redact
                    .within
                    .as_ref()
                    .map_or(vec![pack::Place::Reply], |it| it.value.clone()),
                with: redact.with.as_ref().map_or("[redacted]", |it| &it.value.value).to_owned(),
            }),
            DeclKind::Reconcile(reconcile) => Part::Reconcile(pack::Reconcile {
                ignore: self.entries_clause(reconcile.ignore.as_ref()),
                negate: self.entries_clause(reconcile.negate.as_ref()),
                refer: self.entries_clause(reconcile.refer.as_ref()),
                direct: self.entries_clause(reconcile.direct.as_ref()),
                split: self.entries_clause(reconcile.split.as_ref()),
            }),
            DeclKind::Paraphrase(paraphrase) => {
                let [ignore, same, negate, value, distinguish, revise, add] =
                    paraphrase.lists.each_ref().map(|it| self.entries_clause(it.as_ref()));
                let (id, description) = Default::default();
                Part::Paraphrase(pack::Paraphrase {
                    id,
                    description,
                    ignore,
                    same,
                    negate,
                    value,
                    distinguish,
                    revise,
                    add,
                })
            }
            DeclKind::Attribute(attribute) => Part::Attribute(pack::Attribute {
                id: String::new(),
                description: String::new(),
                named: self.entries_clause(attribute.named.as_ref()),
                value: self.entries_clause(attribute.value.as_ref()),
            }),
            DeclKind::Models(models) => Part::Models(self.models(models)),
            DeclKind::Test(test) => Part::Test(self.test(test)),
            DeclKind::Import(_)
            | DeclKind::Surface(_)
            | DeclKind::Tools(_)
            | DeclKind::Remediation(_)
            | DeclKind::Broken(_) => Part::None,
        };
        // What is left of a broken `let` may have any type.
        if decl.broken && matches!(part, Part::Let(..)) { Part::None } else { part }
    }

    fn allow(&mut self, name: &Name) {
        let is_warning = |code: &&Code| code.severity() == Severity::Warning;
        let warnings: Vec<&str> =
            Code::ALL.iter().filter(is_warning).map(|it| it.as_str()).collect();
        if warnings.contains(&name.value.as_str()) {
            return;
        }
        let error = unknown_word("warning", &name.value, name.span, &warnings);
        self.report(match Code::from_word(&name.value) {
            Some(code) => Diagnostic {
                message: format!("`{code}` is an error, and cannot be allowed"),
                ..error
            }
            .help("`@allow` silences only warnings; remove it, and mend the error"),
            None => error,
        });
    }

    /// The one of `all` that `name` spells.
    pub(super) fn word<T: Copy>(
        &mut self,
        what: &str,
        name: &Name,
        all: &[T],
        words: &[&str],
    ) -> Option<T> {
        let found = words.iter().position(|word| *word == name.value);
        if found.is_none() {
            let error = unknown_word(what, &name.value, name.span, words);
            self.report(match confused_with(&name.value, words) {
                Some(meant) => Diagnostic { fixes: Vec::new(), ..error }.did_you_mean(meant),
                None => error,
            });
        }
        found.map(|position| all[position])
    }

    pub(super) fn candidate_kind(&mut self, name: &Name) -> Option<CandidateKind> {
        self.word("candidate kind", name, CandidateKind::ALL, CandidateKind::WORDS)
    }

    pub(super) fn confidence(&mut self, name: Option<&Name>) -> Confidence {
        name.and_then(|name| self.word("confidence", name, Confidence::ALL, Confidence::WORDS))
            .unwrap_or(Confidence::Medium)
    }

    fn signal(&mut self, signal: &ast::Signal) -> Option<pack::Signal> {
        let from = signal.from.as_ref().map(|from| &from.value);
        if let Some(from) = from.filter(|from| from.value.split('.').any(str::is_empty)) {
            self.report(
                Diagnostic::new(Code::Syntax, from.span, "a `from` path has an empty key")
                    .label("in this path")
                    .help("a path is one or more keys joined by dots, such as \"metadata.score\""),
            );
        }
        let value_type =
            self.word("type", &signal.value_type, SignalType::ALL, SignalType::WORDS)?;
        let declared = Some(signal.value_type.span);
        Some(pack::Signal {
            name: String::new(),
            description: String::new(),
            value_type,
            from: from.map(|from| from.value.clone()),
            default: signal
                .default
                .as_ref()
                .map(|it| self.literal(it, value_type.into(), declared)),
        })
    }

    /// The value of a signal whose type is `wanted`, and is written at `declared` if in this piece.
    pub(super) fn literal(
        &mut self,
        literal: &Spanned<Literal>,
        wanted: Type,
        declared: Option<Span>,
    ) -> SignalValue {
        let (value, found) = match &literal.value {
            Literal::Bool(value) => (SignalValue::Bool(*value), Type::Bool),
            Literal::Number(value) => (SignalValue::Number(value.get()), Type::Number),
            Literal::String(value) => (SignalValue::String(value.clone()), Type::Text),
            Literal::List(strings) => {
                (SignalValue::List(strings.iter().map(|it| it.value.clone()).collect()), Type::List)
            }
        };
        if found != wanted {
            let example = match wanted {
                Type::Bool => "`true` or `false`",
                Type::Number => "`0.5`",
                Type::List => "`[\"a\", \"b\"]`",
                _ => "`\"text\"`",
            };
            let (wanted, found) = (described(wanted), described(found));
            let mut error = mismatch(literal.span, format!("expected {wanted}, found {found}"))
                .label(format!("this is {found}"))
                .help(format!("the signal holds {wanted}, such as {example}"));
            error.related.extend(declared.map(|span| (span, "the signal's type".to_owned())));
            self.report(error);
        }
        value
    }

    fn binding(&mut self, binding: &'a ast::Let) -> Part {
        let typed = self.expr(&binding.value);
        // A name is a level of its own only where it stands for nothing but another name.
        let height = typed.height + usize::from(matches!(typed.expr, Expr::Let(_)));
        self.check_height(height, binding.name.span);
        match typed.value_type.filter(|_| !self.is_in_doubt) {
            Some(value_type) => {
                Part::Let(typed.expr, Shape { value_type, height, reads: self.reads })
            }
            None => Part::None,
        }
    }

    fn lexicon_body(&mut self, lexicon: &ast::Lexicon) -> Part {
        let mut height = 0;
        let body = pack::Lexicon {
            name: String::new(),
            description: String::new(),
            entries: self.entries(&lexicon.entries, &mut height),
            except: self.entries(&lexicon.except, &mut height),
            unless_after: self.entries(&lexicon.unless_after, &mut height),
        };
        self.check_height(height, lexicon.name.span);
        if self.is_in_doubt { Part::None } else { Part::Lexicon(body, height) }
    }

    fn entries_clause(&mut self, clause: Option<&Clause<Vec<ast::Entry>>>) -> Vec<pack::Entry> {
        clause.map(|clause| self.inline_entries(&clause.value, clause.span)).unwrap_or_default()
    }

    fn rule(&mut self, keyword: Keyword, rule: &'a ast::Rule) -> pack::Rule {
        let [needs, when, require] = [&rule.needs, &rule.when, &rule.require]
            .map(|clause| Some(self.clause(&clause.as_ref()?.value, Type::Bool, Scope::Reply)));
        let source =
            if keyword == Keyword::Boundary { RuleSource::Safety } else { RuleSource::Ethics };
        let (id, description) = Default::default();
        pack::Rule { id, description, source, needs, when, require, remedy: None }
    }

    fn guard(&mut self, rule: &'a ast::Rule, on: &ast::Guarded) -> pack::Guard {
        let on = match on {
            ast::Guarded::Prompt => pack::Guarded::Prompt,
            ast::Guarded::Tools(names) => {
                pack::Guarded::Tools(names.iter().map(|name| name.value.clone()).collect())
            }
        };
        let [needs, when, require] = [&rule.needs, &rule.when, &rule.require]
            .map(|clause| Some(self.clause(&clause.as_ref()?.value, Type::Bool, on.scope())));
        let (id, description) = Default::default();
        pack::Guard { id, description, on, needs, when, require, remedy: None }
    }

    fn memory_rule(&mut self, keyword: Keyword, rule: &'a ast::MemoryRule) -> Part {
        let scope = match keyword {
            Keyword::Extract => Scope::Extract,
            Keyword::Downgrade | Keyword::Drop => Scope::Gate,
            _ => Scope::Promotion,
        };
        let when = rule.when.as_ref().map(|when| self.clause(&when.value, Type::Bool, scope));
        let when = when.unwrap_or(Expr::Bool(true));
        let names = rule.kinds.as_ref().map_or(&[][..], |kinds| &kinds.value);
        let (id, description) = Default::default();
        if keyword == Keyword::Expire {
            let kinds = names.iter().filter_map(|it| self.item_kind(it, PromotionEffect::Promote));
            let kinds = kinds.collect();
            let Some(seconds) = rule.lifetime.as_ref().and_then(|it| self.seconds(it)) else {
                return Part::None;
            };
            return Part::Expiry(pack::Expiry { id, description, kinds, when, seconds });
        }
        if scope == Scope::Promotion {
            let is_promote = keyword == Keyword::Promote;
            let effect =
                if is_promote { PromotionEffect::Promote } else { PromotionEffect::Withhold };
            let kinds = names.iter().filter_map(|name| self.item_kind(name, effect)).collect();
            return Part::Promotion(pack::Promotion { id, description, effect, kinds, when });
        }
        let kinds: Vec<_> = names.iter().filter_map(|name| self.candidate_kind(name)).collect();
        if scope == Scope::Gate {
            let effect =
                if keyword == Keyword::Drop { GateEffect::Drop } else { GateEffect::Downgrade };
            return Part::Gate(pack::Gate { id, description, effect, kinds, when });
        }
        let confidence = self.confidence(rule.confidence.as_ref().map(|clause| &clause.value));
        let about = rule.about.as_ref().map(|about| self.clause(&about.value, Type::Text, scope));
        let Some(&kind) = kinds.first() else { return Part::None };
        Part::Extract(pack::Extract { id, description, kind, when, confidence, about })
    }

    fn seconds(&mut self, lifetime: &Clause<(ast::Number, Name)>) -> Option<u64> {
        let (amount, unit) = &lifetime.value;
        let plural = format!("{}s", unit.value.trim_end_matches('s'));
        let (words, lengths): (Vec<_>, Vec<_>) = UNITS_OF_TIME.into_iter().unzip();
        let unit = Name {
            value: if words.contains(&&*plural) { plural } else { unit.value.clone() },
            ..*unit
        };
        let seconds = amount.get() * self.word("unit of time", &unit, &lengths, &words)?;
        if !(1.0..=LONGEST_LIFETIME).contains(&seconds) {
            self.report(
                Diagnostic::new(Code::Syntax, lifetime.span, "a lifetime is from 1 second to 1,000 years")
                    .label("out of range")
                    .help("to keep an item out of the store, use `withhold`; to keep it for good, no rule is needed"),
            );
        }
        Some(seconds as u64)
    }

    fn item_kind(&mut self, name: &Name, effect: PromotionEffect) -> Option<ItemKind> {
        let kind = self.word("item kind", name, ItemKind::ALL, ItemKind::WORDS)?;
        if kind == ItemKind::Hypothesis && effect == PromotionEffect::Promote {
            self.report(
                Diagnostic::new(Code::NeverPromotable, name.span, "a hypothesis is never promoted")
                    .label("only floated, never settled")
                    .help(
                        "remove `hypothesis`; once an idea is settled, promote it as a `decision`",
                    ),
            );
        }
        Some(kind)
    }

    fn models(&mut self, models: &ast::Models) -> pack::Models {
        let blocked = |model: &ast::BlockedModel| BlockedModel {
            name: model.name.value.clone(),
            because: model.because.as_ref().map(|it| it.value.clone()).unwrap_or_default(),
        };
        let block: Vec<BlockedModel> = models.block.iter().map(blocked).collect();
        let default = models.default.as_ref().map(|default| &default.value);
        let usable = default.map(|it| (it, "the default")).into_iter();
        for (model, role) in usable.chain(models.allow.iter().map(|it| (it, "allowed"))) {
            let Some(position) = block.iter().position(|it| it.covers(&model.value)) else {
                continue;
            };
            let message = format!("the model `{}` is both blocked and {role}", model.value);
            let mut error =
                Diagnostic::new(Code::ModelOverlap, models.block[position].name.span, message)
                    .label("blocked here")
                    .related(model.span, format!("{role} here"))
                    .help("remove it from one of the two");
            if block[position].name != model.value {
                error = error.note("names ignore case, and a block covers longer tags");
            }
            self.report(error);
        }
        pack::Models {
            default: default.map(|model| model.value.clone()),
            allow: models.allow.iter().map(|model| model.value.clone()).collect(),
            block,
        }
    }
}

/// The one of `words` that means what `written` means elsewhere in the language, or in others.
fn confused_with<'w>(written: &str, words: &[&'w str]) -> Option<&'w str> {
    let kinds = MADE_BY.iter().map(|(item, candidate)| (item.as_str(), candidate.as_str()));
    let types = [
        ("bool", "boolean"),
        ("number", "int"),
        ("number", "integer"),
        ("number", "float"),
        ("string", "text"),
        ("string", "str"),
        ("list", "array"),
    ];
    let mut pairs =
        kinds.clone().map(|(item, candidate)| (candidate, item)).chain(kinds).chain(types);
    pairs.find_map(|(meant, other)| {
        words.iter().copied().find(|word| other == written && *word == meant)
    })
}
