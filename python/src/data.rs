//! A model's data, as Python passes it.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use teem::data::{Data, Source};
use teem::{Error, Result, Setup};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// The content of a data file, or where to read it.
#[derive(FromPyObject)]
pub enum DataInput {
    Content(PyBackedBytes),
    /// A path or a URL, as `--data` takes it.
    Location(String),
    File(PathBuf),
}

impl DataInput {
    /// Reads and parses it as the data called `name` of the model of `setup`.
    pub fn read(&self, setup: &Setup, name: &str) -> Result<Data> {
        let spec = setup.data_spec(name)?;
        let read_source = |source: Source| source.read(spec, REQUEST_TIMEOUT).map_err(|failure| failure.error);
        match self {
            Self::Content(bytes) => Data::parse(bytes.to_vec(), spec)
                .map_err(|cause| Error::InvalidData { name: name.to_owned(), reason: cause.to_string() }),
            Self::Location(location) => read_source(location.as_str().into()),
            Self::File(path) => read_source(Source::File(path.clone())),
        }
    }
}

/// The `kind` that the manifest declares for the data called `name`.
pub fn get_data_kind(setup: &Setup, name: &str) -> Result<&'static str> {
    setup.data_spec(name).map(|spec| spec.kind().get_name())
}
