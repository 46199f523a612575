//! Enforces the import table in `CONTRIBUTING.md`.

use crate::support::list_files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Any module may import these.
const BASE_MODULES: [&str; 3] = ["conventions", "diagnostic", "io"];
/// Only these may print, or use `anyhow` or `clap`.
const FRONT_END_MODULES: [&str; 2] = ["app", "cli"];

/// Returns each module with the modules that it may import, in the table's order.
fn read_import_table() -> Vec<(String, Vec<String>)> {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/CONTRIBUTING.md")).unwrap();
    let list_names = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let rows =
        text.lines().skip_while(|line| !line.starts_with("| Module")).skip(2).take_while(|line| line.starts_with('|'));
    let cells = rows.map(|row| row.split('|').collect::<Vec<_>>());
    cells.map(|cells| (list_names(cells[1]).remove(0), list_names(cells[3]))).collect()
}

/// Returns the code of each top-level module, without comments.
fn read_modules() -> BTreeMap<String, String> {
    let source_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::<_, String>::new();
    for path in list_files(&source_directory) {
        let relative_path = path.strip_prefix(&source_directory).unwrap();
        let name = relative_path.iter().next().unwrap().to_str().unwrap().trim_suffix(".rs");
        let text = std::fs::read_to_string(&path).unwrap();
        // These two forms would hide a dependency from the check.
        assert!(!text.contains("crate::{") && !text.contains("super::super::super"), "{}", path.display());
        modules
            .entry(name.into())
            .or_default()
            .extend(text.split_inclusive('\n').filter(|line| !line.trim().starts_with("//")));
    }
    modules.retain(|name, _| name != "lib" && name != "main");
    modules
}

#[test]
fn table_lists_every_module_and_has_no_cycle() {
    let table = read_import_table();
    assert_eq!(BTreeSet::from_iter(table.iter().map(|(name, _)| name)), read_modules().keys().collect());
    for (index, (name, imports)) in table.iter().enumerate() {
        for import in imports {
            assert!(table[..index].iter().any(|(earlier, _)| earlier == import), "{name} must come after {import}");
        }
    }
}

#[test]
fn modules_import_only_what_the_table_allows() {
    let modules = read_modules();
    for (name, imports) in read_import_table() {
        let code = &modules[&name];
        let paths = code.split("crate::").skip(1);
        for import in paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next()) {
            let is_base = BASE_MODULES.contains(&import) && !BASE_MODULES.contains(&name.as_str());
            let is_allowed = import == name || is_base || imports.iter().any(|allowed| allowed == import);
            assert!(is_allowed || !modules.contains_key(import), "`{name}` may not import `{import}`");
        }
        if !FRONT_END_MODULES.contains(&name.as_str()) {
            for forbidden in ["anyhow", "clap", "println!"] {
                assert!(!code.contains(forbidden), "`{name}` may not use `{forbidden}`");
            }
        }
    }
}

/// Returns the code of each file of `app` that is not a test, by its module path.
fn read_app_files() -> BTreeMap<Vec<String>, String> {
    let source_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = BTreeMap::new();
    for path in list_files(&source_directory.join("app")) {
        let relative_path = path.strip_prefix(&source_directory).unwrap().with_extension("");
        let mut module = Vec::from_iter(relative_path.iter().map(|name| name.to_str().unwrap().to_owned()));
        module.pop_if(|name| name == "mod");
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().split_inclusive('\n');
        if !module.contains(&"tests".into()) {
            files.insert(module, lines.filter(|line| !line.trim().starts_with("//")).collect());
        }
    }
    files
}

/// Returns the paths at the start of `text`: one, or each of a list in braces.
fn parse_paths(text: &str) -> Vec<Vec<String>> {
    let length = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(text.len());
    let (path, rest) = text.split_at(length);
    let items = rest.strip_prefix('{').filter(|_| path.is_empty() || path.ends_with("::"));
    let items = items.map_or("", |items| items.split('}').next().unwrap()).split(',');
    items.map(|item| format!("{path}{}", item.trim()).split("::").map(String::from).collect()).collect()
}

#[test]
fn no_file_of_app_imports_itself_through_others() {
    let files = read_app_files();
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in &files {
        let parent = &module[..module.len() - 1];
        for (prefix, base) in [("crate::", &[][..]), ("super::", parent), ("use ", module)] {
            for path in code.split(prefix).skip(1).flat_map(parse_paths) {
                let path = [base, &path].concat();
                let target = files.keys().filter(|other| path.starts_with(other)).max_by_key(|other| other.len());
                imports.entry(module).or_default().extend(target.filter(|target| *target != module));
            }
        }
    }
    assert!(imports.values().flatten().count() > 200);
    // Files that import nothing are removed until only cycles remain.
    while let Some(&leaf) = imports
        .iter()
        .find(|(_, targets)| targets.iter().all(|target| !imports.contains_key(target)))
        .map(|(module, _)| module)
    {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "these files are in a cycle, or import one: {:?}", imports.keys());
}

#[test]
fn project_state_needs_neither_gl_nor_egui() {
    for (module, code) in
        read_app_files().iter().filter(|(module, _)| module.get(1).is_some_and(|name| name == "project"))
    {
        for forbidden in ["crate::gl", "crate::render", "crate::capture", "crate::app", "egui", "winit"] {
            assert!(!code.contains(forbidden), "{module:?} uses {forbidden}");
        }
    }
}
