//! A thread that encodes and writes files while the simulation steps.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// The number of waiting tasks at which `submit` blocks.
const MAX_QUEUE_LENGTH: usize = 64;

type Job = Box<dyn FnOnce() + Send>;

/// A bounded queue whose tasks run in order on one thread. Clones share the thread, which ends when all are dropped.
#[derive(Clone)]
pub struct WriteQueue(Arc<SyncSender<Job>>);

/// The result of a task, once it has run.
#[must_use]
pub(crate) struct Task<T>(Receiver<T>);

impl WriteQueue {
    /// Starts the thread.
    pub fn start() -> Self {
        let (sender, receiver) = sync_channel::<Job>(MAX_QUEUE_LENGTH);
        std::thread::spawn(move || receiver.into_iter().for_each(|job| job()));
        Self(Arc::new(sender))
    }

    /// The number of clones of this queue, which share the memory for buffered rows.
    pub(super) fn count_clones(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// Queues `run`. Blocks while the queue is full.
    pub(crate) fn submit<T: Send + 'static>(&self, run: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = sync_channel(1);
        // Sending fails only if the task was dropped, which discards its result.
        let job = Box::new(move || drop(sender.send(run())));
        self.0.send(job).expect("no earlier task panicked");
        Task(receiver)
    }
}

impl<T> Task<T> {
    /// Blocks until the task has run.
    pub fn wait(self) -> T {
        self.0.recv().expect("the task did not panic")
    }
}
