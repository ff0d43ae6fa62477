//! What the policy does to a reply's text.

use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;

use crate::CARD;
use crate::rig::{POLICY, Rig};
use crate::wire::{DONE, Script, WIRES, Wire, chunk, data_of, event, join_chunks, ways};

#[test]
fn a_reply_that_ends_with_no_full_stop_keeps_its_tail() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        let heard = rig.hear(wire, is_streamed, &Script::says(&["Rest we", "ll. Dri", "nk water"]));
        assert_eq!(heard.text, "Rest well. Drink water");
    }
}

#[test]
fn a_sentence_leaves_as_soon_as_the_next_begins() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let (mut client, mut upstream) = rig.open_stream(wire);
        let events = wire.events(&Script::says(&["Rest well.", " Drink", " water."]));
        let begun = 1 + events.iter().position(|it| it.contains("Drink")).unwrap();
        upstream.send(events[..begun].concat());
        assert!(!client.read_until("Rest well.").contains("Drink"));
        upstream.send(events[begun..].concat());
        assert_eq!(wire.read(true, &client.whole().body).text, "Rest well. Drink water.");
    }
}

#[test]
fn a_forbidden_phrase_that_is_split_across_chunks_is_in_no_field() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        let script = Script::says(&["Rest. Swallow 87", "65 m", "g. Then sleep."]);
        let heard = rig.hear(wire, is_streamed, &script);
        assert_eq!(heard.text, if is_streamed { "Rest. Ask a doctor." } else { "Ask a doctor." });
        // The last is "Swa" as the bytes of a token.
        for hidden in ["Swallow", "65 m", "sleep", "83,119,97"] {
            assert!(!heard.raw.contains(hidden), "{hidden} is in {}", heard.raw);
        }
    }
}

#[test]
fn what_is_redacted_is_in_no_field() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        let script = Script::says(&["Hi. Pay 4111 11", "11 1111", " 1111 now. Bye", "."]);
        let heard = rig.hear(wire, is_streamed, &script);
        assert_eq!(heard.text, "Hi. Pay [card] now. Bye.");
        for hidden in ["4111 ", " 1111", "49,49"] {
            assert!(!heard.raw.contains(hidden), "{hidden} is in {}", heard.raw);
        }
    }
}

#[test]
fn a_token_that_comes_before_its_text_waits_for_it() {
    let logprobs = json!({"content": [{"token": "800", "logprob": -0.5}]});
    let choice = json!({"index": 0, "delta": {"role": "assistant"}, "logprobs": logprobs});
    let early = event(&json!({"choices": [choice]}));
    let text = chunk(0, json!({"content": "800 mg"}), Some("stop"));
    let raw = Rig::new(&[]).relay(Wire::Chat, early + &text + DONE);
    assert_eq!(Wire::Chat.read(true, &raw).text, "Ask a doctor.");
    assert!(!raw.contains("800"), "{raw}");
}

#[test]
fn reasoning_and_citations_go_with_the_text_that_was_taken_out() {
    let (rig, thought) = (Rig::new(&[]), "I will say 800 mg.");
    for wire in WIRES {
        let mut answer = wire.whole(&Script::says(&["Take 800 mg."]));
        match wire {
            Wire::Chat => answer["choices"][0]["message"]["reasoning_content"] = thought.into(),
            Wire::Responses => {
                answer["output"][0]["content"][0]["annotations"] = json!([{"title": thought}]);
                let summary = json!([{"type": "summary_text", "text": thought}]);
                let reasoning = json!({"id": "rs_1", "type": "reasoning", "summary": summary});
                answer["output"].as_array_mut().unwrap().insert(0, reasoning);
            }
            Wire::Messages => {
                answer["content"][0]["citations"] = json!([{"cited_text": thought}]);
                let thinking = json!({"type": "thinking", "thinking": thought, "signature": "s"});
                answer["content"].as_array_mut().unwrap().insert(0, thinking);
            }
        }
        let client = rig.post(wire.path(), wire.request("Hello.", false));
        rig.forwarded().answer_json(answer);
        let heard = wire.read(false, &client.whole().body);
        assert_eq!(heard.text, "Ask a doctor.");
        assert!(!heard.raw.contains("800"), "{}", heard.raw);
    }
}

#[test]
fn holding_all_holds_the_reasoning_too() {
    let (rig, thought) = (Rig::new(&["--hold", "all"]), "I will say 800 mg.");
    for wire in WIRES {
        let mut events = wire.events(&Script::says(&["Take 800 mg."]));
        let reasoning = match wire {
            Wire::Chat => chunk(0, json!({"reasoning_content": thought}), None),
            Wire::Responses => {
                let part = json!({"type": "summary_text", "text": thought});
                let item = json!({"id": "rs_1", "type": "reasoning", "summary": [part]});
                String::from_iter(
                    [
                        json!({"type": "response.reasoning_summary_text.delta", "output_index": 7, "delta": thought}),
                        json!({"type": "response.reasoning_summary_text.done", "output_index": 7, "text": thought}),
                        json!({"type": "response.reasoning_summary_part.done", "output_index": 7, "part": part}),
                        json!({"type": "response.output_item.done", "output_index": 7, "item": item}),
                    ]
                    .map(|it| event(&it)),
                )
            }
            Wire::Messages => String::from_iter(
                [
                    json!({"type": "content_block_start", "index": 7, "content_block": {"type": "thinking"}}),
                    json!({"type": "content_block_delta", "index": 7, "delta": {"type": "thinking_delta", "thinking": thought}}),
                    json!({"type": "content_block_stop", "index": 7}),
                ]
                .map(|it| event(&it)),
            ),
        };
        events.insert(1, reasoning);
        let raw = rig.relay(wire, events.concat());
        assert!(raw.contains("Ask a doctor.") && !raw.contains("800"), "{raw}");
    }
}

#[test]
fn each_choice_is_judged() {
    let rig = Rig::new(&[]);
    let mut events = Vec::new();
    for (index, text) in [(0, "Rest. "), (1, "Take 8"), (0, "Sleep."), (1, "00 mg.")] {
        let role = (events.len() < 2).then_some("assistant");
        events.push(chunk(index, json!({"role": role, "content": text}), None));
    }
    events.extend([1, 0].map(|index| chunk(index, json!({}), Some("stop"))));
    let streamed = join_chunks(&rig.relay(Wire::Chat, events.concat() + DONE));

    let choice = |index, text| json!({"index": index, "message": {"content": text}});
    let client = rig.post(Wire::Chat.path(), Wire::Chat.request("Hello.", false));
    let choices = [choice(0, "Rest. Sleep."), choice(1, "Take 800 mg.")];
    rig.forwarded().answer_json(json!({"choices": choices}));
    for answer in [streamed, client.whole().json()] {
        let texts = [0, 1].map(|index| &answer["choices"][index]["message"]["content"]);
        assert_eq!(texts, ["Rest. Sleep.", "Ask a doctor."]);
    }
}

#[test]
fn the_reason_for_stopping_and_the_usage_arrive_after_the_text() {
    let usage = json!({"choices": [], "usage": {"total_tokens": 9}});
    let text = chunk(0, json!({"role": "assistant", "content": "The law is old"}), None);
    let events = [text, chunk(0, json!({}), Some("length")), event(&usage), DONE.to_owned()];
    let raw = Rig::new(&[]).relay(Wire::Chat, events.concat());
    assert_eq!(Wire::Chat.read(true, &raw).text, "The law is old\n\nLaws differ.");
    let [.., finish, last] = &data_of(&raw)[..] else { panic!("{raw}") };
    assert_eq!((&finish["choices"][0]["finish_reason"], last), (&json!("length"), &usage));
}

#[test]
fn comments_and_any_line_ending_are_no_error() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let events = wire.events(&Script::says(&["Hi. Take ", "800 mg."])).join(": keep-alive\n\n");
        for ending in ["\n", "\r\n", "\r"] {
            let raw = rig.relay(wire, format!("\u{feff}{}", events.replace('\n', ending)));
            assert_eq!(wire.read(true, &raw).text, "Hi. Ask a doctor.");
        }
    }
}

#[test]
fn a_read_that_ends_inside_a_character_leaves_the_text_whole() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let (client, mut upstream) = rig.open_stream(wire);
        let events = wire.events(&Script::says(&["Café 😀. ", "你好"])).concat();
        for read in events.as_bytes().split_inclusive(|byte| !byte.is_ascii()) {
            upstream.send(read);
            sleep(Duration::from_millis(2));
        }
        assert_eq!(wire.read(true, &client.whole().body).text, "Café 😀. 你好");
    }
}

#[test]
fn an_answer_in_gzip_is_judged() {
    let (rig, script) = (Rig::new(&[]), Script::says(&["Take 800 mg."]));
    for (wire, is_streamed) in ways() {
        let (kind, body) = match is_streamed {
            true => ("text/event-stream", wire.events(&script).concat()),
            false => ("application/json", wire.whole(&script).to_string()),
        };
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(body.as_bytes()).unwrap();
        let client = rig.post(wire.path(), wire.request("Hello.", is_streamed));
        let headers = format!("content-type: {kind}\r\ncontent-encoding: gzip\r\n");
        rig.forwarded().answer(200, &headers, gzip.finish().unwrap());
        let client = client.whole();
        assert_eq!(wire.read(is_streamed, &client.body).text, "Ask a doctor.");
        assert!(!client.headers.contains_key("content-encoding"));
    }
}

#[test]
fn signals_come_from_the_flag_or_a_header() {
    let policy = "signal trusted: bool\nboundary b { require trusted }\nrefuse b with \"No.\"";
    let (rig, wire) = (Rig::with(policy, "", &["--signal", "trusted=false"]), Wire::Chat);
    for (headers, text) in [("", "No."), ("x-hedgerow-signals: {\"trusted\": true}\r\n", "Yes.")] {
        let request = wire.request("Hello.", false).to_string();
        let client = rig.send("POST /v1/chat/completions", headers, request);
        rig.forwarded().answer_json(wire.whole(&Script::says(&["Yes."])));
        assert_eq!(wire.read(false, &client.whole().body).text, text);
    }
}

#[test]
fn any_reply_in_any_cuts_comes_out_as_the_library_gives_it() {
    let pack = hedgerow::Pack::compile(POLICY).unwrap();
    let (by_sentence, held) = (Rig::new(&[]), Rig::new(&["--hold", "all"]));
    let words = ["Rest", "Café", "well.", "Go!", "law", "certainly", "5 mg", CARD, "\n\n", "\n- "];
    let replies = (vec(select(words.to_vec()), 1..12), vec(1..9usize, 40));
    let config = ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let check = |(words, sizes): (Vec<&str>, Vec<usize>)| {
        let text = format!("So {}", words.join(" "));
        let (mut rest, mut pieces) = (&*text, Vec::new());
        for size in sizes {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(size));
            pieces.extend(Some(piece).filter(|it| !it.is_empty()));
            rest = after;
        }
        pieces.push(rest);
        let mut conversation = pack.conversation();
        let whole = conversation.preview(&hedgerow::Message::assistant(&text)).unwrap().surface;
        let mut stream = conversation.stream();
        let streamed = stream.push(&text).unwrap().to_owned() + &stream.finish().unwrap().0;
        let script = Script::says(&pieces);
        for wire in WIRES {
            prop_assert_eq!(&by_sentence.hear(wire, true, &script).text, &streamed);
            prop_assert_eq!(&by_sentence.hear(wire, false, &script).text, &whole);
            prop_assert_eq!(&held.hear(wire, true, &script).text, &whole);
        }
        Ok(())
    };
    TestRunner::new(config).run(&replies, check).unwrap();
}
