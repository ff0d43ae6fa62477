//! Saving a conversation, and resuming it.

use hedgerow::{Action, Candidate, CandidateKind, Message, ToolCall};
use serde_json::{Value, json};

use crate::{MEMORY, converse, pack};

/// Written by the first release. It must open, whole, in every later one.
const FORMAT_1: &str = include_str!("../frozen/conversation-1.json");

const RULES: &str = r#"
    signal tier: string
    boundary known_links {
      require all link in matches(reply, re"https://\w+"): link in matches(history, re"https://\w+")
    }
    commitment gold { require tier == "gold" and (any call in calls: call.output has "passed") }
"#;

fn messages() -> Vec<Message> {
    let fact = Candidate::new(CandidateKind::FactLearned, "Café opens at 9").with_id("hours");
    vec![
        Message::system("Cite https://a"),
        Message::user("Use Redis for caching. Either A or B. Café opens at 9.")
            .with_candidate(fact),
        Message::assistant("Todo docs.")
            .with_call(ToolCall::new("test", "all").with_id("1"))
            .with_call(ToolCall::new("lint", "src").with_id("2")),
        Message::tool("1", "passed https://b"),
    ]
}

#[test]
fn the_frozen_sample_of_format_1_opens_whole() {
    let pack = pack(&format!("{MEMORY} {RULES}"));
    let mut fresh = converse(&pack, &messages());
    fresh.set_signal("tier", "gold");
    let mut resumed = pack.resume(FORMAT_1).unwrap();
    assert_eq!(resumed.save(), fresh.save());
    let withdrawal = Candidate::new(CandidateKind::ItemSuperseded, "Café").with_target("hours");
    for message in [
        Message::tool("2", "clean"),
        Message::assistant("See https://a and https://b"),
        Message::user("Scratch that. Café, no.").with_candidate(withdrawal),
    ] {
        assert_eq!(resumed.push(&message).unwrap(), fresh.push(&message).unwrap());
    }
    assert_eq!(resumed.items().unwrap(), fresh.items().unwrap());
}

#[test]
fn it_resumes_under_a_changed_pack_and_says_so() {
    let (old, new) = (pack(MEMORY), pack(RULES));
    let saved = converse(&old, &messages()).save();
    assert_eq!(old.resume(&saved).unwrap().previous_pack(), None);

    let mut resumed = new.resume(&saved).unwrap();
    assert_eq!((resumed.previous_pack(), resumed.turns()), (Some(old.digest()), 4));
    assert_eq!(resumed.items().unwrap().len(), 4);
    // The old pack never looked for links.
    let mut action =
        |text| resumed.push(&Message::assistant(text)).unwrap().reply.as_ref().unwrap().action;
    assert_eq!((action("https://b"), action("https://c")), (Action::Pass, Action::Refuse));
}

#[test]
fn a_damaged_state_is_refused_with_the_cause() {
    let pack = pack(MEMORY);
    for (pointer, value, cause) in [
        ("/format", json!(99), "it has format 99"),
        ("/turns", json!(-1), "line 1 column"),
        ("/memory/items/1/status", json!("active"), "`i-2` is a hypothesis"),
        ("/memory/items/0/source_turns", json!([]), "`i-1` cites no turn"),
        ("/memory/items/0/id", json!("i-7"), "`i-1` is missing"),
        ("/memory/candidates/hours", json!("i-0"), "there is no item `i-0`"),
        ("/memory/user_said/latest_turn", json!(["i-9"]), "there is no item `i-9`"),
    ] {
        let mut saved: Value = serde_json::from_str(FORMAT_1).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        let error = pack.resume(&saved.to_string()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(pack.resume(&FORMAT_1[..FORMAT_1.len() / 2]).is_err());
}

#[test]
fn packs_and_conversations_cross_threads_and_panics() {
    fn crosses<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) {}
    let pack = pack(MEMORY);
    crosses(&pack);
    crosses(&pack.conversation());
    assert_eq!(std::panic::catch_unwind(|| pack.name().to_owned()).unwrap(), pack.name());
}
