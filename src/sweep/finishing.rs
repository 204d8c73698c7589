//! Finishes runs on several threads. A small world's image, hash and synced files can take longer than its steps.

use std::sync::Mutex;
use std::sync::mpsc::sync_channel;

use super::active_run::{ActiveRun, SharedWriters};
use super::run_result::RunResult;
use crate::error::Result;
use crate::gpu::lock;
use crate::render::Renderer;
use crate::runtime::Simulation;

/// The range of the thread count. Threads also wait for the GPU and the disk, so even one core gains from several.
const MIN_THREAD_COUNT: usize = 3;
const MAX_THREAD_COUNT: usize = 8;
/// Each thread has a renderer, whose pipelines it must amortize over this many runs.
const MIN_RUNS_PER_THREAD: usize = 8;

/// A run that takes no more steps.
pub(super) struct EndedRun<'a> {
    pub run: ActiveRun<'a>,
    pub world: Simulation,
    /// That of its last batch.
    pub outcome: Result<()>,
}

pub(super) struct FinishedRun {
    pub index: usize,
    /// It lacks the adapter, version and warnings.
    pub result: Result<RunResult>,
    pub warnings: Vec<String>,
}

/// Calls `on_finished` on this thread for each of `runs`, in any order, until it fails. `renderers` is a pool that
/// grows to the number of threads.
pub(super) fn finish_runs(
    runs: Vec<EndedRun>,
    writers: Option<&SharedWriters>,
    renderers: &mut Vec<Renderer>,
    on_finished: impl FnMut(FinishedRun) -> Result<()>,
) -> Result<()> {
    let Some(EndedRun { world, .. }) = runs.first() else { return Ok(()) };
    let core_count = std::thread::available_parallelism().map_or(1, usize::from);
    let max_thread_count = core_count.clamp(MIN_THREAD_COUNT, MAX_THREAD_COUNT);
    let thread_count = runs.len().div_ceil(MIN_RUNS_PER_THREAD).min(max_thread_count);
    while renderers.len() < thread_count {
        renderers.push(Renderer::new(world.gpu())?);
    }
    if writers.is_some() {
        // Otherwise every thread would build them. An error here recurs for each run that draws.
        world.compiled().build_drawing_pipelines().ok();
    }

    let queue = Mutex::new(runs.into_iter());
    let take_run = || lock(&queue).next();
    std::thread::scope(|scope| {
        let (sender, receiver) = sync_channel(thread_count);
        for renderer in &mut renderers[..thread_count] {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some(EndedRun { run, mut world, outcome }) = take_run() {
                    let (index, result) = (run.index, run.finish(&mut world, outcome, writers, renderer));
                    let warnings = world.warnings().map(str::to_owned).collect();
                    if sender.send(FinishedRun { index, result, warnings }).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        receiver.into_iter().try_for_each(on_finished)
    })
}
