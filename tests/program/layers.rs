//! Tests that imports follow the layer order, and that the core neither prints nor uses a protocol.

use std::{fs, path::Path};

use super::read_project_file;

fn read_sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| read_sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

/// The top-level modules named by `crate::` paths, including those inside braces.
fn find_imports(source: &str) -> Vec<String> {
    let first_name = |path: &str| {
        path.trim_start()
            .chars()
            .take_while(|&letter| letter.is_alphanumeric() || letter == '_')
            .collect()
    };
    let mut names = Vec::new();
    for path in source.split("crate::").skip(1) {
        names.push(first_name(path));
        let mut depth = 0;
        for (index, letter) in path
            .char_indices()
            .take_while(|&(_, letter)| path.starts_with('{') && letter != ';')
        {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            if depth == 1 && matches!(letter, '{' | ',') {
                names.push(first_name(&path[index + 1..]));
            }
        }
    }
    names
}

#[test]
fn modules_import_only_lower_layers() {
    let library = String::from_utf8(read_project_file("src/lib.rs")).unwrap();
    let modules: Vec<_> = library
        .lines()
        .filter_map(|line| line.strip_circumfix("mod ", ';'))
        .collect();
    for (index, module) in modules.iter().enumerate() {
        let source = read_sources(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("src")
                .join(module),
        );
        assert!(!source.is_empty());
        for name in find_imports(&source) {
            assert!(
                !modules[index + 1..].contains(&name.as_str()),
                "{module} imports {name}"
            );
        }
        for word in ["diglot_protocols", "println!", "stdout()"] {
            assert!(
                ["frontend", "cli"].contains(module) || !source.contains(word),
                "{module} uses {word}"
            );
        }
    }
}
