//! How a long task learns that its call was cancelled.

use crate::Error;

/// The call was cancelled. It has no size, so the loops that pass it up pay nothing for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cancelled;

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// What a task that may last long asks, every few milliseconds, whether to go on.
///
/// A task that is told to stop may leave its output unfinished: its call ends with [`Error::Cancelled`]
/// whatever the task returns.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a>(pub(super) &'a dyn Fn() -> Result<(), Cancelled>);

impl Watch<'_> {
    /// The watch of work that nothing can cancel.
    pub(crate) const NEVER: Watch<'static> = Watch(&|| Ok(()));

    pub(crate) fn check(self) -> Result<(), Cancelled> {
        (self.0)()
    }
}
