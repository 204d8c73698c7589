//! Parses dates and times: ISO 8601, the forms that spreadsheets save, and Unix time.

use std::sync::LazyLock;

use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use regex::Regex;

/// The year 3000 in Unix time.
const MAX_UNIX_SECONDS: f64 = 3.25e10;
/// A smaller number is an elapsed time, in any unit.
const MIN_UNIX_NUMBER: f64 = 1e7;

/// A date in three parts, then an optional time with seconds, AM or PM, and a zone.
static DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<first>[0-9]{1,4})(?<separator>[-/. ])(?<second>[0-9]{1,2}|[A-Za-z]{3,9})[-/. ](?<third>[0-9]{1,4})";
    let time = r"(?<hour>[0-9]{1,2})(?<minutes>:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?)\s*(?<meridiem>[AaPp][Mm])?";
    Regex::new(&format!(r"^{date}(?:[T,\s]+{time}\s*(?<zone>.*))?$")).expect("the pattern is valid")
});

/// For a date with the year last, such as `01/02/2024`.
#[derive(Debug, Clone, Copy)]
pub(super) enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// The order of a date that has the year last and is valid only one way.
pub(super) fn infer_date_order(text: &str) -> Option<DateOrder> {
    // Most dates have the year first, which is detected without the regex.
    text.bytes().take(3).find(|byte| !byte.is_ascii_digit())?;
    let parts = DATE_PATTERN.captures(text)?;
    match (parts["first"].parse::<u8>().ok()?, parts["second"].parse::<u8>().ok()?) {
        (13.., ..=12) => Some(DateOrder::DayFirst),
        (..=12, 13..) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

pub(super) fn is_time_of_day(text: &str) -> bool {
    text.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok())
}

fn convert_to_iso(text: &str, order: Option<DateOrder>) -> Option<String> {
    let parts = DATE_PATTERN.captures(text)?;
    let parse_month = |format| strtime::parse(format, &parts["second"]).ok()?.month();
    let named_month = parse_month("%b").or_else(|| parse_month("%B")).map(|month| month.to_string());
    let (first, second, third) = (&parts["first"], named_month.as_deref().unwrap_or(&parts["second"]), &parts["third"]);
    // Dots are used only with the day first.
    let order = if &parts["separator"] == "." || named_month.is_some() || first == second {
        Some(DateOrder::DayFirst)
    } else {
        order
    };
    let (year, month, day) = match (first.len(), third.len(), order) {
        (4, ..) => (first, second, third),
        (_, 4, Some(DateOrder::DayFirst)) => (third, second, first),
        (_, 4, Some(DateOrder::MonthFirst)) => (third, first, second),
        _ => return None,
    };
    let date = format!("{year}-{month:0>2}-{day:0>2}");
    let Some(hour) = parts.name("hour") else { return Some(date) };
    let mut hour: u8 = hour.as_str().parse().ok()?;
    if let Some(meridiem) = parts.name("meridiem") {
        let is_afternoon = meridiem.as_str().eq_ignore_ascii_case("pm");
        hour = (hour <= 12).then_some(hour % 12 + 12 * u8::from(is_afternoon))?;
    }
    let zone = if matches!(&parts["zone"], "UTC" | "GMT") { "Z" } else { &parts["zone"] };
    Some(format!("{date}T{hour:02}{}{zone}", &parts["minutes"]))
}

/// Seconds since 1970. `offset_seconds` applies to a time without a zone.
pub(super) fn parse_time(text: &str, offset_seconds: f64, order: Option<DateOrder>) -> Option<f64> {
    let parse_iso = |text: &str| {
        let pieces = Pieces::parse(text).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let local_seconds = civil.duration_since(jiff::civil::date(1970, 1, 1).into()).as_secs_f64();
        Some(local_seconds - pieces.to_numeric_offset().map_or(offset_seconds, |offset| offset.seconds().into()))
    };
    parse_iso(text).or_else(|| parse_iso(&convert_to_iso(text, order)?))
}

/// The seconds in one unit of a column's numbers, whose largest magnitude is `max_number`. That is `default_seconds`,
/// unless it would put them after the year 3000: then they are Unix time in seconds, or in ms, µs or ns.
pub(super) fn infer_unit_seconds(max_number: f64, default_seconds: f64) -> f64 {
    let is_plausible = |seconds: &f64| max_number < MIN_UNIX_NUMBER || max_number * seconds <= MAX_UNIX_SECONDS;
    [default_seconds, 1.0, 1e-3, 1e-6, 1e-9].into_iter().find(is_plausible).unwrap_or(default_seconds)
}

/// The name and unit of a time encoding that matches the range `min` to `max`, if its unit is not `unit_seconds`.
pub(super) fn find_likely_unit([min, max]: [f64; 2], unit_seconds: f64) -> Option<(&'static str, &'static str)> {
    // Each range is about the years 2000 to 2060.
    let encodings =
        [("Unix seconds", "s", 1.0, 9.4e8..2.9e9), ("spreadsheet dates", "d", 86_400.0, 36_500.0..58_500.0)];
    encodings
        .into_iter()
        .find(|(_, _, seconds, range)| *seconds != unit_seconds && range.contains(&min) && range.contains(&max))
        .map(|(encoding, unit, ..)| (encoding, unit))
}
