//! Counting forms by loser set and by value, from one day's counts to the next.
//!
//! Each condition on a form splits into one condition on each player's set of options: all options
//! come from some pool, and certain parts of the pool are each hit. Inclusion and exclusion over
//! the parts that are missed counts those sets. No form is ever made.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};

use crate::birthday::family::numbers::values_born_next;
use crate::birthday::family::{Counted, Tally, count_too_long};
use crate::birthday::sieve::{Bounds, subsets};
use crate::games::Dyadic;
use crate::games::facts::Facts;
use crate::games::multiplayer::{Losers, PlayerSet, Vector, Verdict};
use crate::runtime::{Engine, Result, refuse};

/// A day costs the square of its values.
const MAX_VALUES: usize = 4_000;

/// The forms born by some day.
#[derive(Clone)]
struct FormCounts {
    /// By loser set, where set 0 stands for none. `None` once the counts are too long to write.
    by_set: Option<Vec<BigUint>>,
    by_value: BTreeMap<Vector, BigUint>,
}

/// The sets of at most `limit` options that meet every one of `needs`. The pool is given as how
/// many options meet each set of needs.
fn covering_sets(pool: &[(u8, &BigUint)], needs: u8, limit: usize) -> Option<BigUint> {
    let term = |missed: u8| {
        let allowed = pool.iter().filter(|part| part.0 & missed == 0).map(|part| part.1);
        let sets = BigInt::from(subsets(&allowed.sum(), limit)?);
        Some(if missed.count_ones().is_multiple_of(2) { sets } else { -sets })
    };
    let missed_sets = (0..=needs).filter(|missed| missed & !needs == 0);
    missed_sets.map(term).sum::<Option<BigInt>>()?.to_biguint()
}

impl FormCounts {
    /// Without `values`, no form is told apart as a number game, which saves much work.
    fn origin(players: usize, values: bool) -> Self {
        let mut by_set = vec![BigUint::ZERO; 1 << players];
        by_set[(1 << players) - 1] = 1_u8.into();
        let zero = values.then(|| (Vector(vec![Dyadic::ZERO; players].into()), 1_u8.into()));
        Self { by_set: Some(by_set), by_value: zero.into_iter().collect() }
    }

    /// The forms whose options are these forms, within the limits.
    fn next(&self, bounds: &Bounds, engine: &Engine) -> Result<Self> {
        let old: Vec<Vector> = self.by_value.keys().cloned().collect();
        if old.len() > MAX_VALUES {
            refuse!(
                "a day has {} values, and counting by value ends at {MAX_VALUES}\nhelp: try an earlier day",
                old.len()
            );
        }
        let mut by_value = BTreeMap::new();
        let new = if old.is_empty() { Vec::new() } else { values_born_next(&old, engine)? };
        for value in new.into_iter().map(|found| found.0).chain(old) {
            engine.check_cancelled()?;
            let mut forms = BigUint::from(1_u8);
            for player in 0..bounds.players {
                let mut pool = Vec::new();
                for (option, count) in &self.by_value {
                    if value.allows(player, option)? {
                        pool.push((value.meets(player, option)?.0, count));
                    }
                }
                forms *= covering_sets(&pool, value.needs(player)?.0, bounds.limit(player))
                    .ok_or_else(count_too_long)?;
            }
            if forms != BigUint::ZERO {
                by_value.insert(value, forms);
            }
        }
        let by_set = self.by_set.as_ref().and_then(|by_set| Self::next_sets(by_set, bounds));
        Ok(Self { by_set, by_value })
    }

    fn next_sets(old: &[BigUint], bounds: &Bounds) -> Option<Vec<BigUint>> {
        let forms_with = |set: u8| -> Option<BigUint> {
            let sides = |player: usize| {
                let own = 1 << player;
                if set & own != 0 {
                    return subsets(&old[usize::from(own)], bounds.limit(player));
                }
                // An option counts only if its loser set lies within `set` and the mover. It then
                // meets the need of each player in its loser set.
                let needs_met = |losers: u8| if losers & !(set | own) == 0 { losers } else { 0 };
                let pool: Vec<_> = (0..).map(needs_met).zip(old).collect();
                covering_sets(&pool, set, bounds.limit(player))
            };
            (0..bounds.players).map(sides).product()
        };
        // With no needs, the formula for set 0 counts every form.
        let mut by_set = (0..old.len() as u8).map(forms_with).collect::<Option<Vec<_>>>()?;
        by_set[0] = &by_set[0] - by_set[1..].iter().sum::<BigUint>();
        Some(by_set)
    }

    /// How many forms have this loser set and are not number games.
    fn others(&self, set: usize) -> Option<BigUint> {
        let numbers = self.by_value.iter().filter(|(value, _)| usize::from(value.least().0) == set);
        Some(&self.by_set.as_ref()?[set] - numbers.map(|(_, count)| count).sum::<BigUint>())
    }
}

/// `values` says whether the question reads `value` or `number_game`.
pub(super) fn count(bounds: &Bounds, values: bool, tally: &mut dyn Tally) -> Result<Counted> {
    // Only the columns that the formulas give are ever read.
    let facts = |birthday, set: PlayerSet, value: Option<&Vector>| {
        let loser_set = Some(set).filter(|set| set.0 != 0);
        let losers = Losers([].into());
        let quasi_value = value.cloned();
        let verdict = Verdict { loser_set, losers, quasi_value, number_game: value.is_some() };
        Facts { verdict: Some(verdict), ..Facts::born_on(birthday) }
    };
    let mut counted = Counted::All;
    let mut options = FormCounts::origin(bounds.players, values);
    let by_set = Some(vec![BigUint::ZERO; 1 << bounds.players]);
    let mut before = FormCounts { by_set, by_value: BTreeMap::new() };
    for day in 0..=bounds.day {
        let rows = if day == 0 { options.clone() } else { options.next(bounds, tally.engine())? };
        for (value, count) in &rows.by_value {
            let born_today = count - before.by_value.get(value).unwrap_or(&BigUint::ZERO);
            tally.add(&facts(day, value.least(), Some(value)), &born_today)?;
        }
        for set in 0..1 << bounds.players {
            let facts = facts(day, PlayerSet(set as u8), None);
            match rows.others(set).zip(before.others(set)) {
                Some((now, before)) => tally.add(&facts, &(now - before))?,
                None if tally.keeps(&facts)? => counted = Counted::OnlyNumberGames,
                None => {}
            }
        }
        if (1..bounds.day).contains(&day) {
            options = options.next(&bounds.options_by(day), tally.engine())?;
        }
        before = rows;
    }
    Ok(counted)
}
