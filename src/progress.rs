//! How long work tells its caller how far it is, and how large figures are written for people.

use itertools::Itertools;

/// Hears about long work. The library never prints.
pub(crate) trait Progress: Sync {
    /// A stage of `total` units of work begins.
    fn begin(&self, _total: u64) {}

    fn advance(&self, _done: u64) {}

    /// At least this much of the stage is done.
    fn reach(&self, _done: u64) {}
}

/// Nobody is listening.
impl Progress for () {}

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
