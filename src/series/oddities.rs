//! Warnings about training values that were not taken as they came.

use crate::error::Message;

/// The most cases that get a warning of their own.
const NAMED_CASES: usize = 5;

/// What was done with a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    TakenAsGap,
    Clipped,
    /// Z-normalising its series keeps it from harming the others.
    Kept,
}

/// The oddest value of a case.
#[derive(Clone, Copy)]
pub(crate) struct Oddity {
    pub case: usize,
    pub(super) channel: usize,
    pub(super) value: f64,
    pub(super) treatment: Treatment,
}

/// Warnings that name the cases with the largest of these values.
pub(crate) fn warnings_about(mut oddities: Vec<Oddity>) -> Vec<Message> {
    oddities.sort_by_key(|oddity| oddity.case);
    oddities.dedup_by_key(|oddity| oddity.case);
    oddities.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
    let mut warnings = Vec::new();
    for &Oddity { case, channel, value, treatment } in oddities.iter().take(NAMED_CASES) {
        let outcome = match treatment {
            Treatment::TakenAsGap => "so it is taken for a fill value, and read as a gap",
            Treatment::Clipped => "so it is clipped; if it is a fill value, mark it as a gap with NaN",
            Treatment::Kept => {
                "so that case teaches little; if it is a fill value, mark it as a gap with NaN"
            }
        };
        let value = shown(value);
        let problem = format!("has the value {value}, far beyond what other cases reach, {outcome}");
        warnings.push(Message::new(problem).case(case).channel(channel));
    }
    if oddities.len() > NAMED_CASES {
        let others = oddities.len() - NAMED_CASES;
        warnings.push(Message::new(format!("at least {others} more of the cases have such values")));
    }
    warnings
}

/// A value with no more digits than f32 has.
fn shown(value: f64) -> String {
    if (1e-3..1e7).contains(&value.abs()) { (value as f32).to_string() } else { format!("{value:.3e}") }
}
