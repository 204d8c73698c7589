//! Reading and writing of snapshots, images, videos, tables and scripts. Every file is written atomically.

mod csv_writer;
mod ffmpeg;
mod frames;
mod image_file;
mod metadata;
mod metrics;
mod model_files;
mod npz;
mod output;
mod protection;
mod recipe;
mod shell;
mod snapshot;
mod snapshot_arrays;
mod source;
mod stored_journal;
mod video;

pub(crate) use csv_writer::{CsvWriter, format_cell};
pub(crate) use ffmpeg::read_first_step;
pub(crate) use frames::FramePattern;
pub use image_file::ImageOptions;
pub(crate) use image_file::write_rgb_png;
pub(crate) use metrics::Columns;
pub use metrics::MetricsTable;
pub use model_files::{copy_model, save_preset, write_script};
pub use output::Output;
pub(crate) use protection::ProtectedFiles;
pub use recipe::RecipeMode;
pub(crate) use shell::format_shell_command;
pub use snapshot::write_snapshot;
pub use source::SimulationSource;
pub(crate) use video::VideoStart;
pub use video::{Video, VideoOptions};
