//! Deserializes values that programs and people spell in more than one way, such as times, counts
//! and lists.

use jiff::{Span, Timestamp, civil, fmt::rfc2822, tz::TimeZone};
use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Value;

use super::Outcome;
use crate::base::text::code;

/// Deserializes any value as text. Null becomes an empty text, and any other value that is no
/// string becomes its JSON.
pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Value::deserialize(deserializer).map(to_text)
}

/// Converts a value to text. Null becomes an empty text, and any other value that is no string
/// becomes its JSON.
pub fn to_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Deserializes any value as optional text, where null and blank text become `None`.
pub fn label<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    text(deserializer).map(|text| Some(text).filter(|text| !text.trim().is_empty()))
}

/// Deserializes a list of texts, which may also be written as one text with commas between the
/// items.
pub fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(deserializer).map(to_list)
}

/// Converts a list, or one text with commas between its items, to trimmed texts that are not empty.
pub fn to_list(value: Value) -> Vec<String> {
    let items: Vec<_> = match value {
        Value::Array(items) => items.into_iter().map(to_text).collect(),
        one => to_text(one).split([',', '，']).map(str::to_owned).collect(),
    };
    items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}

/// Deserializes a boolean, which may also be spelled `yes`, `no`, `on`, `off`, `1` or `0`.
pub fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match text(deserializer)?.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" | "" => Ok(false),
        other => Err(D::Error::custom(format!("{} is neither true nor false", code(other, 40)))),
    }
}

pub fn outcome<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Outcome>, D::Error> {
    let Some(word) = label(deserializer)? else { return Ok(None) };
    word.parse().map(Some).map_err(D::Error::custom)
}

/// Deserializes a count from a number, from digits in a string, or from an object such as
/// `{"input":1,"output":2}`, whose total is taken.
pub fn amount<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::String(blank) if blank.trim().is_empty() => Ok(None),
        value => to_amount(&value).map(Some).ok_or_else(|| {
            D::Error::custom(format!("{} is not a count such as 1200", code(&to_text(value), 40)))
        }),
    }
}

/// Converts a value to a count, as [`amount`] reads it.
pub fn to_amount(value: &Value) -> Option<u64> {
    let rounded = |number: f64| (number >= 0.0).then(|| number.round() as u64);
    match value {
        Value::Number(number) => number.as_u64().or_else(|| rounded(number.as_f64()?)),
        Value::String(text) => text.trim().parse().ok().and_then(rounded),
        Value::Object(parts) => match parts.get("total").or(parts.get("total_tokens")) {
            Some(total) => to_amount(total),
            None => Some(parts.values().filter_map(Value::as_u64).fold(0, u64::saturating_add)),
        },
        _ => None,
    }
}

pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let Some(text) = label(deserializer)? else { return Ok(None) };
    parse_time(&text).map(Some).map_err(D::Error::custom)
}

/// Parses the usual spellings of a date or a time. A time with no zone is taken as UTC, so that
/// every clone reads it alike. A date that could be day-first or month-first is refused.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    const DATES: [&str; 9] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y年%m月%d日",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
    ];
    let text = text.trim();
    let exact = text.parse().ok().or_else(|| rfc2822::parse(text).ok().map(|at| at.timestamp()));
    if let Some(time) = exact.or_else(|| from_epoch(text.parse().ok()?)) {
        return Ok(time);
    }
    let local = text.trim_end_matches("UTC").trim_end_matches("GMT").trim_end();
    if let Ok(time) = local.replace(" +", "+").replace(" -", "-").parse() {
        return Ok(time);
    }
    let with_date = |date: &str| {
        ["", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"].iter().find_map(|clock| {
            let parts = jiff::fmt::strtime::parse(format!("{date}{clock}"), local).ok()?;
            let day = parts.to_date().ok().filter(|day| day.year() >= 1000)?;
            Some(day.to_datetime(parts.to_time().unwrap_or_default()))
        })
    };
    let known =
        local.parse::<civil::DateTime>().ok().or_else(|| DATES.into_iter().find_map(with_date));
    let found = match (known, with_date("%m/%d/%Y"), with_date("%d/%m/%Y")) {
        (None, Some(month_first), Some(day_first)) if month_first != day_first => {
            return Err(format!(
                "{} could be day-first or month-first; write YYYY-MM-DD",
                code(text, 40)
            ));
        }
        (known, month_first, day_first) => known.or(month_first).or(day_first),
    };
    found
        .and_then(|time| TimeZone::UTC.to_timestamp(time).ok())
        .ok_or_else(|| format!("{} is not a time such as 2026-01-31T09:30:00Z", code(text, 40)))
}

/// Parses the time at which something expires: a date or a time, or a span from now such as `30d`.
pub fn parse_expiry(text: &str) -> Result<Timestamp, String> {
    match text.parse::<Span>() {
        Ok(span) => Timestamp::now()
            .to_zoned_datetime(TimeZone::UTC)
            .checked_add(span)
            .map(|at| at.timestamp())
            .and_then(|at| at.round(jiff::Unit::Second))
            .map_err(|it| it.to_string()),
        Err(_) => parse_time(text).map_err(|why| why + "; a date, or a span such as 30d, will do"),
    }
}

/// Converts a Unix time to a timestamp. The number's size shows whether it counts seconds,
/// milliseconds, microseconds or nanoseconds.
fn from_epoch(number: f64) -> Option<Timestamp> {
    let per_second =
        [1.0, 1e3, 1e6, 1e9].into_iter().find(|unit| (1e8..1e11).contains(&(number / unit)))?;
    Timestamp::from_millisecond((number / per_second * 1e3).round() as i64).ok()
}

#[cfg(test)]
mod tests {
    use super::parse_time;

    #[test]
    fn the_usual_spellings_of_a_time_are_read() {
        for spelling in [
            "2026-01-31T09:30:00Z",
            "2026-01-31T17:30:00+08:00",
            "2026-01-31 17:30:00 +0800",
            "2026-01-31 09:30",
            "2026-01-31 09:30:00 UTC",
            "2026/1/31 9:30:00",
            "2026年1月31日 09:30",
            "31.01.2026 09:30",
            "1/31/2026 9:30 AM",
            "31/01/2026 09:30",
            "Jan 31, 2026 09:30",
            "Sat, 31 Jan 2026 09:30:00 GMT",
            "1769851800",
            "1769851800000",
        ] {
            assert_eq!(
                parse_time(spelling).unwrap().to_string(),
                "2026-01-31T09:30:00Z",
                "{spelling}"
            );
        }
        assert_eq!(parse_time("20260131").unwrap().to_string(), "2026-01-31T00:00:00Z");
        assert!(parse_time("01/02/2026").unwrap_err().contains("day-first or month-first"));
        assert!(parse_time("yesterday").is_err());
    }
}
