//! What the first release's users have: policies, a built pack, and scripts that read records.
//!
//! That release wrote the files in `tests/frozen/release-0.1/`, and they are never edited.

use serde_json::Value;

use crate::support::{Scratch, repository};

const EXAMPLES: [&str; 3] = ["brokerage", "clinic", "coding_agent"];

fn frozen(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/frozen/release-0.1").join(name)).unwrap()
}

/// Whether `new` has all that `old` has. A record may gain fields.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

/// The records of the example's transcript under `policy`, and those that the release gave.
fn records(example: &str, policy: &str) -> [Vec<Value>; 2] {
    let (scratch, log) = (Scratch::new(), format!("{example}.jsonl"));
    scratch.write(policy, frozen(policy)).write(&log, frozen(&log));
    let ran = scratch.run(&["run", "--format=jsonl", "-p", policy, &log]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let old = frozen(&format!("{example}.records.jsonl"));
    [ran.records(), old.lines().map(|line| serde_json::from_str(line).unwrap()).collect()]
}

#[test]
fn its_built_packs_give_the_same_records() {
    for example in EXAMPLES {
        let [new, old] = records(example, &format!("{example}.json"));
        assert_eq!(new.len(), old.len(), "{example}");
        new.iter().zip(&old).for_each(|(new, old)| assert!(keeps(new, old), "{new}\n{old}"));
    }
}

#[test]
fn its_policies_pass_their_tests_and_act_alike() {
    for example in EXAMPLES {
        let (scratch, policy) = (Scratch::new(), format!("{example}.policy"));
        let tested = scratch.write(&policy, frozen(&policy)).run(&["test", &policy]);
        assert_eq!(tested.status, 0, "{}{}", tested.stdout, tested.stderr);

        // They import today's standard library, whose reasons may be worded otherwise.
        let [new, old] = records(example, &policy).map(|records| {
            let acts = records.iter().filter(|it| it["type"] == "reply" || it["promote"] == true);
            Vec::from_iter(
                acts.map(|it| ["action", "surface", "summary"].map(|key| it[key].clone())),
            )
        });
        assert_eq!(new, old, "{example}");
    }
}
