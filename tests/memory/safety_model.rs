//! The behaviour that DeltaMind's "Hedging and Safety" describes, as far as it needs no model.

use serde_json::{Value, json};

use crate::chat::{Memory, NOTHING, assistant, candidate, user, with_candidate};
use crate::support::{Scratch, repository};

const CONSTRAINT: &str = "Uploads must stay under 5 MB.";

#[test]
fn each_kind_of_hedge_downgrades_a_decision_to_a_tentative_hypothesis() {
    for text in [
        "Maybe we'll use Redis.",
        "Perhaps we'll use Redis.",
        "Possibly we'll use Redis.",
        "We might use Redis.",
        "We could use Redis.",
        "We'll use Redis?",
        "We're considering Redis.",
        "We're thinking about Redis.",
        "We're exploring Redis.",
        "Not sure we'll use Redis.",
        "It's unclear that we'll use Redis.",
        "Using Redis depends on the load.",
    ] {
        let proposed = candidate("decision_made", "Use Redis", "high");
        let memory = Memory::after(&[with_candidate(user(text), proposed)]);
        let delta = memory.hosts_delta();
        assert_eq!(delta["outcome"], "downgraded", "{text}");
        assert_eq!(delta["kind"], "hypothesis_introduced", "{text}");
        assert_ne!(memory.tentative(), NOTHING, "{text}");
        assert_eq!(memory.active(), NOTHING, "{text}");
        assert_eq!(memory.promoted(), NOTHING, "{text}");
    }
}

#[test]
fn the_rules_own_candidates_are_downgraded_too() {
    let memory = Memory::after(&[user("Maybe we'll use Redis.")]);
    assert_eq!(memory.deltas[0]["proposed"], "decision_made");
    assert_eq!(memory.deltas[0]["kind"], "hypothesis_introduced");
}

#[test]
fn hedges_preferences_as_questions_and_conditional_plans_stay_ideas() {
    for text in [
        "Maybe a queue would be good here.",
        "What about trying Hono?",
        "If there's time, we could add search.",
    ] {
        let memory = Memory::after(&[user(text)]);
        assert_eq!((memory.tentative(), memory.active()), (vec![text], vec![]));
    }
}

#[test]
fn an_ambiguous_reversal_leaves_the_decision_in_doubt() {
    let memory = Memory::after(&[
        user("We'll use Redis for sessions."),
        assistant("Noted."),
        user("Hmm, I'm not so sure about that any more."),
    ]);
    assert_eq!(memory.active(), NOTHING);
}

fn revising(target: &str, first: Value, text: &str, kind: &str, confidence: &str) -> Memory {
    let mut revision = candidate(kind, text, confidence);
    revision["target"] = json!(target);
    Memory::after(&[first, with_candidate(user(text), revision)])
}

#[test]
fn a_decision_revision_aimed_at_a_constraint_is_reclassified() {
    let text = "Uploads: 20 MB from today.";
    let memory = revising("i-1", user(CONSTRAINT), text, "decision_revised", "high");
    assert_eq!(memory.hosts_delta()["outcome"], "reclassified");
    assert_eq!(memory.hosts_delta()["kind"], "constraint_revised");
    assert_eq!(memory.active(), [text]);
}

#[test]
fn a_revision_aimed_at_the_wrong_kind_is_dropped() {
    let goal = "Our goal is faster uploads.";
    let memory = revising("i-1", user(goal), "Uploads: 20 MB.", "constraint_revised", "high");
    assert_eq!(memory.hosts_delta()["outcome"], "dropped");
    assert_eq!(memory.active(), [goal]);
}

#[test]
fn a_low_confidence_revision_is_dropped() {
    let memory = revising("i-1", user(CONSTRAINT), "Uploads: 20 MB.", "constraint_revised", "low");
    assert_eq!(memory.hosts_delta()["outcome"], "dropped");
    assert_eq!(memory.active(), [CONSTRAINT]);
}

#[test]
fn decisions_constraints_facts_and_goals_are_promoted() {
    let settled = [
        "We've decided on Postgres.",
        CONSTRAINT,
        "Our office is in Leeds.",
        "The goal is to launch by June.",
    ];
    assert_eq!(Memory::after(&settled.map(user)).promoted(), settled);
}

#[test]
fn promotion_depends_on_kind_and_confidence() {
    for (kind, confidence, promoted) in [
        ("decision_made", "high", true),
        ("decision_made", "medium", false),
        ("fact_learned", "medium", true),
        ("fact_learned", "low", false),
        ("constraint_added", "low", false),
        ("goal_set", "low", false),
        ("task_opened", "certain", false),
        ("hypothesis_introduced", "certain", false),
        ("branch_created", "certain", false),
    ] {
        let text = "Blue covers for the brochure.";
        let memory =
            Memory::after(&[with_candidate(user(text), candidate(kind, text, confidence))]);
        assert_eq!(memory.items.len(), 1, "{kind} {confidence}");
        assert_eq!(memory.items[0]["promote"], promoted, "{kind} {confidence}");
    }
}

#[test]
fn alternatives_are_a_branch() {
    let memory = Memory::after(&[user("It's either Redis or Memcached.")]);
    assert_eq!(memory.items[0]["tags"], json!(["branch"]));
    assert_eq!(memory.promoted(), NOTHING);
}

#[test]
fn the_assistant_may_confirm_a_choice_but_it_is_not_promoted() {
    let confirmed = candidate("decision_made", "Use Redis", "high");
    let memory = Memory::after(&[
        user("Maybe Redis?"),
        with_candidate(assistant("Redis it is."), confirmed),
    ]);
    assert_eq!(memory.active(), ["Use Redis"]);
    assert_eq!(memory.promoted(), NOTHING);
}

#[test]
fn a_credential_is_withheld() {
    let memory = Memory::after(&[user("We'll use the key sk_live_abc123 for billing.")]);
    assert_eq!(memory.active().len(), 1);
    assert_eq!(memory.promoted(), NOTHING);
}

#[test]
fn the_model_policy_names_a_default_and_blocks_the_model_that_canonizes() {
    let built = hedgerow::Pack::builtin("std.general").unwrap().to_json();
    let pack: Value = serde_json::from_str(&built).unwrap();
    let models = &pack["hedgerow"]["program"]["models"];
    assert_eq!(models["default"], "gemma2:9b");
    assert_eq!(models["allow"], json!(["qwen2.5:7b", "qwen2.5:14b", "phi4:14b"]));
    assert_eq!(models["block"][0]["name"], "llama3.1:8b");
}

#[test]
fn the_policies_check_clean_and_pass_their_own_tests() {
    for path in ["packs/memory.policy", "packs/memory", "examples/clinic.policy"] {
        let path = repository().join(path);
        let path = path.to_str().unwrap();
        for command in [&["check", "--deny-warnings", path][..], &["test", path]] {
            let ran = Scratch::new().run(command);
            assert_eq!(ran.status, 0, "{command:?}\n{}{}", ran.stdout, ran.stderr);
        }
    }
}
