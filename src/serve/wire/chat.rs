//! OpenAI's chat completions.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Wire, messages_of, name_of_call, now, objects_of, own_id, text_key, text_of};
use crate::message::ToolCall;
use crate::serve::exchange::{Asked, Exchange};
use crate::serve::failure::Failure;
use crate::serve::json;
use crate::serve::lane::{Ending, Judged, Lane, Part, Ready};
use crate::serve::sse::Event;

/// OpenAI's own limit on `n`.
const MOST_CHOICES: usize = 128;

const TEXT_KEYS: [&str; 2] = ["content", "refusal"];

const DONE: &str = "data: [DONE]\n\n";

pub(in crate::serve) struct Chat {
    holds_all: bool,
    choices: BTreeMap<u64, Choice>,
    /// Chunks without choices, such as the usage, that came while text was waiting.
    trailing: Vec<Event>,
    /// The latest chunk that had choices.
    latest: Event,
}

struct Choice {
    /// Chunks of this choice alone, each with the key of its text.
    lane: Lane<(Event, &'static str)>,
    /// The fragments of each call, joined, by its index and then its arrival.
    calls: BTreeMap<(u64, usize), Value>,
    /// The same, for the older `function_call`.
    function: Value,
    has_shown_text: bool,
}

impl Wire for Chat {
    fn ask(exchange: &mut Exchange, request: &mut Value) -> Result<Asked, Failure> {
        exchange.ask(messages_of(request)?)
    }

    fn judge_whole(exchange: &mut Exchange, answer: &mut Value) -> Result<bool, Failure> {
        if answer["choices"].is_null() && answer["error"].is_null() {
            return Err(Failure::nonsense("it has no `choices`"));
        }
        objects_of(answer, "choices")?;
        let mut is_changed = false;
        for choice in json::list_mut(answer.get_mut("choices")) {
            is_changed |= judge_choice(exchange, choice)?;
        }
        if is_changed {
            json::remove(answer, "__verbose");
        }
        Ok(is_changed)
    }

    fn own_answer(request: &Value, text: &str) -> Value {
        let message = json!({"role": "assistant", "content": text, "refusal": null});
        let choice = |index| json!({"index": index, "message": message, "logprobs": null, "finish_reason": "stop"});
        let count = request["n"].as_u64().unwrap_or(1).clamp(1, MOST_CHOICES as u64);
        json!({
            "id": own_id("chatcmpl-"),
            "object": "chat.completion",
            "created": now(),
            "model": json::word(&request["model"]),
            "choices": Value::from_iter((0..count).map(choice)),
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        })
    }

    fn own_stream(request: &Value, text: &str) -> String {
        let (mut chunk, mut out) = (Self::own_answer(request, text), String::new());
        chunk["object"] = "chat.completion.chunk".into();
        let (choices, usage) = (chunk["choices"].take(), chunk["usage"].take());
        for choice in json::list(&choices) {
            for (delta, reason) in [(&choice["message"], None), (&json!({}), Some("stop"))] {
                chunk["choices"] =
                    json!([{"index": choice["index"], "delta": delta, "finish_reason": reason}]);
                Event::new(&chunk).write(&mut out);
            }
        }
        if request["stream_options"]["include_usage"] == true {
            (chunk["choices"], chunk["usage"]) = (json!([]), usage);
            Event::new(&chunk).write(&mut out);
        }
        out + DONE
    }

    fn new(holds_all: bool) -> Chat {
        Chat { holds_all, choices: BTreeMap::new(), trailing: Vec::new(), latest: Event::default() }
    }

    fn take(
        &mut self,
        exchange: &mut Exchange,
        event: Event,
        out: &mut String,
    ) -> Result<bool, Failure> {
        if event.data.trim() == "[DONE]" {
            if self.choices.is_empty() {
                return Err(Failure::nonsense("it has no `choices`"));
            }
            for (index, choice) in self.choices.iter_mut().filter(|it| !it.1.lane.is_concluded()) {
                choice.conclude(exchange, &self.latest, *index, out)?;
            }
            self.write_trailing(out)?;
            out.push_str(DONE);
            return Ok(false);
        }
        let mut chunk = event.parse()?;
        let count = objects_of(&chunk, "choices")?.len();
        if count > MOST_CHOICES {
            return Err(too_many_choices());
        }
        if count == 0 && !chunk["error"].is_null() {
            event.write(out);
            return Ok(false);
        }
        if count == 0 {
            self.trailing.push(event);
            if chunk["choices"].is_null() && self.choices.is_empty() {
                return Ok(true);
            }
        } else if count == 1 {
            self.take_choice(exchange, event, chunk, out)?;
        } else {
            let (choices, usage) = (chunk["choices"].take(), json::remove(&mut chunk, "usage"));
            for (position, choice) in json::list(&choices).iter().enumerate() {
                let mut own = chunk.clone();
                own["choices"] = json!([choice]);
                usage
                    .iter()
                    .filter(|_| position + 1 == count)
                    .for_each(|it| own["usage"] = it.clone());
                self.take_choice(exchange, event.with_data(&own), own, out)?;
            }
        }
        if self.choices.values().all(|choice| !choice.lane.is_waiting()) {
            self.write_trailing(out)?;
        }
        Ok(true)
    }

    fn len(&self) -> usize {
        self.choices.values().map(|choice| choice.lane.len()).sum()
    }

    fn is_whole(&self) -> bool {
        !self.choices.is_empty() && self.choices.values().all(|choice| choice.lane.is_concluded())
    }

    fn fail(&mut self, failure: &Failure, out: &mut String) {
        Event::new(&json!({"error": failure.to_json()["error"]})).write(out);
    }
}

impl Chat {
    /// Takes a chunk of one choice.
    fn take_choice(
        &mut self,
        exchange: &mut Exchange,
        mut event: Event,
        mut chunk: Value,
        out: &mut String,
    ) -> Result<(), Failure> {
        let index = chunk["choices"][0]["index"].as_u64().unwrap_or(0);
        if self.choices.len() == MOST_CHOICES && !self.choices.contains_key(&index) {
            return Err(too_many_choices());
        }
        let choice = self.choices.entry(index).or_insert_with(|| Choice {
            lane: Lane::new(self.holds_all),
            calls: BTreeMap::new(),
            function: Value::Null,
            has_shown_text: false,
        });
        let given = &chunk["choices"][0];
        let (delta, is_last) = (&given["delta"], !json::word(&given["finish_reason"]).is_empty());
        if !delta.is_object()
            && [delta, &given["message"], &given["text"]].iter().any(|it| !it.is_null())
        {
            return Err(Failure::nonsense("a chunk has no `delta`"));
        }
        check_is_text(delta)?;
        let (key, text) = match TEXT_KEYS.map(|key| text_of(&delta[key])) {
            [Ok(content), Ok("")] => (TEXT_KEYS[0], content.to_owned()),
            [Ok(""), Ok(refusal)] => (TEXT_KEYS[1], refusal.to_owned()),
            _ => return Err(Failure::nonsense("a chunk's text is not one string")),
        };
        let is_beside = [&given["message"]["content"], &given["text"]]
            .iter()
            .any(|it| !json::word(it).is_empty());
        if is_beside && text.is_empty() && choice.lane.len() == 0 {
            return Err(Failure::nonsense("a chunk has its text outside its `delta`"));
        }
        let mut is_edited = false;
        if choice.add_calls(delta)? && exchange.setup.pack.has_guards() {
            // They leave at the end, whole, so that no client can join them in another way.
            for key in ["tool_calls", "function_call"] {
                json::remove(&mut chunk["choices"][0]["delta"], key);
            }
            is_edited = true;
        }
        let is_ending = is_last && !choice.lane.is_concluded();
        let is_bare = |delta: &Value| {
            delta.as_object().is_none_or(|it| it.values().all(|it| it.is_null() || it == ""))
        };
        self.latest.clone_from(&event);
        if !is_ending {
            if !(is_edited && is_bare(&chunk["choices"][0]["delta"]) && chunk["usage"].is_null()) {
                let event = if is_edited { event.with_data(&chunk) } else { event };
                // A token that is part of a character comes before its text.
                if text.is_empty()
                    && !json::list(&chunk["choices"][0]["logprobs"]["content"]).is_empty()
                {
                    choice.lane.add_before_text((event, key));
                } else {
                    choice.lane.add_text(exchange, (event, key), &text, false)?;
                }
            }
            return choice.flush(out);
        }

        // The reason for stopping leaves last, after whatever the policy adds.
        if !is_bare(&chunk["choices"][0]["delta"]) {
            let mut first = chunk.clone();
            json::replace(&mut first, "usage", Value::Null);
            first["choices"][0]["finish_reason"] = Value::Null;
            choice.lane.add_text(exchange, (event.with_data(&first), key), &text, false)?;
            chunk["choices"][0]["delta"] = json!({});
            json::replace(&mut chunk["choices"][0], "logprobs", Value::Null);
            is_edited = true;
        }
        if choice.conclude(exchange, &event, index, out)?.is_plain_stop() {
            (chunk["choices"][0]["finish_reason"], is_edited) = ("stop".into(), true);
        }
        if choice.lane.hides() {
            remove_echoes(&mut chunk);
        }
        if is_edited || choice.lane.hides() {
            event = event.with_data(&chunk);
        }
        event.write(out);
        Ok(())
    }

    fn write_trailing(&mut self, out: &mut String) -> Result<(), Failure> {
        let hides = self.choices.values().any(|choice| choice.lane.hides());
        for mut event in self.trailing.drain(..) {
            if hides {
                let mut chunk = event.parse()?;
                remove_echoes(&mut chunk);
                event = event.with_data(&chunk);
            }
            event.write(out);
        }
        Ok(())
    }
}

impl Choice {
    /// Joins a delta's fragments of calls to the earlier ones, and says whether it has any.
    fn add_calls(&mut self, delta: &Value) -> Result<bool, Failure> {
        let (fragments, function) = (objects_of(delta, "tool_calls")?, &delta["function_call"]);
        if fragments.is_empty() && function.is_null() {
            return Ok(false);
        }
        if self.lane.is_concluded() {
            return Err(Failure::nonsense("it has a call after its end"));
        }
        for fragment in fragments {
            // Without an index, an id begins another call.
            let id = json::word(&fragment["id"]);
            let latest = self.calls.keys().next_back();
            let next =
                latest.map_or(0, |(latest, _)| latest.saturating_add((!id.is_empty()).into()));
            let index = fragment["index"].as_u64().unwrap_or(next);
            // Some servers give every call the index 0.
            let opens = !id.is_empty() && !json::word(&fragment["function"]["name"]).is_empty();
            let known = self.calls.range((index, 0)..=(index, usize::MAX)).next_back();
            let known =
                known.filter(|(_, call)| !opens || [id, ""].contains(&json::word(&call["id"])));
            let key = known.map_or((index, self.calls.len()), |(key, _)| *key);
            join(self.calls.entry(key).or_default(), fragment);
        }
        join(&mut self.function, function);
        Ok(true)
    }

    fn conclude(
        &mut self,
        exchange: &mut Exchange,
        like: &Event,
        index: u64,
        out: &mut String,
    ) -> Result<Ending, Failure> {
        let calls = Value::from_iter(std::mem::take(&mut self.calls).into_values());
        let mut delta = json!({"tool_calls": calls, "function_call": self.function.take()});
        let ending = self.lane.conclude(exchange, calls_of(&delta)?)?;
        self.flush(out)?;

        let mut write = |delta: Value| {
            let mut chunk = like.parse()?;
            remove_echoes(&mut chunk);
            json::replace(&mut chunk, "usage", Value::Null);
            chunk["choices"] = json!([{"index": index, "delta": delta, "finish_reason": null}]);
            like.with_data(&chunk).write(out);
            Ok(())
        };
        if let Some(said) = ending.said() {
            let gap = if self.has_shown_text { "\n\n" } else { "" };
            write(json!({"content": format!("{gap}{said}")}))?;
        }
        if exchange.setup.pack.has_guards() {
            remove_denied(&mut delta, &ending);
            for (index, call) in json::list_mut(delta.get_mut("tool_calls")).iter_mut().enumerate()
            {
                call["index"] = index.into();
                write(json!({"tool_calls": [call]}))?;
            }
            if !delta["function_call"].is_null() {
                write(json!({"function_call": delta["function_call"]}))?;
            }
        }
        Ok(ending)
    }

    fn flush(&mut self, out: &mut String) -> Result<(), Failure> {
        while let Some(Ready { piece: (event, key), text, part }) = self.lane.next() {
            self.has_shown_text |= self.lane.len() > 0;
            if text.is_none() && !self.lane.hides() {
                event.write(out);
                continue;
            }
            let mut chunk = event.parse()?;
            if self.lane.hides() {
                remove_echoes(&mut chunk);
            }
            // What a chunk carries beside its text leaves once: the role first, and the rest last.
            if matches!(part, Part::First | Part::Middle) {
                json::replace(&mut chunk, "usage", Value::Null);
                let choice = &chunk["choices"][0];
                let mut delta = json!({"role": choice["delta"]["role"]});
                delta
                    .as_object_mut()
                    .into_iter()
                    .for_each(|it| it.retain(|_, role| !role.is_null()));
                chunk["choices"] =
                    json!([{"index": choice["index"], "delta": delta, "finish_reason": null}]);
            }
            let delta = &mut chunk["choices"][0]["delta"];
            if matches!(part, Part::Middle | Part::Last) {
                json::remove(delta, "role");
            }
            text.into_iter().for_each(|text| delta[key] = text.into());
            event.with_data(&chunk).write(out);
        }
        Ok(())
    }
}

fn too_many_choices() -> Failure {
    Failure::nonsense(format!("it has more than {MOST_CHOICES} choices"))
}

/// Adds a fragment of a call to what there is of it.
fn join(whole: &mut Value, fragment: &Value) {
    let Value::Object(members) = fragment else { return };
    if !whole.is_object() {
        *whole = json!({});
    }
    for (key, more) in members.iter().filter(|(_, more)| !more.is_null()) {
        match (key.as_str(), &mut whole[key], more) {
            ("function" | "custom", known, _) => join(known, more),
            ("arguments" | "input", Value::String(known), Value::String(more)) => {
                known.push_str(more)
            }
            // Some servers repeat the name in every fragment, and some cut it up.
            ("name", Value::String(known), Value::String(more)) if known != more => {
                known.push_str(more)
            }
            (_, Value::String(_), Value::String(more)) if more.is_empty() => {}
            (_, known, _) => *known = more.clone(),
        }
    }
}

/// Those of `tool_calls`, then the older `function_call`.
pub(in crate::serve) fn calls_of(message: &Value) -> Result<Vec<ToolCall>, Failure> {
    let calls = objects_of(message, "tool_calls")?.iter().map(|call| {
        let is_custom = call["type"] == "custom" || call["function"].is_null();
        (&call["id"], &call[if is_custom { "custom" } else { "function" }])
    });
    let older = Some((&Value::Null, &message["function_call"])).filter(|(_, call)| !call.is_null());
    let read = |(id, function): (&Value, &Value)| {
        let name = name_of_call(function)?;
        let input = json::text(function.get("arguments").unwrap_or(&function["input"]));
        Ok(ToolCall { id: id.as_str().map(str::to_owned), ..ToolCall::new(name, input) })
    };
    calls.chain(older).map(read).collect()
}

fn remove_denied(message: &mut Value, ending: &Ending) {
    let mut denials = ending.denials.iter();
    if let Some(Value::Array(calls)) = message.get_mut("tool_calls").filter(|it| **it != json!([]))
    {
        calls.retain(|_| denials.next().is_some_and(Option::is_none));
        if calls.is_empty() {
            json::remove(message, "tool_calls");
        }
    }
    if denials.next().is_some_and(Option::is_some) {
        json::remove(message, "function_call");
    }
}

fn check_is_text(message: &Value) -> Result<(), Failure> {
    if message["audio"].is_null() { Ok(()) } else { Err(Failure::nonsense("it is audio")) }
}

fn judge_choice(exchange: &mut Exchange, choice: &mut Value) -> Result<bool, Failure> {
    let message = &choice["message"];
    if !message.is_object() {
        return Err(Failure::nonsense("a choice has no `message`"));
    }
    check_is_text(message)?;
    let mut places = vec!["/refusal".to_owned()];
    if message["content"].is_array() {
        let parts = objects_of(message, "content")?.iter().enumerate();
        places.splice(..0, parts.map(|(at, part)| format!("/content/{at}/{}", text_key(part))));
    } else {
        places.insert(0, "/content".to_owned());
    }
    let texts = places.iter().map(|place| message.pointer(place).map_or(Ok(""), text_of));
    let judged = Judged::new(exchange, texts.collect::<Result<Vec<_>, _>>()?, calls_of(message)?)?;
    if judged.changes_nothing() {
        return Ok(false);
    }

    let message = &mut choice["message"];
    for (place, text) in places.iter().zip(judged.texts) {
        message.pointer_mut(place).into_iter().zip(text).for_each(|(old, new)| *old = new.into());
    }
    match (judged.ending.said(), &mut message["content"]) {
        (None, _) => {}
        (Some(said), Value::Array(parts)) => parts.push(json!({"type": "text", "text": said})),
        (Some(said), Value::String(text)) if !text.is_empty() => text.extend(["\n\n", &said]),
        (Some(said), content) => *content = said.into(),
    }
    remove_denied(message, &judged.ending);
    if judged.ending.is_plain_stop() {
        choice["finish_reason"] = "stop".into();
    }
    if judged.hides {
        remove_echoes_of_choice(choice, "message");
    }
    Ok(true)
}

/// Takes out of a chunk whatever may repeat its text, in OpenAI's fields or another server's.
fn remove_echoes(chunk: &mut Value) {
    json::remove(chunk, "__verbose");
    for choice in json::list_mut(chunk.get_mut("choices")) {
        json::remove(choice, "message");
        remove_echoes_of_choice(choice, "delta");
    }
}

fn remove_echoes_of_choice(choice: &mut Value, body: &str) {
    json::replace(choice, "logprobs", Value::Null);
    ["text", "token_ids"].into_iter().for_each(|key| drop(json::remove(choice, key)));
    if let Some(body) = choice.get_mut(body) {
        for key in ["annotations", "reasoning", "reasoning_content", "reasoning_details"] {
            json::remove(body, key);
        }
    }
}
