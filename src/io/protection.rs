//! Prevents an output from replacing an input, a model's source or another output.

use std::path::{Path, PathBuf};

use same_file::Handle;

use super::output::resolve_path;
use crate::data::{Data, Source};
use crate::error::{Error, Result};
use crate::model::{Setup, is_source_file};

/// Files that no further output may replace, whatever path or link leads to them.
#[derive(Default)]
pub(crate) struct ProtectedFiles(Vec<ProtectedFile>);

struct ProtectedFile {
    identity: FileIdentity,
    /// Completes "cannot write PATH: ".
    reason: String,
}

struct FileIdentity {
    /// `None` if the file does not exist yet.
    handle: Option<Handle>,
    /// `None` for a standard stream.
    resolved_path: Option<PathBuf>,
}

impl FileIdentity {
    fn from_path(path: &Path) -> Self {
        // Opening a named pipe would block.
        let handle = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let mut resolved_path = resolve_path(path);
        // The default file systems of these platforms ignore case.
        if cfg!(any(windows, target_os = "macos")) {
            resolved_path.as_mut_os_string().make_ascii_lowercase();
        }
        Self { handle, resolved_path: Some(resolved_path) }
    }

    fn is_same_file(&self, other: &Self) -> bool {
        (self.handle.is_some() && self.handle == other.handle) || self.resolved_path == other.resolved_path
    }
}

impl ProtectedFiles {
    /// The model's files, and the files that its data was read from.
    pub fn from_setup(setup: &Setup) -> Self {
        let mut files = Self::from_data(setup.data());
        if let Some(directory) = setup.model().directory() {
            for file in setup.model().files() {
                files.add_input(&directory.join(file.name()), "the model's source");
            }
        }
        files
    }

    pub(super) fn from_data<'a>(data: impl IntoIterator<Item = (&'a String, &'a Data)>) -> Self {
        let mut files = Self::default();
        for (name, data) in data {
            data.source.iter().for_each(|source| files.add_data_source(name, source));
        }
        files
    }

    /// `role` names the input in the error, as in "the script".
    pub fn add_input(&mut self, path: &Path, role: &str) {
        let reason = format!("that would overwrite {role}, {}", path.display());
        self.0.push(ProtectedFile { identity: FileIdentity::from_path(path), reason });
    }

    pub fn add_data_source(&mut self, name: &str, source: &Source) {
        match source {
            Source::File(path) => self.add_input(path, &format!("the data `{name}`")),
            Source::StandardInput => {
                self.add_stream(Handle::stdin(), format!("that would overwrite the data `{name}`, on standard input"))
            }
            Source::Url(_) => {}
        }
    }

    /// Protects the files that standard output and standard error are redirected to.
    pub fn add_output_streams(&mut self) {
        self.add_stream(Handle::stdout(), "standard output is redirected to it".to_owned());
        self.add_stream(Handle::stderr(), "standard error is redirected to it".to_owned());
    }

    fn add_stream(&mut self, handle: std::io::Result<Handle>, reason: String) {
        self.0.push(ProtectedFile { identity: FileIdentity { handle: handle.ok(), resolved_path: None }, reason });
    }

    /// Checks `path`, then protects it from later outputs. `option` is the command-line option that named it.
    pub fn add_output(&mut self, path: &Path, option: &str) -> Result<()> {
        self.check_output(path)?;
        let reason = format!("two outputs would be the same file; the other is {option} {}", path.display());
        self.0.push(ProtectedFile { identity: FileIdentity::from_path(path), reason });
        Ok(())
    }

    /// Fails if writing `path` would replace a protected file, or the source of any model.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let identity = FileIdentity::from_path(path);
        let reason = match self.0.iter().find(|file| file.identity.is_same_file(&identity)) {
            Some(file) => &file.reason,
            None if identity.resolved_path.as_deref().is_some_and(is_source_file) => {
                "that name is for a model's source"
            }
            None => return Ok(()),
        };
        Err(Error::output_rejected(path, reason))
    }

    pub(super) fn list_paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|file| file.identity.resolved_path.as_deref())
    }
}
