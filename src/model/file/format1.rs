//! Opening model format 1, which had one head. Its arrays are those of format 2, so only its JSON changes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Map, Value};

use super::format::{self, ClassWeight, Layout, Lengths, Metadata, Reading, Scaling};

#[derive(Deserialize)]
struct Header {
    layout: Layout,
    members: Vec<Member>,
    /// One for each member of a model.
    scalings: Vec<Scaling>,
    content: Content,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Member {
    /// The method's name, as the one key, with its settings.
    method: BTreeMap<String, Map<String, Value>>,
    normalize: bool,
    share: Option<f64>,
    seed: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Transformer,
    Model { recipe: Recipe, classes: Vec<Value>, alpha: f64, factor: f64 },
}

#[derive(Deserialize)]
struct Recipe {
    members: Vec<Member>,
    shrink: bool,
    lengths: Option<Lengths>,
    alphas: Vec<f64>,
    class_weight: Option<ClassWeight>,
    max_memory: f64,
    seed: u64,
}

/// The format 2 header that means the same as the JSON of a format 1 file.
pub(super) fn migrate(json: &str) -> serde_json::Result<format::Header> {
    let Header { layout, members, scalings, content, metadata } = serde_json::from_str(json)?;
    let content = match content {
        Content::Transformer => format::Content::Transformer,
        Content::Model { recipe, classes, alpha, factor } => {
            let reading = |(member, scaling)| Reading { member, scaling };
            let reads = scalings.into_iter().enumerate().map(reading).collect();
            format::Content::Model(Box::new(format::Model {
                recipe: migrate_recipe(recipe)?,
                heads: vec![format::Head { reads, alpha: Some(alpha), factor, weight: 1.0 }],
                factor: (!classes.is_empty()).then_some(factor),
                classes,
            }))
        }
    };
    Ok(format::Header {
        format: format::FORMAT,
        layout,
        members: migrate_members(members)?,
        content,
        metadata,
    })
}

fn migrate_recipe(recipe: Recipe) -> serde_json::Result<format::Recipe> {
    let Recipe { members, shrink, lengths, alphas, class_weight, max_memory, seed } = recipe;
    let members = migrate_members(members)?;
    Ok(format::Recipe { members, heads: Vec::new(), shrink, lengths, alphas, class_weight, max_memory, seed })
}

fn migrate_members(members: Vec<Member>) -> serde_json::Result<Vec<format::Member>> {
    let mut migrated = Vec::new();
    for Member { mut method, normalize, share, seed } in members {
        let Some((method, settings)) = method.pop_first() else {
            return Err(serde_json::Error::custom("a member has no method"));
        };
        migrated.push(format::Member { method, settings, normalize, share, seed });
    }
    Ok(migrated)
}
