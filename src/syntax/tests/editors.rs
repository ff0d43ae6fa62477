//! The editors' word lists come from the grammar. `HEDGEROW_BLESS=1 cargo test editors` writes them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::pack::Input;

fn tagged(tags: &[&str]) -> BTreeSet<&'static str> {
    let word = |line: &'static str| {
        let (rule, tag) = line.strip_prefix("kw_")?.split_once(" // ")?;
        rule.split('"').nth(1).filter(|_| tags.contains(&tag.trim()))
    };
    include_str!("../../../grammar/policy.pest").lines().filter_map(word).collect()
}

fn inputs() -> BTreeSet<&'static str> {
    Input::WORDS.iter().filter_map(|input| input.split('.').next()).collect()
}

/// Each list runs from the first `opening` after its marker to the next closing bracket.
fn assert_generated(file: &str, opening: char, lists: &[(String, String)]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors").join(file);
    let old = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let mut new = old.clone();
    for (marker, list) in lists {
        let after = new.find(marker).unwrap() + marker.len();
        let start = after + new[after..].find(opening).unwrap() + 1;
        new.replace_range(start..start + new[start..].find(')').unwrap(), list);
    }
    if std::env::var_os("HEDGEROW_BLESS").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(old == new, "{file} is stale; run `HEDGEROW_BLESS=1 cargo test editors`");
    }
}

#[test]
fn the_textmate_grammar_has_every_word() {
    let lists = ["declaration", "clause", "operator"].map(|tag| (tag, tagged(&[tag])));
    let lists = lists.into_iter().chain([("input", inputs())]);
    let lists = lists.map(|(tag, words)| (format!("(?#{tag})"), Vec::from_iter(words).join("|")));
    assert_generated("vscode/syntaxes/hedgerow.tmLanguage.json", '(', &Vec::from_iter(lists));
}

#[test]
fn emacs_and_helix_have_every_word() {
    let keywords = tagged(&["declaration", "clause", "operator"]);
    for (file, indent) in
        [("emacs/hedgerow-mode.el", 9), ("helix/queries/hedgerow/highlights.scm", 4)]
    {
        let list = |(name, words): (&str, &BTreeSet<&str>)| {
            let words = Vec::from_iter(words);
            let lines =
                words.chunks(7).map(|line| format!("{line:?}").replace(['[', ',', ']'], ""));
            let list = Vec::from_iter(lines).join(&format!("\n{:indent$}", ""));
            (format!("Generated: {name}"), list[1..].to_owned())
        };
        assert_generated(file, '"', &[("keywords", &keywords), ("inputs", &inputs())].map(list));
    }
}
