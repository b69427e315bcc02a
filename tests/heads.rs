//! Several heads under a vote, and cases left out by group.

mod common;

use common::{generator, noise};
use rand::RngExt;
use sprocket_ts::ndarray::{Array2, ArrayView2, Axis};
use sprocket_ts::*;

/// Noisy waves whose speed is their class.
fn waves(cases: usize, classes: usize, seed: u64) -> (Array2<f64>, Vec<u32>) {
    let wave =
        |(case, time): (usize, usize)| ([0.3, 0.5, 0.9][case % classes] * time as f64 + case as f64).sin();
    let series = Array2::from_shape_fn((cases, 24), wave) + noise((cases, 24), &mut generator(seed)) / 2.0;
    (series, (0..cases).map(|case| (case % classes) as u32).collect())
}

fn members() -> Vec<Member> {
    let seeded = |member: Member| Member { seed: Some(1), ..member };
    vec![
        seeded(Hydra { n_groups: 4 }.into()),
        seeded(Rocket { n_kernels: 30, ..Rocket::default() }.into()),
        seeded(MiniRocket { n_kernels: 84 }.into()),
    ]
}

/// The first head reads its members out of order, and the two heads prepare their series differently.
fn two_heads() -> Recipe {
    let heads = vec![Head { prior: 2.0, ..Head::new([2, 0]) }, Head::new([1])];
    Recipe { members: members(), heads, ..Recipe::default() }
}

/// The models that are each of those heads alone.
fn each_head(series: &Array2<f64>, targets: &Targets) -> Vec<Model> {
    let alone = |head: &Head| {
        let members = head.members.iter().map(|&member| members()[member].clone()).collect();
        Recipe { members, ..Recipe::default() }.fit(series, targets, None, &Context::default()).unwrap()
    };
    two_heads().heads.iter().map(alone).collect()
}

/// The cases that none of `models` doubts, and whose scores therefore do not shrink.
fn ordinary_cases(models: &[&Model], series: &Array2<f64>) -> Vec<usize> {
    let mut cases: Vec<_> = (0..series.nrows()).collect();
    for model in models {
        let novelty = model.novelty(series, &Context::default()).unwrap();
        cases.retain(|&case| novelty[case] < 0.9);
    }
    cases
}

fn largest_difference(a: ArrayView2<f64>, b: ArrayView2<f64>) -> f64 {
    assert_eq!(a.dim(), b.dim());
    (&a - &b).fold(0.0, |largest, difference| difference.abs().max(largest))
}

#[test]
fn two_heads_vote_with_their_own_probabilities_and_survive_a_file() {
    let context = Context::default();
    // The largest set is streamed.
    for (cases, classes) in [(60, 2), (60, 3), (9000, 3)] {
        let (series, labels) = waves(cases, classes, 0);
        let targets = Targets::labels(labels);
        let model = two_heads().fit(&series, &targets, None, &context).unwrap();
        let (new, truth) = waves(90, classes, 1);

        let weights = model.vote_weights();
        assert!(
            weights.iter().all(|&weight| weight > 0.0) && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-12
        );
        let heads = each_head(&series, &targets);
        let mut mean = Array2::zeros((90, classes));
        for (head, &weight) in heads.iter().zip(weights) {
            mean.scaled_add(weight, &head.predict_proba(&new, &context).unwrap());
        }
        let mut expected = mean.mapv(f64::ln);
        if classes == 2 {
            expected = ((&expected.column(1) - &expected.column(0)) / 2.0).insert_axis(Axis(1));
        }
        let scores = model.scores(&new, &context).unwrap();
        let ordinary = ordinary_cases(&[&model, &heads[0], &heads[1]], &new);
        assert!(ordinary.len() >= 45, "{} of 90", ordinary.len());
        let scores = scores.select(Axis(0), &ordinary);
        let expected = expected.select(Axis(0), &ordinary);
        assert!(largest_difference(scores.view(), expected.view()) < 1e-9);

        let predicted = model.predict(&new, &context).unwrap();
        let right = predicted.iter().zip(truth).filter(|&(found, truth)| *found == truth.into()).count();
        assert!(right >= 75, "{right} of 90");

        let folder = tempfile::tempdir().unwrap();
        model.save(folder.path().join("model")).unwrap();
        let copy = Model::load(folder.path().join("model")).unwrap();
        assert_eq!(copy.predict_proba(&new, &context).unwrap(), model.predict_proba(&new, &context).unwrap());
        assert_eq!(copy.recipe(), &two_heads());
        assert_eq!(copy.vote_weights(), weights);
    }
}

#[test]
fn a_regressors_heads_are_averaged_and_the_better_one_has_more_say() {
    let context = Context::default();
    let (series, labels) = waves(200, 3, 0);
    // ROCKET z-normalises each series, so it cannot see how loud one is.
    let loudness = Array2::from_shape_fn((200, 1), |(case, _)| 1.0 + f64::from(labels[case / 3]));
    let series = series * &loudness;
    let targets = Targets::values(loudness.view());
    let model = two_heads().fit(&series, &targets, None, &context).unwrap();
    let copy = Model::from_bytes(&model.to_bytes()).unwrap();

    let mut mean = Array2::zeros((200, 1));
    for (head, &weight) in each_head(&series, &targets).iter().zip(model.vote_weights()) {
        mean.scaled_add(weight, &head.scores(&series, &context).unwrap());
    }
    assert!(largest_difference(copy.scores(&series, &context).unwrap().view(), mean.view()) < 1e-12);
    assert!(model.vote_weights()[0] > 0.99);
}

#[test]
fn a_head_that_knows_nothing_loses_its_say() {
    let (series, _) = waves(300, 1, 0);
    let loudness = Array2::from_shape_fn((300, 1), |(case, _)| [1.0, 3.0][case % 2]);
    let targets = Targets::labels((0..300).map(|case| case % 2));
    let model = two_heads().fit(&(series * loudness), &targets, None, &Context::default()).unwrap();
    assert!(model.vote_weights()[1] < 0.05, "{:?}", model.vote_weights());
}

#[test]
fn each_member_must_have_one_head() {
    for heads in [vec![Head::new([0, 1])], vec![Head::new([0, 1, 2]), Head::new([2])], vec![Head::new(0..4)]]
    {
        let error = Recipe { heads, ..two_heads() }.check().unwrap_err();
        assert_eq!(error.message().unwrap().parameter.as_deref(), Some("heads"));
    }
}

/// Windows of 30 recordings, each of its own pitch, in a random order. Also each window's recording.
fn windows(cases: usize, seed: u64) -> (Array2<f64>, Vec<usize>) {
    let mut random = generator(seed);
    let pitches: Vec<f64> = (0..30).map(|_| random.random_range(0.2..2.8)).collect();
    let recordings: Vec<usize> = (0..cases).map(|_| random.random_range(0..30)).collect();
    let wave = |(case, time): (usize, usize)| (pitches[recordings[case]] * time as f64 + case as f64).sin();
    (Array2::from_shape_fn((cases, 32), wave) + noise((cases, 32), &mut random) / 20.0, recordings)
}

#[test]
fn groups_keep_a_model_unsure_of_labels_that_only_name_the_recording() {
    let context = Context::default();
    let (new, _) = windows(600, 9);
    // The larger set is streamed.
    for cases in [600, 9000] {
        let (series, recordings) = windows(cases, 0);
        let targets = Targets::labels(recordings.iter().map(|recording| recording % 2 == 0));
        let recipe = Recipe::new(MiniRocket { n_kernels: 420 });
        let model = recipe.fit(&series, &targets.with_groups(&recordings), None, &context).unwrap();
        let probabilities = model.predict_proba(&new, &context).unwrap();
        let confidence = probabilities.map_axis(Axis(1), |row| row[0].max(row[1])).mean().unwrap();
        assert!(confidence < 0.65, "{cases} cases: {confidence}");
    }
}
