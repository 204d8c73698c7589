//! The adapter and device, and model-independent services on them: allocation, submission, transfers and timing.

mod adapter;
mod allocation;
mod calibration;
mod completion;
mod compute;
mod device;
mod mutex;
mod pipeline_cache;
mod selection;
mod staging;
pub(crate) mod stall;
mod statistics;
mod timer;
mod transfer;
mod workarounds;

pub use adapter::adapters;
pub(crate) use adapter::create_instance;
pub(crate) use allocation::MAX_BINDING_BYTES;
pub(crate) use compute::{create_bind_group, create_compute_pipeline};
pub use device::Gpu;
pub(crate) use mutex::lock;
pub(crate) use selection::format_driver;
pub use statistics::SyncStatistics;
pub(crate) use timer::Timer;
pub(crate) use transfer::{BufferRows, PendingDownload};
pub use workarounds::Workarounds;
