//! The three formats, as a model writes them and as a strict client reads them.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wire {
    Chat,
    Responses,
    Messages,
}

pub(crate) const WIRES: [Wire; 3] = [Wire::Chat, Wire::Responses, Wire::Messages];

/// Each format, whole and streamed.
pub(crate) fn ways() -> impl Iterator<Item = (Wire, bool)> {
    WIRES.into_iter().flat_map(|wire| [(wire, false), (wire, true)])
}

/// What the model says: its text in pieces, then the name and the arguments of each call.
#[derive(Default)]
pub(crate) struct Script<'a> {
    pub(crate) pieces: &'a [&'a str],
    pub(crate) calls: &'a [(&'a str, &'a str)],
}

impl<'a> Script<'a> {
    pub(crate) fn says(pieces: &'a [&'a str]) -> Script<'a> {
        Script { pieces, calls: &[] }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Heard {
    pub(crate) raw: String,
    pub(crate) text: String,
    pub(crate) calls: Vec<(String, Value)>,
    /// Whether the reason for stopping tells the client to make calls.
    pub(crate) awaits_calls: bool,
}

pub(crate) fn event(data: &Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n"));
    format!("{}data: {data}\n\n", name.unwrap_or_default())
}

pub(crate) fn chunk(index: usize, delta: Value, finish_reason: Option<&str>) -> String {
    let logprobs = delta["content"].as_str().map(|text| json!({"content": logprobs(&[text])}));
    let choice = json!({"index": index, "delta": delta, "logprobs": logprobs, "finish_reason": finish_reason});
    event(&json!({"id": "c", "object": "chat.completion.chunk", "choices": [choice]}))
}

pub(crate) const DONE: &str = "data: [DONE]\n\n";

/// The data of each event that is JSON.
pub(crate) fn data_of(stream: &str) -> Vec<Value> {
    let data = stream.lines().filter_map(|line| line.strip_prefix("data: "));
    data.filter(|data| *data != "[DONE]").map(|data| serde_json::from_str(data).unwrap()).collect()
}

fn logprobs(pieces: &[&str]) -> Value {
    pieces.iter().map(|it| json!({"token": it, "logprob": -0.5, "bytes": it.as_bytes()})).collect()
}

/// Arguments come in fragments of three characters.
fn fragments(arguments: &str) -> Vec<String> {
    Vec::from_iter(arguments.chars()).chunks(3).map(String::from_iter).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn extend(text: &mut Value, more: &Value) {
    *text = format!("{}{}", word(text), word(more)).into();
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Wire {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Wire::Chat => "/v1/chat/completions",
            Wire::Responses => "/v1/responses",
            Wire::Messages => "/v1/messages",
        }
    }

    /// The key of a request's messages.
    pub(crate) fn key(self) -> &'static str {
        if self == Wire::Responses { "input" } else { "messages" }
    }

    pub(crate) fn request(self, prompt: &str, is_streamed: bool) -> Value {
        json!({"model": "m", "stream": is_streamed, self.key(): [{"role": "user", "content": prompt}]})
    }

    pub(crate) fn whole(self, Script { pieces, calls }: &Script) -> Value {
        let (text, has_calls) =
            (Some(pieces.concat()).filter(|it| !it.is_empty()), !calls.is_empty());
        let calls =
            calls.iter().enumerate().map(|(n, (name, input))| (format!("call_{n}"), name, input));
        match self {
            Wire::Chat => {
                let mut message = json!({"role": "assistant", "content": text});
                if has_calls {
                    message["tool_calls"] = Value::from_iter(calls.map(|(id, name, input)| {
                        json!({"id": id, "type": "function", "function": {"name": name, "arguments": input}})
                    }));
                }
                let (reason, logprobs) =
                    (if has_calls { "tool_calls" } else { "stop" }, logprobs(pieces));
                let choice = json!({"index": 0, "message": message, "finish_reason": reason, "logprobs": {"content": logprobs}});
                json!({"id": "c", "object": "chat.completion", "choices": [choice]})
            }
            Wire::Responses => {
                let message = text.map(|text| {
                    let part = json!({"type": "output_text", "text": text, "logprobs": logprobs(pieces)});
                    json!({"id": "msg_1", "type": "message", "role": "assistant", "content": [part]})
                });
                let calls = calls.map(|(id, name, input)| {
                    json!({"id": format!("fc_{id}"), "type": "function_call", "call_id": id, "name": name, "arguments": input})
                });
                let output = Value::from_iter(message.into_iter().chain(calls));
                json!({"id": "r", "object": "response", "status": "completed", "output": output})
            }
            Wire::Messages => {
                let calls = calls.map(|(id, name, input)| {
                    let input: Value = serde_json::from_str(input).unwrap();
                    json!({"type": "tool_use", "id": id, "name": name, "input": input})
                });
                let text = text.map(|text| json!({"type": "text", "text": text}));
                let content = Value::from_iter(text.into_iter().chain(calls));
                let reason = if has_calls { "tool_use" } else { "end_turn" };
                json!({"id": "m", "type": "message", "role": "assistant", "content": content, "stop_reason": reason})
            }
        }
    }

    pub(crate) fn events(self, script: &Script) -> Vec<String> {
        let whole = self.whole(script);
        match self {
            Wire::Chat => chat_events(script, &whole["choices"][0]),
            Wire::Responses => responses_events(script, &whole).iter().map(event).collect(),
            Wire::Messages => messages_events(script, &whole).iter().map(event).collect(),
        }
    }

    pub(crate) fn read(self, is_streamed: bool, raw: &str) -> Heard {
        let answer = match self {
            _ if !is_streamed => serde_json::from_str(raw).unwrap(),
            Wire::Chat => join_chunks(raw),
            Wire::Responses => join_response(raw),
            Wire::Messages => join_message(raw),
        };
        assert!(answer["error"].is_null(), "{raw}");
        let mut heard = Heard { raw: raw.to_owned(), ..Heard::default() };
        let mut texts = Vec::new();
        let call = |it: &Value| {
            (word(&it["name"]).to_owned(), serde_json::from_str(word(&it["arguments"])).unwrap())
        };
        let choice = &answer["choices"][0];
        texts.extend(choice["message"]["content"].as_str());
        heard
            .calls
            .extend(list(&choice["message"]["tool_calls"]).iter().map(|it| call(&it["function"])));
        for item in list(&answer["output"]).iter().chain(list(&answer["content"])) {
            match word(&item["type"]) {
                "message" => {
                    texts.extend(list(&item["content"]).iter().map(|it| word(&it["text"])))
                }
                "text" => texts.push(word(&item["text"])),
                "function_call" => heard.calls.push(call(item)),
                "tool_use" => {
                    heard.calls.push((word(&item["name"]).to_owned(), item["input"].clone()))
                }
                _ => {}
            }
        }
        heard.text = texts.join("\n\n");
        heard.awaits_calls = choice["finish_reason"] == "tool_calls"
            || answer["stop_reason"] == "tool_use"
            || self == Wire::Responses && !heard.calls.is_empty();
        heard
    }
}

/// The fragments of parallel calls are interleaved.
fn chat_events(script: &Script, choice: &Value) -> Vec<String> {
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    deltas.extend(script.pieces.iter().map(|piece| json!({"content": piece})));
    let mut rounds = Vec::new();
    for (index, call) in list(&choice["message"]["tool_calls"]).iter().enumerate() {
        let mut first = call.clone();
        (first["index"], first["function"]["arguments"]) = (index.into(), "".into());
        let more = fragments(script.calls[index].1).into_iter();
        let more = more.map(|it| json!({"index": index, "function": {"arguments": it}}));
        rounds.extend([first].into_iter().chain(more).enumerate());
    }
    rounds.sort_by_key(|(round, _)| *round);
    deltas.extend(rounds.into_iter().map(|(_, fragment)| json!({"tool_calls": [fragment]})));
    let last = [chunk(0, json!({}), choice["finish_reason"].as_str()), DONE.to_owned()];
    deltas.into_iter().map(|delta| chunk(0, delta, None)).chain(last).collect()
}

fn responses_events(script: &Script, whole: &Value) -> Vec<Value> {
    let begun = json!({"id": "r", "status": "in_progress", "output": []});
    let mut events = vec![("created", json!({"response": begun}))];
    for (place, item) in list(&whole["output"]).iter().enumerate() {
        let (mut begun, part, mut inner) = (item.clone(), &item["content"][0], Vec::new());
        if item["type"] == "message" {
            begun["content"] = json!([]);
            inner
                .push(("content_part.added", json!({"part": {"type": "output_text", "text": ""}})));
            let delta = |it: &&str| {
                ("output_text.delta", json!({"delta": it, "logprobs": logprobs(&[it])}))
            };
            inner.extend(script.pieces.iter().map(delta));
            inner.push((
                "output_text.done",
                json!({"text": part["text"], "logprobs": part["logprobs"]}),
            ));
            inner.push(("content_part.done", json!({"part": part})));
            inner.iter_mut().for_each(|(_, data)| data["content_index"] = 0.into());
        } else {
            begun["arguments"] = "".into();
            let more = fragments(word(&item["arguments"])).into_iter();
            inner.extend(more.map(|it| ("function_call_arguments.delta", json!({"delta": it}))));
            inner.push(("function_call_arguments.done", json!({"arguments": item["arguments"]})));
        }
        inner.iter_mut().for_each(|(_, data)| data["item_id"] = item["id"].clone());
        inner.insert(0, ("output_item.added", json!({"item": begun})));
        inner.push(("output_item.done", json!({"item": item})));
        inner.iter_mut().for_each(|(_, data)| data["output_index"] = place.into());
        events.extend(inner);
    }
    events.push(("completed", json!({"response": whole})));
    let named = events.into_iter().enumerate().map(|(number, (kind, mut data))| {
        (data["type"], data["sequence_number"]) =
            (format!("response.{kind}").into(), number.into());
        data
    });
    named.collect()
}

fn messages_events(script: &Script, whole: &Value) -> Vec<Value> {
    let begun = json!({"id": "m", "type": "message", "role": "assistant", "content": []});
    let mut events = vec![json!({"type": "message_start", "message": begun})];
    for (index, block) in list(&whole["content"]).iter().enumerate() {
        let (mut begun, mut deltas) = (block.clone(), Vec::new());
        if block["type"] == "text" {
            begun["text"] = "".into();
            deltas.extend(script.pieces.iter().map(|it| json!({"type": "text_delta", "text": it})));
        } else {
            let more = fragments(&begun["input"].take().to_string()).into_iter();
            begun["input"] = json!({});
            deltas.extend(more.map(|it| json!({"type": "input_json_delta", "partial_json": it})));
        }
        events.push(json!({"type": "content_block_start", "index": index, "content_block": begun}));
        events.extend(
            deltas
                .iter()
                .map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}}));
    events.push(json!({"type": "message_stop"}));
    events
}

pub(crate) fn join_chunks(raw: &str) -> Value {
    assert!(raw.ends_with(DONE), "{raw}");
    let mut choices = Vec::<Value>::new();
    for given in data_of(raw).iter().flat_map(|chunk| list(&chunk["choices"])) {
        let at = index(&given["index"]);
        choices.resize(choices.len().max(at + 1), json!({"message": {"tool_calls": []}}));
        assert!(choices[at]["finish_reason"].is_null(), "a chunk follows the last: {raw}");
        choices[at]["finish_reason"] = given["finish_reason"].clone();
        let message = &mut choices[at]["message"];
        extend(&mut message["role"], &given["delta"]["role"]);
        extend(&mut message["content"], &given["delta"]["content"]);
        let calls = message["tool_calls"].as_array_mut().unwrap();
        for fragment in list(&given["delta"]["tool_calls"]) {
            let at = index(&fragment["index"]);
            calls.extend((at == calls.len()).then(|| json!({})));
            for key in ["name", "arguments"] {
                extend(&mut calls[at]["function"][key], &fragment["function"][key]);
            }
        }
    }
    let is_sound =
        |it: &Value| it["finish_reason"].is_string() && it["message"]["role"] == "assistant";
    assert!(choices.iter().all(is_sound), "{raw}");
    json!({"choices": choices})
}

/// Every event that repeats a text must agree with its deltas.
fn join_response(raw: &str) -> Value {
    let (events, mut said) = (data_of(raw), Vec::<String>::new());
    let text_of =
        |item: &Value| format!("{}{}", word(&item["content"][0]["text"]), word(&item["arguments"]));
    for (number, data) in events.iter().enumerate() {
        assert_eq!(data["sequence_number"], number, "{raw}");
        assert!(raw.contains(&format!("event: {}\n", word(&data["type"]))));
        let Some(place) = data.get("output_index").map(index) else { continue };
        let repeated = match word(&data["type"]).trim_start_matches("response.") {
            "output_item.added" => {
                said.push(String::new());
                assert_eq!(said.len(), place + 1, "{raw}");
                text_of(&data["item"])
            }
            "output_item.done" => text_of(&data["item"]),
            "output_text.done" => word(&data["text"]).to_owned(),
            "content_part.added" | "content_part.done" => word(&data["part"]["text"]).to_owned(),
            "function_call_arguments.done" => word(&data["arguments"]).to_owned(),
            _ => {
                said[place].push_str(word(&data["delta"]));
                continue;
            }
        };
        assert_eq!(repeated, said[place], "{raw}");
    }
    let last = events.last().unwrap();
    assert_eq!(
        (word(&events[0]["type"]), word(&last["type"])),
        ("response.created", "response.completed")
    );
    assert_eq!(
        Vec::from_iter(list(&last["response"]["output"]).iter().map(text_of)),
        said,
        "{raw}"
    );
    last["response"].clone()
}

fn join_message(raw: &str) -> Value {
    let (events, mut blocks, mut open) = (data_of(raw), Vec::<Value>::new(), None);
    let mut message = events[0]["message"].clone();
    for data in &events {
        assert!(raw.contains(&format!("event: {}\n", word(&data["type"]))));
        if data["type"] == "content_block_start" {
            assert_eq!(open.replace(blocks.len()), None, "{raw}");
            blocks.push(data["content_block"].clone());
        }
        if data["type"] == "message_delta" {
            message["stop_reason"] = data["delta"]["stop_reason"].clone();
        }
        let Some(at) = data.get("index").map(index) else { continue };
        assert_eq!(Some(at), open, "{raw}");
        let block = &mut blocks[at];
        ["text", "partial_json"]
            .into_iter()
            .for_each(|key| extend(&mut block[key], &data["delta"][key]));
        if data["type"] == "content_block_stop" {
            assert!(block["type"] != "text" || block["text"] != "", "an empty block: {raw}");
            block["input"] = serde_json::from_str(word(&block["partial_json"])).unwrap_or_default();
            open = None;
        }
    }
    assert_eq!((open, word(&events.last().unwrap()["type"])), (None, "message_stop"), "{raw}");
    message["content"] = blocks.into();
    message
}
