//! Reading the archives' text formats: `.ts`, ARFF and the UCR tables.

mod arff;
mod dataset;
mod table;
mod text;
mod ts;

use std::path::Path;

pub use dataset::Dataset;
pub use table::TableFormat;
pub use text::class_name;

use crate::{Error, Message, Result};

/// Reads a UTF-8 data file. Its content, not its name, tells which format it has.
pub fn read(path: impl AsRef<Path>, format: TableFormat) -> Result<Dataset> {
    parse(&std::fs::read(path)?, format)
}

/// As [`read`], from bytes.
///
/// ```
/// use sprocket_ts::{Source, TableFormat, parse};
///
/// let data = parse(b"@classLabel true up down\n@data\n1,2,3:up\n3,?,1,0:down\n", TableFormat::default())?;
/// assert_eq!((data.cases(), data.extent(1)), (2, (1, 4)));
/// # Ok::<(), sprocket_ts::Error>(())
/// ```
pub fn parse(bytes: &[u8], format: TableFormat) -> Result<Dataset> {
    let text = std::str::from_utf8(bytes).map_err(|error| Error::Parse {
        line: 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
        message: Message::new("this is not UTF-8 text; save the file as UTF-8"),
    })?;
    let Some(first) = text::lines(text).next() else {
        return Err(Error::Parse {
            line: text.lines().count().max(1),
            message: Message::new("the file has no data"),
        });
    };
    match first.directive() {
        Some((key, _)) if key == "relation" || key == "attribute" => arff::parse(text::lines(text)),
        Some(_) => ts::parse(text::lines(text)),
        None => table::parse(first, text::lines(text), format),
    }
}
