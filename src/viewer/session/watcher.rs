//! Watches the model's directory and the engine's shaders, and compiles each save on a background thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::command::Command;
use super::handle::{JoinGuard, SessionHandle};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::model::{Model, Setup, Shaders, SourceFile};
use crate::runtime::Compiled;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The interval is at least this many times a scan's duration, which bounds the load on a slow file system.
const SCAN_BACKOFF_FACTOR: u32 = 10;
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long changed files must stay the same before they are compiled.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(20);
/// How long a file may be empty or missing during a save before it is compiled in that state.
const PARTIAL_SAVE_TIMEOUT: Duration = Duration::from_millis(300);

pub(super) struct SourceWatcher {
    pub model_directory: Option<PathBuf>,
    /// Dropped first, which stops both threads.
    _stop_sender: Sender<()>,
    _compiler_thread: JoinGuard,
}

impl SourceWatcher {
    /// Starts watching the files of the session's current model.
    pub fn spawn(gpu: Gpu, shaders: Shaders, session: SessionHandle) -> Self {
        let model_directory = session.get_status().setup.model().directory().map(ToOwned::to_owned);
        let mut directories = Vec::from_iter(model_directory.clone());
        if let Shaders::Directory(root) = &shaders {
            directories.extend([root.join("engine"), root.join("lib")]);
        }
        let (save_sender, save_receiver) = mpsc::channel();
        let (stop_sender, stop_receiver) = mpsc::channel();
        let initial_scan = scan_directories(&directories);
        std::thread::spawn(move || poll_directories(&directories, initial_scan, &save_sender, &stop_receiver));
        let compiler_thread = JoinGuard::spawn(move || compile_saves(&gpu, &shaders, &session, &save_receiver));
        Self { model_directory, _stop_sender: stop_sender, _compiler_thread: compiler_thread }
    }
}

/// A directory's source files with their modification times. Contents count too, since times can be coarse or cached.
type DirectoryScan = Result<Vec<(Option<SystemTime>, SourceFile)>>;

fn scan_directories(directories: &[PathBuf]) -> Vec<DirectoryScan> {
    let get_modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let scan_directory = |directory: &PathBuf| {
        let files = Shaders::Directory(directory.clone()).files("")?;
        Ok(files.into_iter().map(|file| (get_modified(&file.path), file)).collect())
    };
    directories.iter().map(scan_directory).collect()
}

/// Sends the time of each save. It polls, since inotify instances can run out, and NFS and WSL's `/mnt/c` send no events.
fn poll_directories(
    directories: &[PathBuf],
    mut previous_scan: Vec<DirectoryScan>,
    save_sender: &Sender<Instant>,
    stop_receiver: &Receiver<()>,
) {
    let mut changed_at = None;
    let mut interval = POLL_INTERVAL;
    while stop_receiver.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
        let started_at = Instant::now();
        let scan = scan_directories(directories);
        if scan == previous_scan {
            if let Some(changed_at) = changed_at.take() {
                save_sender.send(changed_at).ok();
            }
            interval = (SCAN_BACKOFF_FACTOR * started_at.elapsed()).clamp(POLL_INTERVAL, MAX_POLL_INTERVAL);
        } else {
            previous_scan = scan;
            changed_at = Some(started_at);
            interval = DEBOUNCE_INTERVAL;
        }
    }
}

fn compile_saves(gpu: &Gpu, shaders: &Shaders, session: &SessionHandle, save_receiver: &Receiver<Instant>) {
    // A save may have happened between loading the model and the initial scan.
    let initial_model = session.get_status().setup.model().clone();
    let has_missed_save = read_model(&initial_model).is_ok_and(|model| model.source() != initial_model.source());
    let mut next_save = if has_missed_save { Some(Instant::now()) } else { save_receiver.recv().ok() };
    while let Some(detected_at) = next_save {
        // One compilation covers all the saves that arrived during the previous one.
        let detected_at = save_receiver.try_iter().last().unwrap_or(detected_at);
        let setup = session.get_status().setup;
        let model = read_model(setup.model());
        if is_partial_save(&model, setup.model()) {
            next_save = save_receiver.recv_timeout(PARTIAL_SAVE_TIMEOUT).ok();
            if next_save.is_some() {
                continue;
            }
        }
        let result = model.and_then(|model| compile_model(gpu, &setup, model, shaders));
        session.send(Command::Reload { result, detected_at });
        next_save = save_receiver.recv().ok();
    }
}

/// Reads `running_model` from its directory again, if it has one.
fn read_model(running_model: &Arc<Model>) -> Result<Arc<Model>> {
    match running_model.directory() {
        Some(directory) => Model::from_directory(directory).map(Arc::new),
        None => Ok(running_model.clone()),
    }
}

/// Whether a file is missing, empty or unreadable, as it can be while an editor writes it.
fn is_partial_save(model: &Result<Arc<Model>>, running_model: &Model) -> bool {
    match model {
        Ok(model) => {
            model.files().len() < running_model.files().len() || model.files().iter().any(|file| file.text.is_empty())
        }
        Err(error) => !matches!(error, Error::Source(_)),
    }
}

fn compile_model(
    gpu: &Gpu,
    setup: &Setup,
    model: Arc<Model>,
    shaders: &Shaders,
) -> Result<(Arc<Model>, Arc<Compiled>)> {
    let compiled = Compiled::new(gpu, &setup.transfer_to_model(model.clone()), shaders)?;
    compiled.build_drawing_pipelines()?;
    Ok((model, compiled))
}
