//! From a checked program to a [`Linked`] one.

mod cues;
mod expressions;
mod lexicons;
mod plans;

use self::expressions::Linker;
use super::linked::{
    Level, Linked, LinkedAttribute, LinkedExtract, LinkedRule, Node, NodeId, ParaphraseLexicons,
    ReconcileLexicons,
};
use super::reply::Wording;
use super::signals::Datum;
use crate::pack::{Input, LoadError, Program};
use crate::text::LexiconId;
use crate::vocabulary::Speaker;

pub(super) fn link(program: &Program) -> Result<Linked, LoadError> {
    let mut linker = Linker::new(program);

    let mut ids: Vec<&str> = program.rules.iter().map(|rule| rule.id.as_str()).collect();
    ids.sort_unstable();
    let mut rules = Vec::new();
    for rule in &program.rules {
        let [needs, when, require] = [&rule.needs, &rule.when, &rule.require]
            .map(|clause| clause.as_ref().map(|clause| linker.clause(clause, Level::Message)));
        let verdict = ids.partition_point(|id| *id < rule.id.as_str());
        rules.push(LinkedRule { needs, when, require, verdict });
    }

    let mut guards = Vec::new();
    for (verdict, guard) in program.guards.iter().enumerate() {
        let [needs, when, require] = [&guard.needs, &guard.when, &guard.require]
            .map(|clause| clause.as_ref().map(|clause| linker.clause(clause, Level::Message)));
        guards.push(LinkedRule { needs, when, require, verdict });
    }
    let mut extracts = Vec::new();
    for extract in &program.extracts {
        let when = linker.clause(&extract.when, Level::Sentence);
        let about = extract.about.as_ref().map(|about| linker.clause(about, Level::Sentence));
        extracts.push(LinkedExtract { when, about });
    }
    let trials = [Speaker::User, Speaker::Assistant].map(|it| linker.trials(&extracts, it));
    let gates = program.gates.iter().map(|gate| linker.clause(&gate.when, Level::Candidate));
    let gates = gates.collect();
    let promotions =
        program.promotions.iter().map(|rule| linker.clause(&rule.when, Level::Candidate)).collect();

    let expiries =
        program.expiries.iter().map(|rule| linker.clause(&rule.when, Level::Candidate)).collect();
    let attributes = program.attributes.iter().map(|attribute| LinkedAttribute {
        id: attribute.id.clone(),
        named: linker.lexicons.any_of(&attribute.named),
        value: (!attribute.value.is_empty()).then(|| linker.lexicons.any_of(&attribute.value)),
    });
    let attributes = attributes.collect();
    let paraphrase = (!program.paraphrases.is_empty()).then(|| {
        let [ignore, same, negate, value, distinguish, revise, add] =
            std::array::from_fn(|clause| {
                let entries = program.paraphrases.iter().flat_map(|it| it.lists()[clause].1);
                entries.map(|entry| linker.lexicons.any_of(std::slice::from_ref(entry))).collect()
            });
        ParaphraseLexicons { ignore, same, negate, value, distinguish, revise, add }
    });
    let reconcile = program.reconcile.as_ref().map_or_else(ReconcileLexicons::default, |words| {
        let [ignore, negate, refer, direct, split] =
            [&words.ignore, &words.negate, &words.refer, &words.direct, &words.split]
                .map(|entries| (!entries.is_empty()).then(|| linker.lexicons.any_of(entries)));
        ReconcileLexicons { ignore, negate, refer, direct, split }
    });

    let redactions =
        Vec::from_iter(program.redactions.iter().map(|rule| linker.lexicons.any_of(&rule.find)));

    let (mut matcher, lexicon_labels) = linker.lexicons.compile()?;
    // Most text is replies, and few of those yield a candidate for the gates to look at.
    let of_rules = rules.iter().flat_map(|rule| [rule.needs, rule.when, rule.require]).flatten();
    let of_extracts =
        trials[Speaker::Assistant as usize].iter().map(|it| extracts[it.extract].when);
    let searched = searched_by(of_rules.chain(of_extracts).collect(), &linker.nodes);
    matcher.favour(searched.into_iter().chain(redactions.iter().copied()));
    let defaults = program.signals.iter().map(|signal| signal.default.as_ref().map(Datum::from));
    let reads =
        |wanted| linker.nodes.iter().any(|it| matches!(it, Node::Input(input) if *input == wanted));
    Ok(Linked {
        guards_prompts: program.guards.iter().any(|guard| guard.on.covers(None))
            || program
                .redactions
                .iter()
                .any(|rule| rule.within.contains(&crate::pack::Place::Prompt)),
        reads_all_calls: !guards.is_empty() || reads(Input::HistoryCalls),
        reads_prompts: reads(Input::HistoryPrompts),
        guards,
        plans: linker.plans,
        matcher,
        lexicon_labels,
        concepts: Default::default(),
        nodes: linker.nodes,
        literals: linker.literals,
        cache_slots: linker.cache_slots,
        running_searches: linker.running_searches,
        signal_defaults: defaults.collect(),
        rules,
        redactions,
        unfinished_redactions: Default::default(),
        wording: Wording::new(program),
        #[cfg(feature = "languages")]
        languages: Default::default(),
        extracts,
        trials,
        gates,
        promotions,
        expiries,
        attributes,
        paraphrase,
        reconcile,
    })
}

/// The lexicons that these expressions search a text for.
fn searched_by(mut pending: Vec<NodeId>, nodes: &[Node]) -> Vec<LexiconId> {
    let (mut seen, mut lexicons) = (vec![false; nodes.len()], Vec::new());
    while let Some(NodeId(id)) = pending.pop() {
        if std::mem::replace(&mut seen[id as usize], true) {
            continue;
        }
        match nodes[id as usize] {
            Node::Search(_, of, lexicon) => {
                lexicons.push(lexicon);
                pending.push(of);
            }
            Node::And(ref operands) | Node::Or(ref operands) => pending.extend(operands),
            Node::Cached { of, .. }
            | Node::Not(of)
            | Node::Negate(of)
            | Node::Length(of)
            | Node::Concept(_, of, _)
            | Node::Member(_, of) => pending.push(of),
            Node::Compare(_, left, right)
            | Node::Arithmetic(_, left, right)
            | Node::In { item: left, list: right }
            | Node::Contains { text: left, part: right }
            | Node::Quantify { list: left, body: right, .. } => pending.extend([left, right]),
            _ => {}
        }
    }
    lexicons
}
