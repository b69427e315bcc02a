//! The `.ts` format: `@key value` lines, then one case a line, with `:` after each channel and the label
//! last.

use std::collections::HashSet;

use super::dataset::{Builder, Dataset};
use super::text::{Line, class_name, read_header, require, shown};
use crate::Result;

#[derive(Default)]
struct Header {
    timestamps: bool,
    channels: Option<usize>,
    equal_length: Option<bool>,
    length: Option<usize>,
    /// The declared classes, which may be none, if the cases have labels.
    classes: Option<HashSet<String>>,
    regression: bool,
}

impl Header {
    fn set(&mut self, line: Line, key: &str, value: &str) -> Result<()> {
        let mut words = value.split_whitespace();
        let first = words.next().unwrap_or_default().to_lowercase();
        let flag = || {
            first
                .parse::<bool>()
                .map_err(|_| line.error(format!("@{key} must be true or false, but is {}", shown(value))))
        };
        let count = || {
            first
                .parse::<usize>()
                .map_err(|_| line.error(format!("@{key} must be a whole number, but is {}", shown(value))))
        };
        let channels = match key {
            "dimension" | "dimensions" => Some(count()?),
            "univariate" => flag()?.then_some(1),
            _ => None,
        };
        require!(
            line,
            channels.zip(self.channels).is_none_or(|(new, old)| new == old),
            "@univariate and @dimensions disagree"
        );
        self.channels = self.channels.or(channels);
        match key {
            "timestamps" => self.timestamps = flag()?,
            "equallength" => self.equal_length = Some(flag()?),
            "serieslength" => self.length = Some(count()?),
            "classlabel" => self.classes = flag()?.then(|| words.map(class_name).collect()),
            "targetlabel" => self.regression = flag()?,
            _ => {}
        }
        require!(
            line,
            !(self.regression && self.classes.is_some()),
            "@classLabel and @targetLabel cannot both be true"
        );
        Ok(())
    }
}

pub(super) fn parse<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Result<Dataset> {
    let mut header = Header::default();
    let data = read_header(&mut lines, |line, key, value| header.set(line, key, value))?;
    let mut length = header.length.filter(|_| header.equal_length != Some(false));
    let mut builder = Builder::default();
    for line in lines {
        let mut series = line.text.trim();
        if header.regression || header.classes.is_some() {
            let label;
            (series, label) = series
                .rsplit_once(':')
                .filter(|parts| !parts.1.is_empty())
                .ok_or_else(|| line.error("this case has no label after a ':'; is the file cut short?"))?;
            if let Some(classes) = &header.classes {
                let class = class_name(label);
                require!(
                    line,
                    classes.is_empty() || classes.contains(&class),
                    "the label {} is not among those of @classLabel",
                    shown(label)
                );
                builder.labels.push(class);
            } else {
                builder.targets.push(line.target(label)?);
            }
        }
        if header.timestamps {
            read_timestamped(line, series, &mut builder)?;
        } else {
            for channel in series.split(':') {
                for field in channel.split(',') {
                    builder.values.push(line.number(field)?);
                }
                builder.end_channel();
            }
        }
        let found = builder.end_case(line)?;
        if header.equal_length == Some(true) {
            length.get_or_insert(found.1);
        }
        let expected = (header.channels.unwrap_or(found.0), length.unwrap_or(found.1));
        require!(
            line,
            found.0 == expected.0,
            "this case has {} channels, but the header says {}",
            found.0,
            expected.0
        );
        require!(
            line,
            found.1 == expected.1,
            "this case has length {}, but the header says that all have length {}; if they differ, write \
             @equalLength false",
            found.1,
            expected.1
        );
    }
    builder.finish(data)
}

/// Reads `(time,value),(time,value):(time,value),...`, where a time may hold colons.
fn read_timestamped(line: Line, mut rest: &str, builder: &mut Builder) -> Result<()> {
    let (mut first_times, mut times) = (None, Vec::new());
    loop {
        let pair = rest.trim_start().strip_prefix('(').and_then(|text| text.split_once(')'));
        let ((time, value), after) = pair
            .and_then(|(pair, after)| Some((pair.split_once(',')?, after.trim_start())))
            .ok_or_else(|| {
                line.error(format!(
                    "@timeStamps is true, so (time,value) is expected, but found {}",
                    shown(rest)
                ))
            })?;
        let time = time.trim();
        require!(
            line,
            times.last().is_none_or(|&last| in_order(last, time)),
            "the time {} is earlier than the one before it; sort the points",
            shown(time)
        );
        times.push(time);
        builder.values.push(line.number(value)?);
        if let Some(after) = after.strip_prefix(',') {
            rest = after;
            continue;
        }
        builder.end_channel();
        let times = std::mem::take(&mut times);
        require!(
            line,
            *first_times.get_or_insert_with(|| times.clone()) == times,
            "the channels have different times; give each the same ones, with ? for a gap"
        );
        if after.is_empty() {
            return Ok(());
        }
        rest = after
            .strip_prefix(':')
            .ok_or_else(|| line.error(format!("',' or ':' is expected before {}", shown(after))))?;
    }
}

/// Whether two times rise, as far as that can be told: they are numbers, or dates that begin with the year.
fn in_order(before: &str, after: &str) -> bool {
    let year_first = |time: &str| time.find('-') == Some(4);
    match (before.parse::<f64>(), after.parse::<f64>()) {
        (Ok(before), Ok(after)) => before <= after,
        _ => !(year_first(before) && year_first(after) && before.len() == after.len()) || before <= after,
    }
}
