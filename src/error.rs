//! The crate's one error type.

/// Why a call failed. Each message says what arrived, where, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The series, targets, weights or settings cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A data file is malformed.
    #[error("line {line}: {message}")]
    Parse {
        /// The line at fault, counted from 1.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// A model file is damaged, or is not one that this release can open.
    #[error("cannot load the model: {0}")]
    ModelFile(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The context's monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Checks that the parameter `name` lies in `range`.
pub(crate) fn in_range<T>(name: &str, value: T, range: std::ops::RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + std::fmt::Display,
{
    ensure!(
        range.contains(&value),
        "{name} must be from {} to {}, but is {value}",
        range.start(),
        range.end()
    );
    Ok(())
}

/// A zeroed buffer, or an error where an ordinary allocation would abort the process.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(rows: usize, columns: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(rows.saturating_mul(columns)).map_err(|()| {
        Error::Invalid(format!("{rows} x {columns} values do not fit in memory; pass fewer cases at a time"))
    })
}

/// A zeroed matrix, allocated as by [`zeroed`].
pub(crate) fn zeros<T: bytemuck::Zeroable>(rows: usize, columns: usize) -> Result<ndarray::Array2<T>> {
    Ok(ndarray::Array2::from_shape_vec((rows, columns), zeroed(rows, columns)?).expect("the sizes agree"))
}
