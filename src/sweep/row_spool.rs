//! One temporary file for the metrics of all the runs of a wave, which may be more than the limit of open files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::gpu::lock;
use crate::io::{MetricsTable, Output};
use crate::runtime::Sample;

/// A run's rows go to the file when they have this many values.
const CHUNK_VALUE_COUNT: usize = 4096;

/// The operating system deletes the file when the process ends.
pub(super) struct RowSpool {
    file: Mutex<File>,
    directory: PathBuf,
}

/// The rows of one run. Each is a step, and then a value for each column.
#[derive(Default)]
pub(super) struct SpooledRows {
    /// Byte ranges of the file.
    chunks: Vec<Range<u64>>,
    /// The rows after those in the file.
    buffer: Vec<f64>,
}

impl RowSpool {
    pub fn create(directory: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(directory).map_err(|cause| Error::write_failed(directory, cause))?;
        Ok(Self { file: file.into(), directory: directory.to_owned() })
    }

    pub fn add_row(&self, rows: &mut SpooledRows, step: u64, values: impl Iterator<Item = f64>) -> Result<()> {
        rows.buffer.push(step as f64);
        rows.buffer.extend(values);
        if rows.buffer.len() >= CHUNK_VALUE_COUNT {
            let chunk = self.append_chunk(&rows.buffer).map_err(|cause| Error::write_failed(&self.directory, cause))?;
            rows.chunks.push(chunk);
            rows.buffer.clear();
        }
        Ok(())
    }

    fn append_chunk(&self, values: &[f64]) -> io::Result<Range<u64>> {
        let mut file = lock(&self.file);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytemuck::cast_slice(values))?;
        Ok(start..start + size_of_val(values) as u64)
    }

    fn read_chunk(&self, chunk: &Range<u64>) -> io::Result<Vec<f64>> {
        let mut values = vec![0.0; (chunk.end - chunk.start) as usize / size_of::<f64>()];
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(chunk.start))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Writes `rows` as a metrics table.
    pub fn write_table(&self, rows: &SpooledRows, columns: &IndexSet<String>, path: &Path) -> Result<()> {
        let mut table = MetricsTable::new(Output::create(path)?, columns)?;
        let mut add_rows = |values: &[f64]| {
            let mut rows = values.chunks(1 + columns.len());
            rows.try_for_each(|row| table.add(&Sample { step: row[0] as u64, values: row[1..].to_vec() }))
        };
        for chunk in &rows.chunks {
            add_rows(&self.read_chunk(chunk).map_err(|cause| Error::write_failed(path, cause))?)?;
        }
        add_rows(&rows.buffer)?;
        table.finish()
    }
}
