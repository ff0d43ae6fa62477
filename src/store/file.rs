//! Opens a store's file, and makes sure that what was erased is gone from it.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::error::Cause;
use crate::vocabulary::ErrorKind;

/// The newest format that can be read, and the one that is written.
const FORMAT: i32 = 1;

/// "HdgR", in the header of every store.
const APPLICATION_ID: i32 = 0x4864_6752;

/// How long to wait for other writers.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) fn open(path: &Path, may_create: bool) -> Result<Connection, Cause> {
    // SQLite gives some relative names, such as `:memory:`, a meaning of their own.
    let path = std::path::absolute(path)?;
    if may_create {
        create(&path)?;
    }
    if !fs::metadata(&path)?.is_file() {
        return Err(Cause::not_a_store());
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut log = fs::canonicalize(&path)?.into_os_string();
    log.push("-wal");
    let mut connection = Connection::open_with_flags(&path, flags)?;
    // If the file is refused, closing it must not move another program's log into it.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, Path::new(&log).exists())?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(32);
    if is_blank(&*connection.transaction()?, &path)? {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_blank(&transaction, &path)? {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
    }
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    patiently(|| connection.pragma_update(None, "journal_mode", "wal").map(|()| true))?;
    connection.execute_batch(
        "PRAGMA synchronous = normal; PRAGMA secure_delete = on; PRAGMA temp_store = memory",
    )?;
    Ok(connection)
}

/// Makes an empty file that only its owner can read, unless there is one.
fn create(path: &Path) -> io::Result<()> {
    // Closing a file drops every lock that this process has on it, so no thread may take one yet.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Whether the file is empty. An error if it is anything but that or a store that can be read.
fn is_blank(connection: &Connection, path: &Path) -> Result<bool, Cause> {
    let read = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
    match (read("application_id")?, read("user_version")?) {
        (APPLICATION_ID, 1..=FORMAT) => Ok(false),
        (APPLICATION_ID, newer) if newer > FORMAT => Err(Cause(
            ErrorKind::NewerFormat,
            format!(
                "this store has format {newer}, and hedgerow {} reads format {FORMAT}; upgrade \
                 hedgerow to open it",
                env!("CARGO_PKG_VERSION")
            ),
        )),
        _ if fs::metadata(path)?.len() == 0 => Ok(true),
        _ => Err(Cause::not_a_store()),
    }
}

/// Empties the write-ahead log, which has earlier versions of the pages that were erased.
pub(super) fn scrub(connection: &Connection) -> Result<(), Cause> {
    let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
    patiently(|| connection.query_row(checkpoint, [], |row| Ok(!row.get::<_, bool>(0)?)))
}

/// Repeats one of the steps for which SQLite does not wait itself.
fn patiently(mut is_done: impl FnMut() -> rusqlite::Result<bool>) -> Result<(), Cause> {
    let start = Instant::now();
    loop {
        match is_done() {
            Ok(true) => return Ok(()),
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => {
                return Err(error.into());
            }
            _ if start.elapsed() > PATIENCE => {
                let cause = "another program keeps the store busy, so what was erased may stay in \
                             its `-wal` file until that ends";
                return Err(Cause(ErrorKind::Unreadable, cause.to_owned()));
            }
            _ => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}
