//! Times Teem and a baseline implementation alternately, on one adapter and from one state, and prints the ratio.
//!
//! `cargo bench -- TEXT` runs the cases whose names contain TEXT, or with `TEXT$`, end in it. `huge` is run only by name.

mod baseline;
#[path = "../timing/mod.rs"]
mod timing;

use baseline::Baseline;
use teem::{Gpu, Model, Result, Setup, Simulation};
use timing::{create_stepper, get_filter, print_adapter, time_alternately};

/// Whole sort periods.
const SLIME_STEPS: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
enum BaselineKind {
    Textbook,
    /// Holds the species count.
    Sorted(u32),
    Boids,
}

/// The name, baseline, agent count, world size and warm-up step count.
type Case = (&'static str, BaselineKind, u32, [u32; 2], u64);

const CASES: [Case; 15] = [
    ("textbook 250k", BaselineKind::Textbook, 250_000, [960, 540], 32),
    ("textbook 1M", BaselineKind::Textbook, 1_000_000, [1920, 1080], 32),
    ("textbook 1M grown", BaselineKind::Textbook, 1_000_000, [1920, 1080], 2016),
    ("textbook 3M", BaselineKind::Textbook, 3_000_000, [3000, 2000], 32),
    ("textbook 8M", BaselineKind::Textbook, 8_000_000, [4096, 4096], 32),
    ("textbook 8M grown", BaselineKind::Textbook, 8_000_000, [4096, 4096], 2016),
    ("textbook huge", BaselineKind::Textbook, 100_000_000, [8192, 8192], 32),
    ("sorted 250k", BaselineKind::Sorted(1), 250_000, [960, 540], 32),
    ("sorted 2M", BaselineKind::Sorted(1), 2_000_000, [2048, 2048], 32),
    ("sorted 250k, four", BaselineKind::Sorted(4), 250_000, [960, 540], 32),
    ("sorted 2M, four", BaselineKind::Sorted(4), 2_000_000, [2048, 2048], 32),
    ("boids 10k", BaselineKind::Boids, 10_000, [140, 140], 4),
    ("boids 80k", BaselineKind::Boids, 80_000, [400, 400], 4),
    ("boids 1M", BaselineKind::Boids, 1_000_000, [1415, 1415], 4),
    ("boids huge", BaselineKind::Boids, 16_000_000, [5655, 5655], 4),
];

fn main() -> Result<()> {
    let filter = get_filter();
    let gpu = Gpu::new(None)?;
    print_adapter(&gpu);
    println!("{:18} {:>10} {:>10} {:>7} {:>13}  agreement", "case", "baseline", "Teem", "ratio", "its range");
    let is_selected = |(name, ..): &&Case| match filter.as_deref() {
        Some(filter) => filter.strip_suffix('$').map_or(name.contains(filter), |end| name.ends_with(end)),
        None => !name.contains("huge"),
    };
    CASES.iter().filter(is_selected).try_for_each(|case| compare_with_baseline(&gpu, case))?;
    let matches_filter = |name: &str| filter.as_ref().is_none_or(|filter| name.contains(filter));
    matches_filter("extras").then(|| compare_slime_options(&gpu)).transpose()?;
    matches_filter("animals").then(|| compare_ecosystem_with_boids(&gpu)).transpose().map(drop)
}

/// Measures the cost of the default slime's rule over the plain one, and of sampling the metrics at every step.
fn compare_slime_options(gpu: &Gpu) -> Result<()> {
    let create_slime = |preset: &str, sample_every: u64| -> Result<Simulation> {
        let mut simulation = Simulation::new(gpu, Setup::new(Model::load("slime")?).set_preset(preset)?)?;
        simulation.set_sample_interval(sample_every);
        simulation.step(128).map(|_| simulation)
    };
    println!("\n{:18} {:>10} {:>10} {:>7} {:>13}", "slime 1M", "with", "without", "ratio", "its range");
    for (name, mut with, mut without) in [
        ("default's rule", create_slime("default", 0)?, create_slime("plain", 0)?),
        ("metrics", create_slime("default", 1)?, create_slime("default", 0)?),
    ] {
        println!(
            "{name:18} {}",
            time_alternately(gpu, SLIME_STEPS, create_stepper(&mut with), create_stepper(&mut without))
        );
    }
    Ok(())
}

/// Compares a million animals with a million boids that have the density and sight radius of the herbivores.
fn compare_ecosystem_with_boids(gpu: &Gpu) -> Result<()> {
    let mut animals = Simulation::new(gpu, Setup::new(Model::load("ecosystem")?).set_preset("continent")?)?;
    let (size, sight) = (animals.setup().size(), animals.setup().get("herd_reach").unwrap_or_default());
    let mut setup = Setup::new(Model::load("boids")?);
    setup.set_preset("plain")?.set("agents", animals.agent_count())?.set("sight", sight)?.set_size(size.x, size.y)?;
    let mut boids = Simulation::new(gpu, &setup)?;
    animals.step(2).and(boids.step(2))?;
    println!("\n{:18} {:>10} {:>10} {:>7} {:>13}", "1M", "ecosystem", "boids", "ratio", "its range");
    println!("{:18} {}", "animals", time_alternately(gpu, 3, create_stepper(&mut animals), create_stepper(&mut boids)));
    Ok(())
}

fn compare_with_baseline(gpu: &Gpu, &(name, kind, agents, [width, height], warm_up_steps): &Case) -> Result<()> {
    let is_slime = kind != BaselineKind::Boids;
    let mut setup = Setup::new(Model::load(if is_slime { "slime" } else { "boids" })?);
    setup.set_preset("plain")?.set("agents", agents)?.set_size(width, height)?;
    if let BaselineKind::Sorted(species) = kind {
        setup.set("species", species)?.set("attraction", "1,-1,-1,-1, -1,1,-1,-1, -1,-1,1,-1, -1,-1,-1,1")?;
    }
    let mut teem = Simulation::new(gpu, &setup)?;
    teem.step(warm_up_steps)?;
    let mut baseline = match kind {
        BaselineKind::Textbook => Baseline::from_slime(&teem),
        BaselineKind::Sorted(_) => Baseline::from_sorted_slime(&teem),
        BaselineKind::Boids => Baseline::from_boids(&teem),
    }?;
    baseline.step(2);
    teem.step(2)?;

    let times = time_alternately(
        gpu,
        if is_slime { SLIME_STEPS } else { 4 },
        |steps| baseline.step(steps),
        create_stepper(&mut teem),
    );

    // Shows that both compute the same thing. The textbook baseline loses deposits to races, and decays a step sooner.
    let (values, measured) = (baseline.read_state(), teem.measure()?);
    let compute_mean = |offset: usize, stride: usize| {
        values.iter().skip(offset).step_by(stride).map(|value| f64::from(*value)).sum::<f64>() * stride as f64
            / values.len() as f64
    };
    let (metric, result) = match kind {
        BaselineKind::Textbook => ("trail", compute_mean(0, 1)),
        BaselineKind::Sorted(_) => ("trail", 4.0 * compute_mean(0, 1)),
        BaselineKind::Boids => ("order", compute_mean(2, 4).hypot(compute_mean(3, 4))),
    };
    println!("{name:18} {times}  {metric} {result:.4} and {:.4}", measured[metric]);
    Ok(())
}
