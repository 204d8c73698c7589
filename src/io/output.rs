//! Atomic file output, or standard output.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::gpu::lock;

/// The temporary files of all outputs that are being written.
static UNFINISHED_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

static IS_STDOUT_CLOSED: AtomicBool = AtomicBool::new(false);

/// The maximum length of a chain of symbolic links, as on Linux.
const MAX_LINK_COUNT: usize = 40;

pub(super) fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The canonical path of the file that `path` leads to, which need not exist yet.
pub(super) fn resolve_path(path: &Path) -> PathBuf {
    let follow_link = |link: &PathBuf| Some(get_parent_directory(link).join(link.read_link().ok()?));
    let link_chain = std::iter::successors(Some(path.to_owned()), follow_link);
    let target = link_chain.take(MAX_LINK_COUNT).last().unwrap_or_default();
    let join_to_parent = || Some(get_parent_directory(&target).canonicalize().ok()?.join(target.file_name()?));
    target.canonicalize().ok().or_else(join_to_parent).unwrap_or(target)
}

/// Whether `path` is `-`, which stands for standard output.
pub(crate) fn is_stdout_path(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether an [`Output`] has found that the reader of standard output closed its pipe.
pub(crate) fn is_stdout_closed() -> bool {
    IS_STDOUT_CLOSED.load(Ordering::Relaxed)
}

/// A file that is written under a temporary name, and renamed to its path by `finish`. Dropping it discards it.
///
/// It can also be standard output, which gets the bytes as they are written.
pub struct Output {
    path: PathBuf,
    /// `None` for standard output.
    file: Option<TemporaryFile>,
}

struct TemporaryFile {
    /// `None` from `close_file` to the next write.
    writer: Option<BufWriter<File>>,
    path: TempPath,
    _registration: Registration,
}

/// An entry of `UNFINISHED_PATHS`, which dropping removes.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&UNFINISHED_PATHS).remove(&self.0);
    }
}

impl TemporaryFile {
    fn get_writer(&mut self) -> io::Result<&mut BufWriter<File>> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => BufWriter::new(File::options().append(true).open(&self.path)?),
        };
        Ok(self.writer.insert(writer))
    }

    fn commit(mut self, target_path: &Path) -> io::Result<()> {
        let writer = self.get_writer()?;
        writer.flush()?;
        writer.get_ref().sync_all()?;
        self.writer = None;
        Ok(self.path.persist(target_path)?)
    }
}

impl Output {
    /// Fails immediately if `path` cannot be written. An existing file is unchanged until `finish`.
    pub fn create(path: &Path) -> Result<Self> {
        let create_error = |reason: &dyn std::fmt::Display| Error::output_rejected(path, reason);
        // If `path` is a symbolic link, its target is replaced.
        let target_path = resolve_path(path);
        let existing_file = target_path.metadata().ok();
        match &existing_file {
            Some(file) if !file.is_file() => return Err(create_error(&"it is not a regular file")),
            Some(file) if file.permissions().readonly() => return Err(create_error(&"it is read-only")),
            _ => {}
        }
        let directory = get_parent_directory(&target_path);
        if !directory.is_dir() {
            return Err(create_error(&"its directory does not exist"));
        }
        // `File::create_new` gives the default permissions, whereas tempfile's own would be 0600.
        let file = tempfile::Builder::new().prefix(".teem-").make_in(directory, |path| File::create_new(path));
        let (file, temporary_path) = file.map_err(|cause| create_error(&cause.kind()))?.into_parts();
        if let Some(existing_file) = existing_file {
            file.set_permissions(existing_file.permissions()).map_err(|cause| create_error(&cause))?;
        }
        let registration = Registration(temporary_path.to_path_buf());
        lock(&UNFINISHED_PATHS).insert(registration.0.clone());
        let writer = Some(BufWriter::new(file));
        let file = TemporaryFile { writer, path: temporary_path, _registration: registration };
        Ok(Self { path: target_path, file: Some(file) })
    }

    /// Like `create`, but `-` is standard output. That cannot seek, and discards the bytes once its pipe is closed.
    pub fn create_or_stdout(path: &Path) -> Result<Self> {
        if is_stdout_path(path) { Ok(Self { path: "standard output".into(), file: None }) } else { Self::create(path) }
    }

    /// Deletes the temporary files, for a process that is about to exit without running destructors.
    pub(crate) fn remove_unfinished() {
        for path in lock(&UNFINISHED_PATHS).iter() {
            std::fs::remove_file(path).ok();
        }
    }

    /// The destination, with symbolic links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path of the file until `finish`, for another program to write.
    pub(super) fn temporary_path(&self) -> &Path {
        &self.file.as_ref().expect("only a file is given to another program").path
    }

    /// Flushes the file and releases its descriptor. The next write reopens it, and appends.
    pub(super) fn close_file(&mut self) -> Result<()> {
        self.flush().map_err(|cause| Error::write_failed(&self.path, cause))?;
        if let Some(file) = &mut self.file {
            file.writer = None;
        }
        Ok(())
    }

    /// Appends `bytes`, then calls `finish`.
    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| Error::write_failed(&self.path, cause))?;
        self.finish()
    }

    /// Syncs the file to disk and renames it to its destination.
    pub fn finish(mut self) -> Result<()> {
        let result = match self.file.take() {
            Some(file) => file.commit(&self.path),
            None => self.flush(),
        };
        result.map_err(|cause| Error::write_failed(&self.path, cause))
    }
}

fn ignore_broken_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            IS_STDOUT_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result,
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.file {
            Some(file) => file.get_writer()?.write(bytes),
            None => ignore_broken_pipe(io::stdout().write_all(bytes)).map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.file {
            Some(file) => file.writer.as_mut().map_or(Ok(()), Write::flush),
            None => ignore_broken_pipe(io::stdout().flush()),
        }
    }
}

impl io::Seek for Output {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.as_mut().ok_or(io::ErrorKind::NotSeekable)?.get_writer()?.seek(position)
    }
}
