//! A recording's file, in the format that its name gives. It holds no file descriptor between two writes.

use std::io;
use std::path::{Path, PathBuf};

use super::column::Column;
use super::csv_file;
#[cfg(feature = "parquet")]
use super::parquet_file::{self, ParquetFile};
use super::schema::ColumnSchema;
use crate::error::{Error, Result};
use crate::io::output::{Output, is_stdout_path};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Csv,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    pub fn from_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if is_stdout_path(path) => Ok(Self::Csv),
            Some("csv") => Ok(Self::Csv),
            #[cfg(feature = "parquet")]
            Some("parquet") => Ok(Self::Parquet),
            #[cfg(not(feature = "parquet"))]
            Some("parquet") => Err(Error::output_rejected(path, "Teem was built without the feature `parquet`")),
            _ => Err(Error::output_rejected(path, "a recording's name must end in .parquet or .csv")),
        }
    }

    /// The step of the first row of the file at `path`, or `None` if it has no row.
    pub fn read_first_step(self, path: &Path) -> io::Result<Option<u64>> {
        match self {
            Self::Csv => csv_file::read_first_step(path),
            #[cfg(feature = "parquet")]
            Self::Parquet => Ok(parquet_file::read_first_step(path)?),
        }
    }
}

pub(super) struct TableFile {
    path: PathBuf,
    encoder: Encoder,
}

enum Encoder {
    Csv(Output),
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetFile>),
}

impl TableFile {
    pub fn create(path: &Path, columns: &[ColumnSchema]) -> Result<Self> {
        let (format, mut output) = (Format::from_path(path)?, Output::create_or_stdout(path)?);
        let path = output.path().to_owned();
        let encoder = match format {
            Format::Csv => csv_file::write_header(&mut output, columns).map(|()| Encoder::Csv(output)),
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                ParquetFile::new(output, columns).map(|file| Encoder::Parquet(Box::new(file))).map_err(io::Error::from)
            }
        };
        let mut file = Self { encoder: encoder.map_err(|cause| Error::write_failed(&path, cause))?, path };
        file.close_file().map(|()| file)
    }

    /// `file_count` is the number of files that share the memory for buffered rows.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub fn add_rows(&mut self, columns: &[Column], file_count: usize) -> Result<()> {
        let result = match &mut self.encoder {
            Encoder::Csv(output) => csv_file::write_rows(output, columns),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(file) => file.add_rows(columns, file_count).map_err(io::Error::from),
        };
        result.map_err(|cause| Error::write_failed(&self.path, cause))?;
        self.close_file()
    }

    fn close_file(&mut self) -> Result<()> {
        match &mut self.encoder {
            Encoder::Csv(output) => output.close_file(),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(file) => file.get_output().close_file(),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.encoder {
            Encoder::Csv(output) => output.finish(),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(file) => {
                file.into_output().map_err(|cause| Error::write_failed(&self.path, cause))?.finish()
            }
        }
    }
}
