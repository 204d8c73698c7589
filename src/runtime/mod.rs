//! A running world: its state in storage buffers, and the stepping of it.

mod batch;
mod batch_sizer;
mod buffers;
mod change;
mod compiled;
mod costs;
mod dispatcher;
mod faults;
mod histogram;
mod inspect;
mod recorder;
mod samples;
mod state;
mod transfer;
mod uniforms;

use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use batch_sizer::BatchSizer;
pub(crate) use buffers::Resource;
pub use change::Change;
pub use compiled::Compiled;
pub use costs::Profile;
pub(crate) use dispatcher::Dispatcher;
pub use histogram::Histogram;
use indexmap::{IndexMap, IndexSet};
pub use inspect::AgentRecord;
pub(crate) use recorder::Recorder;
pub use samples::{History, Sample};
pub use state::{Agents, Array, State, Values};
pub use uniforms::PopulationCounts;
pub(crate) use uniforms::{Tick, words_of};

use crate::compiler::Storage;
use crate::compiler::target::SORT_EVERY;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::model::{Setup, Shaders, Stroke};
use crate::replay::Journal;
use buffers::{Buffers, Room};

pub struct Simulation {
    gpu: Gpu,
    setup: Setup,
    compiled: Arc<Compiled>,
    buffers: Buffers,
    dispatcher: Dispatcher,
    checkpoint: batch::Checkpoint,
    step: u64,
    /// Actions taken since the last step.
    actions: u32,
    ledgers: Vec<PopulationCounts>,
    warnings: IndexSet<String>,
    /// A renderer's, which may not change the simulation.
    picture_warning: OnceLock<String>,
    history: History,
    journal: Journal,
    sample_every: Option<NonZeroU64>,
    sort_every: Option<NonZeroU64>,
    /// The step at which these buffers were filled, and so at which they need their first sort.
    filled_at: u64,
}

impl Simulation {
    /// Compiles the model and makes its world, at step 0.
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        Self::begin(gpu, setup.clone(), Compiled::new(gpu, setup, &Shaders::Embedded)?, None)
    }

    /// Makes a world from a program that serves `setup`. It takes from `state` whatever has the
    /// same name and shape there, and starts the rest afresh.
    pub fn begin(gpu: &Gpu, setup: Setup, compiled: Arc<Compiled>, state: Option<&State>) -> Result<Self> {
        let program = &compiled.program;
        let (mut ledgers, mut rooms) = (Vec::new(), Vec::new());
        for plan in &program.storage.populations {
            let carried = state.and_then(|state| state.populations.get(&plan.name));
            let count = carried.map_or(plan.founders, |agents| agents.ids.len().try_into().unwrap_or(u32::MAX));
            rooms.push(Room::new(gpu, plan, count)?);
            ledgers.push(PopulationCounts { alive: count.into(), ever: count.into(), ..PopulationCounts::default() });
        }
        program.check_formulas(&setup)?;
        let mut simulation = Self {
            gpu: gpu.clone(),
            buffers: Buffers::default().refitted(gpu, program, &setup, rooms)?,
            dispatcher: Dispatcher::new(gpu)?,
            checkpoint: Default::default(),
            step: 0,
            actions: 0,
            ledgers,
            warnings: IndexSet::new(),
            picture_warning: OnceLock::new(),
            history: History { columns: samples::columns(setup.model().manifest()), rows: Vec::new() },
            journal: Journal::new(setup.clone(), state.map(|state| state.step)),
            sample_every: None,
            sort_every: NonZeroU64::new(SORT_EVERY),
            filled_at: state.map_or(0, |state| state.step),
            setup,
            compiled: compiled.clone(),
        };
        simulation.write_uniforms()?;
        simulation.write_census()?;
        if state.is_none_or(|state| !state.lacks(&program.storage).is_empty()) {
            simulation
                .batch(&[], |recorder| recorder.run(&program.founding).and_then(|()| recorder.run(&program.start)))?;
        }
        if let Some(state) = state {
            simulation.overlay(state)?;
        }
        Ok(simulation)
    }

    /// Takes that many steps and waits for them. Returns the samples that `sample_every` asked for.
    pub fn step(&mut self, steps: u64) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        self.step_into(steps, &mut samples).map(|()| samples)
    }

    /// Like `step`, but appends to `samples`, which keeps those of the finished batches if a later batch fails.
    pub fn step_into(&mut self, steps: u64, samples: &mut Vec<Sample>) -> Result<()> {
        let end = self.step.saturating_add(steps);
        let (sample_every, sort_every, filled_at) = (self.sample_every, self.sort_every, self.filled_at);
        while self.step < end {
            let batch = self.step..end.min(self.step + samples::SAMPLE_ROWS as u64);
            let sampled: Vec<u64> = (batch.start + 1..=batch.end)
                .filter(|step| sample_every.is_some_and(|every| *step % every == 0))
                .collect();
            let measured = self.batch(&sampled, |recorder| {
                let program = &recorder.compiled.program;
                for step in batch.clone() {
                    if sort_every.is_some_and(|every| (step - filled_at) % every == 0) {
                        recorder.run(&program.sort)?;
                    }
                    recorder.run(&program.step)?;
                    recorder.step += 1;
                    if let Ok(row) = sampled.binary_search(&recorder.step) {
                        recorder.sample(row)?;
                    }
                }
                Ok(())
            })?;
            (self.step, self.actions) = (batch.end, 0);
            measured.iter().for_each(|sample| self.history.push(sample));
            samples.extend(measured);
        }
        Ok(())
    }

    /// Makes room for that many agents now, which saves growing later. It changes no result.
    pub fn reserve(&mut self, population: &str, agents: u32) -> Result<()> {
        let (p, mut rooms) = (self.population_index(population)?, self.buffers.rooms.clone());
        let plan = &self.storage().populations[p];
        if plan.living {
            rooms[p] = rooms[p].grown(&self.gpu, plan, agents, agents / 2)?;
        }
        self.refit(rooms)
    }

    /// Runs one of the model's actions, between two steps.
    pub fn act(&mut self, name: &str) -> Result<()> {
        self.act_at(name, None)
    }

    /// Like `act`. A brush needs a stroke.
    pub fn act_at(&mut self, name: &str, stroke: Option<Stroke>) -> Result<()> {
        let model = self.setup.model().clone();
        let (index, action) = model.manifest().action(name, stroke).map_err(Error::Input)?;
        if let Some(switch) = &action.needs {
            let mut setup = self.setup.clone();
            setup.set(switch.get_ref(), true)?;
            self.reconfigure(setup)?;
        }
        let occasion = self.actions + 1;
        self.batch(&[], |recorder| {
            (recorder.occasion, recorder.asked) = (occasion, Tick::of_stroke(stroke.unwrap_or_default()));
            recorder.run(&recorder.compiled.program.actions[index])
        })?;
        self.actions = occasion;
        self.journal.note_action(self.step, name, stroke);
        Ok(())
    }

    /// Every population's count and every metric, now.
    pub fn measure(&mut self) -> Result<IndexMap<String, f64>> {
        let samples = self.attempt(&[self.step], &|recorder| recorder.sample(0))?.unwrap_or_default();
        Ok(self.columns().into_iter().zip(samples.into_iter().flat_map(|sample| sample.values)).collect())
    }

    /// Makes `step` measure the world after each multiple of `steps`, or with 0, never.
    pub fn sample_every(&mut self, steps: u64) {
        self.sample_every = NonZeroU64::new(steps);
    }

    /// Sets the steps between two sorts by tile, or with 0, turns sorting off. It changes only speed.
    pub fn sort_every(&mut self, steps: u64) {
        self.sort_every = NonZeroU64::new(steps);
    }

    /// Cuts slow kernels into slices of about that long, so that a window can draw in between.
    pub fn slice_work(&mut self, slice: Option<Duration>) {
        self.dispatcher.slice = slice;
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn steps_taken(&self) -> u64 {
        self.step
    }

    pub fn ledger(&self, population: &str) -> Result<PopulationCounts> {
        Ok(self.ledgers[self.population_index(population)?])
    }

    /// Each population's name and books.
    pub fn ledgers(&self) -> impl Iterator<Item = (&str, PopulationCounts)> {
        self.storage().populations.iter().map(|plan| plan.name.as_str()).zip(self.ledgers.iter().copied())
    }

    /// The living agents of all populations.
    pub fn agent_count(&self) -> u64 {
        self.ledgers.iter().map(|ledger| ledger.alive).sum()
    }

    /// The names of a sample's values.
    pub fn columns(&self) -> Vec<String> {
        samples::columns(self.setup.model().manifest())
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Takes over the past of the world that this one goes on from.
    pub fn inherit(&mut self, history: &History, journal: &Journal) {
        (self.history, self.journal) = (history.with_columns(self.columns()), journal.clone());
    }

    /// What has been clamped, refused or left out so far, each once.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let own = self.warnings.iter().chain(self.picture_warning.get());
        self.setup.list_data_warnings().chain(own.map(String::as_str))
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        self.warnings.insert(warning.to_owned());
    }

    pub(crate) fn note_picture_cut_short(&self) {
        self.picture_warning.get_or_init(|| faults::loop_cut_short("a layer, which spoils the picture,"));
    }

    /// See [`State::hash`].
    pub fn hash(&self) -> Result<String> {
        Ok(self.state()?.hash())
    }

    fn storage(&self) -> &Storage {
        &self.compiled.program.storage
    }

    /// Records work that changes nothing in the world, with more resources than its own.
    pub(crate) fn observe(
        &self,
        dispatcher: &mut Dispatcher,
        resources: &[(crate::compiler::Slot, Resource)],
        work: impl FnOnce(&mut Recorder) -> Result<()>,
    ) -> Result<()> {
        let mut buffers = self.buffers.clone();
        resources.iter().for_each(|(slot, resource)| buffers.insert(*slot, resource.clone()));
        dispatcher.slice = self.dispatcher.slice;
        work(&mut Recorder::new((&self.compiled, &self.setup), &mut buffers, dispatcher, &self.ledgers, self.step))
    }
}
