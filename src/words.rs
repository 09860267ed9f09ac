//! How large figures are written for people.

use itertools::Itertools;

/// A count with its digits in threes: `17,593,913`.
pub(crate) fn grouped(count: impl ToString) -> String {
    count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// A size in decimal units: `141 MB`.
pub(crate) fn bytes(size: u64) -> String {
    let power = size.max(1).ilog10() / 3;
    let scaled = size as f64 / 1000_f64.powi(power as i32);
    let places = usize::from(power > 0 && scaled < 100.0);
    format!("{scaled:.places$} {}", ["B", "kB", "MB", "GB", "TB", "PB", "EB"][power as usize])
}
