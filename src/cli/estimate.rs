//! `gamecensus estimate`.

use gamecensus::{Engine, Field, Result};

use super::output::{Output, remark};

/// Estimate how many games are born by a day, and prove an upper bound
///
/// The bound is exact integer arithmetic, and tightens with a larger --memory. At the default it
/// takes 10 to 20 seconds on day 4, on top of the estimate.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gamecensus estimate --day 3 --seconds 1 --format json")]
pub(super) struct Args {
    /// The day that the games are born by, up to 4
    #[arg(long, value_name = "D")]
    day: u32,
    /// How long the estimate may take. Its error falls with the square root of this
    #[arg(long, value_name = "N", default_value_t = 60.0)]
    seconds: f64,
    /// The seed of the random walks
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn run(self, engine: &Engine) -> Result<()> {
        let estimate = engine.estimate(self.day, self.seconds, self.seed)?;
        // The logarithm is rounded up, so that it too is a bound.
        let log10_bound = (estimate.upper_bound.to_f64().log10() * 1e6).ceil() / 1e6;
        let rounded = |number: f64| Field::decimal(&format!("{number:.6}"));
        let fields = [
            ("day", u64::from(self.day).into()),
            ("estimate", Field::decimal(&format!("{:.3e}", 10_f64.powf(estimate.log10)))),
            ("log10_estimate", rounded(estimate.log10)),
            ("log10_standard_error", rounded(estimate.log10_standard_error)),
            ("independent_runs", (estimate.runs as u64).into()),
            ("seed", self.seed.into()),
            ("upper_bound", Field::number(estimate.upper_bound)),
            ("log10_upper_bound", rounded(log10_bound)),
            ("bound_terms", (estimate.bound_terms as u64).into()),
            ("bound_largest_piece", (estimate.bound_largest_piece as u64).into()),
        ];
        let scope = format!(
            "Games born by day {}: the estimate is statistical, and the upper bound is rigorous",
            self.day
        );
        self.output.record(&fields, &scope)?;
        remark!("{scope}");
        Ok(())
    }
}
