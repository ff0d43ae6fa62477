//! Anthropic's Messages API.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Wire, instruct, messages_of, name_of_call, objects_of, own_id, text_of};
use crate::message::ToolCall;
use crate::serve::exchange::{Asked, Exchange};
use crate::serve::failure::Failure;
use crate::serve::json;
use crate::serve::lane::{Ending, Judged, Lane, Ready};
use crate::serve::sse::Event;

pub(in crate::serve) struct Messages {
    lane: Lane<Piece>,
    /// By the upstream's index.
    blocks: BTreeMap<u64, Block>,
    /// The index of the block that had the latest text.
    speaking: Option<u64>,
    /// How many blocks the client has had.
    numbered: u64,
    ending: Ending,
    /// What is still to be said in a block of our own.
    unsaid: Option<String>,
}

#[derive(Clone)]
struct Piece {
    event: Event,
    block: Option<u64>,
    is_start: bool,
}

struct Block {
    /// As it began.
    content: Value,
    /// The fragments of a call's input, joined.
    input: String,
    is_dropped: bool,
    /// Its start, while it is not known to have any text left. The API refuses an empty block.
    unsent: Option<Event>,
    /// Its index for the client, once it has one.
    number: Option<u64>,
}

impl Wire for Messages {
    fn ask(exchange: &mut Exchange, request: &mut Value) -> Result<Asked, Failure> {
        instruct(exchange, &request["system"])?;
        exchange.ask(messages_of(request)?)
    }

    fn judge_whole(exchange: &mut Exchange, answer: &mut Value) -> Result<bool, Failure> {
        if answer["content"].is_null() {
            return if answer["error"].is_null() {
                Err(Failure::nonsense("it has no `content`"))
            } else {
                Ok(false)
            };
        }
        let blocks = objects_of(answer, "content")?;
        blocks.iter().try_for_each(|block| hear_servers_tool(exchange, block))?;
        let texts =
            blocks.iter().map(|block| text_of(&block["text"])).collect::<Result<Vec<_>, _>>();
        let calls = blocks.iter().filter(|it| is_call(it)).map(|block| call_of(block, ""));
        let judged = Judged::new(exchange, texts?, calls.collect::<Result<_, _>>()?)?;
        if judged.changes_nothing() {
            return Ok(false);
        }

        // The API takes calls back only at the end of a message, so what we say goes before them.
        let mut said = judged.ending.said().map(|text| json!({"type": "text", "text": text}));
        let (mut denials, mut content) = (judged.ending.denials.iter(), Vec::new());
        for (block, text) in blocks.iter().zip(judged.texts) {
            let mut block = block.clone();
            if judged.hides && may_drop_thinking(&block, &judged.ending) {
                continue;
            }
            if is_call(&block) {
                content.extend(said.take());
                if denials.next().is_some_and(Option::is_some) {
                    continue;
                }
            }
            if judged.hides {
                json::replace(&mut block, "citations", Value::Null);
            }
            match text {
                Some(text) if text.is_empty() => continue,
                Some(text) => block["text"] = text.into(),
                None => {}
            }
            content.push(block);
        }
        answer["content"] = content.into_iter().chain(said).collect();
        if judged.ending.is_plain_stop() {
            stop_plainly(answer);
        }
        Ok(true)
    }

    fn own_answer(request: &Value, text: &str) -> Value {
        json!({
            "id": own_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": json::word(&request["model"]),
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "stop_sequence": null,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        })
    }

    fn own_stream(request: &Value, text: &str) -> String {
        let (mut message, mut out) = (Self::own_answer(request, text), String::new());
        let delta = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
        message["content"] = json!([]);
        Event::new(&json!({"type": "message_start", "message": message})).write(&mut out);
        write_block(0, text, &mut out);
        let usage = json!({"output_tokens": 0});
        Event::new(&json!({"type": "message_delta", "delta": delta, "usage": usage}))
            .write(&mut out);
        Event::new(&json!({"type": "message_stop"})).write(&mut out);
        out
    }

    fn new(holds_all: bool) -> Messages {
        let (lane, blocks, ending) = (Lane::new(holds_all), BTreeMap::new(), Ending::default());
        Messages { lane, blocks, speaking: None, numbered: 0, ending, unsaid: None }
    }

    fn take(
        &mut self,
        exchange: &mut Exchange,
        event: Event,
        out: &mut String,
    ) -> Result<bool, Failure> {
        let mut data = event.parse()?;
        let kind = json::word(&data["type"]).to_owned();
        match &*kind {
            "" => return Err(Failure::nonsense("an event has no `type`")),
            "message_start" if !objects_of(&data["message"], "content")?.is_empty() => {
                return Err(Failure::nonsense("`message_start` has content"));
            }
            "message_start" | "ping" | "error" => event.write(out),
            "content_block_start" | "content_block_delta" | "content_block_stop" => {
                self.take_block(exchange, &kind, event, data)?;
            }
            "message_delta" | "message_stop" => {
                if !self.lane.is_concluded() {
                    self.conclude(exchange, out)?;
                }
                match data
                    .get_mut("delta")
                    .filter(|it| it.is_object() && self.ending.is_plain_stop())
                {
                    Some(delta) => {
                        stop_plainly(delta);
                        event.with_data(&data).write(out);
                    }
                    None => event.write(out),
                }
            }
            _ => self.lane.add(Piece { event, block: None, is_start: false }),
        }
        self.flush(out)?;
        Ok(!matches!(&*kind, "message_stop" | "error"))
    }

    fn len(&self) -> usize {
        self.lane.len()
    }
}

impl Messages {
    fn take_block(
        &mut self,
        exchange: &mut Exchange,
        kind: &str,
        mut event: Event,
        mut data: Value,
    ) -> Result<(), Failure> {
        let index = data["index"].as_u64().filter(|_| !self.lane.is_concluded());
        let is_start = kind == "content_block_start";
        let index = index.filter(|index| self.blocks.contains_key(index) != is_start);
        let index = index.ok_or_else(|| Failure::nonsense("a block's events are out of order"))?;
        if is_start {
            let content = data["content_block"].clone();
            let text = text_of(&content["text"])?.to_owned();
            if is_call(&content) && exchange.setup.pack.has_guards() {
                self.lane.hold();
            }
            if !text.is_empty() {
                data["content_block"]["text"] = "".into();
                event = event.with_data(&data);
            }
            let block = Block {
                content,
                input: String::new(),
                is_dropped: false,
                unsent: None,
                number: None,
            };
            self.blocks.insert(index, block);
            self.lane.add(Piece { event, block: Some(index), is_start });
            if text.is_empty() {
                return Ok(());
            }
            data = text_delta(index, &text);
            event = Event::new(&data);
        }

        let block = self.blocks.get_mut(&index).expect("it has started");
        block.input.push_str(text_of(&data["delta"]["partial_json"])?);
        if kind == "content_block_stop" {
            let mut content = block.content.clone();
            json::replace(&mut content, "input", input_of(&block.content, &block.input));
            hear_servers_tool(exchange, &content)?;
        }
        let text = text_of(&data["delta"]["text"])?;
        let opens_block = !text.is_empty() && self.speaking.replace(index) != Some(index);
        let piece = Piece { event, block: Some(index), is_start: false };
        if data["delta"]["type"] == "citations_delta" {
            // It quotes what the text is about to say.
            self.lane.add_before_text(piece);
            return Ok(());
        }
        self.lane.add_text(exchange, piece, text, opens_block)
    }

    fn conclude(&mut self, exchange: &mut Exchange, out: &mut String) -> Result<(), Failure> {
        let calls = self.blocks.values().filter(|block| is_call(&block.content));
        let calls = calls.map(|block| call_of(&block.content, &block.input));
        self.ending = self.lane.conclude(exchange, calls.collect::<Result<_, _>>()?)?;
        let calls = self.blocks.values_mut().filter(|block| is_call(&block.content));
        calls
            .zip(&self.ending.denials)
            .for_each(|(block, denial)| block.is_dropped = denial.is_some());
        self.unsaid = self.ending.said();
        self.flush(out)?;
        self.say(out);
        Ok(())
    }

    fn say(&mut self, out: &mut String) {
        if let Some(text) = self.unsaid.take() {
            write_block(self.numbered, &text, out);
            self.numbered += 1;
        }
    }

    fn flush(&mut self, out: &mut String) -> Result<(), Failure> {
        while let Some(Ready { piece: Piece { event, block, is_start }, text, .. }) =
            self.lane.next()
        {
            let Some(index) = block else {
                event.write(out);
                continue;
            };
            if is_call(&self.blocks[&index].content) {
                self.say(out);
            }
            let (block, hides) =
                (self.blocks.get_mut(&index).expect("it has started"), self.lane.hides());
            block.is_dropped |= is_start
                && hides
                && self.lane.is_concluded()
                && may_drop_thinking(&block.content, &self.ending);
            if block.is_dropped || text.as_ref().is_some_and(String::is_empty) {
                continue;
            }
            if is_start && hides && block.content["type"] == "text" {
                block.unsent = Some(event);
                continue;
            }
            if !hides && text.is_none() && block.number.unwrap_or(self.numbered) == index {
                self.numbered += u64::from(block.number.replace(index).is_none());
                event.write(out);
                continue;
            }
            let mut data = event.parse()?;
            text.into_iter().for_each(|text| data["delta"]["text"] = text.into());
            let is_wordless = json::word(&data["delta"]["text"]).is_empty();
            if hides && data["delta"]["type"] == "citations_delta"
                || block.unsent.is_some() && is_wordless
            {
                continue;
            }
            let number = *block.number.get_or_insert(self.numbered);
            self.numbered = self.numbered.max(number + 1);
            if let Some(start) = block.unsent.take() {
                let mut data = start.parse()?;
                json::replace(&mut data["content_block"], "citations", Value::Null);
                data["index"] = number.into();
                start.with_data(&data).write(out);
            }
            data["index"] = number.into();
            event.with_data(&data).write(out);
        }
        Ok(())
    }
}

/// Whether the block is a call that the client is to make.
fn is_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

/// Thinking may repeat what was taken out, but a call that is made has to return with it.
fn may_drop_thinking(block: &Value, ending: &Ending) -> bool {
    block["type"] == "thinking" && ending.denials.iter().all(Option::is_some)
}

fn input_of(block: &Value, fragments: &str) -> String {
    if fragments.is_empty() {
        json::text(&block["input"]).into_owned()
    } else {
        fragments.to_owned()
    }
}

fn call_of(block: &Value, fragments: &str) -> Result<ToolCall, Failure> {
    let name = name_of_call(block)?;
    let id = block["id"].as_str().map(str::to_owned);
    Ok(ToolCall { id, ..ToolCall::new(name, input_of(block, fragments)) })
}

/// A tool that the upstream runs can't be stopped, but the reply's rules may ask about it.
fn hear_servers_tool(exchange: &mut Exchange, block: &Value) -> Result<(), Failure> {
    let kind = json::word(&block["type"]);
    if kind.ends_with("_tool_use") || kind.ends_with("_tool_result") {
        exchange
            .hear(&json!({"role": "assistant", "content": [block]}))
            .map_err(Failure::not_judged)?;
    }
    Ok(())
}

fn stop_plainly(message: &mut Value) {
    (message["stop_reason"], message["stop_sequence"]) = ("end_turn".into(), Value::Null);
}

fn text_delta(index: u64, text: &str) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": text}})
}

fn write_block(index: u64, text: &str, out: &mut String) {
    let empty = json!({"type": "text", "text": ""});
    for data in [
        json!({"type": "content_block_start", "index": index, "content_block": empty}),
        text_delta(index, text),
        json!({"type": "content_block_stop", "index": index}),
    ] {
        Event::new(&data).write(out);
    }
}
