//! Converts between units of length, time, speed, flow and concentration.

/// The names, the dimension and the size in SI units of each unit.
const UNITS: [(&[&str], &str, f64); 19] = [
    (&["mm"], "length", 1e-3),
    (&["cm"], "length", 1e-2),
    (&["m", "meters", "metres"], "length", 1.0),
    (&["km", "kilometers", "kilometres"], "length", 1e3),
    (&["in", "inch"], "length", 0.0254),
    (&["ft", "feet"], "length", 0.3048),
    (&["mi", "miles"], "length", 1609.344),
    (&["ms", "milliseconds"], "time", 1e-3),
    (&["s", "seconds", "unixtime"], "time", 1.0),
    (&["min", "minutes"], "time", 60.0),
    (&["h", "hours"], "time", 3600.0),
    (&["d", "days"], "time", 86400.0),
    (&["m/s"], "speed", 1.0),
    (&["km/h", "kmh", "kph"], "speed", 1.0 / 3.6),
    (&["mph", "mp/h"], "speed", 0.44704),
    (&["kn", "kt", "knots"], "speed", 1852.0 / 3600.0),
    (&["m3/s", "m³/s", "m^3/s"], "flow", 1.0),
    (&["ft3/s", "ft³/s", "ft^3/s", "cfs"], "flow", 0.028_316_846_592),
    (&["μg/m³", "µg/m³", "ug/m3"], "concentration", 1e-9),
];

/// The factor that converts a number from `source_unit` to `target_unit`. An empty `target_unit` accepts any unit.
pub(super) fn get_factor(source_unit: &str, target_unit: &str) -> Result<f64, String> {
    let find_unit = |name: &str| {
        let name = name.trim().to_lowercase();
        UNITS.iter().find(|(names, ..)| names.contains(&name.as_str()))
    };
    match (find_unit(source_unit), find_unit(target_unit)) {
        (Some((_, source_dimension, source_size)), Some((_, target_dimension, target_size)))
            if source_dimension == target_dimension =>
        {
            Ok(source_size / target_size)
        }
        _ if target_unit.is_empty() || source_unit.trim().eq_ignore_ascii_case(target_unit) => Ok(1.0),
        _ => Err(format!("its unit `{source_unit}` cannot be converted to `{target_unit}`")),
    }
}
