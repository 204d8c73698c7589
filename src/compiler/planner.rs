//! What the stages add to while a program is planned: resources, shaders and kernels. It emits no text.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::analysis::Analysis;
use super::effects::{Effect, Effects};
use super::kernel::EntryPoints;
use super::plan::{Condition, Dispatch, Extent, KernelId, Node, Stage};
use super::resources::{ResourceId, ResourceRegistry};
use super::template::Shader;
use super::tuning::Tuning;
use crate::model::Manifest;
use crate::model::manifest::Domain;

/// The resources and shaders that have been declared so far.
#[derive(Clone)]
pub(crate) struct Declarations<'a> {
    pub manifest: &'a Manifest,
    pub registry: ResourceRegistry<'a>,
    pub shaders: IndexSet<Shader>,
}

impl<'a> Declarations<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, registry: ResourceRegistry::new(manifest), shaders: IndexSet::new() }
    }

    /// Adds a shader, unless it is already there with the same arguments.
    pub fn add_shader(&mut self, shader: impl Into<Shader>) {
        self.shaders.insert(shader.into());
    }
}

/// One of the model's functions, with the entry point to wrap it in.
pub(crate) struct PassCall<'a> {
    pub entry: String,
    pub function: &'a str,
    pub effects: &'a Effects,
    pub stage: &'a Stage,
}

pub(crate) struct Planner<'a> {
    pub analysis: &'a Analysis<'a>,
    pub manifest: &'a Manifest,
    pub tuning: Tuning,
    pub declarations: Declarations<'a>,
    pub kernels: IndexSet<EntryPoints>,
    pub swap_copies: HashMap<ResourceId, Dispatch>,
    pub stage_labels: Vec<String>,
    /// By stage index: what the ids of its threads identify.
    pub stage_domains: HashMap<u32, Domain>,
}

impl<'a> Planner<'a> {
    pub fn new(analysis: &'a Analysis<'a>, declarations: Declarations<'a>, tuning: Tuning) -> Self {
        let (kernels, swap_copies, stage_labels, stage_domains) = Default::default();
        Self {
            analysis,
            manifest: declarations.manifest,
            tuning,
            declarations,
            kernels,
            swap_copies,
            stage_labels,
            stage_domains,
        }
    }

    pub fn add_shader(&mut self, shader: impl Into<Shader>) {
        self.declarations.add_shader(shader);
    }

    pub fn get_registry(&mut self) -> &mut ResourceRegistry<'a> {
        &mut self.declarations.registry
    }

    /// The names of the populations that have that effect.
    pub fn list_population_names(&self, effects: &Effects, effect: Effect) -> Vec<&'a str> {
        effects.list(effect).map(|population| self.manifest.population_name(population)).collect()
    }

    /// A stage whose random numbers are keyed by its label.
    pub fn add_stage(&mut self, label: String) -> Stage {
        self.add_scoped_stage("", label)
    }

    /// Like `add_stage`, for kernels whose error flags name an item of `domain`.
    pub fn add_stage_over(&mut self, domain: Domain, label: String) -> Stage {
        let stage = self.add_stage(label);
        self.stage_domains.insert(stage.index, domain);
        stage
    }

    /// A stage whose random numbers are keyed by `scope` and by its label.
    pub fn add_scoped_stage(&mut self, scope: &str, label: String) -> Stage {
        let stream = xxhash_rust::xxh3::xxh3_64(format!("{scope}/{label}").as_bytes());
        self.stage_labels.push(label.clone());
        Stage { label: label.into(), index: self.stage_labels.len() as u32 - 1, stream }
    }

    pub fn add_kernel(&mut self, entry_points: EntryPoints) -> KernelId {
        KernelId(self.kernels.insert_full(entry_points).0)
    }

    pub fn create_dispatch(&mut self, entry_point: String, extent: Extent, stage: &Stage) -> Dispatch {
        let kernel = self.add_kernel(EntryPoints::Compute(entry_point));
        Dispatch { kernel, extent, stage: stage.clone(), follows_previous: false }
    }

    pub fn dispatch(&mut self, entry_point: String, extent: Extent, stage: &Stage) -> Node {
        Node::Dispatch(self.create_dispatch(entry_point, extent, stage))
    }

    /// One thread for each agent, in every chunk of a population.
    pub fn dispatch_over_agents(&mut self, entry_point: String, population: usize, stage: &Stage) -> Node {
        let dispatch = self.dispatch(entry_point, Extent::Agents(population), stage);
        Node::Block(Condition::EachChunk(population), vec![dispatch])
    }
}
