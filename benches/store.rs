//! How much slower a store of a million items makes a conversation than one of a thousand.
//!
//! `cargo bench --bench store [-- ITEMS]`. Both stores are filled through the public API. One
//! subject has half of each, and the rest go to subjects with 100 items apiece. The two stores take
//! turns in every round, and the medians are compared.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use hedgerow::{Message, Pack, Store};

const FEW: usize = 1_000;
const MANY: usize = 1_000_000;
const ITEMS_APIECE: usize = 100;
const ROUNDS: usize = 51;
/// The most that the large store may cost, as a multiple of the small one.
const GOAL: f64 = 2.0;

const LARGEST: &str = "largest";
const TYPICAL: &str = "typical";

/// What is timed, and its turns. Each round erases most of what it adds, so the sizes hold.
const CONVERSATIONS: [(&str, &[&str]); 3] = [
    (
        "states four things",
        &[
            "I live in Leeds.",
            "My phone number is 555 0142.",
            "Would Memcached help?",
            "We'll use Redis for the cache.",
            "I'm allergic to walnuts.",
        ],
    ),
    (
        "corrects them",
        &[
            "I've moved to York.",
            "Correction: my phone number is 555 0199.",
            "We switched the cache to Valkey.",
            "I'm no longer allergic to walnuts.",
        ],
    ),
    (
        "asks to forget",
        &["Forget where I live.", "Forget my phone number.", "Forget about Valkey."],
    ),
];

/// A word that no other number gives. Its `q` keeps it from beginning as a stem such as `defer*` does.
fn word(number: usize) -> String {
    let syllable = |place: u32| {
        let digit = number / 60usize.pow(place) % 60;
        [b"bdfgkmnprtvz"[digit / 5], b"aeiou"[digit % 5]].map(char::from)
    };
    ['q'].into_iter().chain((0..5).flat_map(syllable)).collect()
}

/// The stored items have words in common with each other, and with the timed conversations.
fn statement(number: usize) -> String {
    let word = word(number);
    match number % 4 {
        0 => format!("I'm allergic to {word}."),
        1 => format!("We'll use {word} for the cache."),
        2 => format!("Uploads to {word} must stay under {} MB.", number % 90 + 2),
        _ => format!("Never email {word} on a Sunday."),
    }
}

struct Bench {
    pack: Pack,
    store: Store,
    path: PathBuf,
}

impl Bench {
    fn filled(path: PathBuf, items: usize) -> Bench {
        let (pack, store) = (Pack::builtin("std.general").unwrap(), Store::open(&path).unwrap());
        let bench = Bench { pack, store, path };
        let batches = items / ITEMS_APIECE;
        for batch in 0..batches {
            let subject = match batch {
                _ if batch % 2 == 0 => LARGEST.to_owned(),
                _ if batch == (batches / 2) | 1 => TYPICAL.to_owned(),
                _ => format!("user {batch}"),
            };
            let said = (0..ITEMS_APIECE).map(|n| statement(batch * ITEMS_APIECE + n));
            bench.converse(&subject, &format!("fill {batch}"), said);
        }
        let held = [TYPICAL, LARGEST].map(|subject| bench.store.list(subject, None).unwrap().len());
        assert_eq!(held, [ITEMS_APIECE, batches.div_ceil(2) * ITEMS_APIECE]);
        bench
    }

    /// From loading to committing.
    fn converse(&self, subject: &str, id: &str, turns: impl Iterator<Item = String>) -> Duration {
        let (messages, start) = (Vec::from_iter(turns.map(Message::user)), Instant::now());
        let mut conversation = self.pack.conversation();
        self.store.load(&mut conversation, subject, id).unwrap();
        for message in &messages {
            conversation.push(message).unwrap();
        }
        self.store.commit(&mut conversation).unwrap();
        start.elapsed()
    }

    fn open(&self) -> Duration {
        let start = Instant::now();
        Store::open(&self.path).unwrap();
        start.elapsed()
    }
}

/// Prints a row, and returns whether it met the goal.
fn report(what: &str, rounds: &[[Duration; 2]]) -> bool {
    let [few, many] = [0, 1].map(|side| {
        let mut times = Vec::from_iter(rounds.iter().map(|round| round[side]));
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e3
    });
    println!("{what:<40} {few:>9.3} ms {many:>9.3} ms {:>7.2}", many / few);
    many / few <= GOAL
}

fn main() -> ExitCode {
    let asked = std::env::args().skip(1).find(|argument| argument != "--bench");
    let many = asked.map_or(MANY, |items| items.parse().expect("ITEMS is a number"));
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    eprintln!("Storing {many} items…");
    let benches = [("few.db", FEW), ("many.db", many.max(FEW))]
        .map(|(name, items)| Bench::filled(folder.path().join(name), items));

    println!("{:<40} {FEW:>12} {many:>12} {:>7}", "items in the store", "ratio");
    let opening = Vec::from_iter((0..ROUNDS).map(|_| benches.each_ref().map(Bench::open)));
    let mut is_met = report("opening it", &opening);
    for subject in [TYPICAL, LARGEST] {
        let mut times = CONVERSATIONS.map(|_| Vec::new());
        for round in 0..ROUNDS {
            for ((what, turns), times) in CONVERSATIONS.iter().zip(&mut times) {
                let (id, turns) = (format!("{what} {round}"), || turns.iter().map(|&it| it.into()));
                times.push(benches.each_ref().map(|bench| bench.converse(subject, &id, turns())));
            }
        }
        for ((what, _), times) in CONVERSATIONS.iter().zip(&times) {
            is_met &= report(&format!("the {subject} subject {what}"), times);
        }
    }
    let bytes = std::fs::metadata(&benches[1].path).unwrap().len();
    println!("The large store takes {} bytes an item.", bytes / many.max(FEW) as u64);
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
