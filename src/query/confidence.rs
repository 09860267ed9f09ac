//! How sure a proportion in a sample is.

/// The standard errors in a 95% interval, each way.
const Z: f64 = 1.959_964;

/// The share of `count` in `draws`, and the ends of its 95% Wilson interval.
pub(crate) fn interval(count: u64, draws: u64) -> [f64; 3] {
    let n = draws as f64;
    let share = count as f64 / draws as f64;
    let centre = (share + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
    let margin = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
    [share, (centre - margin).max(0.0), (centre + margin).min(1.0)]
}

/// A margin that holds the 95% interval of any share in a sample.
pub(crate) fn widest_margin(draws: u64) -> f64 {
    Z * (0.25 / draws as f64).sqrt()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_end_of_an_interval_is_1_96_of_its_own_standard_errors_from_the_share() {
        for (count, draws) in [(81, 263), (1, 29), (4_990, 10_000)] {
            let [share, low, high] = super::interval(count, draws);
            for (end, sign) in [(low, 1.0), (high, -1.0)] {
                let z = (share - end) / (end * (1.0 - end) / draws as f64).sqrt();
                assert!((z * sign - 1.96).abs() < 1e-3, "{count} of {draws}: {z}");
            }
        }
    }
}
