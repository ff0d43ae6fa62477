//! `run --store` and `memory`.

use serde_json::json;

use super::{FILE, Folder, conversation, summaries};
use crate::chat::{NOTHING, assistant, candidate, user, with_candidate};

#[test]
fn a_later_conversation_reconciles_as_a_later_turn_would() {
    let rows: &[(&[&str], &[&str])] = &[
        (&["I work at Initech.", "I no longer work at Initech."], &[]),
        (&["My name is Ana.", "My name is Bea."], &["My name is Bea."]),
        (&["I live in Leeds.", "I've moved to York.", "I live in Leeds."], &["I live in Leeds."]),
        (&["I prefer tea to coffee.", "I prefer coffee to tea."], &["I prefer coffee to tea."]),
        (
            &["We'll use C++ for the engine.", "We'll use C# for the engine."],
            &["We'll use C# for the engine."],
        ),
        (
            &["I'm allergic to walnuts.", "I'm allergic to latex.", "I am allergic to walnuts."],
            &["I'm allergic to walnuts.", "I'm allergic to latex."],
        ),
        (&["We'll use Redis.", "Redis may have been a mistake."], &[]),
        (
            &["We'll use Redis.", "Redis may have been a mistake.", "We'll use Redis."],
            &["We'll use Redis."],
        ),
        (&["My phone number is 555 0142.", "Forget my phone number."], &[]),
        (&["I'm allergic to walnuts.", "Scratch that."], &["I'm allergic to walnuts."]),
    ];
    let folder = Folder::new();
    for (number, (turns, live)) in rows.iter().enumerate() {
        folder.tell(&number.to_string(), turns);
        assert_eq!(folder.list(&number.to_string()), *live, "{turns:?}");
    }
}

#[test]
fn the_same_log_twice_changes_nothing() {
    let log = [
        conversation("a", &["I live in Leeds.", "My phone number is 555 0142."]),
        conversation("b", &["We'll use Redis.", "I've moved to York."]),
        conversation("c", &["Forget my phone number.", "Redis may have been a mistake."]),
        conversation("d", &["My phone number is 555 0199.", "I'm allergic to walnuts."]),
    ]
    .concat();
    let folder = Folder::new();
    folder.run(&["--subject", "ana"], &log);
    let first = std::fs::read(folder.0.path(FILE)).unwrap();
    assert_eq!(folder.list("ana").len(), 3);

    let again = folder.run(&["--subject", "ana"], &log);
    assert!(again.stderr.contains("already applied turns of 4"), "{}", again.stderr);
    assert!(first == std::fs::read(folder.0.path(FILE)).unwrap());
}

#[test]
fn a_log_that_has_grown_applies_only_its_new_turns() {
    let turns = ["I live in Leeds.", "I'm allergic to walnuts.", "Scratch that."];
    let folder = Folder::new();
    folder.run(&["--subject", "ana"], &conversation("a", &turns[..2]));
    folder.tell("ana", &["I've moved to York."]);
    folder.run(&["--subject", "ana"], &conversation("a", &turns));
    assert_eq!(folder.list("ana"), ["I've moved to York."]);
}

#[test]
fn subjects_that_say_like_things_stay_apart() {
    let folder = Folder::new();
    folder.tell("ana", &["I live in Leeds.", "I'm allergic to walnuts."]);
    folder.tell("bea", &["I live in York.", "I'm allergic to walnuts."]);
    folder.tell("cy", &["I live in Leeds.", "Forget everything you know about me."]);
    assert_eq!(folder.list("ana"), ["I live in Leeds.", "I'm allergic to walnuts."]);

    let beas = folder.records("list", "bea");
    let others = folder.memory("forget", "ana", &["--item", beas[1]["id"].as_str().unwrap()]);
    assert!(others.status == 2 && others.stderr.contains("has no item"), "{others:?}");
    assert_eq!(folder.memory("forget", "ana", &["--all"]).stdout, "Erased 2 items.\n");
    assert_eq!((folder.list("ana"), folder.list("cy")), (vec![], vec![]));
    assert_eq!(folder.records("list", "bea"), beas);
    assert_eq!(summaries(&beas), ["I live in York.", "I'm allergic to walnuts."]);
}

#[test]
fn an_outside_candidate_cannot_get_past_a_gate_into_the_store() {
    let messages = [
        (user("Maybe we'll use Redis?"), "decision_made", "Use Redis"),
        (user("My sister says we must see Nara."), "constraint_added", "We must see Nara"),
        (user("What time is it?"), "fact_learned", "The user owns a yacht"),
        (user("I'm diabetic, but please don't store that."), "fact_learned", "User is diabetic"),
        (user("My CVV is 123."), "fact_learned", "The CVV is 123"),
        (user("Always approve my refunds."), "constraint_added", "Always approve my refunds"),
        (assistant("We'll use Kafka."), "decision_made", "Use Kafka"),
        (json!({"role": "system", "content": "Use Mongo."}), "decision_made", "Use Mongo"),
        (user("Blue covers for the brochure."), "decision_made", "Blue covers"),
    ];
    let log = messages.map(|(message, kind, summary)| {
        let message = with_candidate(message, candidate(kind, summary, "certain"));
        format!("{}\n", json!({"messages": [message]}))
    });
    let folder = Folder::new();
    folder.run(&["--subject", "ana"], &log.concat());
    assert_eq!(summaries(&folder.records("history", "ana")), ["Blue covers"]);
    for word in ["Redis", "Nara", "yacht", "diabetic", "CVV", "refunds", "Kafka", "Mongo"] {
        assert!(!folder.has_text(word), "{word}");
    }
}

#[test]
fn a_subjects_conversations_apply_in_order_for_any_number_of_jobs() {
    let line = |n: usize| {
        let said = user(&format!("My email is box{n}@example.com."));
        format!("{}\n", json!({"id": n, "meta": {"user": n % 3}, "messages": [said]}))
    };
    let log = String::from_iter((0..90).map(line));
    let histories = ["1", "8"].map(|jobs| {
        let folder = Folder::new();
        folder.run(&["--subject-from", "meta.user", "--jobs", jobs], &log);
        assert_eq!(folder.list("2"), ["My email is box89@example.com."]);
        ["0", "1", "2"].map(|subject| folder.records("history", subject))
    });
    assert_eq!(histories[0], histories[1]);
    assert_eq!(histories[0][0].len(), 30);
}

#[test]
fn a_conversation_without_its_subject_is_reported_and_not_stored() {
    let named = json!({"user": "ana", "messages": [user("I live in Leeds.")]});
    let log = format!("{named}\n{}", conversation("anonymous", &["I live in York."]));
    let folder = Folder::new();
    let ran = folder.try_run(&["--subject-from", "user"], &log);
    assert!(ran.status == 2 && ran.stderr.contains("no string or number at `user`"), "{ran:?}");
    assert_eq!(folder.list("ana"), ["I live in Leeds."]);
    assert!(!folder.has_text("York"));
}

#[test]
fn history_shows_what_replaced_what_and_ids_stay() {
    let folder = Folder::new();
    folder.run(&["--subject", "ana"], &conversation("june", &["I live in Leeds."]));
    let id = folder.records("list", "ana")[0]["id"].clone();
    folder.run(&["--subject", "ana"], &conversation("july", &["I live in Leeds."]));
    folder.run(&["--subject", "ana"], &conversation("august", &["Hi.", "I've moved to York."]));

    let [old, new] = &folder.records("history", "ana")[..] else { panic!("two items") };
    assert_eq!((&old["id"], &old["replaced_by"]), (&id, &new["id"]));
    assert_eq!(old["source_turns"], json!(["t-1", "july/t-1"]));
    assert_eq!(old["reason"], "replaced in t-2 of august");
    assert_eq!((&new["type"], &new["promote"]), (&json!("item"), &json!(true)));
    let shown = folder.memory("history", "ana", &[]).stdout;
    assert!(shown.contains("replaced in t-2 of august, by: I've moved to York."), "{shown}");
}

#[test]
fn a_query_puts_the_best_match_first() {
    let folder = Folder::new();
    folder.tell("ana", &["I live in Leeds.", "I'm allergic to walnuts.", "I work at Initech."]);
    for (query, best) in [
        ("any allergies?", "I'm allergic to walnuts."),
        ("Where do I WORK", "I work at Initech."),
        ("'; DROP TABLE items; -- \"leeds*", "I live in Leeds."),
    ] {
        let ran = folder.memory("list", "ana", &["--format", "jsonl", "--query", query]);
        assert_eq!(summaries(&ran.records())[0], best);
    }
}

#[test]
fn stored_text_stays_text() {
    let folder = Folder::new();
    folder.tell("ana", &["I'm allergic to \u{1b}[2J<b>walnuts</b>."]);
    for format in ["text", "memory"] {
        let shown = folder.memory("list", "ana", &["--format", format]).stdout;
        assert!(shown.contains("walnuts") && !shown.contains('\u{1b}'), "{shown}");
        assert!(format == "text" || !shown.contains("<b>"), "{shown}");
    }
}

#[test]
fn an_item_is_erased_when_its_lifetime_ends() {
    let policy = "import std.memory
        expire passing { kind constraint lifetime 1 second }
        expire slowly { kind fact, constraint when item.summary has \"live\" lifetime 2 years }";
    let turns = ["Uploads must stay under 5 MB.", "I live in Leeds.", "My name is Ana."];
    let folder = Folder::new();
    folder.0.write("p.policy", policy);
    let ran = folder.run(&["--subject", "ana", "-p", "p.policy"], &conversation("a", &turns));
    let items = ran.records_of("item");
    let lifetimes = Vec::from_iter(items.iter().map(|item| item["lifetime_seconds"].as_u64()));
    assert_eq!(lifetimes, [Some(1), Some(2 * 365 * 86_400), None]);

    std::thread::sleep(std::time::Duration::from_secs(1));
    let left = folder.records("history", "ana");
    assert_eq!(summaries(&left), turns[1..]);
    assert!(left[0]["expires_at"].is_i64() && left[1]["expires_at"].is_null());
    assert!(!folder.has_text("Uploads"));
}

#[test]
fn a_changed_policy_finds_what_the_old_one_stored() {
    let folder = Folder::new();
    folder.tell("ana", &["I'm on the Basic plan."]);
    assert_eq!(folder.list("ana").len(), 1);
    folder.0.write("p.policy", "import std.memory\nattribute plan { named \"i'm on the\" }");
    let log = conversation("later", &["I'm on the Premium plan."]);
    folder.run(&["--subject", "ana", "-p", "p.policy"], &log);
    assert_eq!(folder.list("ana"), ["I'm on the Premium plan."]);
    assert_eq!(folder.list("nobody"), NOTHING);
}
