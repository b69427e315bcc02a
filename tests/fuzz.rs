//! Mutated files give a sound value or an error, never a panic. `FUZZ_SECONDS=180` runs each test for that
//! long.

mod common;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};
use sprocket_ts::ndarray::Array2;
use sprocket_ts::{
    Context, Dataset, Head, Learner, Lengths, Member, Model, Quant, Recipe, Source, TableFormat, Targets,
    parse,
};

/// What the crate made of one input.
#[derive(PartialEq)]
enum Outcome {
    Accepted,
    Refused,
}

/// Runs `trial` with one seed after another, at least `rounds` times.
fn fuzz(rounds: u64, trial: impl Fn(&mut ChaCha8Rng) -> Outcome) {
    let least_time = match std::env::var("FUZZ_SECONDS") {
        Ok(seconds) => Duration::from_secs(seconds.parse().expect("FUZZ_SECONDS is a whole number")),
        Err(_) => Duration::ZERO,
    };
    let start = Instant::now();
    let mut tried = 0;
    let mut accepted = 0;
    while tried < rounds || start.elapsed() < least_time {
        let seed = tried;
        let mut random = common::generator(seed);
        let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| trial(&mut random))) else {
            panic!("seed {seed} fails");
        };
        tried += 1;
        if outcome == Outcome::Accepted {
            accepted += 1;
        }
    }
    println!("{accepted} of {tried} inputs accepted");
    assert!(0 < accepted && accepted < tried, "the mutations should reach both outcomes");
}

fn pick<T: Clone>(options: &[T], random: &mut ChaCha8Rng) -> T {
    options.choose(random).expect("there are options").clone()
}

/// Text that means something to a parser, between `|` marks.
const TOKENS: &str = ",|:|;|\t| |\n|\r|\\n|\\|'|\"|(|)|{|}|?|NaN|inf|1e999|-|0|é|\u{feff}|\u{a0}|İ|#|%|@|@data\n\
    |@end x\n|true|false|@attribute | relational\n| numeric\n| string\n|@dimensions |@seriesLength \
    |@targetLabel true\n|99999999999999999";

/// `original` with a few stretches replaced.
fn mutate_bytes(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.random_range(1..5) {
        let start = random.random_range(0..=bytes.len());
        let longest = pick(&[1, 7, 39], random);
        let mut end = bytes.len().min(start + random.random_range(0..=longest));
        if random.random_ratio(1, 40) {
            end = bytes.len();
        }
        let replacement = replacement(&bytes, random);
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// A random byte, a stretch of `bytes`, nothing, or a token.
fn replacement(bytes: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    match random.random_range(0..8) {
        0 => vec![random.random()],
        1 => {
            let start = random.random_range(0..=bytes.len());
            let end = bytes.len().min(start + 30);
            bytes[start..end].to_vec()
        }
        2 | 3 => Vec::new(),
        _ => TOKENS.split('|').choose(random).expect("there are tokens").into(),
    }
}

fn fuzz_parser(samples: &[&str]) {
    fuzz(30_000, |random| {
        let sample = pick(samples, random);
        let bytes = mutate_bytes(sample.as_bytes(), random);
        let separator = pick(&[None, None, None, Some(' '), Some('é')], random);
        let decimal = pick(&['.', '.', ','], random);
        let Ok(data) = parse(&bytes, TableFormat { separator, decimal }) else {
            return Outcome::Refused;
        };
        assert_sound(data, bytes.len());
        Outcome::Accepted
    });
}

fn assert_sound(data: Dataset, file_bytes: usize) {
    assert!(data.cases() > 0, "there are no cases");
    for case in 0..data.cases() {
        assert!(!data.case(case).is_empty(), "case {case} is empty");
    }
    if let Some(targets) = &data.targets {
        assert_eq!(targets.cases(), data.cases());
        for case in 0..targets.cases() {
            assert!(targets.of(case).iter().all(|target| target.is_finite()), "target {case} is not finite");
        }
    }
    let values = data.into_values();
    assert!(values.len() <= file_bytes.pow(2), "there are more values than even sparse rows could give");
    // NaN is allowed, since it marks a gap.
    assert!(!values.iter().any(|value| value.is_infinite()), "a value is infinite: {values:?}");
}

#[test]
fn ts_files() {
    fuzz_parser(&[
        "# c\n@univariate false\n@dimensions 2\n@equalLength true\n@seriesLength 2\n@classLabel true a 1\n@data\n1,2:3,?:a\n5,6:7,8:1.0\n",
        "@timeStamps true\n@targetLabel true\n@data\n(2020-01-01 00:00,1),(2020-01-02 00:00,-2e3):0.5\n(1,2),(2,3):7\n",
        "@equalLength false\n@seriesLength -1\n@data\n1,2,3:\n4:\n",
        "@classLabel true lid on lid off\n@data\n1,2:lid on\n3,4:lid off\n",
    ]);
}

#[test]
fn arff_files() {
    fuzz_parser(&[
        "@relation r\n@attribute a numeric\n@attribute 'b c' real\n@attribute class {x,'y, z'}\n@data\n1,2,x\n?,3,'y, z'\n",
        "@relation r\n@attribute ID numeric % n\n@attribute a numeric\n@attribute b numeric\n@attribute c {p,'it\\'s'}\n@data\n{1 4,3 'it\\'s'}\n{}\n7\t1\t2\tp % last\n",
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

/// The key of the settings in a model file's metadata.
const SETTINGS: &str = "sprocket-ts";
/// The name of the array that holds the checksum.
const CHECKSUM: &str = "checksum";

/// A model file taken apart, without its checksum.
#[derive(Clone)]
struct ModelFile {
    settings: Value,
    arrays: BTreeMap<String, StoredArray>,
}

#[derive(Clone)]
struct StoredArray {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl ModelFile {
    fn from_bytes(bytes: &[u8]) -> Self {
        let (_, header) = SafeTensors::read_metadata(bytes).unwrap();
        let metadata = header.metadata().as_ref().unwrap();
        let settings = serde_json::from_str(&metadata[SETTINGS]).unwrap();
        let mut arrays = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(bytes).unwrap().tensors() {
            let array = StoredArray {
                dtype: view.dtype(),
                shape: view.shape().to_vec(),
                bytes: view.data().to_vec(),
            };
            arrays.insert(name, array);
        }
        arrays.remove(CHECKSUM);
        Self { settings, arrays }
    }

    /// The file with a checksum that matches, so that the loader goes on to read the rest.
    fn to_bytes(&self) -> Vec<u8> {
        let checksum = self.checksum();
        let mut views =
            vec![(CHECKSUM, TensorView::new(Dtype::U8, vec![checksum.len()], &checksum).unwrap())];
        for (name, array) in &self.arrays {
            views.push((name, TensorView::new(array.dtype, array.shape.clone(), &array.bytes).unwrap()));
        }
        let metadata = HashMap::from([(SETTINGS.into(), self.settings.to_string())]);
        safetensors::serialize(views, Some(metadata)).unwrap()
    }

    /// As `docs/model-files.md` defines it.
    fn checksum(&self) -> [u8; 16] {
        let mut hashed = self.settings.to_string().into_bytes();
        for (name, StoredArray { dtype, shape, bytes }) in &self.arrays {
            hashed.extend(format!("{name} {dtype} {shape:?}").bytes());
            hashed.extend(bytes);
        }
        xxhash_rust::xxh3::xxh3_128(&hashed).to_le_bytes()
    }

    /// A copy with a few settings or arrays changed.
    fn mutated(&self, random: &mut ChaCha8Rng) -> Self {
        let mut copy = self.clone();
        for _ in 0..random.random_range(1..4) {
            let array = copy.arrays.values_mut().choose(random).expect("a model has arrays");
            match random.random_range(0..8) {
                0..3 => mutate_settings(&mut copy.settings, random),
                3 => array.drop_last_rows(random),
                _ => array.overwrite_word(random),
            }
        }
        copy
    }
}

impl StoredArray {
    fn drop_last_rows(&mut self, random: &mut ChaCha8Rng) {
        let rows = self.shape[0];
        if rows == 0 {
            return;
        }
        let row_bytes = self.bytes.len() / rows;
        let kept = random.random_range(0..rows);
        self.bytes.truncate(kept * row_bytes);
        self.shape[0] = kept;
    }

    /// Overwrites four bytes, half of the time with what is likeliest to do harm in an array of this type.
    fn overwrite_word(&mut self, random: &mut ChaCha8Rng) {
        let (words, _) = self.bytes.as_chunks_mut::<4>();
        let Some(word) = words.iter_mut().choose(random) else {
            return;
        };
        let value: u32 = if random.random() {
            random.random()
        } else if self.dtype == Dtype::U32 {
            random.random_range(0..20)
        } else {
            // The last is also the upper half of a huge f64.
            pick(&[0, f32::MAX.to_bits(), f32::INFINITY.to_bits(), u32::MAX, 0x7fef_ffff], random)
        };
        *word = value.to_le_bytes();
    }
}

/// Walks down from `value` at random, and shortens a list on the way or replaces the leaf at the end.
fn mutate_settings(value: &mut Value, random: &mut ChaCha8Rng) {
    let child = match value {
        Value::Array(items) if !items.is_empty() && random.random_ratio(1, 10) => {
            items.pop();
            return;
        }
        Value::Array(items) => items.iter_mut().choose(random),
        Value::Object(entries) => entries.values_mut().choose(random),
        _ => None,
    };
    match child {
        Some(child) => mutate_settings(child, random),
        None => *value = other_setting(value, random),
    }
}

/// A number near `old`, an extreme one, or a value of another type.
fn other_setting(old: &Value, random: &mut ChaCha8Rng) -> Value {
    let old = old.as_u64().unwrap_or(3);
    let near = [old.wrapping_add(1), old.wrapping_sub(1), old.wrapping_mul(2)].map(Value::from);
    let extreme = [0, 1, 2, 999_999, 1 << 32, u64::MAX].map(Value::from);
    let words = ["relative", "resample", "transformer"].map(Value::from);
    let others = [json!(null), json!(true), json!(-1), json!(1e300)];
    let options = [&near[..], &extreme, &words, &others].concat();
    pick(&options, random)
}

/// Series of the model's length, with a shorter and a longer one if it takes each at its own length.
fn series_for(model: &Model) -> Vec<Array2<f32>> {
    let layout = model.layout();
    let mut lengths = vec![layout.length; 9];
    if model.recipe().lengths == Some(Lengths::Own) {
        lengths[0] = layout.length.div_ceil(2);
        lengths[1] = 2 * layout.length + 1;
    }
    let mut series = Vec::new();
    for (case, length) in lengths.into_iter().enumerate() {
        series.push(Array2::from_shape_fn((layout.channels, length), |(_, time)| (case * time % 5) as f32));
    }
    series
}

/// A classifier that loads from a mutation of `original` gives finite probabilities, or an error.
fn fuzz_classifier(original: &[u8]) {
    let file = ModelFile::from_bytes(original);
    fuzz(3_000, |random| {
        let bytes = if random.random_ratio(1, 5) {
            mutate_bytes(original, random)
        } else {
            file.mutated(random).to_bytes()
        };
        let Ok(model) = Model::from_bytes(&bytes) else {
            return Outcome::Refused;
        };
        let series = series_for(&model);
        let Ok(probabilities) = model.predict_proba(&series, &Context::new(1)) else {
            return Outcome::Refused;
        };
        // NaN and infinity are outside the range too.
        let in_range = probabilities.iter().all(|probability| (0.0..=1.0).contains(probability));
        assert!(in_range, "these are no probabilities: {probabilities}");
        Outcome::Accepted
    });
}

#[test]
fn format_1_files() {
    fuzz_classifier(include_bytes!("data/format1.safetensors"));
}

/// Every transform under a ridge head, and QUANT under trees too, fitted to series of unequal lengths.
#[test]
fn format_2_files() {
    let mut members: Vec<Member> = common::small_methods().into_iter().map(Member::from).collect();
    let ridge = Head::new(0..members.len());
    let trees = Head { learner: Learner::Trees(10), ..Head::new([members.len()]) };
    members.push(Quant::default().into());
    let heads = vec![ridge, trees];
    let recipe = Recipe { members, heads, lengths: Some(Lengths::Own), shrink: false, ..Recipe::default() };

    let mut random = common::generator(0);
    let mut series = Vec::new();
    let mut labels = Vec::new();
    for case in 0..18 {
        let class = case % 3;
        series.push(common::noise((2, 12 + case % 5), &mut random) + class as f64);
        labels.push(class as i64);
    }
    let model = recipe.fit(&series, &Targets::labels(labels), None, &Context::new(1)).unwrap();

    let bytes = model.to_bytes();
    let arrays = ModelFile::from_bytes(&bytes).arrays;
    assert!(arrays.keys().any(|name| name.ends_with("blend_sizes")), "the prototypes should be blends");
    fuzz_classifier(&bytes);
}
