//! Reads the nodes of a TSPLIB file, as columns `id`, `x` and `y`, or `id`, `latitude` and `longitude`.

use std::fmt::Write;

use super::Spec;
use super::excerpt::format_excerpt;
use super::rows::TableBuilder;

/// The number of leading lines that are searched for keywords.
const MAX_HEADER_LINES: usize = 100;

/// The value of a line such as `DIMENSION : 52`.
fn find_keyword<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let mut lines = text.lines().take(MAX_HEADER_LINES);
    lines.find_map(|line| Some(line.trim().strip_prefix(keyword)?.trim_start().strip_prefix(':')?.trim()))
}

pub(super) fn is_tsplib(text: &str) -> bool {
    find_keyword(text, "EDGE_WEIGHT_TYPE").is_some()
        || text.lines().take(MAX_HEADER_LINES).any(|line| line.trim() == "NODE_COORD_SECTION")
}

/// `GEO` writes 38°24′ as 38.24.
fn convert_to_degrees(value: f64) -> f64 {
    value.trunc() + value.fract() * 100.0 / 60.0
}

pub(super) fn read_table<'a>(text: &str, spec: &'a Spec) -> Result<TableBuilder<'a>, String> {
    let weight_type = find_keyword(text, "EDGE_WEIGHT_TYPE").unwrap_or("EUC_2D");
    let (titles, convert): (_, fn(f64) -> f64) = match weight_type {
        "EUC_2D" | "CEIL_2D" | "ATT" => ("id,x,y", std::convert::identity),
        "GEO" => ("id,latitude,longitude", convert_to_degrees),
        other => {
            let supported = "EUC_2D, CEIL_2D, ATT or GEO";
            return Err(format!("its TSPLIB EDGE_WEIGHT_TYPE is `{}`; expected {supported}", format_excerpt(other)));
        }
    };
    let lines = (1..).zip(text.lines().map(str::trim));
    let section = lines.skip_while(|(_, line)| !line.starts_with("NODE_COORD_SECTION")).skip(1);
    let nodes = section.take_while(|(_, line)| !line.starts_with(char::is_alphabetic));
    let (mut table, mut node_count) = (format!("{titles}\n"), 0);
    for (number, line) in nodes.filter(|(_, line)| !line.is_empty()) {
        let values: Result<Vec<f64>, _> = line.split_whitespace().take(4).map(str::parse).collect();
        let Ok(&[id, first, second]) = values.as_deref() else {
            return Err(format!(
                "line {number} is `{}`; expected a node's id and two coordinates",
                format_excerpt(line)
            ));
        };
        let _ = writeln!(table, "{id},{:?},{:?}", convert(first), convert(second));
        node_count += 1;
    }
    if let Some(dimension) = find_keyword(text, "DIMENSION").filter(|value| value.parse() != Ok(node_count)) {
        return Err(format!(
            "its DIMENSION is {}, but its NODE_COORD_SECTION has {node_count} nodes",
            format_excerpt(dimension)
        ));
    }
    let mut rows = super::csv::read_table(&table, spec)?;
    if weight_type == "ATT" {
        rows.notes.push("distances in the plane are √10 times TSPLIB's for EDGE_WEIGHT_TYPE ATT".to_owned());
    }
    Ok(rows)
}
