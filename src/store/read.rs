//! Reads one subject's rows.

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use sha2::{Digest, Sha256};

use super::StoredItem;
use crate::runtime::{Archive, Archived, Item, Reach};
use crate::vocabulary::{Confidence, ItemKind, ItemStatus, Speaker};

/// The start of a query for the rows that have not expired by `?1`.
macro_rules! items {
    ($rest:literal) => {
        concat!(
            "SELECT id, kind, status, confidence, speaker, summary, sources, reason, rule,
               conversation, replaced_by, expires_at
             FROM items JOIN summaries USING (number)
             WHERE (expires_at IS NULL OR expires_at > ?1) AND ",
            $rest
        )
    };
}

/// A subject that the store has a row for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) connection: &'a Connection,
    pub(super) number: i64,
}

pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

pub(super) fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

pub(super) fn hash(key: &str) -> i64 {
    i64::from_be_bytes(*digest(key).first_chunk().expect("a digest is longer"))
}

impl<'a> Subject<'a> {
    pub(super) fn named(connection: &'a Connection, name: &str) -> Result<Option<Subject<'a>>> {
        let mut select =
            connection.prepare_cached("SELECT number FROM subjects WHERE digest = ?1")?;
        let number = select.query_row([digest(name)], |row| row.get(0)).optional()?;
        Ok(number.map(|number| Subject { connection, number }))
    }

    pub(super) fn is_keyed_by(self, pack: &str) -> Result<bool> {
        let select = "SELECT 1 FROM subjects WHERE number = ?1 AND keyed_by = ?2";
        self.connection.prepare_cached(select)?.exists(params![self.number, pack])
    }

    pub(super) fn has(self, id: &str) -> Result<bool> {
        let select = "SELECT 1 FROM items WHERE subject = ?1 AND id = ?2";
        self.connection.prepare_cached(select)?.exists(params![self.number, id])
    }

    /// Oldest first.
    pub(super) fn items(self, only_active: bool) -> Result<Vec<StoredItem>> {
        let select = items!("subject = ?2 AND (status = 'active' OR NOT ?3) ORDER BY number");
        let mut select = self.connection.prepare_cached(select)?;
        select.query_map(params![now(), self.number, only_active], stored_item)?.collect()
    }

    fn having(self, keys: &BTreeSet<String>, reach: Reach) -> Result<Vec<Archived>> {
        let mut select = self.connection.prepare_cached(match reach {
            Reach::Everything => "SELECT item FROM keys WHERE subject = ?1 AND key = ?2",
            Reach::Latest => {
                "SELECT item FROM (
                   SELECT item FROM keys WHERE subject = ?1 AND key = ?2 ORDER BY item DESC LIMIT 128
                 ) CROSS JOIN items ON number = item
                 WHERE status IN ('active', 'tentative') ORDER BY item DESC LIMIT 32"
            }
        })?;
        let mut numbers = BTreeSet::<i64>::new();
        for key in keys {
            for number in select.query_map([self.number, hash(key)], |row| row.get(0))? {
                numbers.insert(number?);
            }
        }
        let (mut select, now) = (self.connection.prepare_cached(items!("number = ?2"))?, now());
        let row = |number| select.query_row([now, number], archived).optional().transpose();
        numbers.into_iter().filter_map(row).collect()
    }
}

impl Archive for Subject<'_> {
    fn has_applied(&self, mark: i64) -> Result<bool, String> {
        let select = "SELECT 1 FROM turns WHERE subject = ?1 AND mark = ?2";
        let found = self.connection.prepare_cached(select);
        found.and_then(|mut it| it.exists([self.number, mark])).map_err(|error| error.to_string())
    }

    fn find(&self, keys: &BTreeSet<String>, reach: Reach) -> Result<Vec<Archived>, String> {
        self.having(keys, reach).map_err(|error| error.to_string())
    }
}

fn parsed<T>(row: &Row<'_>, column: usize, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    parse(&row.get::<_, String>(column)?).ok_or_else(|| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, "no such value".into())
    })
}

pub(super) fn sources(row: &Row<'_>, column: usize) -> Result<Vec<String>> {
    parsed(row, column, |json| serde_json::from_str(json).ok().filter(|it: &Vec<_>| !it.is_empty()))
}

fn archived(row: &Row<'_>) -> Result<Archived> {
    Ok(Archived {
        id: row.get(0)?,
        kind: parsed(row, 1, |word| {
            ItemKind::from_word(word).filter(|it| *it != ItemKind::Hypothesis)
        })?,
        status: parsed(row, 2, ItemStatus::from_word)?,
        confidence: parsed(row, 3, Confidence::from_word)?,
        speaker: parsed(row, 4, Speaker::from_word)?,
        summary: row.get(5)?,
        sources: sources(row, 6)?,
        reason: row.get(7)?,
    })
}

fn stored_item(row: &Row<'_>) -> Result<StoredItem> {
    let Archived { id, kind, status, confidence, summary, sources, reason, .. } = archived(row)?;
    let conversation: String = row.get(9)?;
    let own = format!("{conversation}/");
    let turns = sources.iter().map(|source| source.strip_prefix(&own).unwrap_or(source).to_owned());
    let item = Item {
        id,
        kind,
        status,
        confidence,
        summary,
        tags: Vec::new(),
        source_turns: turns.collect(),
        promote: status == ItemStatus::Active,
        rule: row.get(8)?,
        reason,
        lifetime_seconds: None,
    };
    Ok(StoredItem { conversation, item, replaced_by: row.get(10)?, expires_at: row.get(11)? })
}
