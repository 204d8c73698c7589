//! Converts the panics that egui and wgpu raise on a lost GPU into that GPU's error.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use crate::error::Result;
use crate::gpu::Gpu;

thread_local! {
    /// The GPU of the [`catch_gpu_loss`] call that is running on this thread.
    static GUARDED_GPU: RefCell<Option<Gpu>> = const { RefCell::new(None) };
}

/// Installs a panic hook that does not print the panics that [`catch_gpu_loss`] catches.
pub(super) fn install_panic_filter() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let has_gpu_failed =
            GUARDED_GPU.try_with(|gpu| gpu.borrow().as_ref().is_some_and(|gpu| gpu.check_failure().is_err()));
        if has_gpu_failed != Ok(true) {
            previous_hook(info);
        }
    }));
}

/// Runs `work`. If it panics and `gpu` has failed, returns that error; any other panic propagates.
pub(super) fn catch_gpu_loss(gpu: &Gpu, work: impl FnOnce()) -> Result<()> {
    GUARDED_GPU.set(Some(gpu.clone()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED_GPU.set(None);
    if let Err(payload) = result {
        gpu.check_failure()?;
        panic::resume_unwind(payload);
    }
    Ok(())
}
