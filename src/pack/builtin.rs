//! The committed builds of the standard library, with what they share stored once.
//!
//! A pack's JSON is cut into a line for each declaration. `lines.txt` has every distinct line, and
//! `index.json` has the runs of lines that make up each pack. `core.json` repeats `std.core`, which
//! loading a CORE pack needs, so that a program that names no built-in pack links none of the rest.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::file::PackFile;
use super::{Loaded, json};

/// By pack, the first line of each run and the line after its last.
type Index<'a> = BTreeMap<&'a str, Vec<(usize, usize)>>;

const LINES: &str = include_str!("../../packs/built/lines.txt");

static INDEX: LazyLock<Index<'static>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../packs/built/index.json")).expect("the index is valid")
});

/// Every name that [`builtin`] knows, sorted.
pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
    INDEX.keys().copied()
}

/// The committed build of `std.NAME`, given that whole name. A test validates these, so that no
/// start has to.
pub(crate) fn builtin(name: &str) -> Option<Loaded> {
    builtin_json(name).map(|text| trusted(&text))
}

pub(super) fn core() -> Loaded {
    trusted(include_str!("../../packs/built/core.json"))
}

fn trusted(text: &str) -> Loaded {
    json::parse::<PackFile<'_>>(text).expect("built-in packs are valid").into_loaded()
}

pub(super) fn builtin_json(name: &str) -> Option<String> {
    let runs = INDEX.get(name)?;
    let lines = Vec::from_iter(LINES.lines());
    Some(runs.iter().flat_map(|&(first, end)| &lines[first..end]).copied().collect())
}

/// The name and the contents of each file of `packs/built/`, for these packs by their `std` names.
#[cfg(feature = "cli")]
pub(crate) fn pooled(
    packs: &BTreeMap<String, &super::CompiledPack>,
) -> Vec<(&'static str, String)> {
    let (mut lines, mut index) = (indexmap::IndexSet::new(), Index::new());
    for (name, pack) in packs {
        let runs = index.entry(name).or_default();
        for line in declarations(&super::file::to_compact_json(pack)) {
            let (at, _) = lines.insert_full(format!("{line}\n"));
            match runs.last_mut() {
                Some((_, end)) if *end == at => *end += 1,
                _ => runs.push((at, at + 1)),
            }
        }
    }
    let index = serde_json::to_string(&index).expect("its keys are strings");
    let mut files = vec![
        ("lines.txt", lines.into_iter().collect()),
        ("index.json", index.replace("]],", "]],\n") + "\n"),
    ];
    let core = packs.get("std.core").map(|pack| super::file::to_compact_json(pack) + "\n");
    files.extend(core.map(|json| ("core.json", json)));
    files
}

/// Cuts compact JSON before each member of the program, and of each of its lists.
#[cfg(feature = "cli")]
fn declarations(compact: &str) -> Vec<&str> {
    const LIST_DEPTH: usize = 4;
    let (mut depth, mut start, mut lines) = (0, 0, Vec::new());
    for (offset, mark) in json::punctuation(compact) {
        match mark {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        if matches!((mark, depth), (b',', 3..=LIST_DEPTH) | (b'[', LIST_DEPTH)) {
            lines.push(&compact[start..=offset]);
            start = offset + 1;
        }
    }
    lines.push(&compact[start..]);
    lines
}
