//! Mutated files give a value or an error, never a panic. `FUZZ_SECONDS=180` runs each test for that long.

#[expect(dead_code)]
mod common;

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};
use sprocket_ts::ndarray::Array3;
use sprocket_ts::{Context, Saved, Source, TableFormat, parse};

const MODEL: &[u8] = include_bytes!("data/format1.safetensors");

/// Runs `trial`, which says whether its input was accepted, with one seed after another.
fn fuzz(rounds: u64, trial: impl Fn(&mut ChaCha8Rng) -> bool) {
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (start, mut seed, mut accepted) = (Instant::now(), 0, 0);
    while seed < rounds || start.elapsed().as_secs() < seconds {
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| trial(&mut common::generator(seed))));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} panics")));
        seed += 1;
    }
    println!("{accepted} of {seed} inputs accepted");
    assert!(0 < accepted && accepted < seed, "the mutations should reach both outcomes");
}

fn mutate(bytes: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    const PIECES: &str = ",|:|;|\t| |\n|\r|\\n|'|\"|(|)|{|}|?|NaN|inf|1e999|-|0|é|\u{feff}|\u{a0}|İ|#|%|@|@data\n|@end x\n|true|false\
        |@attribute | relational\n| numeric\n| string\n|@dimensions |@seriesLength |@targetLabel true\n|99999999999999999";
    let (mut bytes, pieces) = (bytes.to_vec(), PIECES.split('|').collect::<Vec<_>>());
    for _ in 0..random.random_range(1..5) {
        let at = random.random_range(0..=bytes.len());
        let end = bytes.len().min(at + random.random_range(0..[2, 8, 40][at % 3]));
        let other = random.random_range(0..=bytes.len());
        let insert = match random.random_range(0..8) {
            0 => vec![random.random()],
            1 => bytes[other..bytes.len().min(other + 30)].to_vec(),
            2 | 3 => Vec::new(),
            _ => pieces.choose(random).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(at..if random.random_ratio(1, 40) { bytes.len() } else { end }, insert);
    }
    bytes
}

fn fuzz_parser(samples: &[&str]) {
    fuzz(30_000, |random| {
        let bytes = mutate(samples.choose(random).unwrap().as_bytes(), random);
        let separator = *[None, None, None, Some(' '), Some('é')].choose(random).unwrap();
        let Ok(data) =
            parse(&bytes, TableFormat { separator, decimal: *['.', '.', ','].choose(random).unwrap() })
        else {
            return false;
        };
        let values: usize = (0..data.cases()).map(|case| data.case(case).len()).sum();
        assert!(data.cases() > 0 && values >= data.cases() && values <= bytes.len());
        assert!(data.targets.as_ref().is_none_or(|targets| targets.cases() == data.cases()));
        true
    });
}

#[test]
fn ts_files() {
    fuzz_parser(&[
        "# c\n@univariate false\n@dimensions 2\n@equalLength true\n@seriesLength 2\n@classLabel true a 1\n@data\n1,2:3,?:a\n5,6:7,8:1.0\n",
        "@timeStamps true\n@targetLabel true\n@data\n(2020-01-01 00:00,1),(2020-01-02 00:00,-2e3):0.5\n(1,2),(2,3):7\n",
        "@equalLength false\n@data\n1,2,3\n4\n",
    ]);
}

#[test]
fn arff_files() {
    fuzz_parser(&[
        "@relation r\n@attribute a numeric\n@attribute 'b c' real\n@attribute class {x,'y, z'}\n@data\n1,2,x\n?,3,'y, z'\n",
        "@relation r\n@attribute r relational\n@attribute a numeric\n@attribute b numeric\n@end r\n@attribute t numeric\n@data\n'1,2\\n3,4',1.5\n\"5,?\\n7,?\",2\n",
    ]);
}

#[test]
fn tables() {
    fuzz_parser(&[
        "1\t1\t2\t3\n2\t4\tNaN\tNaN\n1\t7\t8\t9\n",
        "a;1,5;2;\n\"b;c\";3;4;\n",
        "  1.0e+00  2  3\n  2.5  4  5\n",
    ]);
}

fn mutate_settings(value: &mut Value, random: &mut ChaCha8Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) if !items.is_empty() && random.random_ratio(1, 10) => return drop(items.pop()),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    let count = children.len();
    if let Some(child) = children.into_iter().nth(random.random_range(0..count.max(1))) {
        return mutate_settings(child, random);
    }
    let near = value.as_u64().unwrap_or(3);
    let numbers = [
        0,
        1,
        2,
        near.wrapping_add(1),
        near.wrapping_sub(1),
        near.wrapping_mul(2),
        999_999,
        1 << 32,
        u64::MAX,
    ]
    .map(Value::from);
    let others = [
        json!(null),
        json!(true),
        json!(-1),
        json!(1e300),
        json!("relative"),
        json!("resample"),
        json!("transformer"),
    ];
    *value = [&numbers[..], &others].concat().choose(random).unwrap().clone();
}

/// A changed model with a checksum that matches, made as `docs/model-files.md` says.
fn forge(random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut settings: Value = serde_json::from_str(
        &SafeTensors::read_metadata(MODEL).unwrap().1.metadata().as_ref().unwrap()["sprocket-ts"],
    )
    .unwrap();
    let file = SafeTensors::deserialize(MODEL).unwrap();
    let owned = |(name, view): (&str, TensorView)| {
        (name.to_string(), (view.dtype(), view.shape().to_vec(), view.data().to_vec()))
    };
    let mut arrays: BTreeMap<_, _> = file.iter().filter(|entry| entry.0 != "checksum").map(owned).collect();
    for _ in 0..random.random_range(1..4) {
        let index = random.random_range(0..arrays.len());
        let (dtype, shape, bytes) = arrays.values_mut().nth(index).unwrap();
        match random.random_range(0..8) {
            0..3 => mutate_settings(&mut settings, random),
            3 if shape[0] > 0 => {
                let rows = random.random_range(0..shape[0]);
                bytes.truncate(bytes.len() / shape[0] * rows);
                shape[0] = rows;
            }
            _ if !bytes.is_empty() => {
                let word = if *dtype == Dtype::U32 && random.random() {
                    random.random_range(0..20)
                } else {
                    random.random::<u32>()
                };
                let at = 4 * random.random_range(0..bytes.len() / 4);
                bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            }
            _ => {}
        }
    }
    let mut hashed = settings.to_string().into_bytes();
    for (name, (dtype, shape, bytes)) in &arrays {
        hashed.extend(format!("{name} {dtype} {shape:?}").bytes().chain(bytes.iter().copied()));
    }
    arrays.insert(
        "checksum".into(),
        (Dtype::U8, vec![16], xxhash_rust::xxh3::xxh3_128(&hashed).to_le_bytes().to_vec()),
    );
    let views = arrays
        .iter()
        .map(|(name, (dtype, shape, bytes))| (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap()));
    safetensors::serialize(views, Some(HashMap::from([("sprocket-ts".into(), settings.to_string())])))
        .unwrap()
}

#[test]
fn model_files() {
    fuzz(3_000, |random| {
        let bytes = if random.random_ratio(1, 5) { mutate(MODEL, random) } else { forge(random) };
        let Ok(Saved::Model(model)) = Saved::from_bytes(&bytes) else { return false };
        let series = Array3::from_shape_fn((9, model.layout().channels, model.layout().length), |at| {
            (at.0 * at.2 % 5) as f32
        });
        model
            .predict_proba(&series, &Context::new(1))
            .is_ok_and(|chances| chances.iter().all(|chance| chance.is_finite()))
    });
}
