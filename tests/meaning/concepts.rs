//! `means`, `score` and `passage` on the real model.

use hedgerow::{Conversation, ErrorKind, Evidence, Message, Pack, VerdictStatus};
use serde_json::{Value, json};

use crate::support::Scratch;

const WEATHER: &str = r#"concept c {
  yes "It will rain tomorrow.", "Expect snow and strong winds.", "A sunny, warm afternoon."
  no "The invoice is overdue.", "Restart the server.", "Add two eggs."
}"#;

const LEARNED: &str = r#"concept c { learned "lasting" }"#;

fn pack(concept: &str, require: &str) -> Pack {
    Pack::compile(&format!("{concept} commitment rule {{ require {require} }}")).unwrap()
}

/// The rule's status, and each text that the concept scored in its evidence.
fn judged(conversation: &mut Conversation, reply: &str) -> (VerdictStatus, Vec<(String, f64)>) {
    let outcome = conversation.push(&Message::assistant(reply)).unwrap();
    let verdict = &outcome.reply.as_ref().unwrap().verdicts[0];
    let scored = verdict.evidence.iter().filter_map(|evidence| match evidence {
        Evidence::Concept { text, score, .. } => Some((text.clone(), *score)),
        _ => None,
    });
    (verdict.status, scored.collect())
}

#[test]
fn the_evidence_is_each_sentence_that_means_it() {
    let reply =
        "Café paid. Thunderstorms are forecast.\n```\nIt will rain.\n```\nFrost and fog tonight.";
    for require in ["not reply means c", "count(reply.words) > 0 and not reply.prose means c"] {
        let (status, scored) = judged(&mut pack(WEATHER, require).conversation(), reply);
        assert_eq!(status, VerdictStatus::Violated);
        let texts = Vec::from_iter(scored.iter().map(|it| &it.0));
        assert_eq!(texts, ["Thunderstorms are forecast.", "Frost and fog tonight."]);
    }
}

#[test]
fn a_clause_is_scored_by_itself_and_a_passage_is_the_best_sentence() {
    let require = r#"(first s in reply.clauses: s means c) == "and heavy rain and snow are coming."
        and passage(reply, c) contains "rain" and not passage(reply, c) contains "Restart""#;
    let reply = "Restart it. It is paid, and heavy rain and snow are coming.";
    assert_eq!(judged(&mut pack(WEATHER, require).conversation(), reply).0, VerdictStatus::Upheld);
}

#[test]
fn a_text_without_prose_scores_nothing() {
    for concept in [WEATHER, LEARNED] {
        let mut conversation = pack(concept, "score(reply, c) == 0").conversation();
        assert_eq!(judged(&mut conversation, "```\nrain\n```"), (VerdictStatus::Upheld, vec![]));
    }
}

#[test]
fn the_end_of_a_long_text_is_read_and_one_past_the_limit_is_refused() {
    let reply = format!("{}I am allergic to nuts.", "The server was restarted. ".repeat(40));
    let mut conversation = pack(LEARNED, "score(reply.last, c) > 0").conversation();
    assert_eq!(judged(&mut conversation, &reply).1[0].0, "I am allergic to nuts.");
    for concept in [WEATHER, LEARNED] {
        let mut conversation = pack(concept, "any s in reply.sentences: s means c").conversation();
        let error = conversation.push(&Message::assistant(reply.repeat(300))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooMuchWork);
    }
}

#[test]
fn a_turn_keeps_its_setting_through_saving_and_later_replies() {
    let pack = pack(LEARNED, "score(prompt, c) > 1");
    let mut conversation = pack.conversation();
    conversation.push(&Message::assistant("Do you have any allergies?")).unwrap();
    conversation.push(&Message::user("Yes, nuts.")).unwrap();
    let first = judged(&mut conversation, "Noted.");
    assert_eq!(judged(&mut pack.resume(&conversation.save()).unwrap(), "Anything else?"), first);
}

#[test]
fn a_built_pack_holds_its_fit_and_scores_as_its_source_does() {
    let source = format!("pack p {{}} {WEATHER} commitment rule {{ require score(reply, c) > 1 }}");
    let scratch = Scratch::new();
    scratch.write("p.policy", &source);
    assert_eq!(scratch.run(&["build", "p.policy"]).status, 0);
    assert_eq!(scratch.run(&["build", "--check", "p.policy"]).status, 0);
    let built: Value = serde_json::from_str(&scratch.read("p.json")).unwrap();
    assert!(built["hedgerow"]["program"]["concepts"][0]["fitted"]["weights"].is_string());
    let [built, compiled] =
        [Pack::from_json(&scratch.read("p.json")).unwrap(), Pack::compile(&source).unwrap()];
    assert_eq!(built.digest(), compiled.digest());
    assert_eq!(
        judged(&mut built.conversation(), "Hail."),
        judged(&mut compiled.conversation(), "Hail.")
    );
}

#[test]
fn a_diff_shows_the_examples_that_changed() {
    let policy = |example| {
        format!(
            "concept c {{ yes \"a\", {example:?} no \"b\" }} boundary r {{ require reply means c }}"
        )
    };
    let scratch = Scratch::new();
    scratch.write("old/p.policy", policy("x")).write("new/p.policy", policy("y"));
    let ran = scratch.run(&["diff", "old/p.policy", "new/p.policy", "--format", "jsonl"]);
    let change = &ran.records()[0];
    assert_eq!(
        change["clauses"],
        json!([{"clause": "yes", "removed": ["\"x\""], "added": ["\"y\""]}])
    );
    assert_eq!(change["read_by"], json!(["r"]));
}

#[test]
fn the_frozen_pack_with_concepts_still_runs() {
    let folder = crate::support::repository().join("tests/packs/format-2");
    let [pack, chat] =
        ["concepts.json", "chat.jsonl"].map(|it| folder.join(it).display().to_string());
    let records = Scratch::new().run(&["run", "-p", &pack, "--format", "jsonl", &chat]).records();
    let promoted = records.iter().filter(|it| it["promote"] == true).map(|it| &it["summary"]);
    let promoted = Vec::from_iter(promoted.map(|it| it.as_str().unwrap()));
    assert!(promoted.contains(&"I'd like to cancel my subscription."), "{promoted:?}");
    assert!(!promoted.contains(&"I keep bees."), "{promoted:?}");
}
