//! Ties each conversation of a log to its subject in a store.

use std::path::Path;

use serde_json::Value;

use crate::message::Fields;
use crate::runtime::Conversation;
use crate::store::Store;
use crate::transcript::Transcript;

#[derive(Clone)]
pub(crate) struct Keeping {
    pub(crate) store: Store,
    pub(crate) subject: Subject,
    /// The position from which turns are applied even if the store knows them.
    pub(crate) first_new_turn: Option<usize>,
}

/// Whose conversations a log has.
#[derive(Clone)]
pub(crate) enum Subject {
    Named(String),
    /// A dotted path in the conversation, or else in its messages.
    From(String),
}

impl Keeping {
    /// The top-level field that the reader of logs must keep.
    pub(crate) fn field(&self) -> Option<&str> {
        match &self.subject {
            Subject::Named(_) => None,
            Subject::From(path) => path.split('.').next(),
        }
    }

    pub(super) fn subject_of(&self, transcript: &Transcript) -> Result<String, String> {
        let path = match &self.subject {
            Subject::Named(name) => return Ok(name.clone()),
            Subject::From(path) => path,
        };
        if let Some(name) = name_at(&transcript.fields, path) {
            return Ok(name);
        }
        let mut names = transcript.turns.iter().filter_map(|it| name_at(&it.message.fields, path));
        match names.next() {
            None => Err(format!("it has no string or number at `{path}`, so nothing was stored")),
            Some(name) if names.all(|other| other == name) => Ok(name),
            Some(_) => Err(format!("its messages differ at `{path}`, so nothing was stored")),
        }
    }

    pub(super) fn load(
        &self,
        conversation: &mut Conversation,
        subject: &str,
        transcript: &Transcript,
    ) -> Result<(), String> {
        // A log without ids is the same log from whichever folder it is run.
        let name = Path::new(&*transcript.file).file_name().unwrap_or_default().to_string_lossy();
        let id = match transcript.id.strip_prefix(&*transcript.file) {
            Some(number) if number.starts_with('#') => format!("{name}{number}"),
            _ => transcript.id.clone(),
        };
        self.store.load(conversation, subject, &id).map_err(|error| error.to_string())
    }
}

fn name_at(fields: &Fields, path: &str) -> Option<String> {
    match crate::runtime::value_at(fields, path)? {
        Value::String(name) if !name.trim().is_empty() => Some(name.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
