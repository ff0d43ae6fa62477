//! Reads logs in any known format into [`Transcript`]s. Knows nothing of policies.
//!
//! Reading has two steps, so that the costly one can run on every core: a [`Source`] cuts its
//! input into [`Batch`]es, in order, and each batch is parsed on its own.
//!
//! ```text
//! input ─► sniff ─► frame ─► record ─► group ─► source
//! bytes    which    JSON     what each  parts    batches
//!          layout   values   one holds  joined
//! ```
//!
//! Invariants:
//! - Every input yields a conversation or an error, and one bad record costs only itself.
//! - Only what a person or the model said gets their role. Thinking is dropped, injected context
//!   is the system's, and tool results are the tool's.
//! - Text that is not understood is a [`Warning`], never a silence: see `reading`.
//! - Ids and order depend on the input alone, never on where batches are cut.

mod annotations;
#[cfg_attr(target_family = "wasm", path = "no_archive.rs")]
mod archive;
mod content;
#[cfg_attr(target_family = "wasm", path = "small_decoder.rs")]
mod decoder;
mod encoding;
mod formats;
mod frame;
mod group;
mod input;
mod json;
mod live;
mod lookahead;
mod message;
mod reading;
mod record;
mod sniff;
mod source;
mod stream;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod unsaid;
mod warning;

use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;

pub(crate) use encoding::encoding_named;
pub(crate) use formats::Format;
pub(crate) use source::{Batch, Source};
pub(crate) use warning::{Warning, Warnings};

use crate::message::{Fields, Message};
use crate::vocabulary::CandidateKind;

/// One conversation, as it was logged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transcript {
    /// Its own, else `FILE#N`.
    pub(crate) id: String,
    pub(crate) file: Arc<str>,
    /// Where it starts, counted from 1.
    pub(crate) line: u64,
    pub(crate) fields: Fields,
    pub(crate) turns: Vec<Turn>,
    /// A later transcript with this id carries on the conversation. Only a live source sets it,
    /// and it always ends the conversation with one that doesn't.
    pub(crate) continues: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Turn {
    pub(crate) message: Message,
    pub(crate) labels: Labels,
    /// Where it is, if it is a record of its own.
    pub(crate) line: Option<NonZeroU64>,
}

impl From<Message> for Turn {
    fn from(message: Message) -> Self {
        Self { message, labels: Labels::default(), line: None }
    }
}

/// What `eval` scores against. An absent label is not an empty one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    pub(crate) expect: Option<Vec<CandidateKind>>,
    pub(crate) expect_violated: Option<Vec<String>>,
    pub(crate) unsettled: bool,
}

/// Something that could not be read, with its place and cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ReadError {
    pub(crate) file: Arc<str>,
    pub(crate) line: Option<u64>,
    pub(crate) message: String,
}

#[derive(Clone, Debug)]
pub(crate) struct ReadOptions {
    /// Detected from the content when absent.
    pub(crate) format: Option<Format>,
    /// For a file with no byte-order mark.
    pub(crate) encoding: Option<&'static encoding_rs::Encoding>,
    /// The top-level fields to keep besides `signals` and `metadata`.
    pub(crate) keep_fields: Vec<String>,
    /// Whether to read `expect`, `expect_violated` and `unsettled`.
    pub(crate) labels: bool,
    pub(crate) max_message_bytes: u64,
    pub(crate) max_conversation_bytes: u64,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            format: None,
            encoding: None,
            keep_fields: Vec::new(),
            labels: false,
            max_message_bytes: 16 << 20,
            max_conversation_bytes: 1 << 30,
        }
    }
}

/// Whether a file met in a folder should be read, going by its name.
pub(crate) fn is_transcript_name(path: &Path) -> bool {
    const EXTENSIONS: &[&str] =
        &["json", "jsonl", "ndjson", "csv", "tsv", "md", "markdown", "txt", "log", "sse", "zip"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // Rotation adds a number or a date, as in `a.log.2.gz` and `a.log-20250131`.
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_".contains(c));
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
        && !is_aside_name(path)
}

/// Whether a file is sure to hold no conversation, so that skipping it needs no word: a folder's
/// own documentation, a policy, and what macOS, Windows and git leave about.
pub(crate) fn is_aside_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    matches!(stem, "readme" | "license" | "changelog")
        || matches!(name, ".ds_store" | "thumbs.db" | "desktop.ini")
        || name.ends_with(".policy")
        || name.starts_with("._")
        || name.starts_with(".git")
}

/// Reads the one conversation in `text`, which may be in any known format. Without an id of its
/// own, it is `name#1`. It may well have no reply yet.
pub(crate) fn read_conversation(
    name: &str,
    text: &str,
    options: &Arc<ReadOptions>,
) -> Result<(Transcript, Warnings), String> {
    let (mut found, mut warnings) = (Vec::new(), Warnings::default());
    for batch in Source::bytes(name, text.as_bytes().to_vec(), options) {
        for warning in batch.parse_unfinished(&mut |result| found.push(result)) {
            warnings.add(warning);
        }
    }
    let found: Vec<_> =
        found.into_iter().collect::<Result<_, _>>().map_err(|error| error.message)?;
    match <[Transcript; 1]>::try_from(found) {
        Ok([transcript]) => Ok((transcript, warnings)),
        Err(found) => Err(format!("expected one conversation, but found {}", found.len())),
    }
}

/// Reads one JSON message of any known shape. It may come to several messages, when it holds tool
/// results, or to none, when it is only thinking.
pub(crate) fn read_message(
    text: &str,
    options: &ReadOptions,
) -> Result<(Vec<Message>, Warnings), String> {
    let value = json::parse(text.as_bytes()).map_err(|fault| fault.message)?;
    let (mut turns, reading) = (Vec::new(), reading::Reading::new(options));
    message::read(&value, &reading, &mut turns)?;
    record::check_message_sizes(&turns, options)?;
    let mut warnings = Warnings::default();
    for note in reading.finish(&[], &value) {
        warnings.note(&"-".into(), None, note);
    }
    Ok((turns.into_iter().map(|turn| turn.message).collect(), warnings))
}

/// [`read_message`], for JSON that is parsed already.
#[cfg(feature = "serve")]
pub(crate) fn read_value(
    value: &serde_json::Value,
    options: &ReadOptions,
) -> Result<Vec<Message>, String> {
    let mut turns = Vec::new();
    message::read(value, &reading::Reading::new(options), &mut turns)?;
    Ok(turns.into_iter().map(|turn| turn.message).collect())
}

/// Whether a user's message has words in a part of an unknown type, which are read only as context.
#[cfg(feature = "serve")]
pub(crate) fn has_unknown_part(content: &serde_json::Value) -> bool {
    content.is_array()
        && content::Content::said_by(crate::message::Role::User, content).has_unknown_part()
}

/// The fields of a request that signals can be read from.
#[cfg(feature = "serve")]
pub(crate) fn read_fields(
    request: &serde_json::Value,
    options: &ReadOptions,
) -> Result<Fields, String> {
    annotations::fields(request, options)
}

/// Whether two parts of one message are joined by a line break.
#[cfg(feature = "serve")]
pub(crate) fn needs_line_break(before: &str, after: &str) -> bool {
    let edge = before.chars().next_back().into_iter().chain(after.chars().next());
    let mut content = content::Content::default();
    edge.clone().for_each(|c| content.add_text(c.encode_utf8(&mut [0; 4])));
    content.text.chars().count() > edge.count()
}
