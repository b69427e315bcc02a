//! The crate's errors as Python's. Their fields go over as they are, and `_errors.py` words them.

use std::io;
use std::path::Path;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::Error;
use crate::error::{Message, Remedy};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error.into(),
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            _ => Fields::of(error).into(),
        }
    }
}

/// An error about the file at `path`, which it names.
pub(super) fn about_file(error: Error, path: &Path) -> PyErr {
    match error {
        Error::Io(error) => os_error(&error, path),
        Error::Cancelled => error.into(),
        _ => Fields { path: Some(path.display().to_string()), ..Fields::of(error) }.into(),
    }
}

/// Issues one of the crate's warnings as Python's.
pub(super) fn warn(py: Python, warning: Message) -> PyResult<()> {
    let cause = Fields::of(warning.into()).into_exception(py)?;
    py.import("sprocket_ts._errors")?.call_method1("warn", (cause,))?;
    Ok(())
}

/// The `OSError` that Python itself would raise for this file.
fn os_error(error: &io::Error, path: &Path) -> PyErr {
    match error.raw_os_error() {
        // Elsewhere the code is not an `errno`.
        Some(errno) if cfg!(unix) => match describe_errno(errno) {
            Ok(description) => PyOSError::new_err((errno, description, path.as_os_str().to_owned())),
            Err(failure) => failure,
        },
        _ => io::Error::new(error.kind(), format!("{}: {error}", path.display())).into(),
    }
}

fn describe_errno(errno: i32) -> PyResult<String> {
    Python::attach(|py| py.import("os")?.call_method1("strerror", (errno,))?.extract())
}

/// The fields of Python's `InputError`. The parameter has its name in the crate.
#[derive(Default)]
pub(super) struct Fields {
    pub problem: String,
    pub case: Option<usize>,
    pub channel: Option<usize>,
    pub line: Option<usize>,
    pub parameter: Option<String>,
    pub remedy: Option<Remedy>,
    pub path: Option<String>,
}

impl Fields {
    fn of(error: Error) -> Self {
        let (message, line) = match error {
            Error::Invalid(message) => (message, None),
            Error::Parse { line, message } => (message, Some(line)),
            _ => return Self { problem: error.to_string(), ..Self::default() },
        };
        Self {
            problem: message.problem,
            case: message.case,
            channel: message.channel,
            line,
            parameter: message.parameter,
            remedy: message.remedy,
            path: None,
        }
    }

    fn into_exception(self, py: Python) -> PyResult<Bound<PyAny>> {
        let remedy = serde_json::json!(self.remedy);
        let fields = PyDict::new(py);
        fields.set_item("case", self.case)?;
        fields.set_item("channel", self.channel)?;
        fields.set_item("line", self.line)?;
        fields.set_item("parameter", self.parameter)?;
        fields.set_item("remedy", remedy.as_str())?;
        fields.set_item("path", self.path)?;
        py.import("sprocket_ts._errors")?.call_method("from_crate", (self.problem,), Some(&fields))
    }
}

impl From<Fields> for PyErr {
    fn from(fields: Fields) -> Self {
        Python::attach(|py| match fields.into_exception(py) {
            Ok(exception) => Self::from_value(exception),
            Err(failure) => failure,
        })
    }
}
