//! `POST /v1/check`: a conversation in, its records out.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;

use super::failure::Failure;
use super::routes::Whole;
use super::{Server, json, memory};
use crate::engine::{Judge, Keeping, Setup};
use crate::message::Role;
use crate::records::push_json_line;
use crate::transcript;
use crate::vocabulary::VerdictStatus;

pub(super) async fn check(
    State(server): State<Arc<Server>>,
    Whole(parts, body): Whole,
) -> Result<Response, Failure> {
    let (setup, keeping) = (server.setup(), memory::keeping(&server, &parts.headers)?);
    // A store may have to wait for another writer.
    let bytes = if keeping.is_some() { usize::MAX } else { body.len() };
    server
        .work(&setup, bytes, || records(&server, &setup, keeping, &body))
        .await
        .map(json::response)
}

fn records(
    server: &Server,
    setup: &Setup,
    keeping: Option<Keeping>,
    body: &[u8],
) -> Result<String, Failure> {
    let text =
        str::from_utf8(body).map_err(|_| Failure::bad_request("the request is not UTF-8"))?;
    let options = Arc::new(crate::engine::read_options(&setup.pack));
    let (transcript, warnings) =
        transcript::read_conversation("-", text, &options).map_err(Failure::bad_request)?;
    server.write_log(&transcript.fields, transcript.turns.iter().map(|turn| &turn.message));

    // Without an id, a chat can't be told from an earlier one that had the same words.
    let prompt = transcript.turns.iter().rposition(|turn| turn.message.role == Role::User);
    let first_new_turn = prompt.filter(|_| transcript.id == "-#1");
    let mut setup = setup.clone();
    setup.keeping = keeping.map(|keeping| Keeping { first_new_turn, ..keeping });
    let mut lines = Vec::new();
    warnings.into_iter().for_each(|warning| push_json_line(&mut lines, &warning));
    Judge::new(&setup).write_records(transcript, false, &mut lines);
    let lines = String::from_utf8_lossy(&lines);
    for judged in lines.lines().filter_map(|line| serde_json::from_str::<Judged>(line).ok()) {
        let verdicts = judged.verdicts.iter().map(|verdict| (&*verdict.id, verdict.status));
        let redactions = judged.redactions.iter().map(|redaction| &*redaction.rule);
        server.metrics.count_judged(judged.r#type, judged.action, verdicts, redactions);
    }
    Ok(format!("{{\"records\":[{}]}}", lines.trim_end().replace('\n', ",")))
}

/// What the metrics count of a `reply`, `prompt` or `call` record.
#[derive(Deserialize)]
struct Judged<'a> {
    r#type: &'a str,
    action: &'a str,
    verdicts: Vec<Verdict>,
    #[serde(default)]
    redactions: Vec<Redaction>,
}

#[derive(Deserialize)]
struct Verdict {
    id: String,
    status: VerdictStatus,
}

#[derive(Deserialize)]
struct Redaction {
    rule: String,
}
