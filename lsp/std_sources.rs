//! The standard library as read-only files, since an editor can only open what is on disk.
//!
//! They go in the user's cache folder, under a hash of their contents, the first time that one is
//! pointed to.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use tempfile::NamedTempFile;

use crate::compiler::{std_modules, std_sources};

fn sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    std_modules().flat_map(std_sources)
}

static FOLDER_NAME: LazyLock<String> = LazyLock::new(|| {
    let all: String = sources().flat_map(|(path, text)| [path, text]).collect();
    format!("hedgerow-std-{}", &crate::support::sha256(all)[..12])
});

/// Where the built-in file with this path under `packs/` can be opened.
pub(super) fn on_disk(std_path: &str) -> Option<PathBuf> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        let fallback = std::iter::once_with(|| Some(tempfile::tempdir().ok()?.keep())).flatten();
        let mut folders = crate::support::cache_folder()
            .into_iter()
            .chain(fallback)
            .map(|cache| cache.join(&*FOLDER_NAME));
        folders.find(|folder| sources().all(|(path, text)| store(&folder.join(path), text).is_ok()))
    });
    Some(folder.as_ref()?.join(std_path))
}

/// The path under `packs/` of the built-in file that this is an unchanged copy of.
pub(super) fn original(path: &Path, text: &str) -> Option<&'static str> {
    let is_copy = |(std_path, source): &(&str, &str)| {
        *source == text && path.ends_with(Path::new(&*FOLDER_NAME).join(std_path))
    };
    sources().find(is_copy).map(|(std_path, _)| std_path)
}

fn store(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|stored| stored == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = NamedTempFile::new_in(folder)?;
    staged.write_all(text.as_bytes())?;
    let file = staged.persist(path)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    file.set_permissions(permissions)
}
