//! Reading the archives' text formats: `.ts`, ARFF and the UCR tables.

mod arff;
mod builder;
mod dataset;
pub(crate) mod labels;
mod table;
mod text;
mod ts;

use std::borrow::Cow;
use std::path::Path;

pub use dataset::Dataset;
pub use table::TableFormat;
#[cfg(feature = "python")]
pub(crate) use text::GAPS;

use crate::error::Message;
use crate::{Error, Result};
use builder::Builder;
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
    parse_into(Builder::default(), bytes, format)
}

/// As [`parse`], for predicting: what stands in the place of a label or a target is skipped, whatever it is.
#[cfg(feature = "python")]
pub(crate) fn parse_series(bytes: &[u8], format: TableFormat) -> Result<Dataset> {
    parse_into(Builder::without_answers(), bytes, format)
}

fn parse_into(builder: Builder, bytes: &[u8], format: TableFormat) -> Result<Dataset> {
    let text = decode(bytes)?;
    let Some(first) = text::lines(&text).next() else {
        let last_line = text.lines().count().max(1);
        return Err(Error::Parse { line: last_line, message: Message::new("the file has no data") });
    };
    match first.directive() {
        Some(Directive { key, .. }) if key == "relation" || key == "attribute" => {
            arff::parse(text::lines(&text), builder)
        }
        Some(_) => ts::parse(text::lines(&text), builder),
        None => table::parse(first, text::lines_and_comments(&text), format),
    }
}

/// The bytes as text, or an error that names the first line that is neither UTF-8 nor a comment.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let text = String::from_utf8_lossy(bytes);
    if let Some(line) = text::lines(&text).find(|line| line.text.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(line.error("this is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(text)
}
