//! The options of a debug run.

use crate::error::Result;
use crate::runtime::{DebugOptions, Simulation};
use crate::stderr::print_diagnostic;

#[derive(clap::Args)]
pub(super) struct DebugArgs {
    /// Warn of each member or cell that becomes NaN or infinite, and of each index that is out of range
    #[arg(long)]
    debug: bool,
    /// Print one agent to standard error after each pass over its population
    #[arg(long, value_name = "POPULATION:ID", value_parser = parse_agent)]
    watch: Option<(String, u64)>,
}

impl DebugArgs {
    /// With `is_new_world`, the world is created again, so that the options also cover its initialization.
    pub fn apply_to(&self, simulation: &mut Simulation, is_new_world: bool) -> Result<()> {
        let options = DebugOptions { checks_values: self.debug, watched_agent: self.watch.clone() };
        if options == DebugOptions::default() {
            return Ok(());
        }
        simulation.set_debug_options(&options)?;
        if is_new_world { simulation.restart() } else { Ok(()) }
    }
}

/// Prints the entries that have been logged since the last call.
pub(super) fn print_log(simulation: &mut Simulation) {
    simulation.take_log().iter().for_each(|entry| print_diagnostic(entry.to_string()));
}

fn parse_agent(text: &str) -> Result<(String, u64), String> {
    let agent = text.split_once(':').and_then(|(population, id)| Some((population.to_owned(), id.parse().ok()?)));
    agent.ok_or_else(|| "expected a population and an id, such as ant:137".to_owned())
}
