//! The UCR tables: one univariate case a line, with its label first and no header.

use std::borrow::Cow;

use super::dataset::{Builder, Dataset};
use super::text::{Line, class_name, number, require, shown, split_first, unquoted};
use crate::error::ensure;
use crate::{Result, Source};

/// How a table is punctuated. The `.ts` and ARFF formats fix their own punctuation.
#[derive(Clone, Copy, Debug)]
pub struct TableFormat {
    /// What separates the columns; a space stands for any run of blanks. `None` takes the first of tab,
    /// semicolon and comma that the first line has, and otherwise a space.
    pub separator: Option<char>,
    /// The decimal mark: a point, as by default, or a comma.
    pub decimal: char,
}

impl Default for TableFormat {
    fn default() -> Self {
        Self { separator: None, decimal: '.' }
    }
}

impl TableFormat {
    /// A field with a point for its decimal mark, or `None` if it has the other mark.
    fn with_point(self, field: &str) -> Option<Cow<'_, str>> {
        match self.decimal {
            '.' => Some(field.into()),
            _ => (!field.contains('.')).then(|| field.replace(',', ".").into()),
        }
    }

    fn value(self, line: Line, field: &str, first: bool) -> Result<f64> {
        if let Some(value) = self.with_point(field).and_then(|field| number(&field)) {
            return Ok(value);
        }
        if unquoted(field).is_empty() {
            return Ok(f64::NAN);
        }
        let other_mark = if self.decimal == '.' { ',' } else { '.' };
        let numeric = field.chars().all(|c| c.is_ascii_digit() || "+-.,eE \"".contains(c));
        let advice = if numeric && field.contains(other_mark) {
            format!(
                "if \"{other_mark}\" is the decimal mark, pass decimal=\"{other_mark}\" (--decimal), and \
                 remove any thousands separators"
            )
        } else if numeric && field.trim().contains(' ') {
            "if spaces separate the columns, pass sep=\" \" (--sep), with decimal=\",\" (--decimal) for \
             decimal commas"
                .into()
        } else if first {
            format!("{NO_HEADER}; a long table needs from_long (--id)")
        } else {
            "write a gap as ? or NaN".into()
        };
        Err(line.error(format!("{} is not a finite number; {advice}", shown(field))))
    }
}

const NO_HEADER: &str =
    "a table has a label and then values on each line, so delete any title or header row or start it with #";

pub(super) fn parse<'a>(
    first: Line,
    lines: impl Iterator<Item = Line<'a>>,
    format: TableFormat,
) -> Result<Dataset> {
    ensure!(
        ['.', ','].contains(&format.decimal),
        "decimal must be \".\" or \",\", but is {:?}",
        format.decimal
    );
    ensure!(format.separator != Some(format.decimal), "sep and decimal must differ");
    let found =
        ['\t', ';', ','].into_iter().find(|&mark| mark != format.decimal && first.text.contains(mark));
    let separator = format.separator.or(found).unwrap_or(' ');
    let is_separator = |c: char| c == separator || (separator == ' ' && c == '\t');

    let (mut builder, mut labels) = (Builder::default(), Vec::new());
    // The first line whose label is spelt like a gap.
    let mut gap = None;
    // The columns of the first row, and how many of them hold anything in any row.
    let (mut columns, mut used) = (None, 0);
    for line in lines.filter(|line| !line.text.chars().all(|c| c == separator || c.is_whitespace())) {
        let (label, rest) =
            split_first(if separator == ' ' { line.text.trim() } else { line.text }, is_separator);
        let mut filled = 0;
        let values = rest
            .unwrap_or_default()
            .split(is_separator)
            .filter(|field| separator != ' ' || !field.is_empty());
        for (column, field) in (1..).zip(values) {
            builder.values.push(format.value(line, field, labels.is_empty())?);
            filled = if field.trim().is_empty() { filled } else { column };
        }
        require!(
            line,
            filled > 0,
            "there are no values after {}; {NO_HEADER}, or pass sep (--sep)",
            shown(label)
        );
        require!(line, !matches!(unquoted(label), "" | "?"), "the label is missing; {NO_HEADER}");
        builder.end_channel();
        let width = builder.end_case(line)?.1;
        let expected = *columns.get_or_insert(width);
        require!(
            line,
            width == expected,
            "this row has {width} values, but the first has {expected}; pad shorter series with NaN, and \
             pass sep and decimal (--sep, --decimal) if numbers have decimal commas"
        );
        used = used.max(filled);
        labels.push(unquoted(label));
        gap = gap.or(number(label).is_some_and(f64::is_nan).then_some(line));
    }

    // A header that numbers its columns would otherwise pass for a case of a class of its own.
    let top = &builder.values[..used];
    let counts_from = |start: u32| top.iter().zip(start..).all(|(&value, count)| value == f64::from(count));
    let counts_up = used > 2 && (counts_from(0) || counts_from(1));
    // Such a header starts with a word that labels no other row, or with 0 where pandas wrote it.
    let is_header = counts_up
        && labels.len() > 2
        && match number(labels[0]) {
            None => !labels[1..].contains(&labels[0]),
            Some(label) => label == 0.0 && top[0] == 1.0 && used > 7,
        };
    require!(first, !is_header, "this row looks like a header that numbers the columns; {NO_HEADER}");

    let numbers: Option<Vec<_>> = labels.iter().map(|label| number(&format.with_point(label)?)).collect();
    if let (Some(line), Some(_)) = (gap, &numbers) {
        return Err(line.error("the label is missing; give it one, or delete the row"));
    }
    match numbers {
        Some(numbers) if numbers.iter().any(|value| value.fract() != 0.0) => builder.targets = numbers,
        Some(_) => builder.labels = labels.iter().map(|label| class_name(&label.replace(',', "."))).collect(),
        None => builder.labels = labels.into_iter().map(class_name).collect(),
    }
    let mut dataset = builder.finish(first)?;
    dataset.shorten(&vec![used; dataset.cases()]);
    Ok(dataset.unpadded())
}
