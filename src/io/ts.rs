//! The `.ts` format: `@key value` lines, then one case a line, with `:` after each channel and the label
//! last.

use std::collections::HashSet;

use super::builder::{Builder, Shape};
use super::dataset::Dataset;
use super::labels::class_of;
use super::text::{Directive, Line, read_header, require, shown};
use crate::Result;
use crate::error::Message;

pub(super) fn parse<'a>(mut lines: impl Iterator<Item = Line<'a>>, mut builder: Builder) -> Result<Dataset> {
    let mut header = Header::default();
    let data_line = read_header(&mut lines, |line, directive| header.declare(line, directive))?;
    for line in lines {
        let series = read_label(line, &header, &mut builder)?;
        if header.timestamps {
            read_timestamped(line, series, &mut builder)?;
        } else {
            for channel in series.split(':') {
                builder.add_channel(line, channel)?;
            }
        }
        let shape = builder.end_case(line)?;
        header.check_shape(line, shape)?;
    }
    builder.finish(data_line)
}

/// What the `@key value` lines say. A field is `None` where they say nothing.
#[derive(Default)]
struct Header {
    timestamps: bool,
    channels: Option<usize>,
    equal_length: Option<bool>,
    length: Option<usize>,
    /// If the cases have labels.
    classes: Option<Classes>,
    regression: bool,
}

impl Header {
    fn declare(&mut self, line: Line, directive: Directive) -> Result<()> {
        match directive.key.as_str() {
            "dimension" | "dimensions" => self.declare_channels(line, count(line, &directive)?)?,
            "univariate" if flag(line, &directive)? => self.declare_channels(line, 1)?,
            "timestamps" => self.timestamps = flag(line, &directive)?,
            "equallength" => self.equal_length = Some(flag(line, &directive)?),
            // -1 stands for lengths that differ.
            "serieslength" if first_word(directive.value) == "-1" => self.length = None,
            "serieslength" => self.length = Some(count(line, &directive)?),
            "classlabel" => self.classes = classes(line, &directive)?,
            "targetlabel" => self.regression = flag(line, &directive)?,
            _ => {}
        }
        if self.regression && self.classes.is_some() {
            return Err(line.error("@classLabel and @targetLabel cannot both be true"));
        }
        Ok(())
    }

    fn declare_channels(&mut self, line: Line, channels: usize) -> Result<()> {
        if let Some(earlier) = self.channels {
            require!(line, channels == earlier, "@univariate and @dimensions disagree");
        }
        self.channels = Some(channels);
        Ok(())
    }

    /// Checks a case against the header. If that gives no length, but says that all are equal, the first case
    /// sets it.
    fn check_shape(&mut self, line: Line, Shape { channels, length }: Shape) -> Result<()> {
        if let Some(expected) = self.channels {
            require!(
                line,
                channels == expected,
                "this case has {channels} channels, but the header says {expected}"
            );
        }
        if self.equal_length == Some(false) {
            return Ok(());
        }
        if self.equal_length == Some(true) && self.length.is_none() {
            self.length = Some(length);
        }
        if let Some(expected) = self.length {
            require!(
                line,
                length == expected,
                "this case has length {length}, but the header says that all have length {expected}; if they \
                 differ, write @equalLength false"
            );
        }
        Ok(())
    }
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or("")
}

/// The value of `@key true` or `@key false`.
fn flag(line: Line, Directive { key, value }: &Directive) -> Result<bool> {
    let parsed = first_word(value).to_lowercase().parse();
    parsed.map_err(|_| line.error(format!("@{key} must be true or false, but is {}", shown(value))))
}

/// The value of a line such as `@key 12`.
fn count(line: Line, Directive { key, value }: &Directive) -> Result<usize> {
    let parsed = first_word(value).parse();
    parsed.map_err(|_| line.error(format!("@{key} must be a whole number, but is {}", shown(value))))
}

/// The classes that `@classLabel true` lists, which may be none.
struct Classes {
    each: HashSet<String>,
    /// The list with one space before, between and after its words. Nothing in it shows where a label that
    /// has spaces ends.
    spaced: String,
}

impl Classes {
    fn allow(&self, label: &str) -> bool {
        if self.each.is_empty() || self.each.contains(&class_of(label)) {
            return true;
        }
        self.spaced.contains(&spaced(label.split_whitespace()))
    }
}

fn spaced<'a>(words: impl Iterator<Item = &'a str>) -> String {
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}

/// The classes of `@classLabel true a b c`, or `None` for `@classLabel false`.
fn classes(line: Line, directive: &Directive) -> Result<Option<Classes>> {
    if !flag(line, directive)? {
        return Ok(None);
    }
    let words = directive.value.split_whitespace().skip(1);
    Ok(Some(Classes { each: words.clone().map(class_of).collect(), spaced: spaced(words) }))
}

/// Reads the label or target that ends a line, if the header declares one, and returns what comes before.
fn read_label<'a>(line: Line<'a>, header: &Header, builder: &mut Builder) -> Result<&'a str> {
    let text = line.text.trim();
    if !header.regression && header.classes.is_none() {
        // aeon ends the last channel with ':' even where no label follows.
        return Ok(text.strip_suffix(':').unwrap_or(text));
    }
    let (series, label) = text.rsplit_once(':').unwrap_or((text, ""));
    match &header.classes {
        Some(classes) => builder.add_label(line, label, |label| classes.allow(label))?,
        None => builder.add_target(line, label)?,
    }
    Ok(series)
}

/// Reads `(time,value),(time,value):(time,value),...`, where a time may hold colons.
fn read_timestamped(line: Line, series: &str, builder: &mut Builder) -> Result<()> {
    let mut unread = series;
    let first_times = read_timestamped_channel(line, &mut unread, builder)?;
    let mut channel = 0;
    while !unread.is_empty() {
        let Some(after_colon) = unread.strip_prefix(':') else {
            return Err(line.error(format!("',' or ':' is expected before {}", shown(unread))));
        };
        unread = after_colon;
        channel += 1;
        let times = read_timestamped_channel(line, &mut unread, builder)?;
        if times != first_times {
            let problem = "has other times than the first channel; give each the same ones, with ? for a gap";
            return Err(line.locate(Message::new(problem).channel(channel)));
        }
    }
    Ok(())
}

/// Reads one channel off the start of `unread`, and returns its times.
fn read_timestamped_channel<'a>(
    line: Line,
    unread: &mut &'a str,
    builder: &mut Builder,
) -> Result<Vec<&'a str>> {
    let mut times: Vec<&str> = Vec::new();
    loop {
        let Some(Point { time, value, rest }) = first_point(unread) else {
            let found = shown(unread);
            return Err(
                line.error(format!("@timeStamps is true, so (time,value) is expected, but found {found}"))
            );
        };
        if let Some(previous) = times.last() {
            require!(
                line,
                in_order(previous, time),
                "the time {} is earlier than the one before it; sort the points",
                shown(time)
            );
        }
        times.push(time);
        builder.values.push(line.value(value)?);

        let Some(after_comma) = rest.strip_prefix(',') else {
            *unread = rest;
            builder.end_channel();
            return Ok(times);
        };
        *unread = after_comma;
    }
}

/// A `(time,value)`, and the text after it.
struct Point<'a> {
    time: &'a str,
    value: &'a str,
    rest: &'a str,
}

fn first_point(text: &str) -> Option<Point<'_>> {
    let opened = text.trim_start().strip_prefix('(')?;
    let (inside, rest) = opened.split_once(')')?;
    let (time, value) = inside.split_once(',')?;
    Some(Point { time: time.trim(), value, rest: rest.trim_start() })
}

/// Whether two times rise, as far as that can be told: they are numbers, or dates that begin with the year.
fn in_order(before: &str, after: &str) -> bool {
    if let (Ok(before), Ok(after)) = (before.parse::<f64>(), after.parse::<f64>()) {
        return before <= after;
    }
    let starts_with_year = |time: &str| time.find('-') == Some(4);
    let sort_as_text = starts_with_year(before) && starts_with_year(after) && before.len() == after.len();
    if sort_as_text { before <= after } else { true }
}
