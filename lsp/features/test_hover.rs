//! The hover over a test's message: which lexicons matched which words, and what each rule decided.

use super::hover::Found;
use super::markdown::code;
use super::resolve::piece_at;
use crate::compiler::{Db, File, linked, test_results};
use crate::pack::display_name;
use crate::runtime::{Delta, Evidence, Pack, Reply, Verdict};
use crate::syntax::ast::{DeclKind, TestStep};
use crate::vocabulary::{Action, DeltaOutcome, VerdictStatus};

/// The most matches of one lexicon, or grounds of one decision, that are listed.
const MOST_LISTED: usize = 12;

pub(super) fn message(db: &dyn Db, file: File, offset: usize) -> Found {
    let piece = piece_at(db, file, offset)?;
    let DeclKind::Test(test) = &piece.decl()?.kind else { return None };
    let step = test.steps.iter().find(|step| step.span.shifted(piece.offset).touches(offset))?;
    let text = match &step.value {
        TestStep::Message { text, .. } => text.value.as_str(),
        TestStep::Call { .. } | TestStep::Tool { .. } => "",
        _ => return None,
    };
    let span = step.span.shifted(piece.offset);
    let Some(pack) = linked(db, file) else {
        return Some((span, vec!["Tests run once the policy has no errors.".to_owned()]));
    };
    let name = test.name.span.shifted(piece.offset);
    let result = test_results(db, file).iter().find(|result| result.span == name)?;
    let Some((_, outcome)) = result.messages.iter().find(|(it, _)| it.start == span.start) else {
        let why = "This test reaches a concept, so only `hedgerow test` runs it.".to_owned();
        return result.needs_model.then(|| (span, vec![why, matches(pack, text)]));
    };
    let mut paragraphs = outcome.reply.as_ref().map(reply).unwrap_or_default();
    let prompt = outcome.prompt.iter().map(|it| (it.action, &it.message, &it.verdicts));
    for (action, message, verdicts) in
        prompt.chain(outcome.calls.iter().map(|it| (it.action, &it.message, &it.verdicts)))
    {
        let message = message.as_ref().map(|it| format!(": {}", code(it))).unwrap_or_default();
        paragraphs.extend([
            format!("**{action}**{message}"),
            list("Guards", verdicts.iter().map(verdict)),
        ]);
    }
    paragraphs.push(list("Memory", outcome.deltas.iter().map(delta)));
    paragraphs.extend(matches!(step.value, TestStep::Message { .. }).then(|| matches(pack, text)));
    Some((span, paragraphs))
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    if items.is_empty() { items } else { format!("**{title}**\n{items}") }
}

fn reply(reply: &Reply) -> Vec<String> {
    let surface = match reply.action {
        Action::Pass => String::new(),
        _ => format!(": {}", code(&reply.surface)),
    };
    let mut verdicts: Vec<_> = reply.verdicts.iter().collect();
    verdicts.sort_by_key(|verdict| (verdict.status != VerdictStatus::Violated, !verdict.applied));
    vec![format!("**{}**{surface}", reply.action), list("Rules", verdicts.into_iter().map(verdict))]
}

fn verdict(verdict: &Verdict) -> String {
    let decision = match verdict.status {
        VerdictStatus::Violated => "**violated**".to_owned(),
        VerdictStatus::Upheld if !verdict.applied => "upheld, as its `when` is false".to_owned(),
        VerdictStatus::Unchecked if !verdict.missing.is_empty() => {
            format!("unchecked, without `{}`", verdict.missing.join("`, `"))
        }
        status => status.to_string(),
    };
    format!("`{}`: {decision}{}", display_name(&verdict.id), grounds(&verdict.evidence))
}

fn delta(delta: &Delta) -> String {
    let named = |preposition: &str, rule: Option<&String>| {
        rule.map(|rule| format!(" {preposition} `{}`", display_name(rule))).unwrap_or_default()
    };
    let cause = match (delta.outcome, &delta.reason) {
        (DeltaOutcome::Accepted, _) => String::new(),
        _ if delta.rule != delta.extract => named("by", delta.rule.as_ref()),
        (_, reason) => reason.iter().map(|reason| format!(", {}", code(reason))).collect(),
    };
    let Delta { proposed, outcome, .. } = delta;
    let (summary, origin) = (code(&delta.summary), named("from", delta.extract.as_ref()));
    format!("{proposed} {summary}{origin}: **{outcome}**{cause}{}", grounds(&delta.evidence))
}

fn grounds(evidence: &[Evidence]) -> String {
    let mut grounds: Vec<_> = (evidence.iter().take(MOST_LISTED))
        .map(|evidence| match evidence {
            Evidence::Text { text, .. } | Evidence::Concept { text, .. } => code(text),
            Evidence::Signal { signal, value } => code(&format!("{signal} = {value}")),
        })
        .collect();
    grounds.dedup();
    if grounds.is_empty() { String::new() } else { format!(" ({})", grounds.join(", ")) }
}

fn matches(pack: &Pack, text: &str) -> String {
    let lines = pack.lexicon_matches(text).into_iter().map(|(lexicon, spans)| {
        let words = spans
            .iter()
            .take(MOST_LISTED)
            .filter_map(|it| text.get(it.start as usize..it.end as usize));
        format!("`{}`: {}", display_name(lexicon), words.map(code).collect::<Vec<_>>().join(", "))
    });
    Some(list("Lexicons", lines))
        .filter(|list| !list.is_empty())
        .unwrap_or_else(|| "No lexicon matches.".to_owned())
}
