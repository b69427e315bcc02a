//! Running a long call without the GIL, while Ctrl-C and progress bars keep working.

use std::sync::OnceLock;

use pyo3::prelude::*;

use super::errors::warn;
use crate::{Context, Progress};

/// How to run a call. Python gives it as a pair.
pub(super) struct Run {
    threads: usize,
    /// A function of the cases done and their total.
    on_progress: Option<Py<PyAny>>,
}

impl<'py> FromPyObject<'_, 'py> for Run {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (threads, on_progress) = pair.extract()?;
        Ok(Self { threads, on_progress })
    }
}

impl Run {
    /// Runs `job` without the GIL. Signals are handled, and progress told, on this thread as it goes.
    pub(super) fn call<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Context) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        // What a signal handler or the progress function raised, which cancels the job.
        let raised = OnceLock::new();
        let (result, progress, warnings) = py.detach(|| {
            let monitor = |progress| match self.check_in(progress) {
                Ok(()) => true,
                Err(error) => {
                    raised.get_or_init(|| error);
                    false
                }
            };
            let context = Context::new(self.threads).with_monitor(&monitor);
            let result = job(&context);
            (result, context.progress(), context.warnings())
        });
        if let Some(error) = raised.into_inner() {
            return Err(error);
        }
        let value = result?;
        self.tell(py, progress)?;
        for warning in warnings {
            warn(py, warning)?;
        }
        Ok(value)
    }

    /// Takes the GIL to handle signals and tell progress.
    fn check_in(&self, progress: Progress) -> PyResult<()> {
        let outcome = Python::try_attach(|py| {
            py.check_signals()?;
            self.tell(py, progress)
        });
        // An interpreter that is shutting down has no one left to tell.
        outcome.unwrap_or(Ok(()))
    }

    fn tell(&self, py: Python, progress: Progress) -> PyResult<()> {
        if let Some(on_progress) = &self.on_progress {
            on_progress.call1(py, (progress.done, progress.total))?;
        }
        Ok(())
    }
}
