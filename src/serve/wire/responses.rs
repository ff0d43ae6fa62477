//! OpenAI's Responses API.
//!
//! A stream says each text five times, and each call four. Whatever repeats a text is given what
//! was sent in its place, and all the forms of a call must be the one that was judged.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Wire, instruct, now, objects_of, own_id, text_key, text_of};
use crate::message::ToolCall;
use crate::serve::exchange::{Asked, Exchange};
use crate::serve::failure::Failure;
use crate::serve::json;
use crate::serve::lane::{Ending, Judged, Lane, Part, Ready};
use crate::serve::sse::Event;

const LAST_EVENTS: [&str; 3] = ["response.completed", "response.incomplete", "response.failed"];

pub(in crate::serve) struct Responses {
    lane: Lane<Piece>,
    /// By their place in the output.
    items: BTreeMap<u64, Item>,
    places: BTreeMap<String, u64>,
    /// The item and the part that had the latest text.
    speaking: Option<(u64, u64)>,
    /// The next `sequence_number`.
    numbered: u64,
}

#[derive(Clone)]
struct Piece {
    /// Absent for text that no delta had.
    event: Option<Event>,
    item: Option<u64>,
    /// The part that it adds text to, and how much.
    text: Option<(u64, usize)>,
    number: Option<u64>,
}

#[derive(Default)]
struct Item {
    parts: BTreeMap<u64, Text>,
    call: Option<ToolCall>,
    /// The fragments of a call's input, joined.
    input: String,
    /// The message that stands for a denied call.
    denial: Option<Value>,
    has_left: bool,
    is_heard: bool,
}

#[derive(Default)]
struct Text {
    written: String,
    /// How much of that has had its turn to leave.
    taken: usize,
    sent: String,
}

impl Wire for Responses {
    fn ask(exchange: &mut Exchange, request: &mut Value) -> Result<Asked, Failure> {
        instruct(exchange, &request["instructions"])?;
        match request.get_mut("input") {
            Some(Value::Array(items)) => exchange.ask(items),
            Some(input @ Value::String(_)) => {
                let mut prompt = [json!({"role": "user", "content": input})];
                let asked = exchange.ask(&mut prompt);
                *input = prompt[0]["content"].take();
                asked
            }
            None | Some(Value::Null) => Ok(Asked::default()),
            Some(_) => Err(Failure::bad_request("`input` is neither a string nor an array")),
        }
    }

    fn judge_whole(exchange: &mut Exchange, answer: &mut Value) -> Result<bool, Failure> {
        let items = objects_of(answer, "output")?;
        if items.is_empty() && (answer["status"] == "queued" || !answer["error"].is_null()) {
            return Ok(false);
        }
        if answer["output"].is_null() {
            return Err(Failure::nonsense("it has no `output`"));
        }
        let mut texts = Vec::new();
        for item in items {
            hear_servers_tool(exchange, item)?;
            for part in parts_of(item)? {
                texts.push(text_of(&part[text_key(part)])?);
            }
        }
        if texts.is_empty() && !json::word(&answer["output_text"]).is_empty() {
            return Err(Failure::nonsense("it has `output_text`, and no message in its `output`"));
        }
        let judged = Judged::new(exchange, texts, items.iter().filter_map(call_of).collect())?;
        if judged.changes_nothing() {
            return Ok(false);
        }

        let (mut texts, mut denials) = (judged.texts.into_iter(), judged.ending.denials.iter());
        for item in json::list_mut(answer.get_mut("output")) {
            for part in parts_mut(item) {
                show(part, texts.next().flatten(), judged.hides);
            }
            if judged.hides {
                remove_reasoning(item);
            }
            if let Some(Some(denial)) = call_of(item).and_then(|_| denials.next()) {
                *item = own_message(denial);
            }
        }
        close(answer, &judged.ending, judged.ending.unplaced.as_deref().map(own_message));
        Ok(true)
    }

    fn own_answer(request: &Value, text: &str) -> Value {
        let usage = json!({
            "input_tokens": 0,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 0,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 0,
        });
        json!({
            "id": own_id("resp_"),
            "object": "response",
            "created_at": now(),
            "model": json::word(&request["model"]),
            "status": "completed",
            "error": null,
            "incomplete_details": null,
            "output": [own_message(text)],
            "parallel_tool_calls": true,
            "tool_choice": "auto",
            "tools": [],
            "usage": usage,
        })
    }

    fn own_stream(request: &Value, text: &str) -> String {
        let (whole, mut own, mut out) =
            (Self::own_answer(request, text), Self::new(false), String::new());
        let mut begun = whole.clone();
        (begun["status"], begun["output"], begun["usage"]) =
            ("in_progress".into(), json!([]), Value::Null);
        for kind in ["response.created", "response.in_progress"] {
            own.write_own(json!({"type": kind, "response": begun}), &mut out);
        }
        own.write_message(0, &whole["output"][0], &mut out);
        own.write_own(json!({"type": LAST_EVENTS[0], "response": whole}), &mut out);
        out
    }

    fn new(holds_all: bool) -> Responses {
        let (lane, items, places) = (Lane::new(holds_all), BTreeMap::new(), BTreeMap::new());
        Responses { lane, items, places, speaking: None, numbered: 0 }
    }

    fn take(
        &mut self,
        exchange: &mut Exchange,
        event: Event,
        out: &mut String,
    ) -> Result<bool, Failure> {
        let data = event.parse()?;
        let (kind, number) = (json::word(&data["type"]), data["sequence_number"].as_u64());
        if kind == "error" || kind.is_empty() && !data["error"].is_null() {
            event.write(out);
            return Ok(false);
        }
        if kind.is_empty() || kind.starts_with("response.audio") {
            return Err(Failure::nonsense("an event is not one of text or calls"));
        }
        for (position, item) in objects_of(&data["response"], "output")?.iter().enumerate() {
            let known = item["id"].as_str().and_then(|id| self.places.get(id));
            self.take_item(exchange, known.map_or(position as u64, |it| *it), item, true)?;
        }
        if LAST_EVENTS.contains(&kind) {
            return self.conclude(exchange, &event, data, out).map(|()| false);
        }

        let mut piece =
            Piece { event: Some(event), item: self.place_of(&data), text: None, number };
        let (Some(place), part) = (piece.item, part_of(&data)) else {
            // The opening events have nothing to judge, and show a client that the model is at work.
            if self.items.is_empty() && data["response"].is_object() {
                self.write(piece, None, Part::Whole, out)?;
            } else {
                self.lane.add(piece);
            }
            return Ok(true);
        };
        let item = self.items.entry(place).or_default();
        match kind.trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => {
                let text = text_of(&data["delta"])?;
                piece.text = Some((part, text.len()));
                self.add_text(exchange, piece, text)?;
                return self.flush(out).map(|()| true);
            }
            "output_text.done" | "refusal.done" => {
                self.take_part(exchange, (place, part), &data)?
            }
            "content_part.added" | "content_part.done" if is_said(&data["part"]) => {
                self.take_part(exchange, (place, part), &data["part"])?;
            }
            "output_item.added" => self.take_item(exchange, place, &data["item"], false)?,
            "output_item.done" => self.take_item(exchange, place, &data["item"], true)?,
            "function_call_arguments.delta" | "custom_tool_call_input.delta" => {
                item.input.push_str(text_of(&data["delta"])?);
            }
            "function_call_arguments.done" | "custom_tool_call_input.done" => {
                item.agree(exchange, &json::text(data.get("arguments").unwrap_or(&data["input"])))?;
            }
            _ => {}
        }
        if !self.items[&place].input.is_empty() && exchange.setup.pack.has_guards() {
            self.lane.hold();
        }
        self.lane.add(piece);
        self.flush(out).map(|()| true)
    }

    fn len(&self) -> usize {
        self.lane.len()
    }

    fn fail(&mut self, failure: &Failure, out: &mut String) {
        // The format has these at the top, but the Python client raises only on an `error`.
        let mut data = failure.to_json();
        (data["code"], data["message"]) = (failure.code.into(), failure.message.clone().into());
        data["param"] = Value::Null;
        self.write_own(data, out);
    }
}

impl Responses {
    /// Which item an event is about. Some servers give only its id.
    fn place_of(&mut self, data: &Value) -> Option<u64> {
        let id = data["item_id"].as_str().or(data["item"]["id"].as_str());
        let known = id.and_then(|id| self.places.get(id).copied());
        let next = self.items.keys().next_back().map_or(0, |last| last.saturating_add(1));
        let is_placed = id.is_some()
            || ["item", "part", "delta", "text"].iter().any(|key| !data[key].is_null());
        let unnamed =
            if id.is_some() || data["item"].is_object() { next } else { next.saturating_sub(1) };
        let place = data["output_index"].as_u64().or(known).or(is_placed.then_some(unnamed))?;
        self.places.extend(id.filter(|_| known.is_none()).map(|id| (id.to_owned(), place)));
        Some(place)
    }

    fn add_text(
        &mut self,
        exchange: &mut Exchange,
        piece: Piece,
        text: &str,
    ) -> Result<(), Failure> {
        let at = (piece.item.unwrap_or(0), piece.text.map_or(0, |(part, _)| part));
        self.items.entry(at.0).or_default().parts.entry(at.1).or_default().written.push_str(text);
        let opens_block = !text.is_empty() && self.speaking.replace(at) != Some(at);
        self.lane.add_text(exchange, piece, text, opens_block)
    }

    /// Takes the text that a part has beyond its deltas, which is usually none.
    fn take_part(
        &mut self,
        exchange: &mut Exchange,
        at: (u64, u64),
        part: &Value,
    ) -> Result<(), Failure> {
        let known = self.items.entry(at.0).or_default().parts.entry(at.1).or_default();
        let text = text_of(&part[text_key(part)])?;
        match text.strip_prefix(&known.written).filter(|more| !more.is_empty()) {
            Some(more) => {
                let piece = Piece {
                    event: None,
                    item: Some(at.0),
                    text: Some((at.1, more.len())),
                    number: None,
                };
                self.add_text(exchange, piece, more)
            }
            None => Ok(()),
        }
    }

    fn take_item(
        &mut self,
        exchange: &mut Exchange,
        place: u64,
        given: &Value,
        is_done: bool,
    ) -> Result<(), Failure> {
        for (index, part) in parts_of(given)?.iter().enumerate() {
            self.take_part(exchange, (place, index as u64), part)?;
        }
        let item = self.items.entry(place).or_default();
        if is_done && !std::mem::replace(&mut item.is_heard, true) {
            hear_servers_tool(exchange, given)?;
        }
        let Some(call) = call_of(given) else { return Ok(()) };
        if exchange.setup.pack.has_guards() {
            self.lane.hold();
            if item.call.as_ref().is_some_and(|known| known.name != call.name) {
                return Err(Failure::nonsense("a call has two names"));
            }
        }
        if is_done {
            item.agree(exchange, &call.input)?;
        } else if given["arguments"].is_string() || given["input"].is_string() {
            item.input.push_str(&call.input);
        }
        item.call = Some(call);
        Ok(())
    }

    fn conclude(
        &mut self,
        exchange: &mut Exchange,
        event: &Event,
        mut data: Value,
        out: &mut String,
    ) -> Result<(), Failure> {
        if self.items.values().any(|item| item.call.is_none() && !item.input.is_empty()) {
            return Err(Failure::nonsense("a call has no name"));
        }
        let call = |item: &Item| Some(ToolCall { input: item.input.clone(), ..item.call.clone()? });
        let ending =
            self.lane.conclude(exchange, self.items.values().filter_map(call).collect())?;
        let calls = self.items.values_mut().filter(|item| item.call.is_some());
        calls
            .zip(&ending.denials)
            .for_each(|(item, denial)| item.denial = denial.as_deref().map(own_message));
        self.flush(out)?;

        let unplaced = ending.unplaced.as_deref().map(own_message);
        if let Some(message) = &unplaced {
            self.write_message(self.items.len() as u64, message, out);
        }
        let given = data.clone();
        self.show_in(&mut data, None);
        if data != given || unplaced.is_some() {
            close(&mut data["response"], &ending, unplaced);
        }
        if data["response"]["status"] == "completed" && data["type"] == LAST_EVENTS[1] {
            data["type"] = LAST_EVENTS[0].into();
            self.write_own(data, out);
        } else {
            self.write_edited(event, data, out);
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut String) -> Result<(), Failure> {
        while let Some(Ready { piece, text, part }) = self.lane.next() {
            self.write(piece, text, part, out)?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        piece: Piece,
        text: Option<String>,
        part: Part,
        out: &mut String,
    ) -> Result<(), Failure> {
        if let Some((place, item)) = piece.item.and_then(|it| Some((it, self.items.get_mut(&it)?)))
        {
            let is_first = !std::mem::replace(&mut item.has_left, true);
            if let Some(message) = item.denial.clone() {
                if is_first {
                    self.write_message(place, &message, out);
                }
                return Ok(());
            }
            if let Some((known, length)) =
                piece.text.and_then(|(at, length)| Some((item.parts.get_mut(&at)?, length)))
            {
                known
                    .sent
                    .push_str(text.as_deref().unwrap_or(&known.written[known.taken..][..length]));
                known.taken += if matches!(part, Part::Whole | Part::Last) { length } else { 0 };
            }
        }
        let Some(event) = piece.event.filter(|_| text.as_ref().is_none_or(|it| !it.is_empty()))
        else {
            return Ok(());
        };
        let hides = self.lane.hides();
        if piece.text.is_some()
            && text.is_none()
            && !hides
            && piece.number.is_none_or(|it| it == self.numbered)
        {
            self.numbered += 1;
            event.write(out);
            return Ok(());
        }
        let mut data = event.parse()?;
        if hides && may_echo(&data) {
            return Ok(());
        }
        if hides || matches!(part, Part::First | Part::Middle) {
            json::replace(&mut data, "logprobs", json!([]));
        }
        text.into_iter().for_each(|text| data["delta"] = text.into());
        self.show_in(&mut data, piece.item);
        self.write_edited(&event, data, out);
        Ok(())
    }

    /// Puts what was sent in every place where an event repeats the text.
    fn show_in(&self, data: &mut Value, place: Option<u64>) {
        let hides = self.lane.hides();
        let sent = |place: u64, part: u64| {
            let text = self.items.get(&place).and_then(|item| item.parts.get(&part));
            Some(text.map(|text| text.sent.clone()).unwrap_or_default())
        };
        let show_item = |item: &mut Value, place: u64| {
            (0..)
                .zip(parts_mut(item))
                .for_each(|(index, part)| show(part, sent(place, index), hides));
            if hides {
                remove_reasoning(item);
            }
            self.items
                .get(&place)
                .and_then(|it| it.denial.clone())
                .into_iter()
                .for_each(|it| *item = it);
        };
        for (position, item) in (0..).zip(json::list_mut(data.pointer_mut("/response/output"))) {
            let known = item["id"].as_str().and_then(|id| self.places.get(id));
            show_item(item, known.map_or(position, |it| *it));
        }
        let (Some(place), part) = (place, part_of(data)) else { return };
        match json::word(&data["type"]).trim_start_matches("response.") {
            "output_text.done" | "refusal.done" => show(data, sent(place, part), hides),
            "content_part.added" | "content_part.done" if is_said(&data["part"]) => {
                show(&mut data["part"], sent(place, part), hides);
            }
            "output_item.added" | "output_item.done" => show_item(&mut data["item"], place),
            _ => {}
        }
    }

    fn write_edited(&mut self, event: &Event, mut data: Value, out: &mut String) {
        json::replace(&mut data, "sequence_number", self.numbered);
        self.numbered += 1;
        if event.parse().is_ok_and(|given| given == data) {
            event.write(out);
        } else {
            event.with_data(&data).write(out);
        }
    }

    fn write_own(&mut self, mut data: Value, out: &mut String) {
        data["sequence_number"] = self.numbered.into();
        self.numbered += 1;
        Event::new(&data).write(out);
    }

    /// Writes every event of a message from [`own_message`].
    fn write_message(&mut self, place: u64, message: &Value, out: &mut String) {
        let (part, mut begun) = (&message["content"][0], message.clone());
        (begun["status"], begun["content"]) = ("in_progress".into(), json!([]));
        let empty = json!({"type": "output_text", "text": "", "annotations": []});
        for (kind, mut data) in [
            ("output_item.added", json!({"item": begun})),
            ("content_part.added", json!({"part": empty})),
            ("output_text.delta", json!({"delta": part["text"], "logprobs": []})),
            ("output_text.done", json!({"text": part["text"], "logprobs": []})),
            ("content_part.done", json!({"part": part})),
            ("output_item.done", json!({"item": message})),
        ] {
            (data["type"], data["output_index"]) =
                (format!("response.{kind}").into(), place.into());
            if data["item"].is_null() {
                (data["item_id"], data["content_index"]) = (message["id"].clone(), 0.into());
            }
            self.write_own(data, out);
        }
    }
}

impl Item {
    /// Takes a call's whole input, which a client may read in place of the fragments.
    fn agree(&mut self, exchange: &Exchange, input: &str) -> Result<(), Failure> {
        if !self.input.is_empty() && self.input != input && exchange.setup.pack.has_guards() {
            return Err(Failure::nonsense("a call's arguments differ from one event to the next"));
        }
        input.clone_into(&mut self.input);
        Ok(())
    }
}

/// The call, if the item is one that the client is to make.
fn call_of(item: &Value) -> Option<ToolCall> {
    const RUN_UPSTREAM: [&str; 5] =
        ["web_search", "file_search", "code_interpreter", "image_generation", "mcp"];
    let tool =
        json::word(&item["type"]).strip_suffix("_call").filter(|it| !RUN_UPSTREAM.contains(it))?;
    let input = ["arguments", "input", "action", "actions", "operation"]
        .iter()
        .find_map(|key| item.get(key));
    let call = ToolCall::new(
        item["name"].as_str().unwrap_or(tool),
        input.map(json::text).unwrap_or_default(),
    );
    Some(ToolCall { id: item["call_id"].as_str().map(str::to_owned), ..call })
}

/// A tool that the upstream runs can't be stopped, but the reply's rules may ask about it.
fn hear_servers_tool(exchange: &mut Exchange, item: &Value) -> Result<(), Failure> {
    if json::word(&item["type"]).ends_with("_call") && call_of(item).is_none() {
        exchange.hear(item).map_err(Failure::not_judged)?;
    }
    Ok(())
}

fn is_message(item: &Value) -> bool {
    item["type"] == "message" || item["type"].is_null() && !item["content"].is_null()
}

fn parts_of(item: &Value) -> Result<&[Value], Failure> {
    if is_message(item) { objects_of(item, "content") } else { Ok(&[]) }
}

fn parts_mut(item: &mut Value) -> &mut [Value] {
    let is_message = is_message(item);
    json::list_mut(item.get_mut("content").filter(|_| is_message))
}

fn part_of(data: &Value) -> u64 {
    data["content_index"].as_u64().unwrap_or(0)
}

/// Whether a part is the reply's, and not the model's reasoning.
fn is_said(part: &Value) -> bool {
    part.is_object() && part["type"] != "reasoning_text"
}

/// Whether an event is one of citations or reasoning, which may repeat what was taken out.
fn may_echo(data: &Value) -> bool {
    let kind = json::word(&data["type"]);
    kind == "response.output_text.annotation.added"
        || kind.starts_with("response.reasoning")
        || data["part"]["type"] == "reasoning_text"
}

fn remove_reasoning(item: &mut Value) {
    if item["type"] == "reasoning" {
        ["summary", "content"].into_iter().for_each(|key| json::replace(item, key, json!([])));
    }
}

fn show(part: &mut Value, text: Option<String>, hides: bool) {
    let key = text_key(part);
    text.into_iter().for_each(|text| json::replace(part, key, text));
    if hides {
        ["logprobs", "annotations"].into_iter().for_each(|key| json::replace(part, key, json!([])));
    }
}

/// Makes the rest of a response agree with its changed output.
fn close(response: &mut Value, ending: &Ending, unplaced: Option<Value>) {
    if let Some(Value::Array(output)) = response.get_mut("output") {
        output.extend(unplaced);
    }
    let parts =
        json::list(&response["output"]).iter().flat_map(|it| parts_of(it).unwrap_or_default());
    let whole = String::from_iter(parts.map(|part| json::word(&part["text"])));
    json::replace(response, "output_text", whole);
    if ending.is_plain_stop() && response["status"] == "incomplete" {
        (response["status"], response["incomplete_details"]) = ("completed".into(), Value::Null);
    }
}

fn own_message(text: &str) -> Value {
    let part = json!({"type": "output_text", "text": text, "annotations": []});
    json!({"id": own_id("msg_"), "type": "message", "role": "assistant", "status": "completed", "content": [part]})
}
