//! A log's records with the words that they are about, for a page that shows both.

use std::path::Path;

use serde_json::{Value, json};

use super::{Log, warning_lines};
use crate::engine::Fault;
use crate::records::push_json_line;
use crate::runtime::Pack;
use crate::transcript::Transcript;

/// A page holds them all at once, and a small gzipped log may have any number.
const MOST_BYTES: usize = 128 << 20;

/// The records of a [`Log`], with a `transcript` record before those of each conversation. Messages
/// lose their own ids, which may repeat, so `t-N` is always the Nth of its `messages`.
pub fn annotate(pack: &Pack, name: &Path, contents: Vec<u8>) -> Vec<u8> {
    let (Log { source, mut judge, .. }, mut lines) =
        (Log::new(pack, name, Some(contents)), Vec::new());
    for batch in source {
        if lines.len() > MOST_BYTES {
            let message =
                "the rest was not read: a page holds 128 MiB of conversations and records";
            let fault = json!({ "type": "error", "file": name, "line": null, "message": message });
            push_json_line(&mut lines, &fault);
            break;
        }
        let warnings = batch.parse(&mut |read| match read {
            Ok(mut transcript) => {
                transcript.turns.iter_mut().for_each(|turn| turn.message.id = None);
                push_json_line(&mut lines, &record_of(&transcript));
                judge.write_records(transcript, false, &mut lines);
            }
            Err(fault) => push_json_line(&mut lines, &Fault::from(fault)),
        });
        lines.append(&mut warning_lines(warnings));
    }
    lines
}

fn record_of(transcript: &Transcript) -> Value {
    let messages = transcript.turns.iter().map(|turn| &turn.message).map(
        |message| json!({ "role": message.role, "text": message.content, "calls": message.calls }),
    );
    json!({ "type": "transcript", "id": transcript.id, "messages": Vec::from_iter(messages) })
}
