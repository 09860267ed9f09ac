//! How large figures are written for people, and by them.

use itertools::Itertools;

/// A count with its digits in threes: `17,593,913`.
pub fn grouped(count: impl ToString) -> String {
    count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// A count with its noun, which takes an `s` unless there is just one.
///
/// ```
/// use gamecensus::humanize::counted;
///
/// assert_eq!([counted(1, "row"), counted(1474, "row")], ["1 row", "1,474 rows"]);
/// ```
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count))
}

/// A size in decimal units: `141 MB`.
pub fn bytes(size: u64) -> String {
    let power = size.max(1).ilog10() / 3;
    let scaled = size as f64 / 1000_f64.powi(power as i32);
    let places = usize::from(power > 0 && scaled < 100.0);
    format!("{scaled:.places$} {}", ["B", "kB", "MB", "GB", "TB", "PB", "EB"][power as usize])
}

/// The known name that a typed one was most likely meant to be, if any is close.
pub(crate) fn closest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let similarity = |name: &str| strsim::jaro_winkler(name, &typed);
    let best = known.max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    best.filter(|best| similarity(best) > 0.75)
}

/// Why a text is no size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SizeError {
    /// It is this small number, with no unit.
    #[error("a bare number counts bytes; write its unit, such as {0}M for MiB")]
    NoUnit(String),
    /// It is not a number and a unit, or it is less than 1 KiB, or absurdly large.
    #[error("write a size with its unit, such as 500M or 8GiB")]
    Invalid,
}

/// Reads a memory budget, such as `500M` or `8GiB`, as bytes. `K`, `M`, `G` and `T` are powers of
/// 1024, as in Slurm, with or without `B` or `iB`.
pub fn parse_size(text: &str) -> Result<u64, SizeError> {
    let text = text.trim().to_ascii_uppercase();
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = digits.trim().parse().map_err(|_| SizeError::Invalid)?;
    // Slurm would read such a number as MiB, and nobody means a budget of so few bytes.
    if unit.is_empty() && number < f64::from(16 << 20) {
        return Err(SizeError::NoUnit(digits.into()));
    }
    let prefix = unit.trim_end_matches('B').trim_end_matches('I');
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == prefix);
    let size = number * 1024_f64.powi(power.ok_or(SizeError::Invalid)? as i32);
    if (1024.0..1e18).contains(&size) { Ok(size as u64) } else { Err(SizeError::Invalid) }
}
