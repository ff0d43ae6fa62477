//! A hook's event, as <https://code.claude.com/docs/en/hooks> has it.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::message::ToolCall;

const MAX_BYTES: u64 = 64 << 20;

pub(super) struct Event {
    pub(super) subject: Subject,
    pub(super) transcript: Option<PathBuf>,
    /// Within a subagent, its id and its own transcript.
    pub(super) agent: Option<String>,
    pub(super) agent_transcript: Option<PathBuf>,
}

/// What is to be judged.
pub(super) enum Subject {
    Call(ToolCall),
    Prompt(String),
    /// Older versions leave it to the transcript.
    Reply(Option<String>),
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `hook_event_name`")]
struct Written {
    hook_event_name: String,
    transcript_path: Option<String>,
    agent_id: Option<String>,
    agent_transcript_path: Option<String>,
    tool_name: Option<String>,
    /// As text, so that guards see a repeated key or a long number as it was written.
    tool_input: Option<Box<RawValue>>,
    tool_use_id: Option<String>,
    prompt: Option<String>,
    last_assistant_message: Option<String>,
}

/// An event that can't be read, and whether it is about a reply.
pub(super) struct Unread {
    pub(super) cause: String,
    pub(super) is_of_reply: bool,
}

const STOPS: [&str; 2] = ["Stop", "SubagentStop"];

impl Event {
    /// `None` for an event that has nothing to judge.
    pub(super) fn read(input: impl Read) -> Result<Option<Event>, Unread> {
        let bytes = Event::bytes(input).map_err(|cause| Unread { cause, is_of_reply: false })?;
        Event::parse(&bytes).map_err(|cause| {
            let event = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
            Unread { cause, is_of_reply: STOPS.iter().any(|it| event["hook_event_name"] == *it) }
        })
    }

    fn bytes(input: impl Read) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(input)
            .take(MAX_BYTES + 1);
        decoded.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
        }
        crate::support::replace_lone_surrogates(&mut bytes);
        Ok(bytes)
    }

    fn parse(bytes: &[u8]) -> Result<Option<Event>, String> {
        let written: Written = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;

        let lacks = |field| format!("`{}` needs `{field}`", written.hook_event_name);
        let subject = match &*written.hook_event_name {
            "PreToolUse" => {
                let name = written.tool_name.ok_or_else(|| lacks("tool_name"))?;
                let input = written.tool_input.ok_or_else(|| lacks("tool_input"))?;
                Subject::Call(ToolCall {
                    id: written.tool_use_id,
                    ..ToolCall::new(name, input.get())
                })
            }
            "UserPromptSubmit" => Subject::Prompt(written.prompt.ok_or_else(|| lacks("prompt"))?),
            name if STOPS.contains(&name) => Subject::Reply(written.last_assistant_message),
            _ => return Ok(None),
        };
        let transcript = written.transcript_path.and_then(path);
        let beside = || own_transcript(transcript.as_ref()?, written.agent_id.as_ref()?);
        let agent_transcript = written.agent_transcript_path.and_then(path).or_else(beside);
        Ok(Some(Event { subject, transcript, agent: written.agent_id, agent_transcript }))
    }
}

fn path(written: String) -> Option<PathBuf> {
    match written.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => Some(home.join(rest)),
        None => (!written.is_empty()).then(|| written.into()),
    }
}

/// Where a subagent's transcript is. Only `SubagentStop` says so itself.
fn own_transcript(session: &Path, agent: &str) -> Option<PathBuf> {
    let is_name = agent.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    let name = format!("agent-{}.jsonl", agent.strip_prefix("agent-").unwrap_or(agent));
    is_name.then(|| session.with_extension("").join("subagents").join(name))
}
