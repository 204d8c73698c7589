//! A table of metadata above the main table, such as the coordinates of each location in Open-Meteo's CSV.

use std::collections::HashMap;

use csv::StringRecord;

use super::dialect::is_data_row;

pub(super) struct Preamble {
    pub titles: Vec<String>,
    /// By their first field.
    rows: HashMap<String, StringRecord>,
    /// Whether the main table's first column selects the row. Otherwise there is only one row.
    is_keyed: bool,
}

impl Preamble {
    /// The first table in `above`, if its rows can be joined to those under `header`.
    pub fn find(above: &[StringRecord], header: &StringRecord) -> Option<Self> {
        let first_row = above.iter().position(is_data_row).filter(|_| !is_data_row(header))?;
        let (titles, rest) = above[first_row.checked_sub(1)?..].split_first()?;
        let rows = Vec::from_iter(rest.iter().take_while(|row| is_data_row(row) && row.len() == titles.len()));
        let is_keyed = titles[0].trim() == header[0].trim();
        (rows.len() == 1 || (is_keyed && !rows.is_empty())).then(|| Self {
            titles: titles.iter().map(|title| title.trim().to_owned()).collect(),
            rows: rows.into_iter().map(|row| (row[0].trim().to_owned(), row.clone())).collect(),
            is_keyed,
        })
    }

    /// The metadata of a row of the main table.
    pub fn find_row(&self, record: &StringRecord) -> Option<&StringRecord> {
        if self.is_keyed { self.rows.get(record[0].trim()) } else { self.rows.values().next() }
    }
}
