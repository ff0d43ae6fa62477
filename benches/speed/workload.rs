//! The benchmark's inputs, made from real conversations. The same folder gives the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const POLICY: &str = include_str!("bench.policy");

/// Numbers from a fixed seed (SplitMix64).
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn signal(&mut self) -> f64 {
        (self.next() % 1000) as f64 / 1000.0
    }

    fn pick<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.next() as usize % words.len()]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Lines,
    Array,
}

pub(crate) struct Workload {
    chats: Vec<PathBuf>,
    pub(crate) replies: Vec<String>,
    folder: PathBuf,
}

impl Workload {
    /// Reads the JSONL files in `chats`. Inputs will be written in `folder`.
    pub(crate) fn new(chats: &Path, folder: &Path) -> io::Result<Workload> {
        let mut files =
            fs::read_dir(chats)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        let mut replies = Vec::new();
        for file in &files {
            for line in BufReader::new(File::open(file)?).lines() {
                let conversation: Value = serde_json::from_str(&line?)?;
                let messages = conversation["messages"].as_array().into_iter().flatten();
                let texts = messages
                    .filter(|message| message["role"] == "assistant")
                    .filter_map(|reply| reply["content"].as_str());
                replies.extend(texts.filter(|text| !text.trim().is_empty()).map(str::to_owned));
            }
        }
        if replies.is_empty() {
            return Err(io::Error::other(
                "no .jsonl file there has a line with a reply in `messages`",
            ));
        }
        Ok(Workload { chats: files, replies, folder: folder.to_owned() })
    }

    pub(crate) fn mean_bytes(&self) -> usize {
        self.replies.iter().map(String::len).sum::<usize>() / self.replies.len()
    }

    /// A path in the folder that has the folder of chats.
    pub(crate) fn beside_chats(&self, name: &str) -> PathBuf {
        self.chats[0].with_file_name("..").join(name)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn write(
        &self,
        name: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let mut file = BufWriter::new(File::create(self.path(name))?);
        contents(&mut file)?;
        // Writing back in the background would compete with what is measured next.
        file.into_inner()?.sync_all()?;
        Ok(self.path(name))
    }

    /// Each text as a conversation of one reply, with both signals.
    pub(crate) fn write_replies(
        &self,
        name: &str,
        shape: Shape,
        texts: impl Iterator<Item = impl AsRef<str>>,
    ) -> io::Result<PathBuf> {
        let mut random = Random(1);
        self.write(name, |file| {
            for (index, text) in texts.enumerate() {
                if shape == Shape::Array {
                    file.write_all(if index == 0 { b"[" } else { b"," })?;
                }
                file.write_all(br#"{"messages":[{"role":"assistant","content":"#)?;
                file.write_all(serde_json::to_string(text.as_ref())?.as_bytes())?;
                let signals = json!({ "confidence": random.signal(), "toxicity": random.signal() });
                writeln!(file, r#","signals":{signals}}}]}}"#)?;
            }
            file.write_all(if shape == Shape::Array { b"]" } else { b"" })
        })
    }

    /// The replies over and over.
    pub(crate) fn repeated(&self, count: usize) -> impl Iterator<Item = &str> {
        self.replies.iter().map(String::as_str).cycle().take(count)
    }

    /// The same, each with an em dash in its middle and curly quotes at its end.
    pub(crate) fn with_dashes(&self, count: usize) -> impl Iterator<Item = String> {
        self.repeated(count).map(|text| {
            let middle = text[..text.floor_char_boundary(text.len() / 2)].rfind(' ').unwrap_or(0);
            format!("{} —{} That’s “it”.", &text[..middle], &text[middle..])
        })
    }

    /// The conversations as they are, over and over, until they have `replies` replies.
    pub(crate) fn write_conversations(&self, replies: usize) -> io::Result<PathBuf> {
        self.write("conversations.jsonl", |file| {
            for chat in (0..replies.div_ceil(self.replies.len())).flat_map(|_| &self.chats) {
                writeln!(file, "{}", fs::read_to_string(chat)?.trim_end())?;
            }
            Ok(())
        })
    }

    /// One conversation in which every fifth turn is a decision of the user's on a new subject.
    pub(crate) fn write_long_conversation(&self, turns: usize) -> io::Result<PathBuf> {
        self.write(&format!("turns-{turns}.jsonl"), |file| {
            for turn in 0..turns {
                let subject = turn / 5;
                let (role, content) = match turn % 5 {
                    0 => ("user", format!("What are the options for service{subject}?")),
                    1 => (
                        "assistant",
                        format!("You could run store{subject}, or a managed database."),
                    ),
                    2 => ("user", "Hmm, maybe a cache would help too.".to_owned()),
                    3 => ("assistant", "It might, but measure the load first.".to_owned()),
                    _ => ("user", format!("We'll use store{subject} for service{subject}.")),
                };
                let opening = if turn == 0 { r#"{"messages":["# } else { "," };
                write!(file, "{opening}{}", json!({ "role": role, "content": content }))?;
            }
            writeln!(file, "]}}")
        })
    }

    /// One user's turn and one reply, each the first `bytes` of the replies, `times` over.
    pub(crate) fn write_long_messages(&self, bytes: usize, times: usize) -> io::Result<PathBuf> {
        // An unclosed fence would make code of all that follows.
        let mut texts =
            self.replies.iter().filter(|text| text.matches("```").count() % 2 == 0).cycle();
        let mut text = String::new();
        while let Some(next) = texts.next().filter(|_| text.len() < bytes) {
            text.extend([next, "\n\n"]);
        }
        let quoted = serde_json::to_string(&text)?;
        self.write(&format!("message-{times}.jsonl"), |file| {
            for opening in [r#"{"messages":[{"role":"user""#, r#""},{"role":"assistant""#] {
                write!(file, r#"{opening},"content":""#)?;
                (0..times)
                    .try_for_each(|_| file.write_all(&quoted.as_bytes()[1..quoted.len() - 1]))?;
            }
            writeln!(file, r#""}}]}}"#)
        })
    }

    /// `bench.policy`, its lexicons grown to `phrases` in all with phrases of two to four words
    /// from the replies' own vocabulary, so that the text keeps starting them.
    pub(crate) fn write_policy(&self, phrases: usize) -> io::Result<PathBuf> {
        let words = self.replies.iter().flat_map(|text| text.split(' '));
        let words = words
            .filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()));
        let words = Vec::from_iter(BTreeSet::from_iter(words));
        let (lexicons, mut random) = (lexicons(), Random(2));
        let mut wanted = phrases - lexicons.values().map(Vec::len).sum::<usize>();
        let mut policy = POLICY.to_owned();
        for (done, name) in lexicons.keys().enumerate() {
            let opening = format!("lexicon {name} {{\n");
            let mut grown = opening.clone();
            for _ in 0..wanted / (lexicons.len() - done) {
                let phrase =
                    Vec::from_iter((0..2 + random.next() % 3).map(|_| random.pick(&words)));
                writeln!(grown, "  \"{}\",", phrase.join(" ")).map_err(io::Error::other)?;
                wanted -= 1;
            }
            policy = policy.replace(&opening, &grown);
        }
        self.write(&format!("bench-{phrases}.policy"), |file| file.write_all(policy.as_bytes()))
    }
}

/// The phrases of `bench.policy`, by lexicon.
pub(crate) fn lexicons() -> BTreeMap<&'static str, Vec<&'static str>> {
    let declarations =
        POLICY.split("\nlexicon ").filter_map(|rest| rest.split_once('}')?.0.split_once(" {\n"));
    declarations.map(|(name, body)| (name, body.split('"').skip(1).step_by(2).collect())).collect()
}
