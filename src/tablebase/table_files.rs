//! Limits the number of open table files, because a full set exceeds the usual file descriptor limit.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, RwLock},
};

use shakmaty_syzygy::filesystem::{Filesystem, OsFilesystem, RandomAccessFile, ReadHint};

const MAX_OPEN: usize = 200;

type Handle = Arc<RwLock<Option<Box<dyn RandomAccessFile>>>>;

/// The open files, oldest first.
#[derive(Clone, Default)]
pub struct TableFiles(Arc<Mutex<VecDeque<Handle>>>);

impl TableFiles {
    /// Opens `path` into `handle`. On failure it closes half of the open files and retries.
    fn open_into(&self, path: &Path, handle: &Handle) -> io::Result<()> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut kept = MAX_OPEN - 1;
        let file = loop {
            let surplus = open.len().saturating_sub(kept);
            for oldest in open.drain(..surplus) {
                *oldest.write().unwrap_or_else(PoisonError::into_inner) = None;
            }
            match OsFilesystem::new().open(path) {
                Err(_) if !open.is_empty() => kept = open.len() / 2,
                opened => break opened?,
            }
        };
        *handle.write().unwrap_or_else(PoisonError::into_inner) = Some(file);
        open.push_back(handle.clone());
        Ok(())
    }
}

impl Filesystem for TableFiles {
    fn regular_file_size(&self, path: &Path) -> io::Result<u64> {
        OsFilesystem::new().regular_file_size(path)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        OsFilesystem::new().read_dir(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn RandomAccessFile>> {
        Ok(Box::new(TableFile {
            files: self.clone(),
            path: path.to_owned(),
            handle: Handle::default(),
        }))
    }
}

/// A file that is reopened on demand after eviction.
struct TableFile {
    files: TableFiles,
    path: PathBuf,
    handle: Handle,
}

impl RandomAccessFile for TableFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64, hint: ReadHint) -> io::Result<usize> {
        loop {
            if let Some(file) = &*self.handle.read().unwrap_or_else(PoisonError::into_inner) {
                return file.read_at(buffer, offset, hint);
            }
            self.files.open_into(&self.path, &self.handle)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicted_files_are_reopened() {
        let directory = tempfile::tempdir().unwrap();
        let files = TableFiles::default();
        let open = |number: u16| {
            let path = directory.path().join(number.to_string());
            std::fs::write(&path, number.to_le_bytes()).unwrap();
            (number, files.open(&path).unwrap())
        };
        let tables: Vec<_> = (0..MAX_OPEN as u16 + 20).map(open).collect();
        for (number, table) in tables.iter().chain(&tables) {
            assert_eq!(table.read_u16_le_at(0, ReadHint::Data).unwrap(), *number);
        }
        assert_eq!(files.0.lock().unwrap().len(), MAX_OPEN);
        assert!(
            files
                .open(Path::new("missing"))
                .unwrap()
                .read_u8_at(0, ReadHint::Data)
                .is_err()
        );
    }
}
