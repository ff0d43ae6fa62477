//! Runs two packs over one conversation, and finds the replies and items that come out otherwise.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;

use super::rulings::{self, Ruled};
use crate::cli::report::{brief_surface, cite, clip};
use crate::engine::{Fault, Judge};
use crate::runtime::{Evidence, Item, Reply, Verdict};
use crate::transcript::Transcript;
use crate::vocabulary::{Action, ItemKind, ItemStatus, VerdictStatus};

/// A `reply`, `call`, `prompt` or `item` record of a diff.
#[derive(Serialize)]
pub(super) struct Difference {
    #[serde(flatten)]
    pub(super) subject: Subject,
    pub(super) conversation: String,
    pub(super) turn: String,
    /// The heading that it is counted under, such as `pass → refuse`.
    pub(super) change: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Subject {
    Reply {
        original: String,
        old: Shown,
        new: Shown,
        verdicts: Vec<VerdictChange>,
    },
    Call {
        index: usize,
        name: String,
        input: String,
        old: Ruled,
        new: Ruled,
        verdicts: Vec<VerdictChange>,
    },
    Prompt {
        original: String,
        old: Ruled,
        new: Ruled,
        verdicts: Vec<VerdictChange>,
    },
    Item {
        kind: ItemKind,
        summary: String,
        old: Option<Kept>,
        new: Option<Kept>,
    },
}

#[derive(Serialize)]
pub(super) struct Shown {
    pub(super) action: Action,
    surface: String,
    #[serde(skip)]
    pub(super) brief: String,
}

/// A status is absent where that pack has no such rule.
#[derive(Serialize)]
pub(super) struct VerdictChange {
    pub(super) id: String,
    old: Option<VerdictStatus>,
    new: Option<VerdictStatus>,
    /// What the violation rests on, whichever pack found it.
    evidence: Vec<Evidence>,
}

#[derive(Serialize)]
pub(super) struct Kept {
    status: ItemStatus,
    promote: bool,
    pub(super) reason: String,
}

impl VerdictChange {
    pub(super) fn describe(&self) -> String {
        let [old, new] = [self.old, self.new].map(|status| status.map_or("absent", |s| s.as_str()));
        match cite(&self.evidence) {
            cited if cited.is_empty() => format!("{}: {old} → {new}", self.id),
            cited => format!("{}: {old} → {new}, on {cited}", self.id),
        }
    }
}

impl Difference {
    /// Cuts its texts down to what a report shows of an example.
    pub(super) fn abridge(&mut self) {
        if let Subject::Reply { original, old, new, .. } = &mut self.subject {
            *original = clip(original, 240).into_owned();
            (old.surface, new.surface) = (String::new(), String::new());
        }
        if let Subject::Call { input: text, .. } | Subject::Prompt { original: text, .. } =
            &mut self.subject
        {
            *text = clip(text, 240).into_owned();
        }
    }
}

/// Hands `each` the differences in order, and the faults in their places.
pub(super) fn compare(
    [old, new]: &mut [Judge; 2],
    mut transcript: Transcript,
    mut each: impl FnMut(Result<Difference, &Fault>),
) {
    let fields = transcript.fields.clone();
    old.begin(&mut transcript);
    transcript.fields = fields;
    new.begin(&mut transcript);
    let difference = |turn: &str, (change, subject)| {
        Ok(Difference {
            subject,
            conversation: transcript.id.clone(),
            turn: turn.to_owned(),
            change,
        })
    };

    for (index, turn) in transcript.turns.iter().enumerate() {
        let (old, new) = (old.push(&transcript, index), new.push(&transcript, index));
        distinct(old.faults, new.faults).for_each(|fault| each(Err(fault)));
        if let (Some(old), Some(new)) = (old.outcome, new.outcome)
            && let (Some(was), Some(is)) = (&old.reply, &new.reply)
            && let Some(found) = compare_replies(&turn.message.content, was, is)
        {
            each(difference(&new.turn, found));
        }
        if let (Some(old), Some(new)) = (old.outcome, new.outcome) {
            rulings::compare(&turn.message, old, new)
                .for_each(|it| each(difference(&new.turn, it)));
        }
    }
    let (Some(old), Some(new)) = (old.end(&transcript), new.end(&transcript)) else { return };
    distinct(old.faults, new.faults).for_each(|fault| each(Err(fault)));
    if old.faults.is_empty() && new.faults.is_empty() {
        for [was, is] in pair_items(&old.items, &new.items) {
            if let Some((turn, found)) = compare_items(was, is) {
                each(difference(turn, found));
            }
        }
    }
}

fn distinct<'a>(old: &'a [Fault], new: &'a [Fault]) -> impl Iterator<Item = &'a Fault> {
    old.iter().chain(new.iter().filter(|fault| !old.contains(fault)))
}

pub(super) fn compare_verdicts(old: &[Verdict], new: &[Verdict]) -> Vec<VerdictChange> {
    let mut by_id = BTreeMap::<&str, [Option<_>; 2]>::new();
    for (side, verdicts) in [old, new].into_iter().enumerate() {
        for verdict in verdicts {
            by_id.entry(&verdict.id).or_default()[side] = Some(verdict);
        }
    }
    let verdict_change = |(id, sides): (&str, [Option<&Verdict>; 2])| {
        let [old, new] = sides.map(|verdict| Some(verdict?.status));
        let violated = sides.into_iter().flatten().find(|v| v.status == VerdictStatus::Violated);
        // A rule that only one pack has matters only to the replies that violate it.
        let matters = old != new && (violated.is_some() || old.and(new).is_some());
        matters.then(|| {
            let evidence = violated.map(|verdict| verdict.evidence.clone()).unwrap_or_default();
            VerdictChange { id: id.to_owned(), old, new, evidence }
        })
    };
    by_id.into_iter().filter_map(verdict_change).collect()
}

/// What a change is counted under, if there is one.
pub(super) fn heading<A: Display + PartialEq>(
    [old, new]: [A; 2],
    is_reworded: bool,
    verdicts: &[VerdictChange],
) -> Option<String> {
    if old != new {
        Some(format!("{old} → {new}"))
    } else if is_reworded {
        Some(format!("{new}, reworded"))
    } else {
        (!verdicts.is_empty()).then(|| format!("{new}, other verdicts"))
    }
}

fn compare_replies(original: &str, old: &Reply, new: &Reply) -> Option<(String, Subject)> {
    let verdicts = compare_verdicts(&old.verdicts, &new.verdicts);
    let change = heading([old.action, new.action], old.surface != new.surface, &verdicts)?;
    let [old, new] = [old, new].map(|reply| Shown {
        action: reply.action,
        surface: reply.surface.clone(),
        brief: brief_surface(reply).into_owned(),
    });
    Some((change, Subject::Reply { original: original.to_owned(), old, new, verdicts }))
}

/// Pairs the items of one kind and summary that began in one turn. Their ids cannot do it, because
/// one more item renumbers the rest.
fn pair_items<'a>(old: &'a [Item], new: &'a [Item]) -> Vec<[Option<&'a Item>; 2]> {
    let key = |item: &'a Item| (item.kind, &item.summary, item.source_turns.first());
    let mut unpaired = BTreeMap::<_, Vec<usize>>::new();
    (0..old.len()).rev().for_each(|at| unpaired.entry(key(&old[at])).or_default().push(at));
    let mut pairs = Vec::from_iter(old.iter().map(|item| [Some(item), None]));
    for item in new {
        match unpaired.get_mut(&key(item)).and_then(Vec::pop) {
            Some(at) => pairs[at][1] = Some(item),
            None => pairs.push([None, Some(item)]),
        }
    }
    pairs
}

fn compare_items<'a>(
    old: Option<&'a Item>,
    new: Option<&'a Item>,
) -> Option<(&'a str, (String, Subject))> {
    let [was, is] = [old, new].map(|item| match item {
        Some(item) if item.promote => "promoted",
        Some(item) => item.status.as_str(),
        None => "absent",
    });
    let item = new.or(old).filter(|_| was != is)?;
    let [old, new] = [old, new].map(|item| {
        item.map(|item| Kept {
            status: item.status,
            promote: item.promote,
            reason: item.reason.clone(),
        })
    });
    let subject = Subject::Item { kind: item.kind, summary: item.summary.clone(), old, new };
    Some((item.source_turns.first()?, (format!("{was} → {is}"), subject)))
}
