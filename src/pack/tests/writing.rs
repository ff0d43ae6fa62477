//! What is written can be read back, by hedgerow and by others.

use serde_json::json;

use super::{sample, sealed, with};
use crate::pack::builtin::{builtin_json, builtin_names};
use crate::pack::file::canonical_digest;
use crate::pack::{builtin, digest, from_json, to_json};

#[test]
fn a_pack_survives_its_file() {
    let loaded = from_json(&sealed(sample())).unwrap();
    let text = to_json(&loaded.pack);
    let again = from_json(&text).unwrap();
    assert_eq!(again.pack, loaded.pack);
    assert_eq!([&again.digest, &digest(&loaded.pack)], [&loaded.digest; 2]);
    assert_eq!(to_json(&again.pack), text);
}

#[test]
fn numbers_come_back_exactly() {
    for number in [0.1 + 0.2, 0.499_999_999_999_999_94, 5e-324, f64::MAX, 1e21, -1e-7] {
        let text = sealed(with(sample(), "~/signals/0/default", json!(number)));
        let pack = from_json(&text).unwrap().pack;
        assert_eq!(from_json(&to_json(&pack)).unwrap().pack, pack);
    }
}

#[test]
fn the_digest_is_of_the_canonical_form() {
    // Keys sort by UTF-16 code units, and numbers print as in JavaScript.
    let value = json!({"\u{ff21}": 1e21, "\u{1f642}": 1.0, "a": [1e-7, "é\n"]});
    // printf '{"a":[1e-7,"é\\n"],"🙂":1,"Ａ":1e+21}' | sha256sum
    assert_eq!(
        canonical_digest(&value),
        "7220577c5fb40b1b7b8e26ef631b2598aa62898e35ad83f0f90eb6aefc7a9611"
    );
}

#[test]
fn built_in_packs_pass_the_checks_that_starting_skips() {
    for name in builtin_names() {
        let text = &builtin_json(name).unwrap();
        let checked = from_json(text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let unchecked = builtin(name).unwrap();
        assert_eq!((unchecked.pack, unchecked.digest), (checked.pack, checked.digest));
    }
}
