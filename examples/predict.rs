//! Loads a classifier saved from Python or Rust, and prints each case's label and scores.
//!
//! `cargo run --release --example predict -- MODEL DATA`

use std::process::ExitCode;

use sprocket_ts::{Context, Model, TableFormat, read};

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
        return Err("usage: predict MODEL DATA".into());
    };
    let model = Model::load(model_path)?;
    let data = read(data_path, TableFormat::default())?;
    let context = Context::default();
    let labels = model.predict(&data, &context)?;
    let scores = model.scores(&data, &context)?;
    for (label, row) in labels.iter().zip(scores.rows()) {
        let fields: Vec<String> = row.iter().map(f64::to_string).collect();
        println!("{label},{}", fields.join(","));
    }
    Ok(())
}
