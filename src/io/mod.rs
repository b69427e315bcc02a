//! Reading the archives' text formats: `.ts`, ARFF and the UCR tables.

mod arff;
mod builder;
mod dataset;
mod table;
mod text;
mod ts;

use std::path::Path;

pub use dataset::Dataset;
pub use table::TableFormat;
#[cfg(feature = "python")]
pub(crate) use text::class_name;

use crate::error::Message;
use crate::{Error, Result};
use text::Directive;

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
    let text = decode(bytes)?;
    let Some(first) = text::lines(text).next() else {
        let last_line = text.lines().count().max(1);
        return Err(Error::Parse { line: last_line, message: Message::new("the file has no data") });
    };
    let lines = text::lines(text);
    match first.directive() {
        Some(Directive { key, .. }) if key == "relation" || key == "attribute" => arff::parse(lines),
        Some(_) => ts::parse(lines),
        None => table::parse(first, lines, format),
    }
}

/// The bytes as text, or an error that names the first line that is not UTF-8.
fn decode(bytes: &[u8]) -> Result<&str> {
    std::str::from_utf8(bytes).map_err(|error| {
        let valid = &bytes[..error.valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        Error::Parse { line, message: Message::new("this is not UTF-8 text; save the file as UTF-8") }
    })
}
