//! Structural rules for `src/`: no import cycles between files, and no WGSL statements in Rust strings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Regex, regex};

use crate::fixtures::get_repository_root;

/// Module paths such as `crate::gpu::device`, each with the text of its file.
type Sources = BTreeMap<String, String>;

/// A line comment, a character literal, or a string literal (group 1).
static LITERAL_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"(?s)//[^\n]*|'(?:\\.|[^'\\])'|(\bb?r#+".*?"#+|\bb?r"[^"]*"|"(?:\\.|[^"\\])*")"##).unwrap()
});

/// Adds the files of `directory`, which holds the children of `module`, without their unit tests.
fn read_modules(directory: &Path, module: &str, sources: &mut Sources) {
    for entry in std::fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let child = match path.file_stem().unwrap().to_str().unwrap() {
            "main" | "tests" => continue,
            "lib" | "mod" => module.to_owned(),
            name => format!("{module}::{name}"),
        };
        if path.is_dir() {
            read_modules(&path, &child, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let test_module = regex!(r"(?ms)^#\[cfg\(test\)\]\s*(pub\S* )?mod \w+ \{.*");
            sources.insert(child, test_module.replace(&text, "").into_owned());
        }
    }
}

fn read_sources() -> Sources {
    let mut sources = Sources::new();
    read_modules(&get_repository_root().join("src"), "crate", &mut sources);
    assert!(sources.contains_key("crate::gpu::device"));
    sources
}

/// Expands a `use` tree such as `a::{b, c::{d as e}}` into its paths.
fn expand_use_tree(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), Vec::new());
    for token in regex!(r"\bas \w+|[\w:]*\{|\}|[\w:]+").find_iter(tree).map(|token| token.as_str()) {
        match token.strip_suffix('{') {
            Some(prefix) => prefixes.push(prefix),
            None if token == "}" => drop(prefixes.pop()),
            None if token.starts_with("as ") => {}
            None => paths.push(prefixes.concat() + token),
        }
    }
    paths
}

/// The paths that one file names.
struct Paths {
    /// In any `use`.
    imported: Vec<String>,
    /// In code, or in a `use` that is no re-export.
    used: Vec<String>,
}

fn parse_paths(text: &str) -> Paths {
    let code = LITERAL_OR_COMMENT.replace_all(text, "");
    let use_item = regex!(r"(\bpub(?:\(\w+\))? )?\buse ([^;<]+);");
    let (mut imported, mut used) = (Vec::new(), Vec::new());
    for item in use_item.captures_iter(&code) {
        let paths = expand_use_tree(&item[2]);
        if item.get(1).is_none() {
            used.extend_from_slice(&paths);
        }
        imported.extend(paths);
    }
    let body = use_item.replace_all(&code, "");
    used.extend(regex!(r"\b[a-z_]+(?:::\w+)+").find_iter(&body).map(|path| path.as_str().to_owned()));
    Paths { imported, used }
}

/// The module that defines `path` as written in `module`, following re-exports. `None` for another crate.
fn resolve_path(modules: &BTreeMap<&str, Paths>, module: &str, path: &str) -> Option<String> {
    let mut module = module.to_owned();
    for (index, segment) in path.split("::").enumerate() {
        let child = format!("{module}::{segment}");
        match segment {
            "crate" => module = segment.to_owned(),
            "super" => module.truncate(module.rfind("::")?),
            "self" => {}
            _ if modules.contains_key(child.as_str()) => module = child,
            _ if index == 0 => return None,
            _ => {
                let suffix = format!("::{segment}");
                let import = modules[module.as_str()].imported.iter().find(|import| import.ends_with(&suffix));
                return match import {
                    Some(import) => resolve_path(modules, &module, import),
                    None => Some(module),
                };
            }
        }
    }
    Some(module)
}

/// The imports, as `importer -> imported`, that are part of a cycle.
fn find_cyclic_imports(sources: &Sources) -> Vec<String> {
    let modules: BTreeMap<_, _> = sources.iter().map(|(module, text)| (module.as_str(), parse_paths(text))).collect();
    let mut graph = BTreeMap::new();
    for (&module, paths) in &modules {
        let targets = paths.used.iter().filter_map(|path| resolve_path(&modules, module, path));
        graph.insert(module, targets.filter(|target| target != module).collect::<BTreeSet<_>>());
    }
    let is_reachable = |start: &str, end: &str| {
        let (mut visited, mut stack) = (BTreeSet::new(), vec![start]);
        while let Some(module) = stack.pop() {
            stack.extend(graph[module].iter().map(String::as_str).filter(|target| visited.insert(*target)));
        }
        visited.contains(end)
    };
    let edges = graph.iter().flat_map(|(module, targets)| targets.iter().map(move |target| (module, target)));
    let cyclic_edges = edges.filter(|(module, target)| is_reachable(target, module));
    cyclic_edges.map(|(module, target)| format!("{module} -> {target}")).collect()
}

/// The WGSL statements in the string literals of `text`.
fn find_wgsl_statements(text: &str) -> Vec<&str> {
    let statement = regex!(
        r"(?x)
        \b(?:let|var(?:<[^>]*>)?)\ [\w{}]+\ ?[:=][^;]*; | (?:^r?\x23*\x22|[\n{;]|\\n)\s*return\b[^;\n]*;
        | [^`]\bfn\ [\w{}]+\([^`\n]*\{ | @(?:compute|vertex|fragment)\ +[@f] | \bteem_[\w{}]+\([^;]*\);"
    );
    let literals = LITERAL_OR_COMMENT.captures_iter(text).filter_map(|token| token.get(1));
    literals.filter_map(|literal| statement.find(literal.as_str())).map(|found| found.as_str()).collect()
}

#[test]
fn no_files_import_each_other() {
    let imports = find_cyclic_imports(&read_sources());
    assert!(imports.is_empty(), "these imports form cycles: {imports:#?}");
}

#[test]
fn no_rust_string_holds_a_wgsl_statement() {
    let sources = read_sources();
    let mut statements = Vec::new();
    for (module, text) in &sources {
        statements.extend(find_wgsl_statements(text).iter().map(|statement| format!("{module}: {statement}")));
    }
    assert!(statements.is_empty(), "move these to shaders/engine: {statements:#?}");
}

#[test]
fn a_cycle_is_found_through_re_exports_and_inline_paths() {
    let files = [
        ("crate", "mod a; mod c; pub use a::{B, d::D as E};"),
        ("crate::a", "mod b; mod d; pub(crate) use b::B;"),
        ("crate::a::b", "fn run() { super::d::run(); }"),
        ("crate::a::d", "use crate::{c::{self, C}, Other};"),
        ("crate::c", "use crate::B; // crate::a::d::D"),
    ];
    let mut sources: Sources = files.map(|(module, text)| (module.to_owned(), text.to_owned())).into();
    let expected = ["crate::a::b -> crate::a::d", "crate::a::d -> crate::c", "crate::c -> crate::a::b"];
    assert_eq!(find_cyclic_imports(&sources), expected);
    sources.insert("crate::c".to_owned(), "use std::fmt;".to_owned());
    assert!(find_cyclic_imports(&sources).is_empty());
}

#[test]
fn wgsl_statements_are_distinguished_from_messages() {
    let statements = [
        "let x = 1;",
        "var<private> {name}: u32;",
        "return {value};",
        "fn {name}(me: Ant) {{",
        "@compute @workgroup_size(1)",
        "teem_begin(id);",
    ];
    for statement in statements {
        assert_eq!(find_wgsl_statements(&format!("f('\"', \"{statement}\")")).len(), 1, "{statement}");
    }
    assert!(
        find_wgsl_statements(r#"let x = "it must return f32; write `fn name(me: Ant)`"; // "let y = 1;""#).is_empty()
    );
}
