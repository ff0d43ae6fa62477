//! A store's items, as records.

use super::Error;
use crate::records::push_json_line;
use crate::store::{Store, StoreError, StoredItem};

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        Error::new(error.kind(), error)
    }
}

/// [`Store::list`], as `item` records.
pub fn stored_items(store: &Store, subject: &str, query: Option<&str>) -> Result<Vec<u8>, Error> {
    Ok(lines(&store.list(subject, query)?))
}

/// [`Store::history`], as `item` records.
pub fn stored_history(store: &Store, subject: &str) -> Result<Vec<u8>, Error> {
    Ok(lines(&store.history(subject)?))
}

fn lines(items: &[StoredItem]) -> Vec<u8> {
    let mut lines = Vec::new();
    items.iter().for_each(|item| push_json_line(&mut lines, item));
    lines
}
