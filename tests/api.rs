//! The crate as other programs see it.

use std::fmt::Debug;
use std::io::ErrorKind;

use sprocket_ts::error::Remedy;
use sprocket_ts::ndarray::{Array2, Array3};
use sprocket_ts::*;

fn is_debug_and_send<T: Debug + Send>() {}

fn is_shareable<T: Debug + Send + Sync>() {}

/// This is checked by compiling.
const _: [fn(); 11] = [
    is_debug_and_send::<Context>,
    is_shareable::<Dataset>,
    is_shareable::<Error>,
    is_shareable::<Model>,
    is_shareable::<Recipe>,
    is_shareable::<Targets>,
    is_shareable::<Transformer>,
    is_shareable::<distributed::Accumulator>,
    is_shareable::<distributed::Plan>,
    is_shareable::<distributed::Training>,
    is_shareable::<ridge::Fit>,
];

fn ramps(cases: usize) -> Array2<f64> {
    Array2::from_shape_fn((cases, 12), |(case, time)| ((case + 1) * time % 17 + case) as f64)
}

fn fit(source: &dyn Source, weights: Option<&[f64]>) -> Result<Model> {
    let targets = Targets::labels((0..source.cases()).map(|case| case % 2 == 0));
    Recipe::new(Hydra { n_groups: 2 }).fit(source, &targets, weights, &Context::default())
}

/// Series whose last case cannot be read.
struct Unplugged(Array2<f64>);

impl Source for Unplugged {
    fn cases(&self) -> usize {
        self.0.cases()
    }

    fn extent(&self, case: usize) -> (usize, usize) {
        self.0.extent(case)
    }

    fn read(&self, case: usize, channel: usize, start: usize, out: &mut [f64]) -> Result<()> {
        if case + 1 == self.cases() {
            return Err(std::io::Error::from(ErrorKind::NotConnected).into());
        }
        self.0.read(case, channel, start, out)
    }
}

#[test]
fn a_sources_failure_is_returned() {
    let source = Unplugged(ramps(8));
    let context = Context::default();
    let errors = [
        fit(&source, None).unwrap_err(),
        fit(&ramps(8), None).unwrap().predict(&source, &context).unwrap_err(),
        Transformer::fit(Quant::default(), &source, None, None, &context).unwrap_err(),
    ];
    for error in errors {
        assert!(matches!(error, Error::Io(cause) if cause.kind() == ErrorKind::NotConnected));
    }
}

#[test]
fn errors_have_their_place_as_fields() {
    let model = fit(&ramps(8), None).unwrap();
    let context = Context::default();

    let mut series = ramps(3000);
    series[(2999, 4)] = f64::INFINITY;
    let error = model.scores(&series, &context).unwrap_err();
    let message = error.message().unwrap();
    assert_eq!((message.case, message.channel), (Some(2999), Some(0)));

    let error = model.scores(&Array3::<f64>::zeros((2, 12, 1)), &context).unwrap_err();
    assert_eq!(error.message().unwrap().remedy, Some(Remedy::Transpose));

    let error = fit(&ramps(3), Some(&[1.0, -1.0, 1.0])).unwrap_err();
    assert_eq!(error.message().unwrap().parameter.as_deref(), Some("weights"));
    assert!(error.to_string().starts_with("case 1 of weights is -1"));

    let error = parse(b"@data\n1,2\n1,x\n", TableFormat::default()).unwrap_err();
    assert!(matches!(error, Error::Parse { line: 3, .. }));
}

#[test]
fn a_case_keeps_its_number_when_earlier_ones_are_dropped() {
    let mut series = ramps(6);
    series[(4, 0)] = f64::MAX;
    series[(4, 1)] = f64::MIN;
    let targets = Targets::labels((0..6).map(|case| case % 2));
    let weights = [0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let error = Recipe::new(Rocket::default()).fit(&series, &targets, Some(&weights), &Context::default());
    assert_eq!(error.unwrap_err().message().unwrap().case, Some(4));
}
