//! Loads a windowed classifier saved from Python or Rust, and runs it on the first recording of a file: as a live
//! stream, and then as a timeline.
//!
//! `cargo run --release --example stream -- MODEL DATA`

use std::process::ExitCode;

use sprocket_ts::ndarray::Axis;
use sprocket_ts::{Context, TableFormat, WindowedModel, read};

/// The steps that arrive at a time.
const CHUNK: usize = 25;

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model_path, data_path] = arguments.as_slice() else {
        return Err("usage: stream MODEL DATA".into());
    };
    let model = WindowedModel::load(model_path)?;
    let data = read(data_path, TableFormat::default())?;
    let context = Context::default();

    let mut stream = model.stream();
    for chunk in data.case(0).axis_chunks_iter(Axis(1), CHUNK) {
        let probabilities = stream.push(&vec![chunk], &context)?;
        for window in probabilities.rows() {
            let fields: Vec<String> = window.iter().map(f64::to_string).collect();
            println!("window,{}", fields.join(","));
        }
    }
    for segment in model.timeline(&data, 0, &context)? {
        let steps = segment.steps;
        println!("segment,{},{},{},{}", steps.start, steps.end, segment.label, segment.confidence);
    }
    Ok(())
}
