//! Times each default of `Tuning` against its alternatives on this adapter, and checks that their hashes are equal.
//!
//! `cargo bench --bench tuning -- TEXT` runs the rows whose member or workload contains TEXT. A ratio above 1 means
//! that the alternative is faster.

mod choices;
#[path = "../timing/mod.rs"]
mod timing;

use std::process::ExitCode;

use choices::{Alternative, list_alternatives};
use teem::runtime::Compiled;
use teem::{Gpu, Result, Shaders, Simulation};
use timing::{create_stepper, get_filter, is_software, measure_milliseconds, print_adapter, time_alternately};

const WARM_UP_STEPS: u64 = 4;
const MIN_ROUND_MILLISECONDS: f64 = 40.0;

fn main() -> Result<ExitCode> {
    let (gpu, filter) = (Gpu::new(None)?, get_filter().unwrap_or_default());
    let mut alternatives = list_alternatives(Compiled::get_default_tuning(&gpu));
    alternatives.retain(|it| it.member.contains(&filter) || it.workload.name.contains(&filter));
    if alternatives.is_empty() {
        println!("no member of `Tuning` and no workload contains `{filter}`");
        return Ok(ExitCode::SUCCESS);
    }
    print_adapter(&gpu);
    println!(
        "{:24} {:12} {:>14} {:>14} {:>10} {:>10} {:>7} {:>13}  hashes",
        "member", "workload", "default", "alternative", "default", "altern.", "ratio", "its range"
    );
    let mut are_all_equal = true;
    for alternative in &alternatives {
        are_all_equal &= compare_with_default(&gpu, alternative)?;
    }
    Ok(if are_all_equal { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints one row, and returns whether both tunings ended in the same state.
fn compare_with_default(gpu: &Gpu, alternative: &Alternative) -> Result<bool> {
    let Alternative { member, values: [default_value, value], tuning, workload } = alternative;
    let setup = workload.create_setup(if is_software(gpu) { 1 } else { 2 })?;
    let mut default = Simulation::new(gpu, &setup)?;
    let compiled = Compiled::with_tuning(gpu, &setup, &Shaders::Embedded, *tuning)?;
    let mut tuned = Simulation::from_compiled(gpu, setup, compiled, None)?;

    // The first steps of a world also measure its kernels.
    default.step(WARM_UP_STEPS)?;
    let step_milliseconds = measure_milliseconds(WARM_UP_STEPS, create_stepper(&mut default));
    tuned.step(2 * WARM_UP_STEPS)?;
    let steps = ((MIN_ROUND_MILLISECONDS / step_milliseconds).ceil() as u64).next_multiple_of(workload.period);
    let times = time_alternately(gpu, steps, create_stepper(&mut default), create_stepper(&mut tuned));

    let is_equal = default.hash()? == tuned.hash()?;
    let verdict = if is_equal { "equal" } else { "DIFFERENT" };
    println!("{member:24} {:12} {default_value:>14} {value:>14} {times}  {verdict}", workload.name);
    Ok(is_equal)
}
