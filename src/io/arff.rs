//! Weka's ARFF. A flat file has one numeric attribute for each time step. A relational one has a quoted
//! block in which `\n` separates the channels.

use std::collections::HashSet;

use super::builder::Builder;
use super::dataset::Dataset;
use super::text::{
    Directive, Line, class_name, enclosed, fields, read_header, require, shown, split_first, unquoted,
};
use crate::Result;
use crate::error::Message;

/// In a flat file, a numeric attribute is the target only if its name says so.
const TARGET_NAMES: [&str; 7] = ["target", "class", "label", "y", "classattribute", "classval", "response"];

pub(super) fn parse<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Result<Dataset> {
    let mut header = Header::default();
    let data_line = read_header(&mut lines, |line, directive| header.declare(line, directive))?;
    let mut cases = CaseReader::default();
    for line in lines {
        cases.read(line, &header)?;
    }
    Ok(cases.builder.finish(data_line)?.unpadded())
}

/// What one field of a case holds.
enum Attribute {
    /// The value at one time step, in a flat file.
    Step,
    /// The whole series, in a relational file.
    Channels { length: usize },
    /// A class. A string attribute declares no `classes`, and allows any.
    Label { classes: HashSet<String> },
    /// A regression target.
    Target,
}

#[derive(Default)]
struct Header {
    attributes: Vec<Attribute>,
    /// Whether a relational attribute has begun, and its `@end` is still to come.
    in_relation: bool,
    /// Whether one of the attributes is relational.
    relational: bool,
    /// Whether one of the attributes is a label or a target.
    labelled: bool,
}

impl Header {
    fn declare(&mut self, line: Line, directive: Directive) -> Result<()> {
        match directive.key.as_str() {
            "attribute" => self.declare_attribute(line, directive.value)?,
            "end" => self.in_relation = false,
            _ => {}
        }
        Ok(())
    }

    /// Takes in the `name type` that follows `@attribute`.
    fn declare_attribute(&mut self, line: Line, declaration: &str) -> Result<()> {
        let (name, _) = split_first(declaration, |c| c.is_whitespace() || c == '{');
        let kind = declaration[name.len()..].trim();
        let attribute = self.attribute(line, name, kind)?;
        if self.in_relation {
            return self.add_to_relation(line, attribute);
        }
        match attribute {
            Attribute::Step => {}
            Attribute::Channels { .. } => {
                let labels = usize::from(self.labelled);
                let is_alone = self.attributes.len() == labels;
                require!(line, is_alone, "a relational attribute must be the only one beside the label");
                self.in_relation = true;
                self.relational = true;
            }
            Attribute::Label { .. } | Attribute::Target => {
                require!(line, !self.labelled, "this is a second label or target; only one is supported");
                self.labelled = true;
            }
        }
        self.attributes.push(attribute);
        Ok(())
    }

    /// What an attribute of this name and type holds, coming after those declared so far.
    fn attribute(&self, line: Line, name: &str, kind: &str) -> Result<Attribute> {
        match kind.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => Ok(self.numeric_attribute(name)),
            "relational" => Ok(Attribute::Channels { length: 0 }),
            "string" => Ok(Attribute::Label { classes: HashSet::new() }),
            _ => {
                let Some(list) = enclosed(kind, '{', '}') else {
                    let kind = shown(kind);
                    return Err(line
                        .error(format!("the type {kind} is not numeric, relational or a list of classes")));
                };
                Ok(Attribute::Label { classes: fields(list).into_iter().map(class_name).collect() })
            }
        }
    }

    fn numeric_attribute(&self, name: &str) -> Attribute {
        if self.in_relation {
            return Attribute::Step;
        }
        let name = unquoted(name).to_lowercase();
        if self.relational || TARGET_NAMES.contains(&name.as_str()) {
            Attribute::Target
        } else {
            Attribute::Step
        }
    }

    /// Counts one more time step of the relational attribute.
    fn add_to_relation(&mut self, line: Line, attribute: Attribute) -> Result<()> {
        let is_numeric = matches!(attribute, Attribute::Step);
        require!(line, is_numeric, "the attributes within a relational attribute must be numeric");
        let Some(Attribute::Channels { length }) = self.attributes.last_mut() else {
            unreachable!("nothing follows a relational attribute until it ends");
        };
        *length += 1;
        Ok(())
    }
}

/// Reads the lines after `@data`.
#[derive(Default)]
struct CaseReader {
    builder: Builder,
    /// Whether the first case had a label or target, rather than `?`.
    first_is_labelled: Option<bool>,
}

impl CaseReader {
    fn read(&mut self, line: Line, header: &Header) -> Result<()> {
        let fields = fields(line.text);
        let found = fields.len();
        let declared = header.attributes.len();
        require!(
            line,
            found == declared,
            "this case has {found} values, but the header declares {declared} attributes"
        );
        for (attribute, field) in header.attributes.iter().zip(fields) {
            match attribute {
                Attribute::Step => self.builder.values.push(line.value(field)?),
                Attribute::Channels { length } => self.read_channels(line, field, *length)?,
                Attribute::Label { classes } => self.read_label(line, field, classes)?,
                Attribute::Target => self.read_target(line, field)?,
            }
        }
        if !header.relational {
            self.builder.end_channel();
        }
        self.builder.end_case(line)?;
        Ok(())
    }

    fn read_channels(&mut self, line: Line, field: &str, length: usize) -> Result<()> {
        for (channel, list) in field.split("\\n").enumerate() {
            let found = list.split(',').count();
            if found != length {
                let problem = format!("has {found} values, but the header declares {length}");
                return Err(line.locate(Message::new(problem).channel(channel)));
            }
            self.builder.add_channel(line, list)?;
        }
        Ok(())
    }

    fn read_label(&mut self, line: Line, field: &str, classes: &HashSet<String>) -> Result<()> {
        if self.is_labelled(line, field)? {
            let class = class_name(field);
            let is_allowed = classes.is_empty() || classes.contains(&class);
            require!(line, is_allowed, "the label {} is not among those in the header", shown(field));
            self.builder.labels.push(class);
        }
        Ok(())
    }

    fn read_target(&mut self, line: Line, field: &str) -> Result<()> {
        if self.is_labelled(line, field)? {
            self.builder.targets.push(line.target(field)?);
        }
        Ok(())
    }

    /// Whether `field` holds a label or target rather than `?`. That must be the same for every case.
    fn is_labelled(&mut self, line: Line, field: &str) -> Result<bool> {
        let is_labelled = field != "?";
        let expected = *self.first_is_labelled.get_or_insert(is_labelled);
        require!(
            line,
            is_labelled == expected,
            "some cases have a label and others have ?; label all or none"
        );
        Ok(is_labelled)
    }
}
