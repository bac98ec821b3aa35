use std::{assert_matches, fs, thread};

use super::*;

const FORMAT: Format = Format {
    name: "sample",
    magic: *b"DIGLOTXX",
    version: 2,
};

#[test]
fn read_version_validates_magic_and_version() {
    let version =
        |number: u32| FORMAT.read_version(&[&FORMAT.magic[..], &number.to_le_bytes()].concat());
    assert_matches!(
        [0, 1, 2, 3].map(version),
        [
            Err(FileError::Corrupt(_)),
            Ok(1),
            Ok(2),
            Err(FileError::Version(3))
        ]
    );
    assert_matches!(
        FORMAT.read_version(b"DIGLOTYY\x01\0\0\0"),
        Err(FileError::WrongFormat("sample"))
    );
    assert_matches!(
        FORMAT.read_version(b"DIGLOTXX\x01"),
        Err(FileError::Truncated {
            offset: 9,
            missing: 3
        })
    );
}

#[test]
fn checksum_detects_any_changed_byte() {
    let checksummed = append_checksum([FORMAT.preamble(), vec![7, 8]].concat());
    let mut reader = FORMAT.open_checksummed(&checksummed).unwrap();
    assert!(
        FORMAT
            .open_checksummed(&checksummed)
            .unwrap()
            .finish()
            .is_err()
    );
    assert_eq!(reader.read_array().unwrap(), [7, 8]);
    reader.finish().unwrap();
    for index in 0..checksummed.len() {
        let mut changed = checksummed.clone();
        changed[index] ^= 1;
        assert!(FORMAT.open_checksummed(&changed).is_err());
    }
}

#[test]
fn replace_file_rejects_other_formats() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("file");
    for (old, is_replaced) in [
        (&b""[..], true),
        (&FORMAT.preamble(), true),
        (b"notes", false),
    ] {
        fs::write(&path, old).unwrap();
        assert_eq!(
            FORMAT
                .replace_file(&path, |file| file.write_all(b"new"))
                .is_ok(),
            is_replaced
        );
        assert_eq!(
            fs::read(&path).unwrap(),
            if is_replaced { b"new" } else { old }
        );
    }
    assert!(
        FORMAT
            .ensure_replaceable(&directory.path().join("missing/file"))
            .is_err()
    );
    assert!(FORMAT.ensure_replaceable(directory.path()).is_err());
    assert!(ensure_output_is_not_input(&path, [directory.path().join("./file")]).is_err());
    assert!(ensure_output_is_not_input(&path, [directory.path()]).is_ok());
    fs::hard_link(&path, directory.path().join("link")).unwrap();
    assert!(ensure_output_is_not_input(&path, [directory.path().join("link")]).is_err());
    assert!(read_file(&path, 4).is_err() && read_file(&path, 5).is_ok());
}

#[test]
fn failed_write_keeps_old_file_and_removes_temp_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("file");
    fs::write(&path, "old").unwrap();
    assert!(
        replace_file(&path, |file| file
            .write_all(b"new")
            .and(Err(io::Error::other("full"))))
        .is_err()
    );
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[test]
fn only_stale_temp_files_are_removed() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("file");
    fs::write(
        directory
            .path()
            .join(format!(".diglot-{:08x}-dead", crc32fast::hash(b"file"))),
        "draft",
    )
    .unwrap();
    fs::write(directory.path().join("other"), "kept").unwrap();
    let outer = |file: &mut dyn Write| {
        file.write_all(b"outer")?;
        file.flush()?;
        replace_file(&path, |file| file.write_all(b"inner"))
    };
    replace_file(&path, outer).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"outer");
    assert_eq!(directory.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn replace_file_preserves_symlinks_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [link, target] = ["link", "target"].map(|name| directory.path().join(name));
    symlink("target", &link).unwrap();
    replace_file(&link, |file| file.write_all(b"one")).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    replace_file(&link, |file| file.write_all(b"two")).unwrap();
    append_to_file(&link, b"three").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&target).unwrap(), b"two\n\nthree");
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn concurrent_appends_lose_no_data() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("file");
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..25).for_each(|_| append_to_file(&path, b"game\n").unwrap()));
        }
    });
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        ["game\n"; 100].join("\n")
    );
    fs::write(&path, FORMAT.preamble()).unwrap();
    assert!(append_to_file(&path, b"game").is_err());
}

#[test]
fn missing_parent_and_directory_path_are_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let check = |name| ensure_replaceable(&directory.path().join(name), "sample", |_| true);
    assert!(check("new").is_ok() && check("missing/new").is_err());
    assert_eq!(
        open_file(directory.path()).unwrap_err().to_string(),
        "not a regular file"
    );
}
