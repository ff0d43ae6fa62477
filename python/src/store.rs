//! The store.

use std::path::PathBuf;

use hedgerow::ffi;
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use super::{Conversation, locked, raised};

create_exception!(
    hedgerow,
    StoreError,
    PyException,
    "A store could not be opened, read or written."
);

#[pyclass(frozen, module = "hedgerow._native")]
pub(crate) struct Store(hedgerow::Store);

fn detached<T: Send, E: Into<ffi::Error>>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    py.detach(|| work().map_err(raised::<StoreError>))
}

#[pymethods]
impl Store {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Store> {
        detached(py, || hedgerow::Store::open(path).map(Store))
    }

    fn load(
        &self,
        py: Python<'_>,
        conversation: &Conversation,
        subject: &str,
        id: &str,
    ) -> PyResult<()> {
        detached(py, || self.0.load(&mut locked(&conversation.0), subject, id))
    }

    fn commit(&self, py: Python<'_>, conversation: &Conversation) -> PyResult<()> {
        detached(py, || self.0.commit(&mut locked(&conversation.0)))
    }

    fn list(&self, py: Python<'_>, subject: &str, query: Option<&str>) -> PyResult<Vec<u8>> {
        detached(py, || ffi::stored_items(&self.0, subject, query))
    }

    fn history(&self, py: Python<'_>, subject: &str) -> PyResult<Vec<u8>> {
        detached(py, || ffi::stored_history(&self.0, subject))
    }

    fn forget(&self, py: Python<'_>, subject: &str, item: &str) -> PyResult<usize> {
        detached(py, || self.0.forget(subject, item))
    }

    fn forget_all(&self, py: Python<'_>, subject: &str) -> PyResult<usize> {
        detached(py, || self.0.forget_all(subject))
    }
}
