//! Trains the default ensemble on a data file and saves it, for Rust or Python to load.
//!
//! `cargo run --release --example train -- TRAIN MODEL`

use std::process::ExitCode;

use sprocket_ts::{Context, Recipe, Source, TableFormat, read};

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let [_, train, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: train TRAIN MODEL".into());
    };
    let data = read(train, TableFormat::default())?;
    let targets = data.targets.as_ref().ok_or("the file has no labels")?;
    let model = Recipe::default().fit(&data, targets, None, &Context::default())?;
    model.save(output)?;
    println!("saved {output}: {} cases, {} classes", data.cases(), model.classes().len());
    Ok(())
}
