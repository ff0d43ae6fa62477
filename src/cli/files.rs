//! Finding input files, and writing output files whole.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::interrupt;

/// The files that `path` stands for: itself, or a folder's wanted files in sorted order, without
/// its hidden folders. An error is a message that names its place.
pub(super) fn walk(path: &Path, wanted: fn(&Path) -> bool) -> Vec<Result<PathBuf, String>> {
    let describe = |error: WalkError| format!("{}: {}", error.place.display(), error.cause);
    walk_placed(path, wanted).0.into_iter().map(|found| found.map_err(describe)).collect()
}

pub(super) struct WalkError {
    pub(super) place: PathBuf,
    pub(super) cause: String,
}

/// As [`walk`], with each error's place apart from its cause; and the files and hidden folders
/// that it passes over.
pub(super) fn walk_placed(
    path: &Path,
    wanted: fn(&Path) -> bool,
) -> (Vec<Result<PathBuf, WalkError>>, Vec<PathBuf>) {
    let is_hidden_folder = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let (mut found, mut others) = (Vec::new(), Vec::new());
    let mut entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if is_hidden_folder(&entry) => {
                entries.skip_current_dir();
                others.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.depth() == 0 || wanted(entry.path()) => {
                found.push(Ok(entry.into_path()));
            }
            Ok(entry) => others.push(entry.into_path()),
            Err(error) => found.push(Err(WalkError {
                place: error.path().unwrap_or(path).to_owned(),
                cause: error.io_error().map_or_else(|| error.to_string(), ToString::to_string),
            })),
        }
    }
    (found, others)
}

pub(super) fn is_policy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "policy")
}

/// Whether two paths lead to one existing file.
pub(super) fn are_one(a: &Path, b: &Path) -> bool {
    a.is_file() && fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// A file that replaces its target only on [`WholeFile::commit`], so that a failure leaves the old
/// one whole.
pub(super) enum WholeFile {
    Staged {
        /// It has no name, so however the process ends, nothing is left behind.
        staged: File,
        target: PathBuf,
    },
    /// A device or pipe, such as `/dev/null`, which must not be replaced.
    Direct(File),
}

impl WholeFile {
    pub(super) fn create(target: &Path) -> io::Result<WholeFile> {
        let existing = fs::metadata(target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return File::create(target).map(WholeFile::Direct);
        }
        // Write through a symbolic link rather than over it.
        let target = fs::canonicalize(target).unwrap_or_else(|_| target.to_owned());
        Ok(WholeFile::Staged { staged: tempfile::tempfile_in(folder_of(&target))?, target })
    }

    pub(super) fn commit(self) -> io::Result<()> {
        let WholeFile::Staged { mut staged, target } = self else { return Ok(()) };
        staged.rewind()?;
        interrupt::deferred(|| {
            let mut named = tempfile::Builder::new()
                .prefix(".hedgerow-")
                .make_in(folder_of(&target), |path| File::create_new(path))?;
            if let Ok(existing) = fs::metadata(&target) {
                named.as_file().set_permissions(existing.permissions())?;
            }
            io::copy(&mut staged, named.as_file_mut())?;
            named.as_file().sync_all()?;
            named.persist(&target)?;
            Ok(())
        })
    }

    fn file(&mut self) -> &mut File {
        match self {
            WholeFile::Staged { staged, .. } => staged,
            WholeFile::Direct(file) => file,
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

pub(super) fn write_whole(target: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = WholeFile::create(target)?;
    file.write_all(contents)?;
    file.commit()
}
