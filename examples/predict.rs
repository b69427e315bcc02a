//! Loads a classifier saved from Python or Rust, and prints each case's label and scores.
//!
//! `cargo run --release --example predict -- MODEL DATA`

use std::process::ExitCode;

use sprocket_ts::{Context, Model, TableFormat, read};

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, data] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: predict MODEL DATA".into());
    };
    let (model, data, context) =
        (Model::load(model)?, read(data, TableFormat::default())?, Context::default());
    let (labels, scores) = (model.predict(&data, &context)?, model.scores(&data, &context)?);
    for (label, scores) in labels.iter().zip(scores.rows()) {
        let scores: Vec<_> = scores.iter().map(f64::to_string).collect();
        println!("{label},{}", scores.join(","));
    }
    Ok(())
}
