//! Saving and loading forests, whole or forged.

use ndarray::array;

use super::{Problem, every_kind, scores};
use crate::Context;
use crate::arrays::{Arrays, Stored};
use crate::forest::{Forest, working_memory};

fn saved(forest: &Forest) -> Arrays<'static> {
    let mut arrays = Arrays::default();
    forest.save(&mut arrays);
    arrays
}

fn replace<T: Stored>(arrays: &mut Arrays, name: &str, values: &[T]) {
    arrays.put(name, &[values.len()], values);
}

#[test]
fn a_saved_forest_loads_the_same_and_is_small() {
    let mut problems = every_kind(100, 25);
    problems.push(Problem::noise(1, 25, 2));
    for problem in problems {
        let problem = Problem { fewest_cases: 3, ..problem };
        let forest = problem.grow(12);
        let arrays = saved(&forest);
        assert_eq!(Forest::load(&arrays, 25, problem.classes).unwrap(), forest);
        let bytes: usize = arrays.by_name.values().map(|array| array.bytes.len()).sum();
        assert!(bytes < 20 * 100 * 12);
        assert!(2.0 * (bytes as f64) < working_memory(100, 25, forest.scores(), 12));
    }
}

#[test]
fn forged_arrays_are_refused_or_harmless() {
    for problem in every_kind(8, 3) {
        let forest = problem.grow(2);
        let mut refused = 0;
        for (name, array) in saved(&forest).by_name {
            for start in (0..array.bytes.len()).step_by(4) {
                for forged in [0_u32, 1, 2, 3, 9, 40, 0x7fe0_0000, 1 << 31, u32::MAX] {
                    let mut arrays = saved(&forest);
                    let bytes = arrays.by_name.get_mut(&name).unwrap().bytes.to_mut();
                    bytes[start..start + 4].copy_from_slice(&forged.to_le_bytes());
                    let Ok(loaded) = Forest::load(&arrays, 3, problem.classes) else {
                        refused += 1;
                        continue;
                    };
                    let limit = if problem.classes > 0 { 1.0 } else { f64::MAX };
                    let found =
                        loaded.left_out(problem.features.view(), &problem.folds, &Context::new(1)).unwrap();
                    assert!(found.iter().all(|score| score.abs() <= limit));
                }
            }
            let mut arrays = saved(&forest);
            arrays.by_name.remove(&name);
            let is_optional = name == "class_weights";
            assert_eq!(Forest::load(&arrays, 3, problem.classes).is_ok(), is_optional, "without {name}");
        }
        assert!(refused > 0);
    }
}

#[test]
fn a_listing_must_be_of_whole_trees() {
    let mut arrays = saved(&Problem::noise(1, 1, 2).grow(1));
    replace(&mut arrays, "thresholds", &[0.5_f32]);
    replace(&mut arrays, "nodes", &[0_u32, 1, 2]);
    assert!(Forest::load(&arrays, 1, 2).is_ok());
    for nodes in [&[][..], &[0_u32], &[0, 1], &[0, 1, 2, 1], &[0, 1, 3]] {
        replace(&mut arrays, "nodes", nodes);
        assert!(Forest::load(&arrays, 1, 2).is_err(), "{nodes:?}");
    }
}

#[test]
fn a_very_deep_tree_is_saved_and_loaded() {
    let depth = 200_000;
    let mut arrays = saved(&Problem::noise(1, 1, 2).grow(1));
    replace(&mut arrays, "nodes", &[vec![0_u32; depth], vec![2], vec![1; depth]].concat());
    replace(&mut arrays, "thresholds", &vec![0.5_f32; depth]);
    let deep = Forest::load(&saved(&Forest::load(&arrays, 1, 2).unwrap()), 1, 2).unwrap();
    assert_eq!(scores(&deep, &array![[0.5], [0.6]]), array![[1.0], [-1.0]]);
}
