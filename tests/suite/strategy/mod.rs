//! Strategies: counts, the laws of their category, and the commands.

mod commands;
mod counts;
mod laws;
mod slow;

use gamecensus::multiplayer::Form;
use gamecensus::strategy::Category;
use rand::RngExt;

use crate::support::{Random, random};

const DAY_TWO: &str = include_str!("../../../data/reference/strategies_day2.tsv");
const DAY_THREE: &str = include_str!("../../../data/reference/day3.tsv");

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

/// The canonical forms born by a day, up to day 3.
fn canonical_forms(category: &mut Category<'_>, day: u32) -> Vec<Form> {
    let early = rows(DAY_THREE).filter(|row| row[2].parse::<u32>().unwrap() <= day);
    early.map(|row| category.parse(row[0]).unwrap()[0]).collect()
}

/// Seeded forms, most of them far from canonical.
struct Dice(Random);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(random(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    fn form(&mut self, category: &mut Category<'_>, day: usize) -> Form {
        let mut sides = [Vec::new(), Vec::new()];
        for side in sides.iter_mut().filter(|_| day > 0) {
            for _ in 0..self.below(3) {
                let earlier = self.below(day).max(self.below(day));
                side.push(self.form(category, earlier));
            }
        }
        category.forms().form(&sides).unwrap()
    }

    /// Up to this many components, whose birthdays add up to at most `days`.
    fn sum(&mut self, category: &mut Category<'_>, components: usize, days: usize) -> Vec<Form> {
        let components = 1 + self.below(components);
        (0..components).map(|place| self.form(category, (days + place) / components)).collect()
    }
}
