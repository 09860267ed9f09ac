//! Counting the arrows between all pairs of day 3, against only comparing those pairs.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use gamecensus::strategy::Category;
use gamecensus::{Kernel, Store};
use num_bigint::BigUint;

const RUNS: usize = 5;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The answer, and the least time that it took.
fn fastest<T>(mut work: impl FnMut() -> Result<T>) -> Result<(T, Duration)> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        runs.push((black_box(work()?), start.elapsed()));
    }
    Ok(runs.into_iter().min_by_key(|run| run.1).ok_or("no runs")?)
}

fn main() -> Result<()> {
    let store = Store::new();
    let (mut games, mut forms) = (Vec::new(), Vec::new());
    let (mut kernel, mut category) = (Kernel::new(&store), Category::new(&store));
    for line in include_str!("../data/reference/day3.tsv").lines().skip(1) {
        let game = kernel.parse(line.split('\t').next().unwrap_or(line))?;
        games.push(game);
        forms.push(category.forms().canonical_form(game)?);
    }

    // Each run starts with empty memo tables.
    let (ordered, comparing) = fastest(|| {
        let (mut kernel, mut ordered) = (Kernel::new(&store), 0_u64);
        for &g in &games {
            for &h in &games {
                ordered += u64::from(kernel.le(g, h)?);
            }
        }
        Ok(ordered)
    })?;
    let (arrows, counting) = fastest(|| {
        let (mut category, mut arrows) = (Category::new(&store), BigUint::ZERO);
        for &g in &forms {
            for &h in &forms {
                arrows += category.count_arrows(&[g], &[h])?;
            }
        }
        Ok(arrows)
    })?;

    println!("pairs      {}", games.len().pow(2));
    println!("comparing  {comparing:.1?}, {ordered} pairs in order");
    println!("counting   {counting:.1?}, {arrows} arrows");
    println!("ratio      {:.1}", counting.div_duration_f64(comparing));
    Ok(())
}
