//! Between the public settings and the file's own types.

use serde_json::{Value, json};

use super::{format, from_newer_release};
use crate::transform::ScalingKind;
use crate::{ClassWeight, Error, Head, Label, Layout, Learner, Lengths, Member, Metadata, Recipe, Result};

/// A type that has a counterpart in the file.
pub(super) trait Recorded: Sized {
    type Record;

    fn to_record(&self) -> Self::Record;

    fn from_record(record: Self::Record) -> Result<Self>;
}

impl<T: Recorded> Recorded for Vec<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        record.into_iter().map(T::from_record).collect()
    }
}

impl<T: Recorded> Recorded for Option<T> {
    type Record = Option<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.as_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        record.map(T::from_record).transpose()
    }
}

impl Recorded for Label {
    type Record = Value;

    fn to_record(&self) -> Value {
        json!(self)
    }

    fn from_record(record: Value) -> Result<Self> {
        let unusable = |_| Error::ModelFile("a class is neither text nor a number".into());
        serde_json::from_value(record).map_err(unusable)
    }
}

impl Recorded for Lengths {
    type Record = format::Lengths;

    fn to_record(&self) -> Self::Record {
        match self {
            Self::Own => format::Lengths::Own,
            Self::Pad => format::Lengths::Pad,
            Self::Resample => format::Lengths::Resample,
        }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        Ok(match record {
            format::Lengths::Own => Self::Own,
            format::Lengths::Pad => Self::Pad,
            format::Lengths::Resample => Self::Resample,
        })
    }
}

impl Recorded for Layout {
    type Record = format::Layout;

    fn to_record(&self) -> Self::Record {
        format::Layout { channels: self.channels, length: self.length, lengths: self.lengths.to_record() }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        let lengths = Recorded::from_record(record.lengths)?;
        Ok(Self { channels: record.channels, length: record.length, lengths })
    }
}

impl Recorded for ScalingKind {
    type Record = format::Scaling;

    fn to_record(&self) -> Self::Record {
        match self {
            Self::Standard => format::Scaling::Standard,
            Self::Relative => format::Scaling::Relative,
            Self::Sparse => format::Scaling::Sparse,
            Self::Clipped => format::Scaling::Clipped,
            Self::Centred => format::Scaling::Centred,
        }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        Ok(match record {
            format::Scaling::Standard => Self::Standard,
            format::Scaling::Relative => Self::Relative,
            format::Scaling::Sparse => Self::Sparse,
            format::Scaling::Clipped => Self::Clipped,
            format::Scaling::Centred => Self::Centred,
        })
    }
}

impl Recorded for Member {
    type Record = format::Member;

    fn to_record(&self) -> Self::Record {
        let (method, settings) = self.method.name_and_settings();
        format::Member { method, settings, normalize: self.normalize, share: self.share, seed: self.seed }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        let format::Member { method: name, settings, normalize, share, seed } = record;
        let method = serde_json::from_value(json!({ &name: settings }));
        let method =
            method.map_err(|error| from_newer_release(&format!("the transform {name:?}"), &error))?;
        Ok(Self { method, normalize, share, seed })
    }
}

impl Recorded for Head {
    type Record = format::AskedHead;

    fn to_record(&self) -> Self::Record {
        let trees = match self.learner {
            Learner::Ridge => None,
            Learner::Trees(count) => Some(count),
        };
        format::AskedHead { members: self.members.clone(), prior: self.prior, trees }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        Ok(Self {
            members: record.members,
            prior: record.prior,
            learner: record.trees.map_or(Learner::Ridge, Learner::Trees),
        })
    }
}

impl Recorded for ClassWeight {
    type Record = format::ClassWeight;

    fn to_record(&self) -> Self::Record {
        let Self::Given(given) = self else { return format::ClassWeight::Balanced };
        format::ClassWeight::Given(given.iter().map(|(label, factor)| (label.to_record(), *factor)).collect())
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        let format::ClassWeight::Given(recorded) = record else { return Ok(Self::Balanced) };
        let mut given = Vec::new();
        for (label, factor) in recorded {
            given.push((Label::from_record(label)?, factor));
        }
        Ok(Self::Given(given))
    }
}

impl Recorded for Recipe {
    type Record = format::Recipe;

    fn to_record(&self) -> Self::Record {
        format::Recipe {
            members: self.members.to_record(),
            heads: self.heads.to_record(),
            shrink: self.shrink,
            lengths: self.lengths.to_record(),
            alphas: self.alphas.clone(),
            class_weight: self.class_weight.to_record(),
            max_memory: self.max_memory,
            seed: self.seed,
        }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        let recipe = Self {
            members: Recorded::from_record(record.members)?,
            heads: Recorded::from_record(record.heads)?,
            shrink: record.shrink,
            lengths: Recorded::from_record(record.lengths)?,
            alphas: record.alphas,
            class_weight: Recorded::from_record(record.class_weight)?,
            max_memory: record.max_memory,
            seed: record.seed,
        };
        recipe.check()?;
        Ok(recipe)
    }
}

impl Recorded for Metadata {
    type Record = format::Metadata;

    fn to_record(&self) -> Self::Record {
        format::Metadata { channel_names: self.channel_names.clone(), notes: self.notes.clone() }
    }

    fn from_record(record: Self::Record) -> Result<Self> {
        Ok(Self { channel_names: record.channel_names, notes: record.notes })
    }
}
