//! JSON that is passed on: read once, and written with only what changed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use serde_json::value::RawValue;

/// The text of a JSON object, and its value. An error is a cause that quotes none of it.
pub(super) fn object(bytes: &[u8]) -> Result<(Cow<'_, str>, Value), String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut text = Cow::Borrowed(str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?);
    let value: Value = serde_json::from_str(&text)
        .or_else(|_| {
            let mut mended = bytes.to_vec();
            crate::support::replace_lone_surrogates(&mut mended);
            text = Cow::Owned(String::from_utf8_lossy(&mended).into_owned());
            serde_json::from_str(&text)
        })
        .map_err(|error| format!("it is not JSON ({error})"))?;
    if value.is_object() { Ok((text, value)) } else { Err("it is not a JSON object".to_owned()) }
}

/// Writes `edited`, keeping the order of keys and the spelling of numbers that `original` has. A
/// model is shown a schema's properties in their order, and a tool's id may not fit a float.
pub(super) fn rewritten(original: &str, edited: &Value) -> String {
    let mut text = String::with_capacity(original.len());
    rewrite(original, edited, &mut text);
    text
}

fn rewrite(original: &str, edited: &Value, text: &mut String) {
    let is_same = |raw: &str, value| serde_json::from_str::<Value>(raw).is_ok_and(|it| it == value);
    match edited {
        Value::Object(members) => {
            let known: BTreeMap<String, &RawValue> =
                serde_json::from_str(original).unwrap_or_default();
            let mut members = Vec::from_iter(
                members
                    .iter()
                    .map(|(key, value)| (known.get(key).map(|raw| raw.get()), key, value)),
            );
            members.sort_by_key(|(raw, ..)| (raw.is_none(), raw.map(str::as_ptr)));
            text.push('{');
            for (position, (raw, key, value)) in members.into_iter().enumerate() {
                let key = Value::from(key.as_str()).to_string();
                text.extend([if position > 0 { "," } else { "" }, &key, ":"]);
                rewrite(raw.unwrap_or_default(), value, text);
            }
            text.push('}');
        }
        Value::Array(items) => {
            let known: Vec<&RawValue> = serde_json::from_str(original).unwrap_or_default();
            // An item may have moved, so one that has an id is found by that.
            let id_of = |raw: &RawValue| {
                let members: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get()).ok()?;
                serde_json::from_str::<String>(members.get("id")?.get()).ok()
            };
            let by_id =
                BTreeMap::from_iter(known.iter().filter_map(|raw| Some((id_of(raw)?, raw))));
            text.push('[');
            for (position, item) in items.iter().enumerate() {
                text.push_str(if position > 0 { "," } else { "" });
                let named = item["id"].as_str().and_then(|id| by_id.get(id).copied());
                rewrite(named.or(known.get(position)).map_or("", |raw| raw.get()), item, text);
            }
            text.push(']');
        }
        Value::Number(_) if is_same(original, edited.clone()) => text.push_str(original),
        _ => text.push_str(&edited.to_string()),
    }
}

/// The elements of an array; none of anything else.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn list_mut(value: Option<&mut Value>) -> &mut [Value] {
    value.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

/// A string's text; none of anything else.
pub(super) fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A string as it is, nothing for `null`, and anything else as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null | Value::String(_) => Cow::Borrowed(word(value)),
        _ => Cow::Owned(value.to_string()),
    }
}

pub(super) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

/// Changes a member, if there is one.
pub(super) fn replace(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Some(member) = object.get_mut(key) {
        *member = value.into();
    }
}

pub(super) fn response(json: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}
