//! The UCR tables: one univariate case a line, with its label first and no header.

use super::builder::Builder;
use super::dataset::Dataset;
use super::labels::{count_distinct, looks_like_classes};
use super::text::{HOW_TO_WRITE_A_GAP, Line, number_or_gap, require, shown, split_first, unquoted};
use crate::Result;
use crate::error::{Message, Remedy, bad_parameter};

/// Advice for a line that may be a title or a header.
const NO_HEADER: &str = "a table has a label and then values on each line, so delete any title or header \
                         row or start it with \"# \"";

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
            Message::new(format!("{problem}; {NO_HEADER}")).remedy(Remedy::OtherTable)
        } else {
            Message::new(format!("{problem}; {HOW_TO_WRITE_A_GAP}"))
        }
    }
}

/// Reads a table. `first` is the first of its `lines` that is no comment.
pub(super) fn parse<'a>(
    first: Line,
    lines: impl Iterator<Item = Line<'a>>,
    format: TableFormat,
) -> Result<Dataset> {
    format.check()?;
    let mut table = Table::new(format, format.separator_for(first));
    for line in lines {
        if line.is_comment() {
            table.check_comment(line, first)?;
        } else if !table.is_empty_row(line) {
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

    /// Refuses a line such as `#1,0.5,0.7`, which could as well be a case like `first` as a comment.
    fn check_comment(&self, line: Line, first: Line) -> Result<()> {
        let fields = filled_fields(line, self.separator);
        let label = fields.first().copied().unwrap_or("");
        let is_one_word = label.len() > 1 && !label.contains(' ');
        let has_values = fields.len() > 1
            && fields.len() == filled_fields(first, self.separator).len()
            && fields[1..].iter().all(|field| self.format.number_or_gap(field).is_some());
        require!(
            line,
            !(is_one_word && has_values),
            "{} could be a label, or start a comment; put a label in quotes, or a space after a comment's mark",
            shown(label)
        );
        Ok(())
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
                let others = &self.labels[1..];
                let stands_over_numbers =
                    others.iter().all(|label| self.format.number_or_gap(label).is_some());
                let is_axis = steps_evenly(first_row) || (stands_over_numbers && rises_or_falls(first_row));
                is_axis && !others.contains(&self.labels[0])
            }
            // or with 0 where pandas wrote it.
            Some(label) => {
                label == 0.0 && first_row[0] == 1.0 && steps_evenly(first_row) && self.used_width > 7
            }
        }
    }

    /// Gives the builder the labels as regression targets if all are numbers and not all are whole, and
    /// otherwise as classes.
    fn interpret_labels(&mut self) -> Result<()> {
        let labels = self.labels.iter().copied();
        let numbers: Option<Vec<f64>> =
            labels.clone().map(|label| self.format.number_or_gap(label)).collect();
        let Some(numbers) = numbers else {
            self.builder.labels = labels.map(String::from).collect();
            return Ok(());
        };
        // Among words, "NA" may be a class. Among numbers it is not.
        if let Some(line) = self.gap_in_labels {
            return Err(line.error("the label is missing; give it one, or delete the row"));
        }
        if numbers.iter().any(|number| number.fract() != 0.0) {
            self.builder.targets = numbers;
        } else {
            self.builder.labels = labels.map(|label| label.replace(',', ".")).collect();
        }
        Ok(())
    }

    /// Whether the last column looks like classes, and the first like a step: fractions, or many whole numbers.
    fn has_label_last(&self) -> bool {
        let Some(width) = self.width else { return false };
        let column =
            |step: usize| self.builder.values[step..].iter().step_by(width).copied().collect::<Vec<_>>();
        let middle = column((self.used_width - 1) / 2);
        let last = column(self.used_width - 1);
        if !looks_like_classes(&last, &middle) {
            return false;
        }
        let first: Vec<f64> = self.builder.labels.iter().filter_map(|label| label.parse().ok()).collect();
        let is_whole_step = middle.iter().all(|value| value.is_nan() || value.fract() == 0.0)
            && !looks_like_classes(&first, &middle)
            && count_distinct(&first) > 2 * count_distinct(&last);
        is_whole_step || !self.builder.targets.is_empty()
    }

    fn finish(mut self, first: Line) -> Result<Dataset> {
        if self.starts_with_header() {
            let problem = format!("this row looks like a header that numbers the columns; {NO_HEADER}");
            return Err(first.locate(Message::new(problem).remedy(Remedy::OtherTable)));
        }
        self.interpret_labels()?;
        if self.has_label_last() {
            let problem = "the first column looks like a step and the last looks like classes, but the label \
                           of this format comes first";
            return Err(first.locate(Message::new(problem).remedy(Remedy::LabelLast)));
        }
        let mut dataset = self.builder.finish(first)?;
        dataset.shorten(&vec![self.used_width; self.labels.len()]);
        Ok(dataset.unpadded())
    }
}

/// The fields of a line that are not blank.
fn filled_fields(line: Line<'_>, separator: char) -> Vec<&str> {
    let fields = line.text.split(|c| separates(separator, c));
    fields.map(str::trim).filter(|field| !field.is_empty()).collect()
}

/// Whether `c` ends a field. A space as the separator stands for tabs too.
fn separates(separator: char, c: char) -> bool {
    c == separator || (separator == ' ' && c == '\t')
}

/// Whether each value is above the one before it, or each is below.
fn rises_or_falls(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b)
}

/// Whether two or more values are evenly spaced, as years or seconds are, but for rounding.
fn steps_evenly(values: &[f64]) -> bool {
    let step = values[1] - values[0];
    values.array_windows().all(|[earlier, later]| (later - earlier - step).abs() < 0.05 * step.abs())
}
