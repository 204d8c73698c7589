//! Keeps the driver's compiled pipelines on disk, one file for each kernel, so that processes never merge their work.
//!
//! The cache only saves time, so every error here is treated as a miss.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

/// Names the cache's directory. If it is empty, there is no cache.
const DIRECTORY_VARIABLE: &str = "TEEM_CACHE_DIR";
const FILE_SUFFIX: &str = ".pipeline";
/// The limit of one adapter's files together.
const MAX_CACHE_BYTES: u64 = 256 << 20;
/// A smaller file counts as this much, which limits the number of files.
const MIN_FILE_BYTES: u64 = 64 << 10;
/// A process checks the limit at its first write, and then after this many.
const WRITES_PER_EVICTION: u64 = 64;

/// One adapter's files. Each holds a checksum and then the driver's data, which wgpu does not verify.
pub(super) struct PipelineCache {
    directory: PathBuf,
    write_count: AtomicU64,
}

impl PipelineCache {
    /// `None` if the device has no pipeline caches, or the user has disabled them.
    pub fn for_device(info: &wgpu::AdapterInfo, features: wgpu::Features) -> Option<Self> {
        let adapter_key =
            wgpu::util::pipeline_cache_key(info).filter(|_| features.contains(wgpu::Features::PIPELINE_CACHE))?;
        let root = match std::env::var_os(DIRECTORY_VARIABLE) {
            Some(directory) if directory.is_empty() => return None,
            Some(directory) => directory.into(),
            None => etcetera::choose_base_strategy().ok()?.cache_dir().join("teem"),
        };
        Some(Self::new(root.join(adapter_key)))
    }

    fn new(directory: PathBuf) -> Self {
        Self { directory, write_count: AtomicU64::new(0) }
    }

    fn get_path(&self, key: u128) -> PathBuf {
        self.directory.join(format!("{key:032x}{FILE_SUFFIX}"))
    }

    /// The data that `write_entry` stored under `key`. The entry becomes the most recently used.
    pub fn read_entry(&self, key: u128) -> Option<Vec<u8>> {
        let (file, mut contents) = (File::open(self.get_path(key)).ok()?, Vec::new());
        (&file).take(MAX_CACHE_BYTES).read_to_end(&mut contents).ok()?;
        file.set_modified(SystemTime::now()).ok();
        let (checksum, data) = contents.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(data)).then(|| data.to_vec())
    }

    /// Replaces the entry atomically. It needs no sync, since the checksum detects a partly written file.
    pub fn write_entry(&self, key: u128, data: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.directory)?;
        // With the suffix, a file that a killed process leaves behind is evicted like any other.
        let mut file = tempfile::Builder::new().suffix(FILE_SUFFIX).tempfile_in(&self.directory)?;
        file.write_all(&xxh3_64(data).to_le_bytes())?;
        file.write_all(data)?;
        file.persist(self.get_path(key))?;
        if self.write_count.fetch_add(1, Ordering::Relaxed).is_multiple_of(WRITES_PER_EVICTION) {
            evict_entries(&self.directory, MAX_CACHE_BYTES)?;
        }
        Ok(())
    }
}

/// Deletes the least recently used entries until the rest fit in `max_bytes`.
fn evict_entries(directory: &Path, max_bytes: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for entry in directory.read_dir()?.flatten() {
        // Another process may have deleted it since.
        if let (true, Ok(metadata)) = (entry.file_name().to_string_lossy().ends_with(FILE_SUFFIX), entry.metadata()) {
            entries.push((metadata.modified()?, metadata.len().max(MIN_FILE_BYTES), entry.path()));
        }
    }
    entries.sort_unstable();
    let mut total_bytes = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        total_bytes += bytes;
        if total_bytes > max_bytes {
            std::fs::remove_file(path).ok();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_is_read_back_unless_any_byte_is_changed_or_missing() {
        let directory = tempfile::tempdir().unwrap();
        let cache = PipelineCache::new(directory.path().join("adapter"));
        assert_eq!(cache.read_entry(1), None);
        cache.write_entry(1, b"machine code").unwrap();
        assert_eq!(cache.read_entry(1).unwrap(), b"machine code");

        let contents = std::fs::read(cache.get_path(1)).unwrap();
        for index in 0..contents.len() {
            let mut changed = contents.clone();
            changed[index] ^= 1;
            for damaged in [&changed[..], &contents[..index]] {
                std::fs::write(cache.get_path(1), damaged).unwrap();
                assert_eq!(cache.read_entry(1), None);
            }
        }
    }

    #[test]
    fn concurrent_writers_never_expose_a_partial_entry() {
        let directory = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for byte in 0..4 {
                let cache = PipelineCache::new(directory.path().to_owned());
                scope.spawn(move || {
                    for _ in 0..50 {
                        // Windows can refuse to replace a file that is open.
                        if cache.write_entry(1, &[byte; 10_000]).is_ok() {
                            assert_eq!(cache.read_entry(1).unwrap().len(), 10_000);
                        }
                    }
                });
            }
        });
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn eviction_deletes_the_oldest_entries_and_no_other_file() {
        let directory = tempfile::tempdir().unwrap();
        let (cache, other_path) = (PipelineCache::new(directory.path().to_owned()), directory.path().join("notes"));
        std::fs::write(&other_path, "text").unwrap();
        for key in 0..4 {
            cache.write_entry(key, b"code").unwrap();
            let file = File::options().write(true).open(cache.get_path(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_hours(1 + key as u64)).unwrap();
        }
        evict_entries(directory.path(), 2 * MIN_FILE_BYTES).unwrap();
        assert_eq!([0, 1, 2, 3].map(|key| cache.read_entry(key).is_some()), [false, false, true, true]);
        assert!(other_path.exists());
    }
}
