//! Large buffers that give an error where an ordinary allocation would abort the process.

use bytemuck::Zeroable;
use ndarray::Array2;

use crate::Result;
use crate::error::Message;

/// `rows` x `columns` zeros.
pub(crate) fn zeroed<T: Zeroable>(rows: usize, columns: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(rows.saturating_mul(columns)).map_err(|()| {
        let problem = format!("{rows} x {columns} values do not fit in memory; pass fewer cases at a time");
        Message::new(problem).into()
    })
}

/// A matrix of zeros.
pub(crate) fn zeros<T: Zeroable>(rows: usize, columns: usize) -> Result<Array2<T>> {
    let values = zeroed(rows, columns)?;
    Ok(Array2::from_shape_vec((rows, columns), values).expect("the sizes agree"))
}
