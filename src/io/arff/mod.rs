//! Weka's ARFF. A flat file has one numeric attribute for each time step. A relational one has a quoted
//! block in which `\n` separates the channels.

mod fields;
mod header;

use self::fields::{COMMAS, COMMAS_AND_BLANKS, COMMAS_AND_TABS, content, fields, without_comment};
use self::header::{Header, Role};
use super::builder::Builder;
use super::dataset::Dataset;
use super::labels::class_of;
use super::text::{Line, enclosed, require, shown};
use crate::Result;
use crate::error::Message;

/// The most values that sparse rows may stand for, since a small file of them can ask for any amount.
const MAX_SPARSE_VALUES: usize = 500_000_000;

pub(super) fn parse<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    mut builder: Builder,
) -> Result<Dataset> {
    let mut lines = lines.map(|line| Line { text: without_comment(line.text).trim(), ..line });
    let (header, data_line) = Header::read(&mut lines)?;
    let sparse_rows = lines.clone().filter(|line| line.text.starts_with('{')).count();
    let sparse_values = sparse_rows.saturating_mul(header.attributes.len());
    require!(
        data_line,
        sparse_values <= MAX_SPARSE_VALUES,
        "the sparse rows stand for {sparse_values} values, and the limit is {MAX_SPARSE_VALUES}"
    );
    for line in lines {
        read_case(line, &header, &mut builder)?;
    }
    Ok(builder.finish(data_line)?.unpadded())
}

fn read_case(line: Line, header: &Header, builder: &mut Builder) -> Result<()> {
    let fields = match enclosed(line.text, '{', '}') {
        Some(entries) => sparse_fields(line, entries, header)?,
        None => dense_fields(line, header)?,
    };
    for (attribute, field) in header.attributes.iter().zip(fields) {
        match &attribute.role {
            Role::Step => builder.values.push(line.value(field)?),
            Role::Channels { length } => read_channels(line, &content(field), *length, builder)?,
            Role::Label { classes, .. } => {
                let is_declared = |label: &str| classes.is_empty() || classes.contains(&class_of(label));
                builder.add_label(line, &content(field), is_declared)?;
            }
            Role::Target => builder.add_target(line, field)?,
            Role::Id => {}
        }
    }
    if !header.relational {
        builder.end_channel();
    }
    builder.end_case(line)?;
    Ok(())
}

/// One field for each attribute. Spaces separate them only if they must, so that a label may have them.
fn dense_fields<'a>(line: Line<'a>, header: &Header) -> Result<Vec<&'a str>> {
    let declared = header.attributes.len();
    let mut found = fields(line.text, COMMAS_AND_TABS);
    if found.len() < declared && !line.text.contains(',') {
        found = fields(line.text, COMMAS_AND_BLANKS);
    }
    let count = found.len();
    require!(
        line,
        count == declared,
        "this case has {count} values, but the header declares {declared} attributes"
    );
    Ok(found)
}

/// One field for each attribute, from `index value` entries. A number that is left out is 0, and a label is the
/// first that was declared.
fn sparse_fields<'a>(line: Line, entries: &'a str, header: &Header<'a>) -> Result<Vec<&'a str>> {
    let mut all = Vec::with_capacity(header.attributes.len());
    for attribute in &header.attributes {
        all.push(if let Role::Label { first, .. } = attribute.role { first } else { "0" });
    }
    if entries.trim().is_empty() {
        return Ok(all);
    }
    let mut least_index = 0;
    for entry in fields(entries, COMMAS_AND_BLANKS).chunks(2) {
        let allowed = least_index..all.len();
        let index = entry[0].parse().ok().filter(|index| allowed.contains(index));
        let (Some(index), [_, value]) = (index, entry) else {
            return Err(line.error(format!(
                "a sparse row has \"index value\" entries, whose indices rise from 0 and are below {}, but one \
                 starts with {}",
                all.len(),
                shown(entry[0])
            )));
        };
        all[index] = value;
        least_index = index + 1;
    }
    Ok(all)
}

fn read_channels(line: Line, block: &str, length: usize, builder: &mut Builder) -> Result<()> {
    for (channel, list) in block.split('\n').enumerate() {
        let found = list.split(COMMAS).count();
        if found != length {
            let problem = format!("has {found} values, but the header declares {length}");
            return Err(line.locate(Message::new(problem).channel(channel)));
        }
        builder.add_channel(line, list)?;
    }
    Ok(())
}
