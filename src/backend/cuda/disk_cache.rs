//! Compiled kernels on disk. Nothing here can fail: whatever goes wrong is a miss.
//!
//! A file is a checksum of the rest, then its whole key, then the image. It is written under another
//! name and renamed, and the checksum catches whatever damage is left.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// Past this many bytes in all, the files used longest ago are removed.
pub(super) const CAPACITY: u64 = 64 << 20;

/// Only files that end like this are ever read or removed.
const EXTENSION: &str = "teamblas-kernel";

#[derive(Debug)]
pub(super) struct DiskCache {
    folder: PathBuf,
    capacity: u64,
}

impl DiskCache {
    pub(super) fn new(folder: PathBuf, capacity: u64) -> Self {
        Self { folder, capacity }
    }

    pub(super) fn get(&self, key: &str) -> Option<Vec<u8>> {
        let file = File::open(self.path(key)).ok()?;
        let mut bytes = Vec::new();
        (&file).take(self.capacity).read_to_end(&mut bytes).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let image = rest.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
        let _ = file.set_modified(SystemTime::now());
        (u64::from_le_bytes(*checksum) == hash(rest)).then(|| image.to_vec())
    }

    pub(super) fn put(&self, key: &str, image: &[u8]) {
        let _ = self.write(key, image).and_then(|()| self.trim());
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:016x}.{EXTENSION}", hash(key.as_bytes())))
    }

    fn write(&self, key: &str, image: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let (process, write) = (std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        // With the same extension, one that is left behind is trimmed in its turn.
        let temporary = self.folder.join(format!("new-{process}-{write}.{EXTENSION}"));
        let rest = [key.as_bytes(), b"\0", image].concat();
        fs::create_dir_all(&self.folder)?;
        fs::write(&temporary, [&hash(&rest).to_le_bytes(), &rest[..]].concat())
            .and_then(|()| fs::rename(&temporary, self.path(key)))
            .inspect_err(|_| drop(fs::remove_file(&temporary)))
    }

    fn trim(&self) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let path =
                Some(entry.path()).filter(|path| path.extension() == Some(EXTENSION.as_ref()))?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        files.sort_unstable();
        let mut total = 0;
        for (_, size, path) in files.iter().rev() {
            total += size;
            if total > self.capacity {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache(capacity: u64) -> (tempfile::TempDir, DiskCache) {
        let root = tempfile::tempdir().unwrap();
        let cache = DiskCache::new(root.path().join("not/yet/made"), capacity);
        (root, cache)
    }

    #[test]
    fn any_damage_is_a_miss_that_the_next_write_repairs() {
        let (_root, cache) = cache(CAPACITY);
        assert_eq!(cache.get("key"), None);
        cache.put("key", b"image");
        let whole = fs::read(cache.path("key")).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&whole[..at], &flipped, &[&whole[..], b"more"].concat()] {
                fs::write(cache.path("key"), damaged).unwrap();
                assert_eq!(cache.get("key"), None);
            }
        }
        cache.put("key", b"image");
        assert_eq!(cache.get("key").unwrap(), b"image");
    }

    #[test]
    fn a_sound_file_of_another_key_is_a_miss() {
        let (_root, cache) = cache(CAPACITY);
        cache.put("key, longer", b"image");
        fs::rename(cache.path("key, longer"), cache.path("key")).unwrap();
        assert_eq!(cache.get("key"), None);
    }

    /// Permissions do not stop root, so these are blocked by a file and by a folder in the way.
    #[test]
    fn a_cache_that_cannot_be_written_only_misses() {
        let (root, cache) = cache(CAPACITY);
        fs::write(root.path().join("not"), "a file").unwrap();
        cache.put("key", b"image");
        assert_eq!(cache.get("key"), None);

        fs::remove_file(root.path().join("not")).unwrap();
        fs::create_dir_all(cache.path("key")).unwrap();
        cache.put("key", b"image");
        assert_eq!(cache.get("key"), None);
        assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), 1, "a temporary file was left");
    }

    #[test]
    fn concurrent_writers_never_show_a_mixed_image() {
        let (_root, cache) = cache(CAPACITY);
        std::thread::scope(|scope| {
            for writer in 0..4_u8 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..50 {
                        cache.put("key", &[writer; 20_000]);
                        let image = cache.get("key").unwrap();
                        assert_eq!(image, [image[0]; 20_000]);
                    }
                });
            }
        });
    }

    #[test]
    fn the_files_used_longest_ago_go_first_and_other_files_stay() {
        let (_root, cache) = cache(3500);
        for (age, key) in [(30, "a"), (20, "b"), (10, "c")] {
            cache.put(key, &[0; 1000]);
            let then = SystemTime::now() - Duration::from_secs(age);
            File::open(cache.path(key)).unwrap().set_modified(then).unwrap();
        }
        fs::write(cache.folder.join("notes.txt"), [0; 5000]).unwrap();
        assert!(cache.get("a").is_some());
        cache.put("d", &[0; 1000]);
        assert_eq!(
            ["a", "b", "c", "d"].map(|key| cache.get(key).is_some()),
            [true, false, true, true]
        );
        assert!(cache.folder.join("notes.txt").exists());
    }
}
