//! What the `@attribute` lines of an ARFF file say each field holds.

use std::collections::HashSet;

use super::fields::{COMMAS, content, fields, first_field};
use crate::Result;
use crate::io::labels::{class_of, names_a_target, names_an_id};
use crate::io::text::{Line, enclosed, read_header, require, shown};

/// What one field of a case holds.
pub(super) enum Role<'a> {
    /// The value at one time step, in a flat file.
    Step,
    /// The whole series, in a relational file.
    Channels { length: usize },
    /// A class. A string attribute declares no `classes`, and allows any. `first` is as it is written.
    Label { classes: HashSet<String>, first: &'a str },
    /// A regression target.
    Target,
    /// The case's name or number, which is skipped.
    Id,
}

pub(super) struct Attribute<'a> {
    pub role: Role<'a>,
    line: Line<'a>,
    is_named_as_id: bool,
}

impl Attribute<'_> {
    fn is_answer(&self) -> bool {
        matches!(self.role, Role::Label { .. } | Role::Target)
    }
}

#[derive(Default)]
pub(super) struct Header<'a> {
    pub attributes: Vec<Attribute<'a>>,
    /// Whether one of the attributes is relational.
    pub relational: bool,
    /// Whether a relational attribute has begun, and its `@end` is still to come.
    in_relation: bool,
}

impl<'a> Header<'a> {
    /// The header, and the `@data` line that ends it.
    pub(super) fn read(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<(Self, Line<'a>)> {
        let mut header = Self::default();
        let data_line = read_header(lines, |line, directive| {
            match directive.key.as_str() {
                "attribute" => header.declare(line, directive.value)?,
                "end" => header.in_relation = false,
                _ => {}
            }
            Ok(())
        })?;
        header.keep_one_answer()?;
        Ok((header, data_line))
    }

    /// Takes in the `name type` that follows `@attribute`.
    fn declare(&mut self, line: Line<'a>, declaration: &'a str) -> Result<()> {
        let (name, kind) = first_field(declaration, &[' ', '\t', '{']);
        let name = content(name);
        let role = self.role(line, &name, kind.trim())?;
        if self.in_relation {
            return self.add_to_relation(line, role);
        }
        if matches!(role, Role::Channels { .. }) {
            let is_series = |other: &Attribute| matches!(other.role, Role::Step | Role::Channels { .. });
            let is_alone = !self.attributes.iter().any(is_series);
            require!(line, is_alone, "a relational attribute must be the only one beside the label");
            self.in_relation = true;
            self.relational = true;
        }
        self.attributes.push(Attribute { role, line, is_named_as_id: names_an_id(&name) });
        Ok(())
    }

    /// What an attribute of this name and type holds, coming after those declared so far.
    fn role(&self, line: Line, name: &str, kind: &'a str) -> Result<Role<'a>> {
        match kind.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => return Ok(self.numeric_role(name)),
            "relational" => return Ok(Role::Channels { length: 0 }),
            "string" => return Ok(Role::Label { classes: HashSet::new(), first: "?" }),
            _ => {}
        }
        let Some(list) = enclosed(kind, '{', '}') else {
            let kind = shown(kind);
            return Err(
                line.error(format!("the type {kind} is not numeric, relational or a list of classes"))
            );
        };
        let labels = fields(list, COMMAS);
        let classes = labels.iter().map(|label| class_of(&content(label))).collect();
        Ok(Role::Label { classes, first: labels[0] })
    }

    /// In a flat file, a numeric attribute is the target only if its name says so.
    fn numeric_role(&self, name: &str) -> Role<'a> {
        if self.in_relation {
            Role::Step
        } else if self.relational || names_a_target(name) {
            Role::Target
        } else if names_an_id(name) {
            Role::Id
        } else {
            Role::Step
        }
    }

    /// Counts one more time step of the relational attribute.
    fn add_to_relation(&mut self, line: Line, role: Role) -> Result<()> {
        let is_numeric = matches!(role, Role::Step);
        require!(line, is_numeric, "the attributes within a relational attribute must be numeric");
        let Some(Attribute { role: Role::Channels { length }, .. }) = self.attributes.last_mut() else {
            unreachable!("nothing follows a relational attribute until it ends");
        };
        *length += 1;
        Ok(())
    }

    /// Of several attributes that could be the label or the target, those that are named as ids are ids.
    fn keep_one_answer(&mut self) -> Result<()> {
        let mut answers = self.attributes.iter().filter(|attribute| attribute.is_answer()).count();
        for attribute in &mut self.attributes {
            if answers > 1 && attribute.is_answer() && attribute.is_named_as_id {
                attribute.role = Role::Id;
                answers -= 1;
            }
        }
        match self.attributes.iter().filter(|attribute| attribute.is_answer()).nth(1) {
            Some(second) => Err(second.line.error(
                "this is a second label or target; only one is supported, so name any other \"id\" or delete it",
            )),
            None => Ok(()),
        }
    }
}
