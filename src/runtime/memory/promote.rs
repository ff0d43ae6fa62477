//! Decides which items to suggest for durable memory.

use super::ledger::{Entry, Ledger};
use crate::pack::{Program, PromotionEffect, display_name};
use crate::runtime::context::{Context, Source};
use crate::runtime::error::{RunError, budget};
use crate::runtime::eval::{Evaluator, Memo, Step, Subject, Text};
use crate::runtime::linked::Linked;
use crate::runtime::outcome::Item;
use crate::runtime::signals::Signals;
use crate::vocabulary::{ItemKind, ItemStatus, Origin, Speaker};

pub(in crate::runtime) fn promote(
    program: &Program,
    linked: &Linked,
    ledger: &Ledger,
    context: &mut Context,
    memo: &mut Memo,
) -> Result<Vec<Item>, RunError> {
    let mut promoter = Promoter { program, linked, context, memo };
    let is_ours = |entry: &&Entry| entry.kept.as_ref().is_none_or(|kept| kept.is_touched);
    ledger.entries.iter().filter(is_ours).map(|entry| promoter.item(entry)).collect()
}

pub(super) struct Promoter<'a> {
    pub(super) program: &'a Program,
    pub(super) linked: &'a Linked,
    pub(super) context: &'a mut Context,
    pub(super) memo: &'a mut Memo,
}

impl Promoter<'_> {
    pub(super) fn item(&mut self, entry: &Entry) -> Result<Item, RunError> {
        let Promoter { program, linked, context, memo } = self;
        let mut item = held_back(entry);
        if entry.status == ItemStatus::Active {
            let (no_signals, budget) = (Signals::default(), budget(0));
            let mut evaluator =
                Evaluator::new(linked, context, &no_signals, memo, entry.speaker, budget);
            decide(program, &mut evaluator, &mut item)
                .and_then(|()| limit_life(program, &mut evaluator, &mut item))
                .map_err(|error| {
                    RunError::out_of_budget(error, &format!("promoting {}", item.id))
                })?;
        }
        Ok(item)
    }
}

/// An item as it stands if no rule speaks for it.
fn held_back(entry: &Entry) -> Item {
    let reason = match (entry.status, &entry.standing) {
        (ItemStatus::Active, _) if entry.speaker == Speaker::Assistant => {
            format!("only the assistant said it, and no rule promotes such a {}", entry.kind)
        }
        (ItemStatus::Active, _) => {
            format!("no rule promotes this {} of {} confidence", entry.kind, entry.confidence)
        }
        (ItemStatus::Tentative, Some(why)) if entry.kind == ItemKind::Hypothesis => {
            format!("only a hypothesis: {why}")
        }
        (_, Some(why)) => why.clone(),
        (_, None) => "only a hypothesis".to_owned(),
    };
    Item {
        id: entry.id.clone(),
        kind: entry.kind,
        status: entry.status,
        confidence: entry.confidence,
        summary: entry.summary.clone(),
        tags: entry.is_branch.then(|| "branch".to_owned()).into_iter().collect(),
        source_turns: entry.source_turns.clone(),
        promote: false,
        rule: None,
        reason,
        lifetime_seconds: None,
    }
}

/// `withhold` beats `promote`, and fires on doubt too.
fn decide(program: &Program, evaluator: &mut Evaluator<'_>, item: &mut Item) -> Step<()> {
    evaluator.context.summary.set("", &item.summary);
    let summary = Text::Part(evaluator.whole(Source::Summary));
    let (confidence, mentions) = (item.confidence, item.source_turns.len());
    evaluator.look_at_subject(Subject { summary, confidence, origin: Origin::Rule, mentions });
    for (effect, verb) in
        [(PromotionEffect::Withhold, "withheld"), (PromotionEffect::Promote, "promoted")]
    {
        for (rule, when) in program.promotions.iter().zip(&evaluator.linked.promotions) {
            if rule.effect != effect || !(rule.kinds.is_empty() || rule.kinds.contains(&item.kind))
            {
                continue;
            }
            evaluator.forget_evidence();
            if evaluator.holds(*when)?.unwrap_or(effect == PromotionEffect::Withhold) {
                let name = display_name(&rule.id);
                let why = summary_line(&rule.description).map(|line| format!(": {line}"));
                item.reason = format!("{verb} by `{name}`{}", why.unwrap_or_default());
                (item.promote, item.rule) =
                    (effect == PromotionEffect::Promote, Some(name.to_owned()));
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The shortest lifetime counts. Like `withhold`, `expire` fires on doubt too.
fn limit_life(program: &Program, evaluator: &mut Evaluator<'_>, item: &mut Item) -> Step<()> {
    for (rule, when) in program.expiries.iter().zip(&evaluator.linked.expiries) {
        let covers = rule.kinds.is_empty() || rule.kinds.contains(&item.kind);
        if item.promote && covers && evaluator.holds(*when)? != Some(false) {
            item.lifetime_seconds =
                Some(rule.seconds.min(item.lifetime_seconds.unwrap_or(u64::MAX)));
        }
    }
    Ok(())
}

/// The first paragraph of a rule's description, on one line.
pub(super) fn summary_line(description: &str) -> Option<String> {
    let words: Vec<&str> = description.split("\n\n").next()?.split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}
