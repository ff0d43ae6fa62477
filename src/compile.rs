//! Compiling a policy from a program, and the one place where the compiler meets the disk.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::compiler::{self, Database, Db, File, Files, NoFiles, Renderer};
use crate::load;
use crate::runtime::Pack;
use crate::syntax::MAX_FILE_BYTES;
use crate::vocabulary::ErrorKind;

/// Why a policy could not be compiled. It displays every error, with the source that it is about.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{report}")]
pub struct CompileError {
    kind: ErrorKind,
    report: String,
}

impl CompileError {
    /// What went wrong, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Pack {
    /// Compiles the text of a policy, which may import `std` modules but no files. Its tests and
    /// the analysis are not run.
    ///
    /// ```
    /// let pack = hedgerow::Pack::compile(
    ///     r#"pack brief {}
    ///        commitment short { require count(reply.words) <= 50 }"#,
    /// )?;
    /// assert_eq!(pack.name(), "brief");
    /// # Ok::<(), hedgerow::CompileError>(())
    /// ```
    pub fn compile(source: &str) -> Result<Pack, CompileError> {
        let mut db = Database::new(NoFiles).with_model(load::with_model);
        let file = db.set_text(Path::new("policy"), source.to_owned());
        compile(&db, file)
    }

    /// Compiles a `.policy` file with its imports. Its tests and the analysis are not run.
    pub fn compile_file(path: impl AsRef<Path>) -> Result<Pack, CompileError> {
        Pack::compile_from(Disk, path.as_ref())
    }

    /// [`Pack::compile_file`], for a binding that has no disk of its own.
    #[doc(hidden)]
    pub fn compile_with(
        path: &Path,
        read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Result<Pack, CompileError> {
        Pack::compile_from(Lent(read), path)
    }

    fn compile_from(files: impl Files, path: &Path) -> Result<Pack, CompileError> {
        let db = Database::new(files).with_model(load::with_model);
        let file = db.file(path);
        match file.read_error(&db) {
            Some(cause) => Err(CompileError {
                kind: ErrorKind::Unreadable,
                report: format!("{}: {cause}", file.name(&db)),
            }),
            None => compile(&db, file),
        }
    }
}

fn compile(db: &Database, file: File) -> Result<Pack, CompileError> {
    let pack = compiler::runnable(db, file).ok_or_else(|| {
        let mut renderer = Renderer::new(db);
        let errors = compiler::compile_diagnostics(db, file).into_iter().filter(|it| it.is_error());
        let report: String = errors.map(|error| renderer.plain(&error)).collect();
        CompileError { kind: ErrorKind::InvalidPolicy, report: report.trim_end().to_owned() }
    })?;
    pack.cloned().map_err(|error| CompileError { kind: error.kind(), report: error.to_string() })
}

/// The files that a function reads.
struct Lent<F>(F);

impl<F: Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static> Files for Lent<F> {
    fn identify(&self, path: &Path) -> PathBuf {
        compiler::tidy(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0(&self.identify(path))
    }
}

/// The file system.
pub(crate) struct Disk;

impl Files for Disk {
    fn identify(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| {
            // A file that is not saved yet must keep its identity once it is.
            let path =
                compiler::tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
            let in_real_folder = |folder: &Path| {
                Some(fs::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?))
            };
            path.ancestors().skip(1).find_map(in_real_folder).unwrap_or_else(|| path.clone())
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
