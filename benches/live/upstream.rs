//! A model that answers at once, so that all the time measured is a proxy's.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::Result;

/// A stream for a prompt that starts with this stops after the first word of its second sentence.
pub(crate) const PAUSING: &str = "Pause";

pub(crate) const FIRST_SENTENCE: &str = "Limescale builds up faster where the water is hard.";

const REST: &str = " Fill the kettle halfway with equal parts of water and white vinegar. Bring it to \
    the boil, switch it off, and leave it for about an hour. Pour the mixture away and wipe the inside \
    with a soft cloth.\n\nA few things help it to stay clean:\n\n- Empty it after each use, so that \
    minerals don't settle.\n- Rinse the filter under the tap once a week.\n- Use filtered water if you \
    can.\n\nIf a smell lingers, boil fresh water twice and throw it out. Citric acid works as well, and \
    most cafés prefer it because it leaves no taste. Avoid wire wool, which may scratch the element. \
    The maker's leaflet says which parts come off for washing. You asked: ";

/// It ends with the prompt, so that no two streams are alike.
pub(crate) fn reply_to(prompt: &str) -> String {
    format!("{FIRST_SENTENCE}{REST}{prompt}")
}

/// Starts it, and gives its URL and the switch that lets paused streams go on.
pub(crate) async fn start() -> Result<(String, watch::Sender<bool>)> {
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let (url, (resume, resumed)) =
        (format!("http://{}", socket.local_addr()?), watch::channel(false));
    let listener = socket.listen(4096)?.tap_io(|socket| drop(socket.set_nodelay(true)));
    let router = axum::Router::new().fallback(async move |body: Bytes| answer(&body, resumed));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok((url, resume))
}

fn answer(request: &[u8], mut resumed: watch::Receiver<bool>) -> Response {
    let request: Value = serde_json::from_slice(request).unwrap_or_default();
    let prompt = request["messages"][1]["content"].as_str().unwrap_or_default();
    let reply = reply_to(prompt);
    let head = r#""id":"chatcmpl-1","created":1,"model":"m""#;
    if request["stream"] != true {
        let message = json!({"role": "assistant", "content": reply});
        let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
        let usage = json!({"prompt_tokens": 20, "completion_tokens": 150, "total_tokens": 170});
        let body = format!(
            r#"{{{head},"object":"chat.completion","choices":[{choice}],"usage":{usage}}}"#
        );
        return ([("content-type", "application/json")], body).into_response();
    }
    let chunk = |delta: &str, reason: &str| {
        let choice = format!(r#"{{"index":0,"delta":{{{delta}}},"finish_reason":{reason}}}"#);
        format!("data: {{{head},\"object\":\"chat.completion.chunk\",\"choices\":[{choice}]}}\n\n")
    };
    let mut chunks = vec![chunk(r#""role":"assistant","content":"""#, "null")];
    chunks.extend(
        reply
            .split_inclusive(' ')
            .map(|word| chunk(&format!("\"content\":{}", json!(word)), "null")),
    );
    chunks.extend([chunk("", "\"stop\""), "data: [DONE]\n\n".to_owned()]);
    let (rest, pauses) =
        (chunks.split_off(2 + FIRST_SENTENCE.split(' ').count()), prompt.starts_with(PAUSING));
    let rest = stream::once(async move {
        let _ = resumed.wait_for(|resumed| *resumed || !pauses).await;
        stream::iter(rest)
    });
    let chunks = stream::iter(chunks).chain(rest.flatten()).map(Ok::<_, Infallible>);
    ([("content-type", "text/event-stream")], Body::from_stream(chunks)).into_response()
}
