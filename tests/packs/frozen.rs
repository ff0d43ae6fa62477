//! Packs of each format, which every later version must load and run alike.
//!
//! They are never built again. The policy of each is kept beside it to be read.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Scratch, repository};

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/packs").join(name)).unwrap()
}

fn results(pack: &str, chat: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("pack.json", sample(pack)).write("chat.jsonl", sample(chat));
    let ran = scratch.run(&["run", "-p", "pack.json", "--format", "jsonl", "chat.jsonl"]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let line = |record: Value| {
        let fields: &[&str] = match record["type"].as_str()? {
            "reply" => &["turn", "action", "surface"],
            "call" | "prompt" => &["turn", "action", "guards"],
            "delta" => &["turn", "kind", "outcome", "rule", "summary"],
            "item" => &["kind", "status", "promote", "summary"],
            "summary" => &["digest", "verdicts"],
            _ => return None,
        };
        let values: Vec<String> = fields.iter().map(|field| record[field].to_string()).collect();
        Some(format!("{} {}\n", record["type"].as_str()?, values.join(" ")))
    };
    ran.records().into_iter().filter_map(line).collect()
}

#[test]
fn it_still_gives_the_same_results() {
    insta::assert_snapshot!(results("format-1/everything.json", "format-1/chat.jsonl"));
}

#[test]
fn format_2_still_gives_the_same_results() {
    insta::assert_snapshot!(results("format-2/rules.json", "format-2/chat.jsonl"));
}

/// `tests/meaning` runs it.
#[test]
fn format_2_with_concepts_still_loads() {
    assert_eq!(
        hedgerow::Pack::from_json(&sample("format-2/concepts.json")).unwrap().name(),
        "concepts"
    );
}

/// Adds each key of `value`, and each string in it.
fn words_of(value: &Value, words: &mut BTreeSet<String>) {
    match value {
        Value::String(word) => drop(words.insert(word.clone())),
        Value::Array(items) => items.iter().for_each(|item| words_of(item, words)),
        Value::Object(members) => {
            words.extend(members.keys().cloned());
            members.values().for_each(|member| words_of(member, words));
        }
        _ => {}
    }
}

/// Adds each property that `schema` declares, and each string that it fixes.
fn constructs_of(schema: &Value, constructs: &mut BTreeSet<String>) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("enum" | "const", _) => words_of(value, constructs),
            ("properties", Value::Object(properties)) => {
                constructs.extend(properties.keys().cloned());
                properties.values().for_each(|property| constructs_of(property, constructs));
            }
            (_, Value::Array(options)) => {
                options.iter().for_each(|it| constructs_of(it, constructs))
            }
            _ => constructs_of(value, constructs),
        }
    }
}

/// If this fails, the format has grown: a pack that uses the new construct needs a higher `format`,
/// and that format a sample of its own.
#[test]
fn they_use_every_construct_of_the_schema() {
    let schema = std::fs::read(repository().join("schema/pack.schema.json")).unwrap();
    let mut schema: Value = serde_json::from_slice(&schema).unwrap();
    // A pack has only one domain.
    schema["$defs"]["Domain"].take();
    // Only a verdict has this source.
    let (mut declared, mut used) = (BTreeSet::new(), BTreeSet::from(["guard".to_owned()]));
    constructs_of(&schema, &mut declared);
    for pack in ["format-1/everything.json", "format-2/rules.json", "format-2/concepts.json"] {
        words_of(&serde_json::from_str(&sample(pack)).unwrap(), &mut used);
    }
    assert!(declared.contains("unless_after") && declared.contains("starts_with"));
    assert_eq!(declared.difference(&used).collect::<Vec<_>>(), [""; 0]);
}
