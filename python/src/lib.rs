//! The native half of the Python package. JSON goes in and JSON lines come out, and the GIL is
//! released in between.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hedgerow::ffi;
use pyo3::PyTypeInfo;
use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

mod store;

create_exception!(hedgerow, PolicyError, PyValueError, "A policy or a pack could not be loaded.");
create_exception!(
    hedgerow,
    InputError,
    PyValueError,
    "A message or a saved state could not be used."
);

/// The exception `E`, with the error's `kind` as an attribute.
fn raised<E: PyTypeInfo>(error: impl Into<ffi::Error>) -> PyErr {
    let error = error.into();
    let exception = PyErr::new::<E, _>(error.to_string());
    let marked = Python::attach(|py| exception.value(py).setattr("kind", error.kind().as_str()));
    marked.err().unwrap_or(exception)
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyclass(frozen, module = "hedgerow._native")]
struct Pack(hedgerow::Pack);

impl Pack {
    fn load<E: Into<ffi::Error>>(
        py: Python<'_>,
        load: impl FnOnce() -> Result<hedgerow::Pack, E> + Send,
    ) -> PyResult<Pack> {
        py.detach(|| load().map(Pack).map_err(raised::<PolicyError>))
    }
}

#[pymethods]
impl Pack {
    #[staticmethod]
    fn builtin(py: Python<'_>, name: &str) -> PyResult<Pack> {
        Pack::load(py, || hedgerow::Pack::builtin(name))
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, json: &str) -> PyResult<Pack> {
        Pack::load(py, || hedgerow::Pack::from_json(json))
    }

    #[staticmethod]
    fn compile(py: Python<'_>, source: &str) -> PyResult<Pack> {
        Pack::load(py, || hedgerow::Pack::compile(source))
    }

    #[staticmethod]
    fn compile_file(py: Python<'_>, path: PathBuf) -> PyResult<Pack> {
        Pack::load(py, || hedgerow::Pack::compile_file(path))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn version(&self) -> &str {
        self.0.version()
    }

    fn digest(&self) -> &str {
        self.0.digest()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn to_json(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_json())
    }

    fn run(&self, py: Python<'_>, name: &str, json: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::run(&self.0, name, json)).map_err(raised::<InputError>)
    }

    fn log(&self, path: PathBuf, contents: Option<&[u8]>, encoding: Option<&str>) -> PyResult<Log> {
        let contents = contents.map(Vec::from);
        let log = match encoding {
            Some(encoding) => ffi::Log::encoded(&self.0, &path, contents, encoding),
            None => Ok(ffi::Log::new(&self.0, &path, contents)),
        };
        Ok(Log(Mutex::new(log.map_err(raised::<InputError>)?)))
    }

    fn conversation(&self) -> Conversation {
        Conversation(Mutex::new(self.0.conversation()))
    }

    fn resume(&self, py: Python<'_>, saved: &str) -> PyResult<Conversation> {
        let resumed = py.detach(|| self.0.resume(saved));
        let resumed = resumed.map_err(raised::<InputError>)?;
        Ok(Conversation(Mutex::new(resumed)))
    }
}

#[pyclass(frozen, module = "hedgerow._native")]
struct Conversation(Mutex<hedgerow::Conversation>);

#[pymethods]
impl Conversation {
    fn push(&self, py: Python<'_>, id: &str, json: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::push(&mut locked(&self.0), id, json)).map_err(raised::<InputError>)
    }

    fn preview_call(&self, py: Python<'_>, id: &str, json: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::preview_call(&mut locked(&self.0), id, json))
            .map_err(raised::<InputError>)
    }

    fn preview_calls(&self, py: Python<'_>, id: &str, json: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::preview_calls(&mut locked(&self.0), id, json))
            .map_err(raised::<InputError>)
    }

    fn preview_prompt(&self, py: Python<'_>, id: &str, text: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::preview_prompt(&mut locked(&self.0), id, text))
            .map_err(raised::<InputError>)
    }

    fn end(&self, py: Python<'_>, id: &str) -> PyResult<Vec<u8>> {
        py.detach(|| ffi::end(&mut locked(&self.0), id)).map_err(raised::<InputError>)
    }

    fn set_signal(&self, py: Python<'_>, name: &str, json: &str) -> PyResult<()> {
        py.detach(|| ffi::set_signal(&mut locked(&self.0), name, json))
            .map_err(raised::<InputError>)
    }

    fn save(&self, py: Python<'_>) -> String {
        py.detach(|| locked(&self.0).save())
    }

    fn previous_pack(&self, py: Python<'_>) -> Option<String> {
        py.detach(|| locked(&self.0).previous_pack().map(str::to_owned))
    }
}

#[pyclass(frozen, module = "hedgerow._native")]
struct Stream(Mutex<ffi::Stream>, Py<Conversation>);

#[pymethods]
impl Stream {
    #[new]
    fn new(py: Python<'_>, conversation: Py<Conversation>, signals: &str) -> PyResult<Stream> {
        let stream = py.detach(|| ffi::Stream::new(&locked(&conversation.get().0), Some(signals)));
        Ok(Stream(Mutex::new(stream.map_err(raised::<InputError>)?), conversation))
    }

    fn push(&self, py: Python<'_>, chunk: &str) -> PyResult<String> {
        py.detach(|| locked(&self.0).push(&mut locked(&self.1.get().0), chunk).map(str::to_owned))
            .map_err(raised::<InputError>)
    }

    fn finish(&self, py: Python<'_>, id: &str) -> PyResult<(String, Vec<u8>)> {
        py.detach(|| locked(&self.0).finish(&mut locked(&self.1.get().0), id))
            .map_err(raised::<InputError>)
    }
}

#[pyclass(frozen, module = "hedgerow._native")]
struct Log(Mutex<ffi::Log>);

#[pymethods]
impl Log {
    fn next_lines(&self, py: Python<'_>) -> Option<Vec<u8>> {
        py.detach(|| locked(&self.0).next())
    }
}

#[pyfunction]
fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| hedgerow::cli::main(args))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::store::{Store, StoreError};
    #[pymodule_export]
    use super::{Conversation, InputError, Log, Pack, PolicyError, Stream, main};

    /// An error that is raised from Python has a kind too.
    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let py = module.py();
        py.get_type::<PolicyError>().setattr("kind", "malformed")?;
        py.get_type::<StoreError>().setattr("kind", "malformed")?;
        py.get_type::<InputError>().setattr("kind", "malformed")
    }
}
