//! `--log`: a line for each conversation, in the plain format that `run` and `diff` read.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::locked;
use crate::message::{Fields, Message, ToolCall};

pub(super) struct Log(Mutex<File>);

impl Log {
    pub(super) fn open(path: &Path) -> io::Result<Log> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(path);
        let file = file.map_err(|error| io::Error::other(format!("{}: {error}", path.display())));
        Ok(Log(Mutex::new(file?)))
    }

    pub(super) fn add<'a>(
        &self,
        fields: &Fields,
        messages: impl Iterator<Item = &'a Message>,
    ) -> io::Result<()> {
        let mut conversation = fields.clone();
        conversation.insert("messages".to_owned(), messages.flat_map(plain).collect());
        let line = format!("{}\n", Value::Object(conversation));
        locked(&self.0).write_all(line.as_bytes())
    }
}

/// A message, and the outputs that came with its calls.
fn plain(message: &Message) -> Vec<Value> {
    let mut own = Value::Object(message.fields.clone());
    (own["role"], own["content"]) = (message.role.as_str().into(), message.content().into());
    let call = |call: &ToolCall| {
        let function = json!({"name": call.name, "arguments": call.input});
        json!({"id": call.id, "type": "function", "function": function})
    };
    for (key, value) in [
        ("id", json!(message.id)),
        ("stub", json!(message.stub.then_some(true))),
        ("tool_call_id", json!(message.answers)),
        ("name", json!(message.tool_name)),
        ("tool_calls", message.calls.iter().map(call).collect()),
    ] {
        if !value.is_null() && value != json!([]) {
            own[key] = value;
        }
    }
    let outputs = message.calls.iter().filter(|call| call.output.is_some());
    let outputs = outputs
        .map(|call| json!({"role": "tool", "tool_call_id": call.id, "content": call.output}));
    [own].into_iter().chain(outputs).collect()
}
