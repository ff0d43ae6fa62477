//! JSON in, JSON lines out, and typed errors: the one layer under every binding. It is not part of
//! the public API, and may change in any release.
//!
//! Whatever reads JSON or a log puts a `warning` record first for any text that it did not
//! understand, and the binding must pass those on.

mod annotate;
mod error;
mod guards;
#[cfg(feature = "store")]
mod store;
mod stream;

use std::path::Path;
use std::sync::Arc;

pub use self::annotate::annotate;
pub use self::error::Error;
pub use self::guards::{preview_call, preview_calls, preview_prompt};
#[cfg(feature = "store")]
pub use self::store::{stored_history, stored_items};
pub use self::stream::Stream;
use crate::engine::read_options;
use crate::engine::{Fault, Judge, Setup};
use crate::records::{Record, push_json_line};
use crate::runtime::{Conversation, Pack};
use crate::transcript::{self, ReadOptions, Source, Warnings};

fn warning_lines(warnings: Warnings) -> Vec<u8> {
    let mut lines = Vec::new();
    warnings.into_iter().for_each(|warning| push_json_line(&mut lines, &warning));
    lines
}

/// The records of the one conversation in `json`, whose id is `NAME#1` unless it has its own.
pub fn run(pack: &Pack, name: &str, json: &str) -> Result<Vec<u8>, Error> {
    let (transcript, warnings) =
        transcript::read_conversation(name, json, &Arc::new(read_options(pack)))
            .map_err(Error::malformed)?;
    let (mut conversation, mut lines) = (pack.conversation(), warning_lines(warnings));
    conversation.restart(transcript.fields);
    let messages = transcript.turns.iter().map(|turn| &turn.message);
    push_all(&mut conversation, &transcript.id, messages, &mut lines)?;
    lines.append(&mut end(&mut conversation, &transcript.id)?);
    Ok(lines)
}

/// The records of the one message in `json`.
pub fn push(conversation: &mut Conversation, id: &str, json: &str) -> Result<Vec<u8>, Error> {
    let (messages, warnings) = transcript::read_message(json, &read_options(conversation.pack()))
        .map_err(Error::malformed)?;
    let mut lines = warning_lines(warnings);
    push_all(conversation, id, &messages, &mut lines)?;
    Ok(lines)
}

/// [`Conversation::set_signal`], with the value as JSON.
pub fn set_signal(conversation: &mut Conversation, name: &str, json: &str) -> Result<(), Error> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(Error::malformed)?;
    conversation.set_signal(name, value);
    Ok(())
}

/// The records of a message that is happening now. No reader takes a part of its text for thinking
/// or for injected context, so whoever writes it can't hide words from the rules.
pub fn push_exact(
    conversation: &mut Conversation,
    id: &str,
    message: &crate::message::Message,
) -> Result<Vec<u8>, Error> {
    let mut lines = Vec::new();
    push_all(conversation, id, [message], &mut lines)?;
    Ok(lines)
}

/// The `item` and `end` records, as the conversation now stands.
pub fn end(conversation: &mut Conversation, id: &str) -> Result<Vec<u8>, Error> {
    let (items, mut lines) = (conversation.items()?, Vec::new());
    Record::of_end(id, &items, conversation.turns())
        .for_each(|end| push_json_line(&mut lines, &end));
    Ok(lines)
}

fn push_all<'a>(
    conversation: &mut Conversation,
    id: &str,
    messages: impl IntoIterator<Item = &'a crate::message::Message>,
    lines: &mut Vec<u8>,
) -> Result<(), Error> {
    for message in messages {
        let number = conversation.turns() + 1;
        let outcome = conversation
            .push(message)
            .map_err(|error| Error::new(error.kind(), format!("turn {number}: {error}")))?;
        Record::of_turn(id, outcome).for_each(|record| push_json_line(lines, &record));
    }
    Ok(())
}

/// The records of a log in any format, a batch of lines at a time.
pub struct Log {
    source: Source,
    judge: Judge,
}

impl Log {
    /// Reads the file at `path`, or `contents` as if they were that file's.
    pub fn new(pack: &Pack, path: &Path, contents: Option<Vec<u8>>) -> Log {
        Log::with(pack, path, contents, read_options(pack))
    }

    /// As [`Log::new`], for a file in the encoding of this label.
    pub fn encoded(
        pack: &Pack,
        path: &Path,
        contents: Option<Vec<u8>>,
        encoding: &str,
    ) -> Result<Log, Error> {
        if cfg!(target_family = "wasm") {
            return Err(Error::malformed("Wasm has no named encodings; decode the file first"));
        }
        let encoding = Some(transcript::encoding_named(encoding).map_err(Error::malformed)?);
        Ok(Log::with(pack, path, contents, ReadOptions { encoding, ..read_options(pack) }))
    }

    fn with(pack: &Pack, path: &Path, contents: Option<Vec<u8>>, options: ReadOptions) -> Log {
        let options = Arc::new(options);
        let source = match contents {
            Some(bytes) => Source::bytes(&path.to_string_lossy(), bytes, &options),
            None => Source::file(path, &options),
        };
        Log { source, judge: Judge::new(&Setup::new(pack.clone())) }
    }
}

impl Iterator for Log {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let mut lines = Vec::new();
        let warnings = self.source.next()?.parse(&mut |read| match read {
            Ok(transcript) => self.judge.write_records(transcript, false, &mut lines),
            Err(fault) => push_json_line(&mut lines, &Fault::from(fault)),
        });
        // They are among the records already.
        self.judge.take_faults();
        lines.splice(..0, warning_lines(warnings));
        Some(lines)
    }
}
