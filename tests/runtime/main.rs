//! The interpreter, through the library's public API.
#![cfg(feature = "compiler")]

mod embedding;
mod expressions;
mod gates;
mod guards;
mod json_model;
mod languages;
mod matching;
mod properties;
mod reconciling;
mod redacting;
mod replies;
mod saving;
mod streams;

use hedgerow::{Conversation, Evidence, Item, Message, Pack, Reply};

fn pack(source: &str) -> Pack {
    Pack::compile(&format!("pack p {{}}\n{source}")).unwrap_or_else(|error| panic!("{error}"))
}

/// The judgement of the last message.
fn judge(pack: &Pack, messages: &[Message]) -> Reply {
    let mut conversation = pack.conversation();
    let outcomes = messages.iter().map(|message| conversation.push(message).unwrap().clone());
    outcomes.collect::<Vec<_>>().pop().unwrap().reply.unwrap()
}

fn converse(pack: &Pack, messages: &[Message]) -> Conversation {
    let mut conversation = pack.conversation();
    for message in messages {
        conversation.push(message).unwrap();
    }
    conversation
}

/// Each item as `STATUS KIND: SUMMARY`, with a `+` if it is promoted.
fn memory(pack: &Pack, messages: &[Message]) -> Vec<String> {
    let line = |item: Item| {
        let promoted = if item.promote { "+" } else { "" };
        format!("{promoted}{} {}: {}", item.status, item.kind, item.summary)
    };
    converse(pack, messages).items().unwrap().into_iter().map(line).collect()
}

fn shown(evidence: &[Evidence]) -> Vec<String> {
    let show = |evidence: &Evidence| match evidence {
        Evidence::Text { turn, text, start, .. } => format!("{turn}@{start} {text}"),
        Evidence::Signal { signal, value, .. } => format!("{signal}={value}"),
        _ => unreachable!(),
    };
    evidence.iter().map(show).collect()
}

/// A small vocabulary with one extract for each kind, so that tests don't rest on `std.memory`.
const MEMORY: &str = r#"
    extract revised { kind decision_revised when sentence has ["switch", "make it"] confidence high }
    extract limit_revised { kind constraint_revised when sentence has "relax" }
    extract withdrawn { kind item_superseded when sentence has ["scratch", "forget"] }
    extract closed { kind task_closed when sentence has "finished" }
    extract opened { kind task_opened when sentence has "todo" }
    extract agreed {
      kind decision_made
      when speaker == user and sentence starts with "yes"
      about first s in previous.sentences: s has "suggest"
      confidence high
    }
    extract limit { kind constraint_added when sentence has ["must", "never"] }
    extract chose { kind decision_made when sentence has "use" confidence high }
    extract branch { kind branch_created when sentence has "either" }
    extract liked { kind fact_learned when sentence has "like" }
    downgrade hedged { when sentence has "maybe" or sentence.is_question }
    drop secret { when sentence has "password" }
    promote settled { when item.speaker == user }
    withhold private { when item.summary has "salary" }
    reconcile {
      ignore "use", "for", "to", "switch", "make it", "scratch", "that", "forget", "maybe", "i",
        "must", "relax", "finished", "todo", "the"
      negate "not", "no", "never", "don't"
      refer "make it"
    }
"#;
