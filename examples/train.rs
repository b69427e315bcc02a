//! Trains the default ensemble on a data file and saves it, for Rust or Python to load.
//!
//! `cargo run --release --example train -- TRAIN MODEL`

use std::process::ExitCode;

use sprocket_ts::{Context, Recipe, Source, TableFormat, read};

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [data_path, model_path] = arguments.as_slice() else {
        return Err("usage: train TRAIN MODEL".into());
    };
    let data = read(data_path, TableFormat::default())?;
    let targets = data.targets.as_ref().ok_or("the file has no labels")?;
    let model = Recipe::default().fit(&data, targets, None, &Context::default())?;
    model.save(model_path)?;
    println!("saved {model_path}: {} cases, {} classes", data.cases(), model.classes().len());
    Ok(())
}
