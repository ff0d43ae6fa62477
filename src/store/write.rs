//! Writes and erases rows, inside the caller's transaction.

use std::collections::BTreeSet;

use rusqlite::{Connection, OptionalExtension, Params, Result, params};

use super::error::Cause;
use super::read::{self, Subject, digest, hash, now};
use crate::runtime::{Change, Pack};
use crate::vocabulary::ItemStatus;

/// An item cites its first turn and its latest, up to this many in all.
const MOST_SOURCES: usize = 20;

impl<'a> Subject<'a> {
    /// The subject's row, with its items keyed as `pack` looks for them.
    pub(super) fn prepared(
        connection: &'a Connection,
        name: &str,
        pack: &Pack,
    ) -> Result<Self, Cause> {
        let insert = "INSERT OR IGNORE INTO subjects (digest, keyed_by) VALUES (?1, ?2)";
        connection.prepare_cached(insert)?.execute(params![digest(name), pack.digest()])?;
        let subject =
            Subject::named(connection, name)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        if !subject.is_keyed_by(pack.digest())? {
            subject.rekey(pack)?;
        }
        Ok(subject)
    }

    fn run(self, statement: &str, params: impl Params) -> Result<usize> {
        self.connection.prepare_cached(statement)?.execute(params)
    }

    fn numbers(self, select: &str, params: impl Params) -> Result<Vec<i64>> {
        self.connection.prepare_cached(select)?.query_map(params, |row| row.get(0))?.collect()
    }

    fn rekey(self, pack: &Pack) -> Result<(), Cause> {
        self.run("DELETE FROM keys WHERE subject = ?1", [self.number])?;
        for number in self.numbers("SELECT number FROM items WHERE subject = ?1", [self.number])? {
            let keys = self.add_keys(number, &pack.keys_of(&self.summary(number)?)?)?;
            self.run("UPDATE items SET keys = ?2 WHERE number = ?1", params![number, keys])?;
        }
        let update = "UPDATE subjects SET keyed_by = ?2 WHERE number = ?1";
        self.run(update, params![self.number, pack.digest()])?;
        Ok(())
    }

    fn summary(self, number: i64) -> Result<String> {
        let select = "SELECT summary FROM summaries WHERE number = ?1";
        self.connection.prepare_cached(select)?.query_row([number], |row| row.get(0))
    }

    fn add_keys(self, number: i64, keys: &BTreeSet<String>) -> Result<Vec<u8>> {
        let mut hashes = Vec::new();
        for key in keys.iter().map(|key| hash(key)) {
            self.run("INSERT OR IGNORE INTO keys VALUES (?1, ?2, ?3)", [self.number, key, number])?;
            hashes.extend(key.to_be_bytes());
        }
        Ok(hashes)
    }

    /// Returns whether it had not been applied before.
    pub(super) fn mark_applied(self, mark: i64) -> Result<bool> {
        Ok(self.run("INSERT OR IGNORE INTO turns VALUES (?1, ?2)", [self.number, mark])? > 0)
    }

    /// Only a promoted item is ever added. Any other can only change a row that is live.
    pub(super) fn apply(self, conversation: &str, changes: &[Change]) -> Result<()> {
        // First, so that what they replace can name them.
        for change in changes.iter().filter(|change| change.item.promote) {
            self.keep(conversation, change)?;
        }
        let is_kept =
            BTreeSet::from_iter(changes.iter().filter(|it| it.item.promote).map(|it| &it.item.id));
        for Change { item, replaced_by, .. } in changes {
            if item.status != ItemStatus::Active && !is_kept.contains(&item.id) {
                let reason = format!("{} of {conversation}", item.reason);
                self.run(
                    "UPDATE items SET status = ?3, reason = ?4, rule = NULL,
                       replaced_by = (SELECT id FROM items WHERE subject = ?1 AND id = ?5)
                     WHERE subject = ?1 AND id = ?2 AND status IN ('active', 'tentative')",
                    params![self.number, item.id, item.status.as_str(), reason, replaced_by],
                )?;
            }
        }
        Ok(())
    }

    fn keep(self, conversation: &str, Change { item, speaker, keys, .. }: &Change) -> Result<()> {
        let select = "SELECT number, sources FROM items WHERE subject = ?1 AND id = ?2";
        let known = self
            .connection
            .prepare_cached(select)?
            .query_row(params![self.number, item.id], |row| {
                Ok((row.get::<_, i64>(0)?, read::sources(row, 1)?))
            });
        let (number, mut sources, keys) = match known.optional()? {
            Some((number, sources)) => (number, sources, Vec::new()),
            None => {
                self.run("INSERT INTO summaries (summary) VALUES (?1)", [&item.summary])?;
                let number = self.connection.last_insert_rowid();
                (number, Vec::new(), self.add_keys(number, keys)?)
            }
        };
        let latest = item.source_turns.len().saturating_sub(MOST_SOURCES - 1).max(1);
        for turn in item.source_turns.iter().take(1).chain(item.source_turns.iter().skip(latest)) {
            sources.extend((!sources.contains(turn)).then(|| turn.clone()));
        }
        sources.drain(1..=sources.len().saturating_sub(MOST_SOURCES));
        let lifetime = item.lifetime_seconds.map(|seconds| seconds.try_into().unwrap_or(i64::MAX));
        self.run(
            "INSERT INTO items VALUES (?1, ?2, ?3, ?4, 'active', ?5, ?6, ?7, ?8, ?9, ?10, NULL, ?11, ?12)
             ON CONFLICT (number) DO UPDATE SET status = 'active', confidence = ?5, speaker = ?6,
               rule = ?7, reason = ?8, sources = ?10, replaced_by = NULL, expires_at = ?11",
            params![
                number,
                self.number,
                item.id,
                item.kind.as_str(),
                item.confidence.as_str(),
                speaker.as_str(),
                item.rule,
                item.reason,
                conversation,
                serde_json::json!(sources).to_string(),
                lifetime.map(|seconds| now().saturating_add(seconds)),
                keys,
            ],
        )
        .map(drop)
    }

    /// Erases an item and all that it replaced. Returns how many those were.
    pub(super) fn erase(self, id: &str) -> Result<usize> {
        self.erase_rows(self.numbers(
            "WITH RECURSIVE lineage (number, id) AS (
               SELECT number, id FROM items WHERE subject = ?1 AND id = ?2
               UNION SELECT items.number, items.id FROM lineage
                 CROSS JOIN items ON subject = ?1 AND replaced_by = lineage.id
             ) SELECT number FROM lineage",
            params![self.number, id],
        )?)
    }

    /// Erases the retired items that have an item's words in them.
    pub(super) fn erase_copies(self, id: &str) -> Result<usize> {
        let own = "SELECT number FROM items WHERE subject = ?1 AND id = ?2";
        let Some(own) = self.numbers(own, params![self.number, id])?.pop() else { return Ok(0) };
        let (words, mut copies) = (self.summary(own)?, Vec::new());
        let retired = "SELECT number FROM items WHERE subject = ?1 AND status != 'active'";
        for number in self.numbers(retired, [self.number])? {
            copies.extend(
                (number != own && quotes(&self.summary(number)?, &words)).then_some(number),
            );
        }
        self.erase_rows(copies)
    }

    pub(super) fn erase_all(self) -> Result<usize> {
        self.erase_rows(self.numbers("SELECT number FROM items WHERE subject = ?1", [self.number])?)
    }

    fn erase_rows(self, numbers: Vec<i64>) -> Result<usize> {
        for &number in &numbers {
            let delete = "DELETE FROM items WHERE number = ?1 RETURNING keys";
            let keys: Vec<u8> =
                self.connection.prepare_cached(delete)?.query_row([number], |row| row.get(0))?;
            for key in keys.as_chunks().0 {
                let delete = "DELETE FROM keys WHERE subject = ?1 AND key = ?2 AND item = ?3";
                self.run(delete, [self.number, i64::from_be_bytes(*key), number])?;
            }
            let blank =
                "UPDATE summaries SET summary = zeroblob(octet_length(summary)) WHERE number = ?1";
            self.run(blank, [number])?;
        }
        Ok(numbers.len())
    }
}

/// Whether `text` has `words` whole: "use Google" does not have "use Go".
fn quotes(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + words.len()..].starts_with(char::is_alphanumeric)
    })
}

/// The subject and id of every item whose lifetime is over.
pub(super) fn expired(connection: &Connection) -> Result<Vec<(i64, String)>> {
    let mut select =
        connection.prepare_cached("SELECT subject, id FROM items WHERE expires_at <= ?1")?;
    select.query_map([now()], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

pub(super) fn erase_expired(connection: &Connection) -> Result<usize> {
    let erase = |(number, id): (i64, String)| Subject { connection, number }.erase(&id);
    expired(connection)?.into_iter().map(erase).sum()
}
