//! The interpreter's module. The host knows what it keeps here by a number of its own choosing.

use std::collections::HashMap;
use std::path::PathBuf;

use hedgerow::{Conversation, Message, Pack, Role, ToolCall, ffi};
use serde::Deserialize;
use serde_json::json;

use crate::{Refusal, text};

type Handle = u64;

/// What is long, such as a message, is in the payload. What a request makes is kept at `new`.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    FromJson { new: Handle },
    ToJson { pack: Handle },
    Run { pack: Handle, name: String },
    Log { pack: Handle, name: PathBuf, new: Handle },
    NextLines { log: Handle },
    Annotate { pack: Handle, name: PathBuf },
    Conversation { pack: Handle, new: Handle },
    Resume { pack: Handle, new: Handle },
    Push { conversation: Handle, id: String },
    PushExact { conversation: Handle, id: String, message: Envelope },
    PreviewCall { conversation: Handle, id: String },
    PreviewCalls { conversation: Handle, id: String },
    PreviewPrompt { conversation: Handle, id: String },
    End { conversation: Handle, id: String },
    SetSignal { conversation: Handle, name: String },
    Save { conversation: Handle },
    Stream { conversation: Handle, new: Handle },
    Chunk { conversation: Handle, stream: Handle },
    Finish { conversation: Handle, stream: Handle, id: String },
    Free { handle: Handle },
}

/// A message without its text.
#[derive(Deserialize)]
pub(crate) struct Envelope {
    role: Role,
    #[serde(default)]
    calls: Vec<ToolCall>,
    /// The id of the call whose output it is.
    answers: Option<String>,
}

impl Envelope {
    fn around(self, text: &str) -> Message {
        let message = match self.answers {
            Some(call) => Message::tool(call, text),
            None => Message::new(self.role, text),
        };
        self.calls.into_iter().fold(message, Message::with_call)
    }
}

#[derive(Default)]
pub(crate) struct State {
    packs: HashMap<Handle, Pack>,
    logs: HashMap<Handle, ffi::Log>,
    conversations: HashMap<Handle, Conversation>,
    streams: HashMap<Handle, ffi::Stream>,
}

impl State {
    pub(crate) fn answer(&mut self, request: Request, payload: &[u8]) -> Result<Vec<u8>, Refusal> {
        let State { packs, logs, conversations, streams } = self;
        Ok(match request {
            Request::FromJson { new } => keep_pack(packs, new, Pack::from_json(text(payload)?)?),
            Request::ToJson { pack } => get(packs, pack)?.to_json().into(),
            Request::Run { pack, name } => ffi::run(get(packs, pack)?, &name, text(payload)?)?,
            Request::Log { pack, name, new } => {
                keep(logs, new, ffi::Log::new(get(packs, pack)?, &name, Some(payload.to_vec())))
            }
            // Nothing stands for the end.
            Request::NextLines { log } => {
                get(logs, log)?.find(|lines| !lines.is_empty()).unwrap_or_default()
            }
            Request::Annotate { pack, name } => {
                ffi::annotate(get(packs, pack)?, &name, payload.to_vec())
            }
            Request::Conversation { pack, new } => {
                keep(conversations, new, get(packs, pack)?.conversation())
            }
            Request::Resume { pack, new } => {
                let resumed = get(packs, pack)?.resume(text(payload)?)?;
                let previous_pack = json!(resumed.previous_pack()).to_string();
                conversations.insert(new, resumed);
                previous_pack.into()
            }
            Request::Push { conversation, id } => {
                ffi::push(get(conversations, conversation)?, &id, text(payload)?)?
            }
            Request::PushExact { conversation, id, message } => {
                let message = message.around(text(payload)?);
                ffi::push_exact(get(conversations, conversation)?, &id, &message)?
            }
            Request::PreviewCall { conversation, id } => {
                ffi::preview_call(get(conversations, conversation)?, &id, text(payload)?)?
            }
            Request::PreviewCalls { conversation, id } => {
                ffi::preview_calls(get(conversations, conversation)?, &id, text(payload)?)?
            }
            Request::PreviewPrompt { conversation, id } => {
                ffi::preview_prompt(get(conversations, conversation)?, &id, text(payload)?)?
            }
            Request::End { conversation, id } => ffi::end(get(conversations, conversation)?, &id)?,
            Request::SetSignal { conversation, name } => {
                ffi::set_signal(get(conversations, conversation)?, &name, text(payload)?)?;
                Vec::new()
            }
            Request::Save { conversation } => get(conversations, conversation)?.save().into(),
            Request::Stream { conversation, new } => {
                let signals = Some(text(payload)?);
                keep(streams, new, ffi::Stream::new(get(conversations, conversation)?, signals)?)
            }
            Request::Chunk { conversation, stream } => {
                let conversation = get(conversations, conversation)?;
                get(streams, stream)?.push(conversation, text(payload)?)?.into()
            }
            // The rest of the text is a line of JSON before the records.
            Request::Finish { conversation, stream, id } => {
                let conversation = get(conversations, conversation)?;
                let (rest, lines) = get(streams, stream)?.finish(conversation, &id)?;
                [format!("{}\n", json!(rest)).into(), lines].concat()
            }
            Request::Free { handle } => {
                packs.remove(&handle);
                logs.remove(&handle);
                conversations.remove(&handle);
                streams.remove(&handle);
                Vec::new()
            }
        })
    }
}

fn get<T>(kept: &mut HashMap<Handle, T>, handle: Handle) -> Result<&mut T, Refusal> {
    kept.get_mut(&handle).ok_or_else(|| Refusal::malformed("it was used after `close`"))
}

fn keep<T>(kept: &mut HashMap<Handle, T>, handle: Handle, value: T) -> Vec<u8> {
    kept.insert(handle, value);
    Vec::new()
}

fn keep_pack(packs: &mut HashMap<Handle, Pack>, handle: Handle, pack: Pack) -> Vec<u8> {
    let about = json!({
        "name": pack.name(),
        "version": pack.version(),
        "digest": pack.digest(),
        "warnings": pack.warnings(),
    });
    packs.insert(handle, pack);
    about.to_string().into()
}

impl<E: Into<ffi::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        let error = error.into();
        Refusal { kind: error.kind(), message: error.to_string() }
    }
}
