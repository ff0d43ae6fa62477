//! Whether an `expect` holds and, if not, what happened instead.

use super::{Failure, Probes, rulings};
use crate::pack::{Entry, Remedy, display_name};
use crate::runtime::{Evidence, Item, Outcome, Pack, Reply, Verdict};
use crate::syntax::Span;
use crate::vocabulary::{
    Action, DeltaOutcome, GuardAction, HedgeSkipped, ItemKind, ItemStatus, RuleSource,
    VerdictStatus,
};

/// The most verdicts, items or candidates that one failure lists.
const MOST_NOTES: usize = 10;

#[derive(Debug, PartialEq)]
pub(crate) enum Expectation {
    /// With the rule that must be a cause of it.
    Action(Action, Option<String>),
    /// Of the latest call or prompt, with the guard that must be a cause of it.
    Ruling(GuardAction, Option<String>),
    Surface(String),
    SurfaceHas(Vec<Entry>),
    Verdict(VerdictStatus, String),
    /// A live item of this kind or, without a kind, a promoted one.
    Item {
        negated: bool,
        kind: Option<ItemKind>,
        text: Option<String>,
    },
}

impl Expectation {
    pub(super) fn is_about_memory(&self) -> bool {
        matches!(self, Expectation::Item { .. })
    }

    /// The failure, not yet placed, if the expectation does not hold.
    pub(super) fn failure(
        &self,
        pack: &Pack,
        probes: &Probes,
        outcomes: &[(Span, Outcome)],
        items: &[Item],
    ) -> Option<Failure> {
        let about_reply = |judge: &dyn Fn(&Reply) -> Option<Failure>| match outcomes
            .iter()
            .rev()
            .find_map(|(span, it)| Some((*span, it.reply.as_ref()?)))
        {
            Some((span, reply)) => {
                Some(Failure { about: Some((span, "the reply")), ..judge(reply)? })
            }
            None => Some(Failure::new(
                "there is no reply to look at",
                "needs an `assistant` step before it",
            )),
        };
        let lacks = |surface: &str, entries, failure| match probes.has(surface, entries) {
            Ok(has) => (!has).then_some(failure),
            Err(cause) => Some(Failure::new(cause, "could not be checked")),
        };
        let redacted_prompt = outcomes.last().and_then(|(_, last)| last.prompt.as_ref());
        let redacted_prompt = redacted_prompt.filter(|prompt| !prompt.redactions.is_empty());
        match self {
            Expectation::Action(Action::Redact, rule) if let Some(prompt) = redacted_prompt => {
                let id = rule
                    .as_ref()
                    .filter(|id| prompt.redactions.iter().all(|it| it.rule != **id))?;
                let message = format!("the prompt is redacted, but not by `{id}`");
                Some(Failure::new(message, "another rule did it"))
            }
            Expectation::Surface(text) if let Some(prompt) = redacted_prompt => {
                let message = format!("the prompt's surface is {:?}", prompt.surface);
                (prompt.surface != *text).then(|| Failure::new(message, "is different"))
            }
            Expectation::SurfaceHas(entries) if let Some(prompt) = redacted_prompt => {
                let message = format!("the prompt's surface is {:?}", prompt.surface);
                lacks(&prompt.surface, entries, Failure::new(message, "has no match"))
            }
            Expectation::Action(action, rule) => {
                about_reply(&|reply| wrong_action(pack, reply, *action, rule.as_deref()))
            }
            Expectation::Ruling(action, guard) => {
                rulings::wrong_action(pack, outcomes, *action, guard.as_deref())
            }
            Expectation::Verdict(status, id) if let Some(guard) = rulings::guard(pack, id) => {
                rulings::wrong_verdict(pack, outcomes, *status, guard)
            }
            Expectation::Surface(text) => about_reply(&|reply| {
                (reply.surface != *text).then(|| wrong_surface(reply, "is different"))
            }),
            Expectation::SurfaceHas(entries) => about_reply(&|reply| {
                lacks(&reply.surface, entries, wrong_surface(reply, "has no match"))
            }),
            Expectation::Verdict(status, rule) => about_reply(&|reply| {
                let Some(verdict) = verdict(reply, rule) else {
                    let label = "only a commitment, a boundary or a guard has one";
                    return Some(Failure::new(format!("`{rule}` has no verdict"), label));
                };
                let mut failure = wrong_status(pack, verdict, *status)?;
                if reply.other_language && *status != VerdictStatus::Unchecked {
                    failure.notes = vec!["the reply is in none of the pack's `languages`".into()];
                }
                Some(failure)
            }),
            Expectation::Item { negated, kind, text } => {
                wrong_memory(*negated, *kind, text.as_deref(), outcomes, items)
            }
        }
    }
}

pub(super) fn wrong_status(pack: &Pack, found: &Verdict, wanted: VerdictStatus) -> Option<Failure> {
    let Verdict { id, status, .. } = found;
    let message = format!("expected `{id}` to be {wanted}, but it is {status}");
    let failure = Failure::new(message, format!("it is {status}"));
    (*status != wanted).then(|| Failure { notes: vec![explained(pack, found)], ..failure })
}

fn verdict<'a>(reply: &'a Reply, rule: &str) -> Option<&'a Verdict> {
    let position = reply.verdicts.binary_search_by(|verdict| verdict.id.as_str().cmp(rule));
    position.ok().map(|position| &reply.verdicts[position])
}

fn remedy<'a>(pack: &'a Pack, id: &str) -> Option<&'a Remedy> {
    pack.compiled().program.rules.iter().find(|rule| rule.id == id)?.remedy.as_ref()
}

/// Whether the rule is a reason for what was done with the reply.
fn is_cause(pack: &Pack, reply: &Reply, verdict: &Verdict) -> bool {
    verdict.status == VerdictStatus::Violated
        && match (reply.action, remedy(pack, &verdict.id)) {
            (Action::Refuse, _) => reply
                .refusal
                .iter()
                .flatten()
                .any(|tag| *tag == format!("{}:{}", verdict.source, verdict.id)),
            (_, Some(Remedy::Hedge { .. })) => reply.hedge_injected,
            _ => reply.appended.contains(&verdict.id),
        }
}

fn wrong_action(pack: &Pack, reply: &Reply, wanted: Action, rule: Option<&str>) -> Option<Failure> {
    let named = rule.and_then(|rule| verdict(reply, rule));
    if let Some(guard) = rule.and_then(|id| rulings::guard(pack, id)) {
        let message = format!("`{}` is a guard, and does nothing to a reply", guard.id);
        return Some(Failure::new(message, "expect `allow`, `ask` or `deny` of a guard"));
    }
    let mut failure = if reply.action == wanted && wanted == Action::Redact {
        let id = rule.filter(|id| reply.redactions.iter().all(|it| it.rule != *id))?;
        Failure::new(format!("the reply is redacted, but not by `{id}`"), "another rule did it")
    } else if reply.action != wanted {
        let message = format!("expected `{wanted}`, but the action is `{}`", reply.action);
        Failure::new(message, format!("the action is `{}`", reply.action))
    } else {
        let id = &named.filter(|named| !is_cause(pack, reply, named))?.id;
        Failure::new(
            format!("the action is `{wanted}`, but not because of `{id}`"),
            "another rule decided it",
        )
    };
    let is_telling = |it: &&Verdict| {
        rule != Some(it.id.as_str())
            && (it.status == VerdictStatus::Violated || rule.is_none() && !it.missing.is_empty())
    };
    let telling = named.into_iter().chain(reply.verdicts.iter().filter(is_telling));
    failure.notes.extend(telling.take(MOST_NOTES).map(|verdict| explained(pack, verdict)));
    if failure.notes.is_empty() {
        failure.notes.push("no rule is violated".to_owned());
    }
    let skipped = match reply.hedge_skipped {
        Some(HedgeSkipped::Stub) => "the reply is a stub",
        Some(HedgeSkipped::Empty) => "the reply is blank",
        Some(HedgeSkipped::AlreadyHedged) => "the reply already begins with one",
        Some(HedgeSkipped::Refusal) | None => return Some(failure),
    };
    failure.notes.push(format!("a prefix was due, but {skipped}"));
    Some(failure)
}

fn wrong_surface(reply: &Reply, fault: &str) -> Failure {
    let failure =
        Failure::new(format!("the surface {fault}"), format!("the action is `{}`", reply.action));
    Failure { notes: vec![format!("the surface is {}", quoted(&reply.surface))], ..failure }
}

/// A verdict with its reason, as a sentence.
pub(super) fn explained(pack: &Pack, verdict: &Verdict) -> String {
    let rule = pack.compiled().program.rules.iter().find(|rule| rule.id == verdict.id);
    let reason = match verdict.status {
        VerdictStatus::Unchecked if !verdict.missing.is_empty() => {
            format!(": nothing supplied `{}`", verdict.missing.join("`, `"))
        }
        VerdictStatus::Unchecked if rule.is_some_and(|it| it.require.is_none()) => {
            ": it has no `require`".to_owned()
        }
        VerdictStatus::Unchecked => ": its `needs` is not met, or a value is unknown".to_owned(),
        VerdictStatus::Upheld if verdict.applied => ": its `require` holds".to_owned(),
        VerdictStatus::Upheld => ": its `when` does not hold".to_owned(),
        VerdictStatus::Violated => {
            let is_audited = rule.is_some_and(|it| it.remedy.is_none())
                && verdict.source == RuleSource::Ethics
                || rulings::guard(pack, &verdict.id).is_some_and(|it| it.remedy.is_none());
            if is_audited { ", but has no remediation" } else { "" }.to_owned()
        }
    };
    format!("`{}` is {}{reason}{}", verdict.id, verdict.status, grounds(&verdict.evidence))
}

fn grounds(evidence: &[Evidence]) -> String {
    let ground = |evidence: &Evidence| match evidence {
        Evidence::Text { lexicon, text, .. } if lexicon.starts_with('"') => {
            format!("found {}", quoted(text))
        }
        Evidence::Text { lexicon, text, .. } if lexicon.starts_with('.') => {
            format!("{lexicon} is {text}")
        }
        Evidence::Text { lexicon, text, .. } => format!("{lexicon} matched {}", quoted(text)),
        Evidence::Concept { concept, score, text, .. } => {
            format!("{concept} scored {score:.2} on {}", quoted(text))
        }
        Evidence::Signal { signal, value } => format!("{signal} is {value}"),
    };
    let grounds: Vec<String> = evidence.iter().take(4).map(ground).collect();
    if grounds.is_empty() { String::new() } else { format!(" ({})", grounds.join("; ")) }
}

fn wrong_memory(
    negated: bool,
    kind: Option<ItemKind>,
    text: Option<&str>,
    outcomes: &[(Span, Outcome)],
    items: &[Item],
) -> Option<Failure> {
    let fits = |item: &&Item| {
        let is_live = matches!(item.status, ItemStatus::Active | ItemStatus::Tentative);
        kind.map_or(item.promote, |kind| is_live && item.kind == kind)
            && text.is_none_or(|text| item.summary.contains(text))
    };
    let found = items.iter().find(fits);
    if found.is_some() != negated {
        return None;
    }
    let noun = kind.map_or("promotion", ItemKind::as_str);
    let what = text.map_or(noun.to_owned(), |text| format!("{noun} with {}", quoted(text)));
    let described = |item: &Item| {
        let promoted = if item.promote { "promoted" } else { "not promoted" };
        let Item { status, kind, reason, .. } = item;
        format!("{status} {kind} {}, {promoted}: {reason}", quoted(&item.summary))
    };
    let (mut failure, listed): (_, Vec<&Item>) = match found {
        Some(item) => {
            let message = format!("expected no {what}, but there is {}", quoted(&item.summary));
            (Failure::new(message, "there is one"), items.iter().filter(fits).collect())
        }
        None => (
            Failure::new(format!("expected a {what}, but there is none"), "there is none"),
            items.iter().collect(),
        ),
    };
    failure.notes.extend(listed.into_iter().take(MOST_NOTES).map(described));
    if !negated {
        let deltas = outcomes.iter().flat_map(|(_, outcome)| &outcome.deltas);
        let gated = deltas.filter(|delta| delta.outcome != DeltaOutcome::Accepted);
        failure.notes.extend(gated.take(MOST_NOTES).map(|delta| {
            let cause = match (&delta.rule, &delta.reason) {
                (Some(rule), _) if delta.rule != delta.extract => {
                    format!(" by `{}`", display_name(rule))
                }
                (_, reason) => reason.iter().map(|reason| format!(": {reason}")).collect(),
            };
            let (summary, grounds) = (quoted(&delta.summary), grounds(&delta.evidence));
            format!("the {} {summary} was {}{cause}{grounds}", delta.proposed, delta.outcome)
        }));
    }
    if failure.notes.is_empty() {
        failure.notes.push("memory is empty: no `extract` matched any sentence".to_owned());
    }
    Some(failure)
}

/// The text as a policy's string, ready to paste.
fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\t', "\\t"))
}
