//! Keeps histograms of agents' members up to date.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::model::Model;
use crate::runtime::{Histogram, Simulation};

const MIN_UPDATE_INTERVAL: Duration = Duration::from_millis(200);
const MAX_UPDATE_INTERVAL: Duration = Duration::from_secs(2);
/// The interval between updates as a multiple of an update's duration, within the limits above.
const UPDATE_BACKOFF_FACTOR: u32 = 20;
/// Limits the keys of one population, which leaves out the later elements of long arrays.
const MAX_KEYS_PER_POPULATION: usize = 64;

/// A scalar of a population's agents.
#[derive(Clone, PartialEq)]
pub(crate) struct HistogramKey {
    pub population: String,
    /// A member's name, with an index such as `[2]` for an element.
    pub scalar: String,
}

impl HistogramKey {
    /// Whether the manifest lists the member under `histograms`.
    fn is_listed_by(&self, model: &Model) -> bool {
        let member_name = self.scalar.split('[').next();
        let listed_members = &model.manifest().populations[self.population.as_str()].histograms;
        listed_members.iter().any(|member| member_name == Some(member.get_ref()))
    }
}

impl std::fmt::Display for HistogramKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.population, self.scalar)
    }
}

/// The first non-empty histogram of a scalar, and the latest one.
#[derive(Clone)]
pub(crate) struct HistogramPair {
    pub initial: Histogram,
    pub latest: Histogram,
}

/// The histograms that are enabled, and those that can be.
#[derive(Clone, Default)]
pub(crate) struct Histograms {
    pub available_keys: Vec<HistogramKey>,
    /// A pair is `None` until the next update.
    pub enabled: Vec<(HistogramKey, Option<HistogramPair>)>,
    next_update: Option<Instant>,
    /// The model to which `enabled` belongs.
    model_name: String,
}

impl Histograms {
    /// Discards the counts, after a restart of the simulation.
    pub(super) fn clear_counts(&mut self) {
        for (_, pair) in &mut self.enabled {
            *pair = None;
        }
        self.next_update = None;
    }

    pub(super) fn toggle_key(&mut self, key: HistogramKey) {
        match self.enabled.iter().position(|(enabled_key, _)| *enabled_key == key) {
            Some(index) => _ = self.enabled.remove(index),
            None => self.enabled.push((key, None)),
        }
        self.next_update = None;
    }

    /// Recomputes the enabled histograms if the update interval has passed, or if `force` is set.
    pub(super) fn update_counts(&mut self, simulation: &mut Simulation, force: bool) -> Result<()> {
        let started_at = Instant::now();
        if !force && self.next_update.is_some_and(|next_update| started_at < next_update) {
            return Ok(());
        }
        self.update_keys(simulation)?;
        for (key, pair) in &mut self.enabled {
            // The range only widens, so that a shift of the distribution is visible.
            let previous_range = pair.as_ref().map(|pair| pair.latest.range);
            let latest = simulation.inspect().compute_histogram(&key.population, &key.scalar, previous_range)?;
            let initial = match pair.take() {
                Some(pair) if pair.initial.counts.iter().any(|count| *count > 0) => pair.initial,
                _ => latest.clone(),
            };
            *pair = Some(HistogramPair { initial, latest });
        }
        let interval = (UPDATE_BACKOFF_FACTOR * started_at.elapsed()).clamp(MIN_UPDATE_INTERVAL, MAX_UPDATE_INTERVAL);
        self.next_update = Some(Instant::now() + interval);
        Ok(())
    }

    /// Lists the running model's scalars. Another model starts with those that its manifest lists enabled.
    fn update_keys(&mut self, simulation: &mut Simulation) -> Result<()> {
        let model = simulation.setup().model().clone();
        self.available_keys.clear();
        for population in model.manifest().populations.keys().map(ToString::to_string) {
            for scalar in simulation.inspect().list_numbers(&population)?.into_iter().take(MAX_KEYS_PER_POPULATION) {
                self.available_keys.push(HistogramKey { population: population.clone(), scalar });
            }
        }
        if self.model_name != model.name() {
            let listed_keys = self.available_keys.iter().filter(|key| key.is_listed_by(&model));
            self.enabled = listed_keys.map(|key| (key.clone(), None)).collect();
            self.model_name = model.name().to_owned();
        }
        self.enabled.retain(|(key, _)| self.available_keys.contains(key));
        Ok(())
    }
}
