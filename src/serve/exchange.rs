//! One request to a model and the answer to it, whatever their wire format.

use std::sync::Arc;

use axum::http::HeaderMap;
use serde_json::Value;

use super::failure::Failure;
use super::{Server, json, memory};
use crate::engine::{Keeping, Setup, read_options};
use crate::message::{Fields, Message, Role};
use crate::pack::Place;
use crate::runtime::{Conversation, Draft, Redaction, Reply, Verdict};
use crate::transcript::{self, ReadOptions};
use crate::vocabulary::GuardAction;

/// Stands for an earlier prompt that was denied, which a chat client goes on sending.
const WITHHELD: &str = "[withheld]";

pub(super) struct Exchange {
    pub(super) server: Arc<Server>,
    pub(super) setup: Arc<Setup>,
    pub(super) conversation: Conversation,
    options: ReadOptions,
    fields: Fields,
    /// What came before the answer, if it is to be logged.
    logged: Vec<Message>,
    keeping: Option<Keeping>,
}

/// What the policy makes of a request's prompts.
#[derive(Default)]
pub(super) struct Asked {
    /// Why the request is not to be sent.
    pub(super) denial: Option<String>,
    /// The texts that were changed, and what they became.
    pub(super) rewrites: Vec<(String, String)>,
}

impl Exchange {
    /// Starts on a request, whose own fields may have signals.
    pub(super) fn new(
        server: &Arc<Server>,
        setup: &Arc<Setup>,
        headers: &HeaderMap,
        request: &Value,
    ) -> Result<Exchange, Failure> {
        let options = read_options(&setup.pack);
        let mut fields =
            transcript::read_fields(request, &options).map_err(Failure::bad_request)?;
        if let Some(signals) = headers.get("x-hedgerow-signals") {
            let (_, signals) = json::object(signals.as_bytes())
                .map_err(|cause| Failure::bad_request(format!("`x-hedgerow-signals`: {cause}")))?;
            fields.insert("signals".to_owned(), signals);
        }
        let mut conversation = setup.conversation();
        conversation.restart(fields.clone());
        conversation.set_detailed(false);
        let keeping = memory::keeping(server, headers)?;
        let (server, setup) = (server.clone(), setup.clone());
        Ok(Exchange { server, setup, conversation, options, fields, logged: Vec::new(), keeping })
    }

    /// Takes in a request's messages, and changes the prompts that the model is not to see.
    pub(super) fn ask(&mut self, messages: &mut [Value]) -> Result<Asked, Failure> {
        let at_fault = |position: usize, cause: &dyn ToString| {
            Failure::bad_request(format!("message {}: {}", position + 1, cause.to_string()))
        };
        let (is_guarded, mut read) = (self.setup.pack.guards_prompts(), Vec::new());
        for (position, source) in messages.iter().enumerate() {
            if is_guarded
                && source["role"] == "user"
                && transcript::has_unknown_part(&source["content"])
            {
                return Err(at_fault(
                    position,
                    &"a part of an unknown type has text, which can't be judged",
                ));
            }
            // An item of a kind that we don't know, or a reference to one, is nobody's words.
            let is_wordless = ["role", "content"].iter().all(|key| source[key].is_null())
                && ["type", "id"].iter().any(|key| source[key].is_string());
            let own = transcript::read_value(source, &self.options)
                .or_else(|cause| if is_wordless { Ok(Vec::new()) } else { Err(cause) });
            read.extend(
                own.map_err(|cause| at_fault(position, &cause))?
                    .into_iter()
                    .map(|it| (position, it)),
            );
        }
        // What the assistant has answered was judged then. Only what follows is news.
        let last_of = |role| read.iter().rposition(|(_, message)| message.role == role);
        let news = last_of(Role::Assistant).map_or(0, |last| last + 1);
        let last_prompt = last_of(Role::User);

        let (mut asked, mut kept) = (Asked::default(), Vec::new());
        for (index, (position, message)) in read.into_iter().enumerate() {
            kept.extend(self.keeping.is_some().then(|| (message.clone(), index >= news)));
            if message.role == Role::User {
                let ruling = self.conversation.preview_prompt(&message);
                let ruling = ruling.map_err(|error| at_fault(position, &error))?;
                if index >= news {
                    self.count(
                        "prompt",
                        ruling.action.as_str(),
                        &ruling.verdicts,
                        &ruling.redactions,
                    );
                }
                let is_denied = ruling.action != GuardAction::Allow;
                // Memory gets only what the model does.
                if let Some((prompt, _)) = kept.last_mut() {
                    prompt.content = if is_denied { WITHHELD.to_owned() } else { ruling.surface };
                }
                if is_denied && Some(index) == last_prompt {
                    asked.denial = ruling.message;
                } else if is_denied || !ruling.redactions.is_empty() {
                    let rewritten = self.rewrite(&mut messages[position], is_denied, &mut asked);
                    rewritten.map_err(|cause| at_fault(position, &cause))?;
                }
            }
            self.recall(message).map_err(|cause| at_fault(position, &cause))?;
        }
        if let Some(keeping) = &self.keeping {
            memory::keep(keeping, &self.setup, &self.fields, &kept)?;
        }
        Ok(asked)
    }

    fn rewrite(
        &self,
        prompt: &mut Value,
        is_denied: bool,
        asked: &mut Asked,
    ) -> Result<(), String> {
        // The text to show, and how many bytes were taken out.
        let hide = |text: &str| {
            if is_denied {
                return Ok((WITHHELD.to_owned(), text.split_whitespace().map(str::len).sum()));
            }
            let redacted = self.setup.pack.redact(Some(Place::Prompt), text);
            let (shown, found) = redacted.map_err(|error| error.to_string())?;
            Ok::<_, String>((shown, found.iter().map(|it| it.end - it.start).sum::<usize>()))
        };
        let mut due = 0;
        for message in transcript::read_value(prompt, &self.options)? {
            due += if message.role == Role::User { hide(&message.content)?.1 } else { 0 };
        }
        let texts = match prompt.get_mut("content") {
            Some(Value::Array(parts)) => Vec::from_iter(
                parts
                    .iter_mut()
                    .filter_map(|it| if it.is_string() { Some(it) } else { it.get_mut("text") }),
            ),
            content => Vec::from_iter(content),
        };
        let mut hidden = 0;
        for text in texts.into_iter().filter(|text| text.is_string()) {
            let (shown, bytes) = hide(json::word(text))?;
            hidden += bytes;
            if *text != shown {
                asked.rewrites.push((json::word(text).to_owned(), shown.clone()));
                *text = shown.into();
            }
        }
        // The words are somewhere that can't be reached, or a match lies across two parts.
        if hidden < due {
            return Err(
                "its text has to be redacted, but is not in one part of `content`".to_owned()
            );
        }
        Ok(())
    }

    /// Takes in something that is not to be judged: instructions, or a tool that the upstream ran.
    pub(super) fn hear(&mut self, source: &Value) -> Result<(), String> {
        let messages = transcript::read_value(source, &self.options)?;
        messages.into_iter().try_for_each(|message| self.recall(message))
    }

    fn recall(&mut self, message: Message) -> Result<(), String> {
        self.conversation.recall(&message).map_err(|error| error.to_string())?;
        self.logged.extend(self.server.log.is_some().then_some(message));
        Ok(())
    }

    /// Judges a whole answer, and leaves its last edits in `draft`. Gives the reply, unless it is
    /// only calls, and the reason for each call that is not to be made.
    pub(super) fn conclude(
        &mut self,
        draft: &mut Draft,
    ) -> Result<(Option<Reply>, Vec<Option<String>>), Failure> {
        let message = &draft.message;
        self.write_log(Some(message));
        let calls = self.conversation.preview_calls(message).map_err(Failure::not_judged)?;
        calls.iter().for_each(|call| self.count("call", call.action.as_str(), &call.verdicts, &[]));
        let mut denials = Vec::from_iter(calls.into_iter().map(|call| call.message));
        denials.resize(message.calls.len(), None);

        let reply = message.is_reply().then(|| self.conversation.preview(message));
        let mut reply = reply.transpose().map_err(Failure::not_judged)?;
        if let Some(reply) = &mut reply {
            self.count("reply", reply.action.as_str(), &reply.verdicts, &reply.redactions);
            draft.settle(&self.setup.pack, reply);
        }
        Ok((reply, denials))
    }

    /// Logs the request, with its answer if it had one.
    pub(super) fn write_log(&self, answer: Option<&Message>) {
        self.server.write_log(&self.fields, self.logged.iter().chain(answer));
    }

    fn count(&self, stage: &str, action: &str, verdicts: &[Verdict], redactions: &[Redaction]) {
        let verdicts = verdicts.iter().map(|verdict| (&*verdict.id, verdict.status));
        let redactions = redactions.iter().map(|redaction| &*redaction.rule);
        self.server.metrics.count_judged(stage, action, verdicts, redactions);
    }
}

impl Server {
    pub(super) fn write_log<'a>(
        &self,
        fields: &Fields,
        messages: impl Iterator<Item = &'a Message>,
    ) {
        if let Some(Err(error)) = self.log.as_ref().map(|log| log.add(fields, messages)) {
            (self.options.tell)(&format!("a conversation was not logged: {error}"));
        }
    }
}
