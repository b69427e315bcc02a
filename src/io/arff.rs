//! Weka's ARFF. A flat file has one numeric attribute for each time step. A relational one has a quoted
//! block in which `\n` separates the channels.

use std::collections::HashSet;

use super::dataset::{Builder, Dataset};
use super::text::{Line, class_name, fields, read_header, require, shown, split_first, unquoted};
use crate::Result;

/// In a flat file, a numeric attribute is the target only if its name says so.
const TARGET_NAMES: [&str; 7] = ["target", "class", "label", "y", "classattribute", "classval", "response"];

#[derive(PartialEq)]
enum Attribute {
    Step,
    /// With its number of steps.
    Channels(usize),
    /// With the declared classes, which a string attribute has none of.
    Label(HashSet<String>),
    Target,
}

#[derive(Default)]
struct Header {
    attributes: Vec<Attribute>,
    in_relation: bool,
    relational: bool,
    labelled: bool,
}

impl Header {
    fn add(&mut self, line: Line, declaration: &str) -> Result<()> {
        let name = split_first(declaration, |c| c.is_whitespace() || c == '{').0;
        let (name, kind) = (unquoted(name).to_lowercase(), declaration[name.len()..].trim());
        let attribute = match kind.to_lowercase().as_str() {
            "numeric" | "real" | "integer" if self.in_relation => {
                if let Some(Attribute::Channels(steps)) = self.attributes.last_mut() {
                    *steps += 1;
                }
                return Ok(());
            }
            "numeric" | "real" | "integer" if self.relational || TARGET_NAMES.contains(&name.as_str()) => {
                Attribute::Target
            }
            "numeric" | "real" | "integer" => Attribute::Step,
            "relational" => Attribute::Channels(0),
            "string" => Attribute::Label(HashSet::new()),
            _ => {
                let list = kind.strip_prefix('{').and_then(|list| list.strip_suffix('}'));
                let list = list.ok_or_else(|| {
                    line.error(format!(
                        "the type {} is not numeric, relational or a list of classes",
                        shown(kind)
                    ))
                })?;
                Attribute::Label(fields(list).map(class_name).collect())
            }
        };
        require!(line, !self.in_relation, "the attributes within a relational attribute must be numeric");
        match attribute {
            Attribute::Step => {}
            Attribute::Channels(_) => {
                require!(
                    line,
                    self.attributes.len() == usize::from(self.labelled),
                    "a relational attribute must be the only one beside the label"
                );
                (self.in_relation, self.relational) = (true, true);
            }
            Attribute::Label(_) | Attribute::Target => {
                require!(line, !self.labelled, "this is a second label or target; only one is supported");
                self.labelled = true;
            }
        }
        self.attributes.push(attribute);
        Ok(())
    }
}

pub(super) fn parse<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Result<Dataset> {
    let mut header = Header::default();
    let data = read_header(&mut lines, |line, key, value| {
        header.in_relation &= key != "end";
        if key == "attribute" { header.add(line, value) } else { Ok(()) }
    })?;
    let (mut builder, mut unlabelled) = (Builder::default(), None);
    for line in lines {
        let (values, expected): (Vec<_>, _) = (fields(line.text).collect(), header.attributes.len());
        require!(
            line,
            values.len() == expected,
            "this case has {} values, but the header declares {expected} attributes",
            values.len()
        );
        for (attribute, field) in header.attributes.iter().zip(values) {
            if matches!(attribute, Attribute::Label(_) | Attribute::Target) {
                require!(
                    line,
                    *unlabelled.get_or_insert(field == "?") == (field == "?"),
                    "some cases have a label and others have ?; label all or none"
                );
            }
            match attribute {
                Attribute::Step => builder.values.push(line.number(field)?),
                Attribute::Channels(steps) => {
                    for channel in field.split("\\n") {
                        let found = channel.split(',').count();
                        require!(
                            line,
                            found == *steps,
                            "a channel has {found} values, but the header declares {steps}"
                        );
                        for field in channel.split(',') {
                            builder.values.push(line.number(field)?);
                        }
                        builder.end_channel();
                    }
                }
                _ if field == "?" => {}
                Attribute::Target => builder.targets.push(line.target(field)?),
                Attribute::Label(classes) => {
                    let class = class_name(field);
                    require!(
                        line,
                        classes.is_empty() || classes.contains(&class),
                        "the label {} is not among those in the header",
                        shown(field)
                    );
                    builder.labels.push(class);
                }
            }
        }
        if !header.relational {
            builder.end_channel();
        }
        builder.end_case(line)?;
    }
    Ok(builder.finish(data)?.unpadded())
}
