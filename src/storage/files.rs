//! File I/O that loses no data to a killed process, a full disk, a concurrent writer or a mistyped path.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use same_file::is_same_file;

/// The length of the prefix that identifies a file's format.
const PREFIX_LENGTH: u64 = 4096;
const MAX_LINKS: usize = 40;

/// Rejects pipes and devices, which could block or never reach EOF.
fn ensure_regular_file(path: &Path) -> io::Result<()> {
    let is_special = path.metadata().is_ok_and(|existing| !existing.is_file());
    if is_special {
        Err(io::Error::other("not a regular file"))
    } else {
        Ok(())
    }
}

/// Opens a regular file for reading.
pub fn open_file(path: &Path) -> io::Result<File> {
    ensure_regular_file(path)?;
    File::open(path)
}

/// Opens a regular file for reading and appending, creating it if it does not exist.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    ensure_regular_file(path)?;
    OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

/// Reads a whole file of at most `limit` bytes.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = open_file(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(io::Error::other(format!(
            "the size of {size} bytes exceeds the limit of {} MiB",
            limit >> 20
        )));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads up to [`PREFIX_LENGTH`] bytes from the start of a file.
pub fn read_prefix(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open_file(path)?
        .take(PREFIX_LENGTH)
        .read_to_end(&mut start)?;
    Ok(start)
}

/// Fails unless `path` is new, empty, or a file of this `kind`, which `matches_format` decides from its prefix.
pub fn ensure_replaceable(
    path: &Path,
    kind: &str,
    matches_format: impl FnOnce(&[u8]) -> bool,
) -> io::Result<()> {
    match read_prefix(path) {
        Ok(start) if start.is_empty() || matches_format(&start) => Ok(()),
        Ok(_) => Err(io::Error::other(format!(
            "an existing file of another format would be overwritten (expected: {kind})"
        ))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            get_parent_directory(&resolve_symlinks(path))
                .metadata()
                .map(drop)
        }
        Err(error) => Err(error),
    }
}

/// Fails if `output` is the same file as one of `inputs`.
pub fn ensure_output_is_not_input(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> io::Result<()> {
    // Opening a FIFO to compare it would block.
    let is_output = |input: &Path| {
        output.is_file() && input.is_file() && is_same_file(input, output).unwrap_or(false)
    };
    match inputs.into_iter().find(|input| is_output(input.as_ref())) {
        Some(input) => Err(io::Error::other(format!(
            "the input {} would be overwritten",
            input.as_ref().display()
        ))),
        None => Ok(()),
    }
}

pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent()
        .filter(|directory| !directory.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Resolves symbolic links. The target need not exist.
fn resolve_symlinks(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| {
        link.read_link()
            .ok()
            .map(|target| get_parent_directory(link).join(target))
    };
    std::iter::successors(Some(path.to_owned()), follow)
        .take(MAX_LINKS)
        .last()
        .unwrap_or_default()
}

/// Removes the temporary files of killed processes, which can be as large as the target. A writer locks its file before
/// writing, so a non-empty file without a lock is stale.
fn remove_stale_temp_files(directory: &Path, prefix: &str) {
    for entry in directory.read_dir().into_iter().flatten().flatten() {
        let is_temp_file = entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(prefix.as_bytes());
        let has_contents = || entry.metadata().is_ok_and(|temp_file| temp_file.len() > 0);
        if is_temp_file
            && has_contents()
            && open_file(&entry.path()).is_ok_and(|temp_file| temp_file.try_lock().is_ok())
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Replaces the file at `path` atomically, so that a kill or a full disk leaves the old contents intact. Symbolic links
/// and permissions are preserved.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    ensure_regular_file(path)?;
    let path = resolve_symlinks(path);
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let prefix = format!(".diglot-{:08x}-", crc32fast::hash(name));
    remove_stale_temp_files(get_parent_directory(&path), &prefix);
    let temp_file = tempfile::Builder::new()
        .prefix(&prefix)
        .make_in(get_parent_directory(&path), |name| File::create_new(name))?;
    // Ignore the error: some file systems do not support locks.
    temp_file.as_file().lock().ok();
    if let Ok(old) = path.metadata() {
        temp_file.as_file().set_permissions(old.permissions())?;
    }
    let mut writer = BufWriter::new(temp_file.as_file());
    write(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    temp_file.persist(path)?;
    Ok(())
}

/// Opens a text file for appending. A NUL byte marks a binary file: Diglot's formats have one in the version field, and
/// UTF-16 has one in each ASCII character.
pub fn open_text_to_append(path: &Path) -> io::Result<File> {
    let file = open_to_append(path)?;
    if read_prefix(path)?.contains(&0) {
        return Err(io::Error::other(
            "not a text file in UTF-8 or Latin-1: found a NUL byte",
        ));
    }
    Ok(file)
}

/// Appends `text` after a blank line, under an exclusive lock. A failed write is rolled back.
pub fn append_to_file(path: &Path, text: &[u8]) -> io::Result<()> {
    let mut file = open_text_to_append(path)?;
    file.lock().ok();
    let length = file.metadata()?.len();
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(2)))?;
    file.read_to_end(&mut end)?;
    let newlines = if end.is_empty() {
        2
    } else {
        end.iter().rev().take_while(|&&byte| byte == b'\n').count()
    };
    let written = file
        .write_all(&[&b"\n\n"[newlines.min(2)..], text].concat())
        .and_then(|()| file.sync_all());
    written.inspect_err(|_| drop(file.set_len(length)))
}
