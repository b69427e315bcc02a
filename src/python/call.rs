//! What every call from Python needs: settings in, errors out, and the GIL released between.

use std::path::Path;
use std::sync::OnceLock;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::{Context, Error, Progress};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error.into(),
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

/// An error about the file at `path`, naming it as Python's own would.
pub(super) fn about_file(error: Error, path: &Path) -> PyErr {
    match error {
        Error::Io(error) => match error.raw_os_error().filter(|_| cfg!(unix)) {
            Some(code) => {
                let message = error.to_string().replace(&format!(" (os error {code})"), "");
                PyOSError::new_err((code, message, path.as_os_str().to_owned()))
            }
            None => std::io::Error::new(error.kind(), format!("{}: {error}", path.display())).into(),
        },
        _ => PyValueError::new_err(format!("{}: {error}", path.display())),
    }
}

/// Settings from JSON. An error names the parameter at fault.
pub(super) fn settings<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let name = path.rsplit('.').next().filter(|name| !name.is_empty()).unwrap_or("lengths");
        let problem =
            error.inner().to_string().replace("usize", "a whole number from 1").replace("f64", "a number");
        PyValueError::new_err(format!("bad {name}: {}", problem.replace("variant", "value")))
    })
}

/// The number of threads, and what to tell of progress.
#[derive(FromPyObject)]
pub(super) struct Run(usize, Option<Py<PyAny>>);

impl Run {
    /// Runs `job` without the GIL. Signals are handled, and progress told, on this thread as it goes.
    pub(super) fn call<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Context) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let tell = |py: Python, Progress { done, total }| {
            self.1.as_ref().map_or(Ok(()), |tell| tell.call1(py, (done, total)).map(drop))
        };
        let (result, progress) = py.detach(|| {
            let raised = OnceLock::new();
            let monitor = |progress| {
                let outcome = Python::try_attach(|py| py.check_signals().and_then(|()| tell(py, progress)));
                outcome.unwrap_or(Ok(())).map_err(|error| raised.set(error)).is_ok()
            };
            let context = Context::new(self.0).with_monitor(&monitor);
            let result = job(&context);
            let progress = context.progress();
            (result.map_err(|error| raised.into_inner().unwrap_or_else(|| error.into())), progress)
        });
        result.and_then(|value| tell(py, progress).map(|()| value))
    }
}
