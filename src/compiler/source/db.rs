//! The database and its inputs: one [`File`] for each policy, however its path is spelled.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use salsa::Setter;

use super::stdlib;
use crate::pack::{CompiledPack, LoadError};
use crate::runtime::Pack;
use crate::syntax::MAX_FILE_BYTES;
use crate::syntax::lexer::BOM;

/// Links a pack that has concepts, with their model.
pub(crate) type ModelLoader = fn(CompiledPack) -> Result<Pack, LoadError>;

/// Where policies come from. The compiler reads nothing in any other way.
pub(crate) trait Files: Send + Sync + 'static {
    /// The one path that every spelling of `path` shares, whether or not the file exists.
    fn identify(&self, path: &Path) -> PathBuf;
    /// The file's bytes. It may stop once there are more than a policy may have.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// A policy's text.
#[salsa::input(debug)]
pub(crate) struct File {
    /// What identifies it. For a file of the standard library, the same as its name.
    #[returns(deref)]
    pub(crate) path: PathBuf,
    /// What messages call it: the path by which it was first reached.
    #[returns(deref)]
    pub(crate) name: String,
    /// Its path under `packs/`, if it is built in.
    #[returns(copy)]
    pub(crate) std_path: Option<&'static str>,
    pub(crate) contents: Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    Text(String),
    /// The text with its bad bytes replaced, and where the first of them was.
    NotUtf8(String, usize),
    /// Why it could not be read.
    Unreadable(String),
}

impl Contents {
    fn of(read: io::Result<Vec<u8>>) -> Contents {
        match read.map(String::from_utf8) {
            Ok(Ok(text)) => Contents::Text(text),
            Ok(Err(error)) => Contents::NotUtf8(
                String::from_utf8_lossy(error.as_bytes()).into_owned(),
                error.utf8_error().valid_up_to(),
            ),
            Err(error) => Contents::Unreadable(error.to_string()),
        }
    }
}

impl File {
    /// The text as it is on disk, with any BOM and carriage returns. Empty if it is unreadable.
    pub(crate) fn text(self, db: &dyn Db) -> &str {
        match self.contents(db) {
            Contents::Text(text) | Contents::NotUtf8(text, _) => text,
            Contents::Unreadable(_) => "",
        }
    }

    /// The text of a file that a policy takes data from, or why it can't be used.
    pub(crate) fn data(self, db: &dyn Db) -> Result<&str, String> {
        match self.contents(db) {
            Contents::Unreadable(cause) => Err(cause.clone()),
            _ if self.text(db).len() > MAX_FILE_BYTES => {
                Err(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
            }
            Contents::NotUtf8(text, at) => {
                Err(format!("line {} is not UTF-8", text[..*at].matches('\n').count() + 1))
            }
            Contents::Text(text) => Ok(text.trim_start_matches(BOM)),
        }
    }

    /// Why the file could not be read, if it could not.
    pub(crate) fn read_error(self, db: &dyn Db) -> Option<&str> {
        match self.contents(db) {
            Contents::Unreadable(cause) => Some(cause),
            _ => None,
        }
    }

    /// `NAME`, if this is `std.NAME`.
    pub(crate) fn std_module(self, db: &dyn Db) -> Option<&'static str> {
        self.std_path(db).and_then(stdlib::module_at)
    }
}

/// What queries may ask of the database.
#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// The file at `path`, which is read the first time that it is asked for.
    fn file(&self, path: &Path) -> File;
    /// The module `std.NAME`, given `NAME`.
    fn std_file(&self, name: &str) -> Option<File>;
    /// The file that `import "relative"` means in `importer`.
    fn imported_file(&self, importer: File, relative: &str) -> Option<File>;
    fn caches(&self, root: File) -> Arc<Caches>;
    fn model_loader(&self) -> Option<ModelLoader>;
}

/// Work on earlier versions of one policy, by its type. It changes no query's result.
#[derive(Default)]
pub(crate) struct Caches(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Caches {
    pub(crate) fn of<T: Default + Send + 'static>(&self) -> Arc<Mutex<T>> {
        let mut all = lock(&self.0);
        let cache = all.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(Mutex::<T>::default()));
        Arc::clone(cache).downcast().expect("each is kept under its own type")
    }
}

/// Every policy that has been read, and all that has been worked out about them.
#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<dyn Files>,
    known: Arc<Mutex<Known>>,
    model_loader: Option<ModelLoader>,
    #[cfg(test)]
    executed: Arc<Mutex<Vec<salsa::IngredientIndex>>>,
}

#[derive(Default)]
struct Known {
    files: HashMap<PathBuf, File>,
    built_in: HashMap<&'static str, File>,
    caches: HashMap<File, Arc<Caches>>,
}

impl Database {
    #[cfg(not(test))]
    pub(crate) fn new(files: impl Files) -> Database {
        let storage = salsa::Storage::default();
        Database { storage, files: Arc::new(files), known: Arc::default(), model_loader: None }
    }

    #[cfg(test)]
    pub(crate) fn new(files: impl Files) -> Database {
        let executed: Arc<Mutex<Vec<_>>> = Arc::default();
        let log = Arc::clone(&executed);
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                lock(&log).push(database_key.ingredient_index());
            }
        })));
        Database {
            storage,
            files: Arc::new(files),
            known: Arc::default(),
            model_loader: None,
            executed,
        }
    }

    /// Without this, no query waits for a model, and a test that needs one is skipped.
    pub(crate) fn with_model(self, loader: ModelLoader) -> Database {
        Database { model_loader: Some(loader), ..self }
    }

    /// The name of each query that has run since the last call.
    #[cfg(test)]
    pub(crate) fn take_executed(&self) -> Vec<String> {
        let executed = std::mem::take(&mut *lock(&self.executed));
        let name = |query| salsa::Database::ingredient_debug_name(self, query).into_owned();
        executed.into_iter().map(name).collect()
    }

    /// Gives the file at `path` this text, whatever is on disk, until [`Database::reload`].
    pub(crate) fn set_text(&mut self, path: &Path, text: String) -> File {
        self.set_bytes(path, text.into_bytes())
    }

    /// [`Database::set_text`], for bytes that may not be UTF-8.
    pub(crate) fn set_bytes(&mut self, path: &Path, bytes: Vec<u8>) -> File {
        self.set_contents(path, Contents::of(Ok(bytes)))
    }

    /// Reads the file at `path` again.
    pub(crate) fn reload(&mut self, path: &Path) -> File {
        self.set_contents(path, Contents::of(self.files.read(path)))
    }

    fn set_contents(&mut self, path: &Path, contents: Contents) -> File {
        let file = self.file_with(path, path, || Contents::Text(String::new()));
        if *file.contents(self) != contents {
            file.set_contents(self).to(contents);
        }
        file
    }

    fn file_with(&self, path: &Path, name: &Path, contents: impl FnOnce() -> Contents) -> File {
        let path = self.files.identify(path);
        *lock(&self.known)
            .files
            .entry(path.clone())
            .or_insert_with(|| File::new(self, path, name.display().to_string(), None, contents()))
    }

    fn built_in(&self, path: &str) -> Option<File> {
        let (path, text) = stdlib::source_at(path)?;
        let name = match stdlib::module_at(path) {
            Some(module) => format!("std.{module}"),
            None => format!("std.{path}"),
        };
        Some(*lock(&self.known).built_in.entry(path).or_insert_with(|| {
            File::builder(name.clone().into(), name, Some(path), Contents::Text(text.to_owned()))
                .durability(salsa::Durability::HIGH)
                .new(self)
        }))
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        self.file_with(path, path, || Contents::of(self.files.read(path)))
    }

    fn std_file(&self, name: &str) -> Option<File> {
        self.built_in(&format!("{name}.policy"))
    }

    fn imported_file(&self, importer: File, relative: &str) -> Option<File> {
        let beside = |path: &Path| path.parent().unwrap_or(path).join(relative);
        if let Some(path) = importer.std_path(self) {
            return self.built_in(&tidy(&beside(path.as_ref())).to_str()?.replace('\\', "/"));
        }
        let path = beside(importer.path(self));
        let name = tidy(&beside(importer.name(self).as_ref()));
        // Through a symbolic link, the short name may lead somewhere else.
        let is_same = self.files.identify(&name) == self.files.identify(&path);
        let name = if is_same { &name } else { &path };
        Some(self.file_with(&path, name, || Contents::of(self.files.read(&path))))
    }

    fn model_loader(&self) -> Option<ModelLoader> {
        self.model_loader
    }

    fn caches(&self, root: File) -> Arc<Caches> {
        Arc::clone(lock(&self.known).caches.entry(root).or_default())
    }
}

/// Locks a cache, which stays sound even if a query was cancelled while holding it.
pub(crate) fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The path without any `.`, or any `..` that follows a folder.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut kept = Vec::new();
    for component in path.components() {
        match (component, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(kept.pop()),
            _ => kept.push(component),
        }
    }
    kept.iter().collect()
}

/// No files at all, for a policy that exists only as text.
pub(crate) struct NoFiles;

impl Files for NoFiles {
    fn identify(&self, path: &Path) -> PathBuf {
        tidy(path)
    }

    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::Error::other("a policy that is given as text can import only `std` modules"))
    }
}
