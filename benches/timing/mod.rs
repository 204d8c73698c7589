//! Times two workloads in alternating rounds, so that a drift in the adapter's speed affects both.

use std::time::Instant;

use teem::{Gpu, Simulation};

const ROUNDS: usize = 7;

/// The first command-line argument that is not one of cargo's flags.
pub fn get_filter() -> Option<String> {
    std::env::args().skip(1).find(|argument| !argument.starts_with('-'))
}

pub fn print_adapter(gpu: &Gpu) {
    let info = gpu.get_info();
    println!("{} ({}); ms a step, median of {ROUNDS} alternating rounds\n", info.name, info.driver_info);
}

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.get_info().device_type == wgpu::DeviceType::Cpu
}

pub fn create_stepper(simulation: &mut Simulation) -> impl FnMut(u64) {
    |steps| drop(simulation.step(steps).expect("Teem steps"))
}

/// The milliseconds that `work` takes for each of `steps` steps.
pub fn measure_milliseconds(steps: u64, mut work: impl FnMut(u64)) -> f64 {
    let start_time = Instant::now();
    work(steps);
    1e3 * start_time.elapsed().as_secs_f64() / steps as f64
}

/// Times `first` and `second` alternately. Formats their medians, the median ratio and its range.
pub fn time_alternately(gpu: &Gpu, steps: u64, mut first: impl FnMut(u64), mut second: impl FnMut(u64)) -> String {
    // A GPU needs many steps to amortize one synchronization.
    let steps = steps * if is_software(gpu) { 1 } else { 4 };
    let times: Vec<_> = (0..ROUNDS)
        .map(|_| [measure_milliseconds(steps, &mut first), measure_milliseconds(steps, &mut second)])
        .collect();
    let [first, second] = [0, 1].map(|side| sort_values(times.iter().map(|round| round[side]).collect())[ROUNDS / 2]);
    let ratios = sort_values(times.iter().map(|[first, second]| first / second).collect());
    format!(
        "{first:10.3} {second:10.3} {:7.2} {:>13}",
        ratios[ROUNDS / 2],
        format!("{:.2} to {:.2}", ratios[0], ratios[ROUNDS - 1])
    )
}

fn sort_values(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}
