//! The UCR tables: one univariate case a line, with its label first and no header.

use super::builder::Builder;
use super::dataset::Dataset;
use super::text::{
    HOW_TO_WRITE_A_GAP, Line, class_name, number_or_gap, require, shown, split_first, unquoted,
};
use crate::Result;
use crate::error::{Message, Remedy, bad_parameter};

/// Advice for a line that may be a title or a header.
const NO_HEADER: &str =
    "a table has a label and then values on each line, so delete any title or header row or start it with #";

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
    fn check(self) -> Result<()> {
        let decimal = self.decimal;
        if decimal != '.' && decimal != ',' {
            return Err(bad_parameter("decimal", format!("must be \".\" or \",\", but is {decimal:?}")));
        }
        if self.separator == Some(decimal) {
            return Err(bad_parameter("separator", "must differ from the decimal mark"));
        }
        Ok(())
    }

    /// The separator of a table that starts with `first`.
    fn separator_for(self, first: Line) -> char {
        if let Some(separator) = self.separator {
            return separator;
        }
        for mark in ['\t', ';', ','] {
            if mark != self.decimal && first.text.contains(mark) {
                return mark;
            }
        }
        ' '
    }

    /// A finite number with this decimal mark, NaN for a gap, or `None` for anything else.
    fn number_or_gap(self, field: &str) -> Option<f64> {
        if self.decimal == '.' {
            return number_or_gap(field);
        }
        if field.contains('.') {
            return None;
        }
        number_or_gap(&field.replace(',', "."))
    }

    /// The error for a field that is not a number, with the likeliest way out.
    fn not_a_number(self, field: &str, in_first_row: bool) -> Message {
        let problem = format!("{} is not a finite number", shown(field));
        let (other_mark, use_other_mark) = match self.decimal {
            '.' => (',', Remedy::DecimalComma),
            _ => ('.', Remedy::DecimalPoint),
        };
        let looks_numeric = field.chars().all(|c| c.is_ascii_digit() || "+-.,eE \"".contains(c));
        if looks_numeric && field.contains(other_mark) {
            Message::new(format!("{problem}; remove any thousands separators")).remedy(use_other_mark)
        } else if looks_numeric && field.trim().contains(' ') {
            Message::new(problem).remedy(Remedy::SpaceSeparator)
        } else if in_first_row {
            Message::new(format!("{problem}; {NO_HEADER}")).remedy(Remedy::LongTable)
        } else {
            Message::new(format!("{problem}; {HOW_TO_WRITE_A_GAP}"))
        }
    }
}

/// Reads a table. `first` is the first of its `lines`.
pub(super) fn parse<'a>(
    first: Line,
    lines: impl Iterator<Item = Line<'a>>,
    format: TableFormat,
) -> Result<Dataset> {
    format.check()?;
    let mut table = Table::new(format, format.separator_for(first));
    for line in lines {
        if !table.is_empty_row(line) {
            table.read_row(line)?;
        }
    }
    table.finish(first)
}

/// The rows read so far.
struct Table<'a> {
    format: TableFormat,
    separator: char,
    builder: Builder,
    /// As they are spelt. Only all of them together tell whether they are classes or regression targets.
    labels: Vec<&'a str>,
    /// The first line whose label is spelt like a gap.
    gap_in_labels: Option<Line<'a>>,
    /// The number of values in the first row.
    width: Option<usize>,
    /// The width without the last columns that are empty in every row, such as spreadsheets write.
    used_width: usize,
}

impl<'a> Table<'a> {
    fn new(format: TableFormat, separator: char) -> Self {
        let builder = Builder::default();
        Self {
            format,
            separator,
            builder,
            labels: Vec::new(),
            gap_in_labels: None,
            width: None,
            used_width: 0,
        }
    }

    fn is_empty_row(&self, line: Line) -> bool {
        line.text.chars().all(|c| c == self.separator || c.is_whitespace())
    }

    fn read_row(&mut self, line: Line<'a>) -> Result<()> {
        let separator = self.separator;
        let text = if separator == ' ' { line.text.trim() } else { line.text };
        let (label, values) = split_first(text, |c| separates(separator, c));

        let used_width = match values {
            Some(values) => self.read_values(line, values)?,
            None => 0,
        };
        if used_width == 0 {
            let problem = format!("there are no values after {}; {NO_HEADER}", shown(label));
            return Err(line.locate(Message::new(problem).remedy(Remedy::Separator)));
        }
        self.used_width = self.used_width.max(used_width);
        self.read_label(line, label)?;

        self.builder.end_channel();
        let width = self.builder.end_case(line)?.length;
        let expected = *self.width.get_or_insert(width);
        if width != expected {
            let problem = format!(
                "this row has {width} values, but the first has {expected}; pad shorter series with NaN"
            );
            return Err(line.locate(Message::new(problem).remedy(Remedy::SeparatorAndDecimal)));
        }
        Ok(())
    }

    /// Reads the fields after a row's label, and returns their number without the empty ones at the end.
    fn read_values(&mut self, line: Line, text: &str) -> Result<usize> {
        let separator = self.separator;
        let mut width = 0;
        let mut used_width = 0;
        for field in text.split(|c| separates(separator, c)) {
            // A run of blanks is one separator.
            if separator == ' ' && field.is_empty() {
                continue;
            }
            let value = match self.format.number_or_gap(field) {
                Some(value) => value,
                None if unquoted(field).is_empty() => f64::NAN,
                None => return Err(line.locate(self.format.not_a_number(field, self.labels.is_empty()))),
            };
            self.builder.values.push(value);
            width += 1;
            if !field.trim().is_empty() {
                used_width = width;
            }
        }
        Ok(used_width)
    }

    fn read_label(&mut self, line: Line<'a>, field: &'a str) -> Result<()> {
        let label = unquoted(field);
        require!(line, !label.is_empty() && label != "?", "the label is missing; {NO_HEADER}");
        self.labels.push(label);
        if self.gap_in_labels.is_none() && number_or_gap(field).is_some_and(f64::is_nan) {
            self.gap_in_labels = Some(line);
        }
        Ok(())
    }

    /// Whether the first row numbers the columns. It would otherwise pass for a case of a class of its own.
    fn starts_with_header(&self) -> bool {
        if self.used_width <= 2 || self.labels.len() <= 2 {
            return false;
        }
        let first_row = &self.builder.values[..self.used_width];
        match number_or_gap(self.labels[0]) {
            // Such a header starts with a word that labels no other row,
            None => {
                let counts_up = counts_from(0, first_row) || counts_from(1, first_row);
                counts_up && !self.labels[1..].contains(&self.labels[0])
            }
            // or with 0 where pandas wrote it.
            Some(label) => label == 0.0 && counts_from(1, first_row) && self.used_width > 7,
        }
    }

    /// Gives the builder the labels as regression targets if all are numbers and not all are whole, and
    /// otherwise as classes.
    fn interpret_labels(&mut self) -> Result<()> {
        let labels = self.labels.iter().copied();
        let numbers: Option<Vec<f64>> =
            labels.clone().map(|label| self.format.number_or_gap(label)).collect();
        let Some(numbers) = numbers else {
            self.builder.labels = labels.map(class_name).collect();
            return Ok(());
        };
        // Among words, "NA" may be a class. Among numbers it is not.
        if let Some(line) = self.gap_in_labels {
            return Err(line.error("the label is missing; give it one, or delete the row"));
        }
        if numbers.iter().any(|number| number.fract() != 0.0) {
            self.builder.targets = numbers;
        } else {
            self.builder.labels = labels.map(|label| class_name(&label.replace(',', "."))).collect();
        }
        Ok(())
    }

    fn finish(mut self, first: Line) -> Result<Dataset> {
        require!(
            first,
            !self.starts_with_header(),
            "this row looks like a header that numbers the columns; {NO_HEADER}"
        );
        self.interpret_labels()?;
        let mut dataset = self.builder.finish(first)?;
        dataset.shorten(&vec![self.used_width; self.labels.len()]);
        Ok(dataset.unpadded())
    }
}

/// Whether `c` ends a field. A space as the separator stands for tabs too.
fn separates(separator: char, c: char) -> bool {
    c == separator || (separator == ' ' && c == '\t')
}

/// Whether the values are `start`, `start + 1` and so on.
fn counts_from(start: u32, values: &[f64]) -> bool {
    values.iter().zip(start..).all(|(&value, count)| value == f64::from(count))
}
