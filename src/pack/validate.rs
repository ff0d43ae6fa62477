//! Checks a program's declarations as the compiler would have.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::fault::{BAD_PACK, Fault, Path};
use super::program::{
    Models, Program, PromotionEffect, Remedy, Rule, Signal, SignalType, SignalValue,
};
use super::typecheck::Checker;
use super::types::{Scope, Type};
use crate::vocabulary::{ItemKind, RuleSource};

pub(super) fn validate(program: &Program) -> Result<(), Fault> {
    let mut checker = Checker::new(program)?;
    checker.declarations()?;
    #[cfg(feature = "languages")]
    for (name, path) in listed("languages", &program.languages) {
        if super::languages::named(name).is_none() {
            let message = format!("unknown language `{}`", name.escape_debug());
            return Err(Fault::new(BAD_PACK, path, message));
        }
    }
    super::concept::check(program)?;
    for (signal, path) in listed("signals", &program.signals) {
        check_signal(signal, &path)?;
    }
    unique("rule", Path::program("rules"), program.rules.iter().map(|rule| &rule.id))?;
    check_guards(program, &mut checker)?;
    for (rule, path) in listed("rules", &program.rules) {
        for (key, clause) in
            [("needs", &rule.needs), ("when", &rule.when), ("require", &rule.require)]
        {
            if let Some(clause) = clause {
                checker.clause(clause, Type::Bool, Scope::Reply, &path.key(key))?;
            }
        }
        check_remedy(rule, &path)?;
    }
    unique("rule", Path::program("redactions"), program.redactions.iter().map(|rule| &rule.id))?;
    for (redact, path) in listed("redactions", &program.redactions) {
        checker.entries(&redact.find, 0, &path.key("find"))?;
    }
    check_memory(program, &mut checker)?;
    program.models.as_ref().map_or(Ok(()), check_models)
}

/// The position of each name, if none is empty or repeated.
pub(super) fn unique<'a>(
    what: &str,
    list: Path,
    names: impl Iterator<Item = &'a String>,
) -> Result<HashMap<&'a str, usize>, Fault> {
    let mut positions = HashMap::new();
    for (index, name) in names.enumerate() {
        if name.is_empty() {
            return Err(Fault::new(
                BAD_PACK,
                list.index(index),
                format!("this {what} has no name"),
            ));
        }
        if positions.insert(name.as_str(), index).is_some() {
            let message = format!("the {what} `{name}` is listed twice");
            return Err(Fault::new("duplicate-id", list.index(index), message));
        }
    }
    Ok(positions)
}

fn listed<'a, T>(key: &str, items: &'a [T]) -> impl Iterator<Item = (&'a T, Path)> {
    let list = Path::program(key);
    items.iter().enumerate().map(move |(index, item)| (item, list.index(index)))
}

fn check_signal(signal: &Signal, path: &Path) -> Result<(), Fault> {
    let default_type = signal.default.as_ref().map(|default| match default {
        SignalValue::Bool(_) => SignalType::Bool,
        SignalValue::Number(_) => SignalType::Number,
        SignalValue::String(_) => SignalType::String,
        SignalValue::List(_) => SignalType::List,
    });
    if let Some(found) = default_type.filter(|found| *found != signal.value_type) {
        let Signal { name, value_type, .. } = signal;
        let message =
            format!("the signal `{name}` is a {value_type}, but its default is a {found}");
        return Err(Fault::new("type-mismatch", path.key("default"), message));
    }
    if signal.from.as_ref().is_some_and(|from| from.split('.').any(str::is_empty)) {
        let message = "a path is one or more keys, joined by dots";
        return Err(Fault::new(BAD_PACK, path.key("from"), message));
    }
    Ok(())
}

fn check_remedy(rule: &Rule, path: &Path) -> Result<(), Fault> {
    let id = &rule.id;
    let (code, message) = match rule.remedy {
        _ if rule.source == RuleSource::Guard => {
            return Err(Fault::new(BAD_PACK, path.key("source"), "a guard belongs in `guards`"));
        }
        Some(Remedy::Deny { .. } | Remedy::Ask { .. }) => (
            "type-mismatch",
            format!("`{id}` is a rule for replies, and only a guard can deny or ask"),
        ),
        Some(Remedy::Hedge { .. } | Remedy::Append { .. }) if rule.source == RuleSource::Safety => {
            (
                "hedged-boundary",
                format!("the boundary `{id}` is hedged, but a boundary always refuses"),
            )
        }
        Some(_) if rule.require.is_none() => (
            "dead-remediation",
            format!("`{id}` has no `require`, so its remediation can never fire"),
        ),
        _ => return Ok(()),
    };
    Err(Fault::new(code, path.key("remedy"), message))
}

fn check_guards(program: &Program, checker: &mut Checker<'_>) -> Result<(), Fault> {
    unique("guard", Path::program("guards"), program.guards.iter().map(|guard| &guard.id))?;
    let rules: HashSet<&String> = program.rules.iter().map(|rule| &rule.id).collect();
    for (guard, path) in listed("guards", &program.guards) {
        let id = &guard.id;
        for (key, clause) in
            [("needs", &guard.needs), ("when", &guard.when), ("require", &guard.require)]
        {
            if let Some(clause) = clause {
                checker.clause(clause, Type::Bool, guard.on.scope(), &path.key(key))?;
            }
        }
        let (code, key, message) = match guard.remedy {
            _ if rules.contains(id) => {
                ("duplicate-id", "id", format!("the rule `{id}` is listed twice"))
            }
            Some(_) if guard.require.is_none() => (
                "dead-remediation",
                "remedy",
                format!("`{id}` has no `require`, so its remediation can never fire"),
            ),
            None | Some(Remedy::Deny { .. } | Remedy::Ask { .. }) => continue,
            Some(_) => {
                ("type-mismatch", "remedy", format!("the guard `{id}` can only deny or ask"))
            }
        };
        return Err(Fault::new(code, path.key(key), message));
    }
    Ok(())
}

fn check_memory(program: &Program, checker: &mut Checker<'_>) -> Result<(), Fault> {
    unique("rule", Path::program("extracts"), program.extracts.iter().map(|rule| &rule.id))?;
    unique("rule", Path::program("gates"), program.gates.iter().map(|rule| &rule.id))?;
    unique("rule", Path::program("promotions"), program.promotions.iter().map(|rule| &rule.id))?;
    for (extract, path) in listed("extracts", &program.extracts) {
        checker.clause(&extract.when, Type::Bool, Scope::Extract, &path.key("when"))?;
        if let Some(about) = &extract.about {
            checker.clause(about, Type::Text, Scope::Extract, &path.key("about"))?;
        }
    }
    for (gate, path) in listed("gates", &program.gates) {
        checker.clause(&gate.when, Type::Bool, Scope::Gate, &path.key("when"))?;
    }
    for (rule, path) in listed("promotions", &program.promotions) {
        checker.clause(&rule.when, Type::Bool, Scope::Promotion, &path.key("when"))?;
        if rule.effect == PromotionEffect::Promote && rule.kinds.contains(&ItemKind::Hypothesis) {
            let message = format!("`{}` promotes `hypothesis`, which is never promoted", rule.id);
            return Err(Fault::new("never-promotable", path.key("kinds"), message));
        }
    }
    unique("rule", Path::program("expiries"), program.expiries.iter().map(|rule| &rule.id))?;
    for (rule, path) in listed("expiries", &program.expiries) {
        checker.clause(&rule.when, Type::Bool, Scope::Promotion, &path.key("when"))?;
    }
    unique("rule", Path::program("paraphrases"), program.paraphrases.iter().map(|it| &it.id))?;
    for (paraphrase, path) in listed("paraphrases", &program.paraphrases) {
        for (clause, entries) in paraphrase.lists() {
            checker.entries(entries, 0, &path.key(clause))?;
        }
    }
    unique("attribute", Path::program("attributes"), program.attributes.iter().map(|it| &it.id))?;
    for (attribute, path) in listed("attributes", &program.attributes) {
        checker.entries(&attribute.named, 0, &path.key("named"))?;
        checker.entries(&attribute.value, 0, &path.key("value"))?;
    }
    if let Some(reconcile) = &program.reconcile {
        let path = Path::program("reconcile");
        checker.entries(&reconcile.ignore, 0, &path.key("ignore"))?;
        checker.entries(&reconcile.negate, 0, &path.key("negate"))?;
        checker.entries(&reconcile.refer, 0, &path.key("refer"))?;
        checker.entries(&reconcile.direct, 0, &path.key("direct"))?;
        checker.entries(&reconcile.split, 0, &path.key("split"))?;
    }
    Ok(())
}

fn check_models(models: &Models) -> Result<(), Fault> {
    // Sorted, so that each block meets only the names that start with its own.
    let allowed: BTreeSet<String> =
        models.default.iter().chain(&models.allow).map(|model| model.to_lowercase()).collect();
    let mut seen = HashSet::new();
    for (index, blocked) in models.block.iter().enumerate() {
        let name = blocked.name.to_lowercase();
        if !seen.insert(name.clone()) {
            continue;
        }
        let mut longer = allowed.range(name.clone()..).take_while(|model| model.starts_with(&name));
        if let Some(model) = longer.find(|model| blocked.covers(model)) {
            let message =
                format!("the model `{model}` is allowed, and blocked by `{}`", blocked.name);
            let path = Path::program("models").key("block").index(index);
            return Err(Fault::new("model-overlap", path, message));
        }
    }
    Ok(())
}
