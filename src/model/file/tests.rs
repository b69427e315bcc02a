//! The migration from format 1, and files from a newer release.

use serde_json::{Value, json};

use super::{container, format1};
use crate::{Error, Model};

const FORMAT_1: &[u8] = include_bytes!("../../../tests/data/format1.safetensors");

#[test]
fn the_migration_keeps_every_setting() {
    let old_member =
        json!({"method": {"hydra": {"n_groups": 2}}, "normalize": true, "share": 3.0, "seed": 5});
    let member =
        json!({"method": "hydra", "settings": {"n_groups": 2}, "normalize": true, "share": 3.0, "seed": 5});
    let layout = json!({"channels": 1, "length": 9, "lengths": "pad"});
    let metadata = json!({"channel_names": ["x"], "notes": {"class": "HydraClassifier"}});
    let recipe = json!({
        "members": [old_member], "shrink": false, "lengths": "pad", "alphas": [0.5],
        "class_weight": {"given": [["a", 2.0]]}, "max_memory": 1e6, "seed": 7,
    });
    let old = json!({
        "format": 1, "layout": layout, "members": [old_member], "scalings": ["sparse"], "metadata": metadata,
        "content": {"model": {"recipe": recipe, "classes": ["a", "b"], "alpha": 0.5, "factor": 4.0}},
    });

    let mut new_recipe = recipe.clone();
    new_recipe["members"] = json!([member]);
    new_recipe["heads"] = json!([]);
    let head =
        json!({"reads": [{"member": 0, "scaling": "sparse"}], "alpha": 0.5, "factor": 4.0, "weight": 1.0});
    let expected = json!({
        "format": 2, "layout": layout, "members": [member], "metadata": metadata,
        "content": {"model": {"recipe": new_recipe, "classes": ["a", "b"], "heads": [head], "factor": 4.0}},
    });
    assert_eq!(format1::migrate(&old.to_string()).unwrap(), serde_json::from_value(expected).unwrap());
}

/// What opening a sound file says, once `change` has been made to its JSON.
fn complaint(change: impl FnOnce(&mut Value)) -> String {
    let bytes = Model::from_bytes(FORMAT_1).unwrap().to_bytes();
    let file = container::unpack(&bytes).unwrap();
    let mut header: Value = serde_json::from_str(&file.json).unwrap();
    change(&mut header);
    match Model::from_bytes(&container::pack(header.to_string(), file.arrays)) {
        Err(Error::ModelFile(complaint)) => complaint,
        other => panic!("the file gave {other:?}"),
    }
}

#[test]
fn what_is_unknown_means_a_newer_release() {
    let complaints = [
        complaint(|header| header["format"] = json!(3)),
        complaint(|header| header["members"][0]["method"] = json!("wavelets")),
        complaint(|header| header["members"][0]["settings"]["depth"] = json!(2)),
        complaint(|header| header["content"]["model"]["heads"][0]["kind"] = json!("network")),
    ];
    assert!(complaints[1].contains("wavelets"));
    for complaint in complaints {
        assert!(complaint.ends_with("upgrade sprocket-ts") && !complaint.contains("damaged"), "{complaint}");
    }
}
