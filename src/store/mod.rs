//! Keeps promoted items between conversations, in one SQLite file.
//!
//! - An item gets in only by being promoted in a [`Conversation`], so it has met the gates.
//! - A commit is one transaction, and is reconciled with what others have committed meanwhile.
//! - A turn is applied once, however often its log is run.
//! - When a call that erases returns, the text is in none of the store's files.
//! - A file that is not a store of a known format is never written to.

mod error;
mod file;
mod rank;
mod read;
mod write;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;

use self::error::Cause;
pub use self::error::StoreError;
use self::read::Subject;
use crate::runtime::{Archive, Archived, Conversation, Item, Link, Reach, SharedArchive};
use crate::vocabulary::ErrorKind;

/// The memory of any number of subjects, such as users. It is cheap to clone and can be shared
/// between threads, and several processes may open one file. Every call blocks.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    connection: Mutex<Connection>,
}

/// An item as a store has it. It serializes as an `item` record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename = "item")]
#[non_exhaustive]
pub struct StoredItem {
    /// The conversation that stored it. A source turn of any other is `CONVERSATION/TURN`.
    pub conversation: String,
    /// The item, whose id never changes.
    #[serde(flatten)]
    pub item: Item,
    /// The id of the item that took its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
    /// When its lifetime ends, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<i64>,
}

impl Store {
    /// Opens a store, and makes one if the file is missing or empty.
    ///
    /// # Errors
    ///
    /// If the file can't be opened, is not a store, or has a newer format.
    pub fn open(path: impl AsRef<Path>) -> Result<Store, StoreError> {
        Store::open_with(path.as_ref(), true)
    }

    pub(crate) fn open_with(path: &Path, may_create: bool) -> Result<Store, StoreError> {
        let connection = file::open(path, may_create).map_err(|cause| cause.at(path))?;
        let store =
            Store(Arc::new(Shared { path: path.to_owned(), connection: connection.into() }));
        if !store.read(|connection| Ok(write::expired(connection)?))?.is_empty() {
            store.write(|_| Ok(0))?;
        }
        Ok(store)
    }

    /// Makes a conversation reconcile against `subject`'s items. Call it before the first message,
    /// and again after [`Pack::resume`](crate::Pack::resume).
    ///
    /// `id` names the conversation in the items' sources. Turns that were committed under the same
    /// id, after the same earlier turns, are not applied again.
    ///
    /// # Errors
    ///
    /// If the conversation has begun without the store, or for another subject.
    pub fn load(
        &self,
        conversation: &mut Conversation,
        subject: &str,
        id: &str,
    ) -> Result<(), StoreError> {
        match conversation.link() {
            _ if subject.is_empty() => return Err(self.misuse("the subject is empty")),
            Some(link) if link.subject != subject => {
                return Err(self.misuse("the conversation belongs to another subject"));
            }
            None if conversation.turns() > 0 => {
                return Err(self.misuse("a conversation is loaded before its first message"));
            }
            _ => {}
        }
        let pack = conversation.pack();
        if self.of_subject(subject, |subject| Ok(!subject.is_keyed_by(pack.digest())?))? {
            self.write(|connection| Subject::prepared(connection, subject, pack).map(|_| 0))?;
        }
        let archive = Recall { store: self.clone(), subject: subject.to_owned() };
        conversation.tie(Link::new(subject, id), SharedArchive(Arc::new(archive)));
        Ok(())
    }

    /// Writes what a conversation has promoted, changed and forgotten since its last commit.
    ///
    /// # Errors
    ///
    /// If the conversation was not loaded, or the store can't be written. It may be tried again.
    pub fn commit(&self, conversation: &mut Conversation) -> Result<(), StoreError> {
        let link =
            conversation.link().ok_or_else(|| self.misuse("the conversation was not loaded"))?;
        if link.marks.is_empty() {
            return Ok(());
        }
        let link = link.clone();
        self.write(|connection| {
            let subject = Subject::prepared(connection, &link.subject, conversation.pack())?;
            let mut is_new = link.is_new;
            for mark in &link.marks {
                is_new |= subject.mark_applied(*mark)?;
            }
            // Another process ran the same log meanwhile, or an earlier try failed only to scrub.
            if !is_new {
                return Ok(usize::from(link.erases_all) + link.erased.len());
            }
            conversation.drop_parts_unless(|id| subject.has(id))?;
            let mut erased = if link.erases_all { subject.erase_all()? } else { 0 };
            for id in &link.erased {
                erased += subject.erase(id)?;
            }
            subject.apply(&link.conversation, &conversation.changes(&subject)?)?;
            Ok(erased)
        })?;
        conversation.mark_written();
        Ok(())
    }

    /// A subject's live promoted items: oldest first, or best match first under a query.
    ///
    /// # Errors
    ///
    /// If the store can't be read.
    pub fn list(&self, subject: &str, query: Option<&str>) -> Result<Vec<StoredItem>, StoreError> {
        let items = self.of_subject(subject, |subject| Ok(subject.items(true)?))?;
        Ok(match query {
            Some(query) => rank::rank(items, query),
            None => items,
        })
    }

    /// All of a subject's items, oldest first, with those that were replaced or put in doubt.
    ///
    /// # Errors
    ///
    /// If the store can't be read.
    pub fn history(&self, subject: &str) -> Result<Vec<StoredItem>, StoreError> {
        self.of_subject(subject, |subject| Ok(subject.items(false)?))
    }

    /// Erases an item and its earlier versions, and returns how many those were in all.
    ///
    /// # Errors
    ///
    /// If the subject has no such item, or the store can't be written.
    pub fn forget(&self, subject: &str, item: &str) -> Result<usize, StoreError> {
        self.write(|connection| {
            let subject = Subject::named(connection, subject)?;
            let erase = |it: Subject<'_>| Ok::<_, Cause>(it.erase_copies(item)? + it.erase(item)?);
            subject.map(erase).transpose()?.filter(|erased| *erased > 0).ok_or_else(|| {
                let cause = format!("the subject has no item `{}`", item.escape_debug());
                Cause(ErrorKind::NotFound, cause)
            })
        })
    }

    /// Erases all of a subject's items, and returns how many they were.
    ///
    /// # Errors
    ///
    /// If the store can't be written.
    pub fn forget_all(&self, subject: &str) -> Result<usize, StoreError> {
        self.write(|connection| {
            Ok(Subject::named(connection, subject)?.map_or(Ok(0), Subject::erase_all)?)
        })
    }

    fn misuse(&self, cause: &str) -> StoreError {
        Cause(ErrorKind::Malformed, cause.to_owned()).at(&self.0.path)
    }

    fn with_connection<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Cause>,
    ) -> Result<T, StoreError> {
        let mut connection = self.0.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|cause| cause.at(&self.0.path))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, StoreError> {
        self.with_connection(|connection| work(&*connection.transaction()?))
    }

    /// A subject without a row has nothing.
    fn of_subject<T: Default>(
        &self,
        name: &str,
        work: impl FnOnce(Subject<'_>) -> Result<T, Cause>,
    ) -> Result<T, StoreError> {
        self.read(|connection| Subject::named(connection, name)?.map_or(Ok(T::default()), work))
    }

    /// Runs one transaction, which says how many items it erased.
    fn write(
        &self,
        work: impl FnOnce(&Connection) -> Result<usize, Cause>,
    ) -> Result<usize, StoreError> {
        self.with_connection(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let (expired, erased) = (write::erase_expired(&transaction)?, work(&transaction)?);
            transaction.commit()?;
            if expired + erased > 0 {
                file::scrub(connection)?;
            }
            Ok(erased)
        })
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("path", &self.0.path).finish_non_exhaustive()
    }
}

/// What a conversation asks as it goes, each question in a transaction of its own.
struct Recall {
    store: Store,
    subject: String,
}

impl Recall {
    fn ask<T: Default>(
        &self,
        ask: impl FnOnce(Subject<'_>) -> Result<T, String>,
    ) -> Result<T, String> {
        let ask =
            |subject: Subject<'_>| ask(subject).map_err(|it| Cause(ErrorKind::Unreadable, it));
        self.store.of_subject(&self.subject, ask).map_err(|error| error.to_string())
    }
}

impl Archive for Recall {
    fn has_applied(&self, mark: i64) -> Result<bool, String> {
        self.ask(|subject| subject.has_applied(mark))
    }

    fn find(&self, keys: &BTreeSet<String>, reach: Reach) -> Result<Vec<Archived>, String> {
        self.ask(|subject| subject.find(keys, reach))
    }
}
