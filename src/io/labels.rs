//! What a file's labels stand for, and whether a column can be labels at all.

use std::collections::{HashMap, HashSet};

/// The class that a label stands for: its own spelling, unless it is a whole number. So `01` and
/// `1.0000000e+00` are both the class `1`, while `1.50` stays as it is.
pub(super) fn class_of(label: &str) -> String {
    /// Whole numbers beyond 2^53 would be merged with their neighbours.
    const EXACT_BELOW: f64 = 9e15;
    let label = label.trim();
    match label.parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && value.abs() < EXACT_BELOW => (value as i64).to_string(),
        _ => label.into(),
    }
}

/// The name of each label's class. A code such as `007` keeps its zeros, unless that number is also spelt
/// another way.
pub(crate) fn class_names(labels: &[String]) -> Vec<String> {
    let mut spellings: HashMap<String, HashSet<&str>> = HashMap::new();
    for label in labels {
        spellings.entry(class_of(label)).or_default().insert(label.trim());
    }
    let mut names = Vec::with_capacity(labels.len());
    for label in labels {
        let label = label.trim();
        let class = class_of(label);
        let is_code = label.bytes().all(|byte| byte.is_ascii_digit());
        names.push(if is_code && spellings[&class].len() == 1 { label.into() } else { class });
    }
    names
}

/// Whether a table's `column` looks like classes: it holds whole numbers that repeat, and is unlike the `step`
/// in the middle of the series, which has fractions or far more values.
pub(crate) fn looks_like_classes(column: &[f64], step: &[f64]) -> bool {
    if !column.iter().all(|value| value.fract() == 0.0) {
        return false;
    }
    let classes = count_distinct(column);
    if classes < 2 || classes == column.len() {
        return false;
    }
    let has_fractions = step.iter().any(|value| value.fract().abs() > 0.0);
    has_fractions || 2 * count_distinct(step) >= 3 * classes
}

/// Whether `name` is what people call a column of labels or targets.
pub(crate) fn names_a_target(name: &str) -> bool {
    const NAMES: [&str; 7] = ["target", "class", "label", "y", "classattribute", "classval", "response"];
    NAMES.contains(&name.trim().to_lowercase().as_str())
}

/// Whether `name` is what people call a column that only identifies the cases, such as `ID` or `bag_id`.
pub(crate) fn names_an_id(name: &str) -> bool {
    const LAST_WORDS: [&str; 10] =
        ["id", "idx", "index", "no", "number", "row", "instance", "name", "file", "filename"];
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name);
    name.ends_with("ID") || name.ends_with("Id") || LAST_WORDS.contains(&last_word.to_lowercase().as_str())
}

pub(super) fn count_distinct(values: &[f64]) -> usize {
    let present = values.iter().filter(|value| !value.is_nan());
    // Adding 0 turns -0 into 0.
    present.map(|value| (value + 0.0).to_bits()).collect::<HashSet<_>>().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_are_respelt_and_codes_only_to_merge_them() {
        let labels = ["1.0000000e+00", "01", "007", "1.50", "Up"].map(String::from);
        assert_eq!(class_names(&labels), ["1", "1", "007", "1.50", "Up"]);
    }

    #[test]
    fn classes_are_whole_repeat_and_stand_out() {
        let fractions = [0.5, 0.5, f64::NAN, 0.5];
        assert!(looks_like_classes(&[1.0, 2.0, 1.0, 2.0], &fractions));
        assert!(looks_like_classes(&[1.0, 2.0, 1.0, 2.0], &[7.0, 8.0, 9.0, 9.0]));
        assert!(!looks_like_classes(&[1.0, 2.0, 1.0, 2.0], &[7.0, 8.0, 8.0, f64::NAN]));
        for column in [[1.0, 2.0, 3.0, 4.0], [1.0; 4], [1.0, 2.5, 1.0, 2.5], [1.0, 2.0, 1.0, f64::NAN]] {
            assert!(!looks_like_classes(&column, &fractions), "{column:?}");
        }
    }
}
