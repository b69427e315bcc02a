//! Lines, fields and numbers, as all the formats write them.

use crate::error::Message;
use crate::{Error, Result};

const BYTE_ORDER_MARK: char = '\u{feff}';
const COMMENT_MARKS: [char; 2] = ['#', '%'];
/// The spellings of a gap.
pub(crate) const GAPS: [&str; 10] = ["?", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL"];
const QUOTES: [char; 2] = ['"', '\''];

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from 1, with blank lines and comments.
    pub number: usize,
    pub text: &'a str,
}

/// A line such as `@key value`.
pub(super) struct Directive<'a> {
    /// In lower case.
    pub key: String,
    pub value: &'a str,
}

/// The lines that are neither blank nor comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines_and_comments(text).filter(|line| !line.is_comment())
}

/// The lines that are not blank.
pub(super) fn lines_and_comments(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    // `lines` knows \n and \r\n, but some programs end a line with \r alone.
    let texts = text.lines().flat_map(|line| line.split('\r'));
    let all = (1..).zip(texts).map(|(number, text)| Line { number, text });
    all.filter(|line| !line.text.trim_start().is_empty())
}

/// Returns an [`Error::Parse`] for `line` unless the condition holds.
macro_rules! require {
    ($line:expr, $condition:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($line.error(format!($($problem)+)));
        }
    };
}
pub(super) use require;

impl<'a> Line<'a> {
    pub(super) fn is_comment(self) -> bool {
        self.text.trim_start().starts_with(COMMENT_MARKS)
    }

    /// An error about this line that has no channel or remedy.
    pub(super) fn error(self, problem: impl Into<String>) -> Error {
        self.locate(Message::new(problem))
    }

    /// Makes `message` an error about this line.
    pub(super) fn locate(self, message: Message) -> Error {
        Error::Parse { line: self.number, message }
    }

    /// The line's key and value, if it starts with `@`.
    pub(super) fn directive(self) -> Option<Directive<'a>> {
        let text = self.text.trim().strip_prefix('@')?;
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        Some(Directive { key: key.to_lowercase(), value: value.trim() })
    }

    /// A field of this line as a value of a series: a finite number, or NaN for a gap.
    pub(super) fn value(self, field: &str) -> Result<f64> {
        match number_or_gap(field) {
            Some(value) => Ok(value),
            None => Err(self.error(format!("{} is not a finite number; {HOW_TO_WRITE_A_GAP}", shown(field)))),
        }
    }

    /// A field of this line as a regression target, which cannot be a gap.
    pub(super) fn target(self, field: &str) -> Result<f64> {
        match number_or_gap(field) {
            Some(target) if !target.is_nan() => Ok(target),
            _ => Err(self.error(format!("the target {} is not a finite number", shown(field)))),
        }
    }
}

/// Advice for a field that is not a number.
pub(super) const HOW_TO_WRITE_A_GAP: &str = "write a gap as ? or NaN";

/// A finite number, NaN for a gap, or `None` for anything else.
pub(super) fn number_or_gap(field: &str) -> Option<f64> {
    // Nearly every field is a bare number, so that is tried before any trimming.
    let parsed = field.parse::<f64>().or_else(|_| unquoted(field).parse());
    match parsed {
        Ok(value) if value.is_infinite() => None,
        Ok(value) => Some(value),
        Err(_) if GAPS.contains(&unquoted(field)) => Some(f64::NAN),
        Err(_) => None,
    }
}

/// What lies between `open` at the start of `text` and `close` at its end.
pub(super) fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// A field without the spaces and quotes around it.
pub(super) fn unquoted(field: &str) -> &str {
    let field = field.trim();
    for quote in QUOTES {
        if let Some(inside) = enclosed(field, quote, quote) {
            return inside;
        }
    }
    field
}

/// The bytes of the quotation that `text` starts with, both quotes included, or 0 if there is none.
fn quotation_length(text: &str) -> usize {
    for quote in QUOTES {
        if let Some(rest) = text.strip_prefix(quote) {
            return rest.find(quote).map_or(0, |inside| inside + 2);
        }
    }
    0
}

/// The first field, and what follows its separator. A separator within quotes is part of the field.
pub(super) fn split_first(text: &str, is_separator: impl Fn(char) -> bool) -> (&str, Option<&str>) {
    let text = text.trim_start_matches(' ');
    let quoted = quotation_length(text);
    match text[quoted..].split_once(is_separator) {
        Some((after_quotes, rest)) => (&text[..quoted + after_quotes.len()], Some(rest)),
        None => (text, None),
    }
}

/// A field in quotes for a message, cut short if it is long.
pub(super) fn shown(field: &str) -> String {
    let field = field.trim();
    let start: String = field.chars().take(30).collect();
    if start.len() < field.len() { format!("{start:?}...") } else { format!("{start:?}") }
}

/// Gives `declare` each `@key value` line, and returns the `@data` line that ends them.
pub(super) fn read_header<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    mut declare: impl FnMut(Line<'a>, Directive<'a>) -> Result<()>,
) -> Result<Line<'a>> {
    let mut last = Line { number: 1, text: "" };
    for line in lines {
        let Some(directive) = line.directive() else {
            return Err(line.error("@data must come before the first case"));
        };
        if directive.key == "data" {
            require!(line, directive.value.is_empty(), "@data must be on a line of its own");
            return Ok(line);
        }
        declare(line, directive)?;
        last = line;
    }
    Err(last.error("the file ends with no @data line"))
}
