//! Loads a model, sets parameters, steps, and reads agents and fields back.

use teem::{Gpu, Model, Setup, Simulation};

fn main() -> teem::Result<()> {
    // A built-in name, or a model's directory.
    let mut setup = Setup::new(Model::load("slime")?);
    setup.set_preset("plain")?.set("agents", 10_000)?.set_size(200, 100)?;
    setup.seed = 7;

    let mut simulation = Simulation::new(&Gpu::new(None)?, &setup)?;
    simulation.step(100)?;
    simulation.set("sensor_angle", 45.0)?;
    simulation.step(100)?;

    // One row for each agent, by ascending id; a field's shape is (height, width).
    let positions = simulation.agents("slime")?.members["position"].to_f64();
    let trail = simulation.field("trail")?;
    let trail_value = trail.to_f64()[positions[1] as usize * trail.shape[1] + positions[0] as usize];
    println!("agent 0 is at {:.1?}, on a trail of {trail_value:.1}", &positions[..2]);
    println!("{:?}, hash {}", simulation.measure()?, simulation.hash()?);
    Ok(())
}
