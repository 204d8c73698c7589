//! Counts a population by one of its numbers, without reading the agents back.

use indexmap::IndexMap;

use super::inspection::Inspector;
use super::limbs::decode_key;
use super::simulation::find_name;
use crate::compiler::stages::histogram::HistogramHeader;
use crate::compiler::target::HISTOGRAM_BINS;
use crate::compiler::{Layout, Scalar};
use crate::error::Result;

/// The distribution of one number over a population.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Histogram {
    /// The interval that the bins cover, in equal parts.
    pub range: [f32; 2],
    /// Agents whose number is not finite are in no bin.
    pub counts: Vec<u32>,
}

impl Inspector<'_> {
    /// Each number of a population's agents: `energy`, or of a vector or array, `velocity[1]`.
    pub fn list_numbers(&self, population: &str) -> Result<Vec<String>> {
        let layout =
            &self.simulation.executor.get_storage().populations[self.simulation.find_population(population)?].row;
        Ok(index_numbers(layout).into_keys().collect())
    }

    /// The histogram of one of [`Inspector::list_numbers`], over all its values and at least `min_range`.
    pub fn compute_histogram(
        &mut self,
        population: &str,
        number: &str,
        min_range: Option<[f32; 2]>,
    ) -> Result<Histogram> {
        let (index, program) =
            (self.simulation.find_population(population)?, self.simulation.compiled().program.clone());
        let layout = &program.storage.populations[index].row;
        let numbers = index_numbers(layout);
        let (word_offset, scalar) = numbers[find_name("member", number, numbers.keys().map(String::as_str))?];
        let query = HistogramHeader {
            word_offset: word_offset as u32,
            scalar_type: scalar as u32,
            row_words: layout.word_count as u32,
            ..Default::default()
        };
        let (found, _) =
            self.simulation.executor.run_query(&program.plan.find_extremes[index], program.histogram, query)?;
        let [negated_min, max] = found.extremes.map(|key| decode_key(key, Scalar::F32) as f32);
        let [low, high] = min_range.unwrap_or([f32::NAN; 2]);
        let range = widen_range(low.min(-negated_min), high.max(max));
        let (_, mut counts) = self.simulation.executor.run_query(
            &program.plan.count_bins[index],
            program.histogram,
            HistogramHeader { range, ..query },
        )?;
        counts.truncate(HISTOGRAM_BINS);
        Ok(Histogram { range, counts })
    }
}

/// The word offset and type of each number, by name.
fn index_numbers(layout: &Layout) -> IndexMap<String, (usize, Scalar)> {
    let mut numbers = IndexMap::new();
    for member in layout.list_state_members() {
        for (index, offset) in member.offsets.iter().enumerate() {
            let name = if member.shape.is_empty() { member.name.clone() } else { format!("{}[{index}]", member.name) };
            numbers.insert(name, (*offset, member.scalar));
        }
    }
    numbers
}

/// With no agents, or with equal values, the bins still need some width.
fn widen_range(low: f32, high: f32) -> [f32; 2] {
    let middle = if low.is_nan() { 0.0 } else { low };
    let half_width = (0.01 * middle.abs()).max(0.5);
    if low < high { [low, high] } else { [middle - half_width, middle + half_width] }
}
