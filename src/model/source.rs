//! Source files, from disk or from the binary, and diagnostics that refer to them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Label};
use crate::error::{Error, Result};

static EMBEDDED: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

pub(super) const MANIFEST_FILE_NAME: &str = "model.toml";
/// The maximum size of a manifest or shader.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The text of a model's files, by file name.
pub type Source = IndexMap<String, String>;

/// A manifest, shader or script.
#[derive(Debug, Clone, PartialEq)]
pub struct SourceFile {
    /// The path shown in messages.
    pub path: PathBuf,
    /// The content, without a byte order mark.
    pub text: String,
}

impl SourceFile {
    /// Creates a file in memory, and removes any byte order mark from `text`.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.trim_start_matches('\u{feff}').to_owned() }
    }

    /// The last component of the path.
    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// An error that underlines `byte_range` of this file.
    pub(crate) fn create_error(&self, byte_range: Range<usize>, message: impl Into<String>) -> Error {
        Diagnostic::new(message, &[self.create_label(byte_range, "")], Vec::new()).into()
    }

    pub(crate) fn create_label<'a>(&'a self, byte_range: Range<usize>, message: &'a str) -> Label<'a> {
        Label { path: &self.path, file_text: &self.text, byte_range, message }
    }
}

/// Where the engine's shaders and the built-in models come from.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shaders {
    /// The copies in the executable.
    #[default]
    Embedded,
    /// A directory with the layout of the repository's `shaders`.
    Directory(PathBuf),
}

impl Shaders {
    /// The repository's `shaders` directory if the program runs inside its checkout, or else the embedded copies.
    pub fn detect_checkout() -> Self {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
        let is_inside_checkout = std::env::current_exe().is_ok_and(|executable| executable.starts_with(checkout))
            || std::env::var_os("CARGO_MANIFEST_DIR").is_some_and(|directory| directory == checkout);
        if is_inside_checkout { Self::Directory(checkout.join("shaders")) } else { Self::Embedded }
    }

    /// The manifests and shaders directly inside `directory`, sorted by name.
    pub(crate) fn files(&self, directory: &str) -> Result<Vec<SourceFile>> {
        match self {
            Self::Directory(root) => read_source_files(&root.join(directory)),
            Self::Embedded => Ok(EMBEDDED
                .get_dir(directory)
                .into_iter()
                .flat_map(Dir::files)
                .filter(|file| is_source_file(file.path()))
                .filter_map(|file| Some(SourceFile::new(Path::new("shaders").join(file.path()), file.contents_utf8()?)))
                .collect()),
        }
    }
}

/// The names of the built-in models.
pub fn built_in_names() -> Vec<&'static str> {
    let models = EMBEDDED.get_dir("models").into_iter().flat_map(Dir::dirs);
    models.filter_map(|model| model.path().file_name()?.to_str()).collect()
}

/// A small JPEG of a built-in model.
pub fn thumbnail(model: &str) -> Option<&'static [u8]> {
    EMBEDDED.get_file(format!("models/{model}/thumbnail.jpg")).map(include_dir::File::contents)
}

/// Whether a file is part of a model, and not an editor's backup or lock file.
pub(crate) fn is_source_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name == MANIFEST_FILE_NAME || (name.ends_with(".wgsl") && !name.starts_with(['.', '#']))
}

/// Reads the manifest and shaders directly inside `directory`, sorted by path.
pub(super) fn read_source_files(directory: &Path) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(directory).map_err(|cause| Error::read_failed(directory, cause))? {
        let path = entry.map_err(|cause| Error::read_failed(directory, cause))?.path();
        if !is_source_file(&path) {
            continue;
        }
        // An untrusted model must not read other files through a symbolic link.
        let metadata = path.symlink_metadata().map_err(|cause| Error::read_failed(&path, cause))?;
        if !metadata.is_file() {
            return Err(Error::read_failed(&path, "a model's files must be regular files, not links or directories"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Error::read_failed(&path, "it is over the limit of 1 MiB"));
        }
        let bytes = std::fs::read(&path).map_err(|cause| Error::read_failed(&path, cause))?;
        files.push(SourceFile::new(path, &encoding_rs::UTF_8.decode(&bytes).0));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}
