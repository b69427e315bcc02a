//! Lines, numbers and labels, as all the formats write them.

use crate::{Error, Message, Result};

/// A line that has content, with its number.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

/// The lines that are neither blank nor comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let all = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let has_content = |line: &Line| line.text.trim_start().starts_with(|first| first != '#' && first != '%');
    (1..).zip(all).map(|(number, text)| Line { number, text }).filter(has_content)
}

/// Returns an [`Error::Parse`] for `line` unless the condition holds.
macro_rules! require {
    ($line:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($line.error(format!($($message)+)));
        }
    };
}
pub(super) use require;

impl<'a> Line<'a> {
    pub(super) fn error(self, message: impl Into<String>) -> Error {
        Error::Parse { line: self.number, message: Message::new(message) }
    }

    /// The lower-case key and the rest of a line such as `@key rest`.
    pub(super) fn directive(self) -> Option<(String, &'a str)> {
        let text = self.text.trim().strip_prefix('@')?;
        let (key, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        Some((key.to_lowercase(), rest.trim()))
    }

    /// A finite number, or NaN for a gap.
    pub(super) fn number(self, field: &str) -> Result<f64> {
        number(field).ok_or_else(|| {
            self.error(format!("{} is not a finite number; write a gap as ? or NaN", shown(field)))
        })
    }

    /// A regression target.
    pub(super) fn target(self, field: &str) -> Result<f64> {
        let target = number(field).filter(|target| !target.is_nan());
        target.ok_or_else(|| self.error(format!("the target {} is not a finite number", shown(field))))
    }
}

pub(super) fn number(field: &str) -> Option<f64> {
    match field.parse::<f64>().or_else(|_| unquoted(field).parse()) {
        Ok(value) => (!value.is_infinite()).then_some(value),
        Err(_) => matches!(unquoted(field), "?" | "NA" | "N/A" | "#N/A").then_some(f64::NAN),
    }
}

/// A field without the spaces and quotes around it.
pub(super) fn unquoted(field: &str) -> &str {
    let field = field.trim();
    ['"', '\''].iter().find_map(|&quote| field.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(field)
}

/// The first field, and what follows its separator. A separator within quotes is part of the field.
pub(super) fn split_first(text: &str, is_separator: impl Fn(char) -> bool) -> (&str, Option<&str>) {
    let text = text.trim_start_matches(' ');
    let quote = text.chars().next().filter(|first| ['"', '\''].contains(first));
    let skip = quote.and_then(|quote| text[1..].find(quote)).map_or(0, |end| end + 2);
    match text[skip..].split_once(is_separator) {
        Some((field, rest)) => (&text[..skip + field.len()], Some(rest)),
        None => (text, None),
    }
}

/// All the fields of a comma-separated list, unquoted.
pub(super) fn fields(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let field;
        (field, rest) = split_first(rest?, |c| c == ',');
        Some(unquoted(field))
    })
}

/// A field in quotes for a message, cut short if it is long.
pub(super) fn shown(field: &str) -> String {
    let start: String = field.trim().chars().take(30).collect();
    format!("{start:?}{}", if start.len() < field.trim().len() { "..." } else { "" })
}

/// The class that a label in a file stands for: its own spelling, unless it is a whole number.
///
/// ```
/// assert_eq!(["1.0000000e+00", "01", "1.50", "Up"].map(sprocket_ts::class_name), ["1", "1", "1.50", "Up"]);
/// ```
pub fn class_name(label: &str) -> String {
    // Whole numbers beyond 2^53 would be merged with their neighbours.
    match label.trim().parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && value.abs() < 9e15 => (value as i64).to_string(),
        _ => label.trim().into(),
    }
}

/// Gives `set` each `@key value` line, and returns the `@data` line that ends them.
pub(super) fn read_header<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    mut set: impl FnMut(Line<'a>, &str, &'a str) -> Result<()>,
) -> Result<Line<'a>> {
    let mut last = Line { number: 1, text: "" };
    for line in lines {
        let (key, value) =
            line.directive().ok_or_else(|| line.error("@data must come before the first case"))?;
        if key == "data" {
            require!(line, value.is_empty(), "@data must be on a line of its own");
            return Ok(line);
        }
        set(line, &key, value)?;
        last = line;
    }
    Err(last.error("the file ends with no @data line"))
}
