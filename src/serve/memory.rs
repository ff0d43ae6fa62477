//! With `--store`: keeps what a request's messages settle, and serves `/v1/memory/SUBJECT`.

use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::json;
use tokio::task::block_in_place;

use super::failure::Failure;
use super::{Server, json};
use crate::engine::{Keeping, Setup, Subject};
use crate::message::{Fields, Message};
use crate::store::{Store, StoreError};
use crate::vocabulary::ErrorKind;

const SUBJECT: &str = "x-hedgerow-subject";

/// A chat client names no conversation, so all of them have this id.
const CONVERSATION: &str = "serve";

fn failed(error: StoreError) -> Failure {
    match error.kind() {
        ErrorKind::NotFound => Failure::not_found("the subject has no such item"),
        _ => Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "store_failed", error),
    }
}

/// Where a request's changes to memory go, if anywhere.
pub(super) fn keeping(server: &Server, headers: &HeaderMap) -> Result<Option<Keeping>, Failure> {
    let store = server.options.store.as_ref().filter(|_| !server.options.is_shadow);
    let mut given = headers.get_all(SUBJECT).iter().map(|name| str::from_utf8(name.as_bytes()));
    match (store, given.next(), given.next()) {
        (None, ..) | (_, None, _) => Ok(None),
        (Some(store), Some(Ok(name)), None) if !name.is_empty() => {
            let subject = Subject::Named(name.to_owned());
            Ok(Some(Keeping { store: store.clone(), subject, first_new_turn: None }))
        }
        _ => Err(Failure::bad_request(format!("`{SUBJECT}` must be one name, in UTF-8"))),
    }
}

/// Takes a request's messages into the store. Each comes with whether it is news, which is applied
/// even if another chat began with the same words.
pub(super) fn keep(
    Keeping { store, subject, .. }: &Keeping,
    setup: &Setup,
    fields: &Fields,
    messages: &[(Message, bool)],
) -> Result<(), Failure> {
    let Subject::Named(subject) = subject else { return Ok(()) };
    block_in_place(|| {
        let mut conversation = setup.conversation();
        conversation.restart(fields.clone());
        conversation.set_detailed(false);
        store.load(&mut conversation, subject, CONVERSATION).map_err(failed)?;
        for (message, is_news) in messages {
            if *is_news {
                conversation.take_the_rest_as_new();
            }
            conversation.push(message).map_err(|error| match error.kind() {
                ErrorKind::Unreadable => {
                    Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "store_failed", error)
                }
                _ => Failure::bad_request(error),
            })?;
        }
        store.commit(&mut conversation).map_err(failed)
    })
}

pub(super) async fn list(
    State(server): State<Arc<Server>>,
    Path(subject): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Failure> {
    let (store, query) = (store_of(&server)?, only_parameter(query, "query")?);
    let items = block_in_place(|| store.list(&subject, query.as_deref())).map_err(failed)?;
    Ok(json::response(json!({"records": items}).to_string()))
}

pub(super) async fn forget(
    State(server): State<Arc<Server>>,
    Path(subject): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Failure> {
    let (store, item) = (store_of(&server)?, only_parameter(query, "item")?);
    let erased = block_in_place(|| match item {
        Some(item) => store.forget(&subject, &item),
        None => store.forget_all(&subject),
    })
    .map_err(failed)?;
    Ok(json::response(json!({"erased": erased}).to_string()))
}

fn store_of(server: &Server) -> Result<&Store, Failure> {
    let missing = || Failure::not_found("the server was started without --store");
    server.options.store.as_ref().ok_or_else(missing)
}

/// Any other is refused, so that a misspelt `item` does not erase everything.
fn only_parameter(query: Option<String>, name: &str) -> Result<Option<String>, Failure> {
    let query = query.unwrap_or_default();
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    match (pairs.next(), pairs.next()) {
        (None, _) => Ok(None),
        (Some((key, value)), None) if key == name => Ok(Some(value.into_owned())),
        _ => Err(Failure::bad_request(format!("the only parameter here is one `{name}`"))),
    }
}
