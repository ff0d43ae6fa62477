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
//! - Ids and order depend on the input alone, never on where batches are cut.

mod annotations;
#[cfg_attr(target_family = "wasm", path = "no_archive.rs")]
mod archive;
mod content;
mod encoding;
mod format;
mod formats;
mod frame;
mod group;
mod input;
mod json;
mod live;
mod lookahead;
mod message;
mod record;
mod sniff;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

pub(crate) use format::Format;
pub(crate) use source::{Batch, Source};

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
}

impl From<Message> for Turn {
    fn from(message: Message) -> Self {
        Self { message, labels: Labels::default() }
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
        &["json", "jsonl", "ndjson", "csv", "tsv", "md", "markdown", "txt", "log", "zip"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        // A folder's own documentation, and the twin that macOS writes beside each file.
        let is_aside = matches!(stem, "readme" | "license" | "changelog") || stem.starts_with("._");
        EXTENSIONS.contains(&extension) && !is_aside
    })
}

/// Reads the one conversation in `text`, which may be in any known format. Without an id of its
/// own, it is `name#1`.
pub(crate) fn read_conversation(
    name: &str,
    text: &str,
    options: &Arc<ReadOptions>,
) -> Result<Transcript, String> {
    let mut found = Vec::new();
    for batch in Source::bytes(name, text.as_bytes().to_vec(), options) {
        batch.parse(&mut |result| found.push(result));
    }
    let found: Vec<_> =
        found.into_iter().collect::<Result<_, _>>().map_err(|error| error.message)?;
    match <[Transcript; 1]>::try_from(found) {
        Ok([transcript]) => Ok(transcript),
        Err(found) => Err(format!("expected one conversation, but found {}", found.len())),
    }
}

/// Reads one JSON message of any known shape. It may come to several messages, when it holds tool
/// results, or to none, when it is only thinking.
pub(crate) fn read_message(text: &str, options: &ReadOptions) -> Result<Vec<Message>, String> {
    let value = json::parse(text.as_bytes()).map_err(|fault| fault.message)?;
    let mut turns = Vec::new();
    message::read(&value, options, &mut turns)?;
    record::check_message_sizes(&turns, options)?;
    Ok(turns.into_iter().map(|turn| turn.message).collect())
}

/// [`read_message`], for JSON that is parsed already.
#[cfg(feature = "serve")]
pub(crate) fn read_value(
    value: &serde_json::Value,
    options: &ReadOptions,
) -> Result<Vec<Message>, String> {
    let mut turns = Vec::new();
    message::read(value, options, &mut turns)?;
    Ok(turns.into_iter().map(|turn| turn.message).collect())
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
