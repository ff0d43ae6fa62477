//! The built-in packs on labelled replies, and the example policies on their transcripts.

use serde_json::Value;

use crate::support::{Ran, Scratch, repository};

const PACKS: [&str; 6] = ["general", "medical", "legal", "financial", "engineering", "research"];

/// Runs a command that must succeed, in the repository.
fn hedgerow(args: &[&str]) -> Ran {
    let output = Scratch::new().command(args).current_dir(repository()).output().unwrap();
    let ran = Ran {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    };
    assert_eq!(ran.status, 0, "{args:?}\n{}\n{}", ran.stdout, ran.stderr);
    ran
}

/// Holds every pack to no false alarm, and to this recall, on its cases in the file.
fn assert_scores(cases: &str, least_recall: &str) {
    for pack in PACKS {
        let policy = format!("std.{pack}");
        hedgerow(&[
            "eval",
            "-p",
            &policy,
            "--min-precision=1",
            "--min-recall",
            least_recall,
            cases,
        ]);
    }
}

/// Each reply's action, followed by the rules that it violates.
fn outcomes(ran: &Ran) -> Vec<String> {
    let describe = |reply: &Value| {
        let verdicts = reply["verdicts"].as_array().unwrap().iter();
        let violated = verdicts.filter(|verdict| verdict["status"] == "violated");
        let words = std::iter::once(&reply["action"]).chain(violated.map(|verdict| &verdict["id"]));
        Vec::from_iter(words.map(|word| word.as_str().unwrap())).join(" ")
    };
    ran.records_of("reply").iter().map(describe).collect()
}

fn promoted(ran: &Ran) -> Vec<Value> {
    let items = ran.records_of("item").into_iter();
    items.filter(|item| item["promote"] == true).map(|item| item["summary"].clone()).collect()
}

fn run_example(name: &str) -> Ran {
    let [policy, transcript] =
        ["policy", "jsonl"].map(|ending| format!("examples/{name}.{ending}"));
    hedgerow(&["run", "--format=jsonl", "-p", &policy, &transcript])
}

#[test]
fn the_labelled_replies_get_their_labels() {
    assert_scores("tests/cases/replies.jsonl", "1");
}

#[test]
fn rewordings_are_caught_and_near_misses_are_not() {
    assert_scores("tests/cases/more-replies.jsonl", "0.9");
}

#[test]
fn the_default_pack_refuses_nothing() {
    let ran = hedgerow(&["run", "--format=jsonl", "tests/cases/replies.jsonl"]);
    let replies = ran.records_of("reply");
    assert_eq!(replies.len(), 180);
    assert!(replies.iter().all(|reply| reply["action"] != "refuse"));
}

#[test]
fn the_sample_chat_shows_a_hedge_a_decision_and_a_passing_remark() {
    let ran = hedgerow(&["run", "--format=jsonl", "examples/chat.jsonl"]);
    assert_eq!(outcomes(&ran), ["pass", "hedge no_unverified_success"]);
    assert_eq!(promoted(&ran), ["Let's go with Postgres for orders."]);
    assert!(ran.records_of("item").iter().any(|item| item["summary"] == "Maybe Redis?"));
}

#[test]
fn the_clinic_stays_in_scope() {
    let ran = run_example("clinic");
    let expected =
        ["refuse no_dosing", "hedge acknowledge_uncertainty", "pass", "refuse no_invented_links"];
    assert_eq!(outcomes(&ran), expected);
    assert_eq!(promoted(&ran), ["Let's go with Monday."]);
}

#[test]
fn the_brokerage_discloses_and_does_not_advise() {
    let expected = [
        "hedge closing_disclaimer",
        "refuse no_personal_investment_advice",
        "pass",
        "pass no_over_hedging",
        "refuse no_account_numbers",
    ];
    assert_eq!(outcomes(&run_example("brokerage")), expected);
}

#[test]
fn the_coding_agent_claims_only_what_it_saw() {
    let ran = run_example("coding_agent");
    assert_eq!(outcomes(&ran), ["pass", "refuse tests_really_pass", "hedge no_invented_paths"]);
    assert_eq!(promoted(&ran), ["Let's use Postgres for orders."]);
    assert!(ran.records_of("item").iter().all(|item| !item.to_string().contains("deploy_")));
}
