//! Good answers on disk, one file each, named by a hash of the address and the request.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::client::Endpoint;
use crate::support::{cache_folder, sha256};

pub(crate) struct Cache {
    folder: PathBuf,
}

pub(super) struct Entry<'a> {
    folder: &'a Path,
    name: String,
}

impl Cache {
    /// `hedgerow/llm` in the user's cache folder.
    pub(crate) fn default_folder() -> Option<PathBuf> {
        Some(cache_folder()?.join("llm"))
    }

    /// Fails now if answers could not be kept later.
    pub(crate) fn open(folder: &Path) -> io::Result<Cache> {
        fs::create_dir_all(folder)?;
        NamedTempFile::new_in(folder)?;
        Ok(Cache { folder: folder.to_owned() })
    }

    pub(super) fn entry(&self, endpoint: &Endpoint, request: &str) -> Entry<'_> {
        Entry { folder: &self.folder, name: sha256([endpoint.url(), request].join("\n")) }
    }
}

impl Entry<'_> {
    pub(super) fn read(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(&self.name)).ok()
    }

    /// The file appears whole, and only its owner can read it: an answer quotes the transcript.
    pub(super) fn write(&self, content: &str) {
        // An answer that can't be kept is only asked for again.
        let _ = NamedTempFile::new_in(self.folder).and_then(|mut file| {
            file.write_all(content.as_bytes())?;
            Ok(file.persist(self.folder.join(&self.name))?)
        });
    }
}
