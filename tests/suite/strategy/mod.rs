//! Strategies: counts, the laws of their category, and the commands.

mod commands;
mod counts;
mod laws;
mod slow;

use gamecensus::multiplayer::Form;
use gamecensus::strategy::Category;
use rand::RngExt;

use crate::support::{Random, random, reference};

/// The canonical forms born by a day, up to day 3.
fn canonical_forms(category: &mut Category<'_>, day: u32) -> Vec<Form> {
    let early =
        reference("day3").into_iter().filter(|row| row["birthday"].parse::<u32>().unwrap() <= day);
    early.map(|row| category.parse(&row["form"]).unwrap()[0]).collect()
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
