//! The open devices and the recent programs, which all simulations of the process share.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::prelude::*;
use teem::io::SimulationSource;
use teem::runtime::Compiled;
use teem::{Error, Gpu, Result, Simulation};

/// How many programs a device keeps after their last simulation is dropped.
const MAX_PROGRAM_COUNT: usize = 16;

static DEVICES: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());
/// The process that first opened a device.
static OWNER_PROCESS_ID: OnceLock<u32> = OnceLock::new();
static COMPILE_COUNT: AtomicU64 = AtomicU64::new(0);

/// A GPU and the programs compiled for it.
pub struct Device {
    pub gpu: Gpu,
    selector: Option<String>,
    /// The most recently used first.
    programs: Mutex<VecDeque<Arc<Compiled>>>,
}

impl Device {
    /// The device of the adapter that `selector` matches. It is opened on first use, and again after it has failed.
    pub fn open(selector: Option<&str>) -> Result<Arc<Self>> {
        check_process()?;
        let mut devices = lock(&DEVICES);
        devices.retain(|device| device.gpu.check_failure().is_ok());
        if let Some(device) = devices.iter().find(|device| device.selector.as_deref() == selector) {
            return Ok(device.clone());
        }
        let device =
            Self { gpu: Gpu::new(selector)?, selector: selector.map(str::to_owned), programs: Mutex::default() };
        Ok(devices.push_mut(Arc::new(device)).clone())
    }

    /// Like [`SimulationSource::start_simulation`], and compiles only if no recent program is compatible.
    pub fn start_simulation(
        &self,
        source: &SimulationSource,
        on_progress: impl FnMut(u64) -> bool,
    ) -> Result<Simulation> {
        let cached = lock(&self.programs).iter().find(|program| program.is_compatible_with(&source.setup)).cloned();
        let simulation = source.start_simulation(&self.gpu, cached.as_ref(), on_progress)?;
        if !cached.is_some_and(|program| program.shares_program_with(simulation.compiled())) {
            COMPILE_COUNT.fetch_add(1, Ordering::Relaxed);
        }
        let mut programs = lock(&self.programs);
        programs.retain(|program| !Arc::ptr_eq(program, simulation.compiled()));
        programs.push_front(simulation.compiled().clone());
        programs.truncate(MAX_PROGRAM_COUNT);
        Ok(simulation)
    }
}

/// Fails in a process that was forked after a device was opened. The driver's threads do not exist there, so a call
/// would never return.
pub fn check_process() -> Result<()> {
    if *OWNER_PROCESS_ID.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    let hint = "start worker processes with `multiprocessing.get_context(\"spawn\")`";
    Err(Error::Gpu(format!("cannot use the GPU in a process that was forked after it was opened; {hint}")))
}

/// Locks `mutex`, even if a thread panicked while it held it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many simulations of this process had to compile their model when they were created.
#[pyfunction]
pub fn get_compile_count() -> u64 {
    COMPILE_COUNT.load(Ordering::Relaxed)
}
