//! What came before an event. The transcript may trail the event, or have run ahead of it.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::event::{Event, Subject};
use crate::engine::Fault;
use crate::message::{Message, Role};
use crate::transcript::{ReadOptions, Source};

/// The session's messages and then, within a subagent, that agent's own.
pub(super) fn read(event: &Event) -> Result<Vec<Message>, String> {
    let options = Arc::new(ReadOptions::default());
    let (mut main, mut own, mut fault) = (Vec::new(), Vec::new(), None);
    for path in event.transcript.iter().chain(&event.agent_transcript) {
        let lines = whole_lines(path, options.max_conversation_bytes)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let is_agents = Some(path) == event.agent_transcript.as_ref();
        for batch in Source::bytes(&path.to_string_lossy(), lines, &options) {
            batch.parse(&mut |read| match read {
                Ok(transcript) => {
                    let messages = transcript.turns.into_iter().map(|turn| turn.message);
                    // A subagent's work has the id `SESSION/AGENT`, and what has no id is `FILE#N`.
                    let is_named = !transcript.id.starts_with(&*transcript.file);
                    match transcript.id.rsplit_once('/').filter(|_| is_named) {
                        _ if is_agents => own.extend(messages),
                        None => main.extend(messages),
                        Some((_, agent)) if Some(agent) == event.agent.as_deref() => {
                            own.extend(messages)
                        }
                        Some(_) => {}
                    }
                }
                // A session in which nobody has spoken yet is no fault.
                Err(error)
                    if error.line.is_none() && error.message.starts_with("no conversation") => {}
                Err(error) => drop(fault.get_or_insert(Fault::from(error))),
            });
        }
    }
    main.append(&mut own);
    fault.map_or(Ok(main), |fault| Err(fault.to_string()))
}

/// The file without a line that is still being written; nothing if it has yet to be made.
fn whole_lines(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path) {
        Ok(file) if file.metadata()?.len() <= most_bytes => {
            file.take(most_bytes).read_to_end(&mut bytes)?
        }
        Ok(_) => return Err(io::Error::other(format!("it has more than {most_bytes} bytes"))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
        Err(error) => return Err(error),
    };
    let last = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
    if serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last..]).is_err_and(|it| it.is_eof())
    {
        bytes.truncate(last);
    }
    Ok(bytes)
}

/// Takes the subject out of `messages`, if they have it already, so that it is not its own history.
/// Gives the reply, if that is the subject and there is one.
pub(super) fn take_subject(messages: &mut Vec<Message>, subject: &Subject) -> Option<Message> {
    let last_said = messages.iter().rposition(|message| message.role != Role::System);
    let last = last_said.map(|at| (at, &messages[at]));
    match subject {
        Subject::Call(call) => {
            let place = messages.iter().enumerate().rev().find_map(|(at, message)| {
                Some((at, message.calls.iter().position(|it| it.id.is_some() && it.id == call.id)?))
            });
            // Those after it have not run, but the results of those before it may have come.
            let (at, position) = place?;
            messages[at].calls.truncate(position);
            let mut later = messages.split_off(at + 1);
            later.retain(|message| message.role == Role::Tool && message.answers != call.id);
            messages.append(&mut later);
            messages.retain(|it| {
                it.role != Role::Assistant || !it.content.is_empty() || !it.calls.is_empty()
            });
            None
        }
        Subject::Prompt(text) => {
            let (at, _) = last.filter(|(_, it)| it.role == Role::User && it.content == *text)?;
            messages.truncate(at);
            None
        }
        Subject::Reply(given) => {
            let logged = last.filter(|(_, it)| it.role == Role::Assistant && it.calls.is_empty());
            let logged = logged.map(|(at, _)| at).map(|at| messages.remove(at));
            given
                .as_ref()
                .map(Message::assistant)
                .or(logged)
                .filter(|it| !it.content.trim().is_empty())
        }
    }
}
