//! Checks the manual against the program.

use crate::support::parse_scene;
use std::path::{Path, PathBuf};

fn read_page(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Returns the path and text of each Markdown page.
fn read_pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = [root, &root.join("docs")].map(|directory| directory.read_dir().unwrap()).into_iter().flatten();
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), read_page(&path))).collect()
}

/// Iterates over the text between each `start` and the next `end`.
fn iter_delimited<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
}

/// Returns the anchors that GitHub gives a page's headings.
fn list_anchors(text: &str) -> Vec<String> {
    let headings = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_dropped = |character: char| !character.is_alphanumeric() && !"-_".contains(character);
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").replace(is_dropped, "")).collect()
}

#[test]
fn generated_pages_are_current() {
    let is_current = read_pages().iter().any(|(_, text)| *text == sward::scene::generate_settings_page());
    assert!(is_current, "run: cargo run --release -- settings > docs/settings.md");
    let is_current = read_pages().iter().any(|(_, text)| *text == sward::conventions::generate_bindings_page());
    assert!(is_current, "run: cargo run --release -- bindings > docs/bindings.md");
}

#[test]
fn scene_examples_load() {
    let pages = read_pages();
    let examples: Vec<_> = pages.iter().flat_map(|(_, text)| iter_delimited(text, "```toml\n", "```")).collect();
    assert!(examples.len() > 5);
    for example in examples {
        parse_scene(example).expect(example);
    }
}

#[test]
#[cfg(unix)]
fn shell_examples_run() {
    let mut example_count = 0;
    for (_, text) in read_pages() {
        let workspace = crate::support::Workspace::new();
        for script in iter_delimited(&text, "```sh\n", "```") {
            let output = workspace.run_shell(script);
            assert_eq!(output.code, Some(0), "{script}{}", output.stderr);
            example_count += 1;
        }
    }
    assert!(example_count > 5);
}

#[test]
fn links_and_anchors_resolve() {
    for (path, text) in read_pages() {
        for link in iter_delimited(&text, "](", ")") {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            assert!(
                anchor.is_empty() || list_anchors(&read_page(&target)).contains(&anchor.into()),
                "{}: {link}",
                path.display()
            );
        }
    }
}
