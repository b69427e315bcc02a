//! Models from the crate alone.

mod common;

use common::{generator, noise};
use sprocket_ts::ndarray::{Array2, Axis};
use sprocket_ts::*;

/// Noisy waves of three speeds, and of unequal lengths.
fn waves(cases: usize, seed: u64) -> (Vec<Array2<f64>>, Vec<Label>) {
    let mut random = generator(seed);
    let wave = |case: usize| {
        let (shape, speed) = ((2, 40 + case % 7), [0.2, 0.5, 1.1][case % 3]);
        Array2::from_shape_fn(shape, |(_, time)| (speed * time as f64 + case as f64).sin())
            + noise(shape, &mut random) / 8.0
    };
    (
        (0..cases).map(wave).collect(),
        (0..cases).map(|case| ["slow", "medium", "fast"][case % 3].into()).collect(),
    )
}

#[test]
fn the_default_ensemble_learns_and_survives_a_file() {
    let ((train, labels), (test, truth), context) = (waves(30, 0), waves(20, 1), Context::default());
    let mut model = Recipe::default().fit(&train, &Targets::labels(labels), None, &context).unwrap();
    assert_eq!(model.predict(&test, &context).unwrap(), truth);

    let folder = tempfile::tempdir().unwrap();
    model.metadata.channel_names = Some(vec!["x".into(), "y".into()]);
    model.save(folder.path().join("model")).unwrap();
    let copy = Model::load(folder.path().join("model")).unwrap();
    assert_eq!(
        copy.predict_proba(&test, &context).unwrap(),
        model.predict_proba(&test, &Context::new(1)).unwrap()
    );
    assert_eq!((copy.recipe(), &copy.metadata), (model.recipe(), &model.metadata));
    assert!(Transformer::load(folder.path().join("model")).is_err());
}

#[test]
fn a_regressor_learns_several_targets() {
    let (series, context) = (noise((200, 12), &mut generator(0)), Context::default());
    let values = series.select(Axis(1), &[2, 7]);
    let model = Recipe::new(Sprocket::default())
        .fit(&series, &Targets::values(values.view()), None, &context)
        .unwrap();
    let fresh = noise((50, 12), &mut generator(1));
    let errors = model.scores(&fresh, &context).unwrap() - fresh.select(Axis(1), &[2, 7]);
    assert!(errors.pow2().mean().unwrap() < 0.1);
    assert!(model.predict(&fresh, &context).is_err());
}

#[test]
fn mistakes_are_errors() {
    let ((train, labels), context) = (waves(9, 0), Context::default());
    let fit = |recipe: Recipe, labels: &[Label], weights: Option<&[f64]>| {
        recipe.fit(&train, &Targets::labels(labels.to_vec()), weights, &context).err().unwrap().to_string()
    };
    let plain = || Recipe::new(Hydra::default());
    assert!(fit(plain(), &labels[..8], None).contains("9 cases but 8 targets"));
    assert!(fit(plain(), &vec![Label::Int(1); 9], None).contains("one class"));
    assert!(fit(plain(), &vec![Label::Float(f64::NAN); 9], None).contains("NaN"));
    assert!(fit(plain(), &labels, Some(&[-1.0; 9])).contains("negative"));
    assert!(fit(Recipe { members: vec![], ..plain() }, &labels, None).contains("members"));
    assert!(fit(Recipe { alphas: vec![0.0], ..plain() }, &labels, None).contains("alphas"));
    assert!(fit(Recipe { max_memory: 1e3, ..plain() }, &labels, None).contains("max_memory"));
    assert!(
        fit(Recipe::new(Rocket { n_kernels: usize::MAX, ..Rocket::default() }), &labels, None)
            .contains("n_kernels")
    );
}

/// The file was saved from Python, with the scores that Python gave. Never write either again.
#[test]
fn a_format_1_file_opens_and_scores_as_it_did() {
    let model = Model::from_bytes(include_bytes!("data/format1.safetensors")).unwrap();
    let data = parse(include_bytes!("data/format1.ts"), TableFormat::default()).unwrap();
    let expected: Vec<Vec<f64>> = serde_json::from_str(include_str!("data/format1.json")).unwrap();
    let scores = model.scores(&data, &Context::default()).unwrap();
    assert_eq!(scores.len(), expected.concat().len());
    assert!(scores.iter().zip(expected.concat()).all(|(found, expected)| (found - expected).abs() < 1e-4));
    assert_eq!(model.classes(), ["a".into(), "b".into(), "c".into()]);
}
