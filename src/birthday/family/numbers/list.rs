//! Listing the numbers born on a day: one form for each new value.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::birthday::sieve::{Base, Bounds, value_facts};
use crate::games::facts::{Facts, Side, Sides};
use crate::games::multiplayer::{PlayerSet, Summary, Vector, Verdict};
use crate::games::number::Cut;
use crate::games::{Dyadic, Limit};
use crate::runtime::{Engine, Result, refuse};

/// The most tuples of leads that one day's search may try.
const MAX_CANDIDATES: f64 = 3e8;

/// Why a day whose values can have this many leads cannot be searched, if it cannot.
pub(super) fn too_many_to_try(leads: f64, players: usize) -> Option<String> {
    let others = players as i32 - 1;
    (leads.powi(others) > MAX_CANDIDATES)
        .then(|| format!("a day has {leads}^{others} possible values to try, which is too many"))
}

/// The numbers born on the last day, in the order of rows.
pub(super) fn games(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Vec<Sides>> {
    let mut rows: Vec<Sides> = if bounds.players == 2 {
        // A new number lies in each gap between the old ones, and beyond each end.
        let value = |&game: &u32| base.facts(game as usize).two_player().thermograph.mean();
        let ascending = (0..base.len() as u32).sorted_by_cached_key(value);
        let fences = [None].into_iter().chain(ascending.map(Some)).chain([None]);
        // If neither end of a gap was born yesterday, its number is older, and the job left it out.
        let old = base.born_before(bounds.day - 1) as u32;
        let gaps = fences.tuple_windows().filter(|(low, high)| *low.max(high) >= Some(old));
        gaps.map(|(low, high)| [low, high].map(Side::from_iter).into()).collect()
    } else {
        let value = |form| base.facts(form).of_form().value().cloned();
        let values = (0..base.len()).filter_map(value).collect_vec();
        values_born_next(&values, engine)?.into_iter().map(|(_, sides)| sides).collect()
    };
    rows.retain(|sides| bounds.allows(sides));
    rows.par_sort_unstable();
    Ok(rows)
}

/// The facts of a listed number.
pub(super) fn facts(bounds: &Bounds, base: &Base, sides: &[Side]) -> Result<Facts, Limit> {
    if bounds.players == 2 {
        return value_facts(bounds, base, sides);
    }
    let summary = |player: usize| {
        let of = |&option: &u32| Summary::of(base.facts(option as usize).of_form(), player);
        let empty = Summary::empty(bounds.players, player);
        sides[player].iter().map(of).fold(empty, |all, one| all.join(&one, player))
    };
    let summaries = (0..bounds.players).map(summary).collect_vec();
    let verdict = Some(Verdict::new(&summaries.iter().collect_vec())?);
    Ok(Facts { verdict, ..Facts::born_on(bounds.day) })
}

/// Some values, each with options that give it.
type Found = Vec<(Vector, Sides)>;

/// Finds which values have a form whose options have the old values.
struct Search<'a> {
    old: &'a [Vector],
    /// For each ordered pair of players, the old values by the first one's lead over the second.
    by_lead: Vec<Vec<(Dyadic, u32)>>,
    /// The leads that a new value can have, ascending.
    leads: Vec<Dyadic>,
}

/// Given all values born by some day, the values born on the next.
pub(crate) fn values_born_next(old: &[Vector], engine: &Engine) -> Result<Found> {
    let players = old[0].players();
    let by_lead = |(i, j)| -> Result<_, Limit> {
        let leads: Vec<_> = old.iter().map(|value| value.difference(i, j)).try_collect()?;
        Ok(leads.into_iter().zip(0..).sorted_unstable().collect_vec())
    };
    let by_lead: Vec<_> = (0..players).cartesian_product(0..players).map(by_lead).try_collect()?;
    // A lead is the simplest number between old leads, so it is old, or the simplest in one gap.
    let mut leads =
        by_lead.iter().flatten().map(|pair| pair.0).sorted_unstable().dedup().collect_vec();
    let fences = [None].into_iter().chain(leads.clone().into_iter().map(Some)).chain([None]);
    for (low, high) in fences.tuple_windows() {
        leads.extend(Dyadic::simplest(low.map(Cut::above), high.map(Cut::below))?);
    }
    leads.sort_unstable();
    if let Some(reason) = too_many_to_try(leads.len() as f64, players) {
        refuse!("{reason}");
    }
    let search = Search { old, by_lead, leads };
    let known = old.iter().collect::<FxHashSet<_>>();
    let from_second = |&lead: &Dyadic| -> Result<_> {
        let mut found = Vec::new();
        engine.check_cancelled()?;
        search.extend(&mut vec![Dyadic::ZERO, lead], &mut found)?;
        Ok(found)
    };
    let found: Vec<Vec<_>> = search.leads.par_iter().map(from_second).collect::<Result<_, _>>()?;
    Ok(found.into_iter().flatten().filter(|(value, _)| !known.contains(value)).collect())
}

impl Search<'_> {
    fn extend(&self, chosen: &mut Vec<Dyadic>, found: &mut Found) -> Result<(), Limit> {
        if chosen.len() == self.old[0].players() {
            let value = Vector(chosen[..].into());
            if let Some(sides) = self.options_for(&value)? {
                found.push((value, sides));
            }
            return Ok(());
        }
        for &lead in &self.leads {
            let is_possible = |other: &Dyadic| {
                lead.checked_sub(*other).is_ok_and(|gap| self.leads.binary_search(&gap).is_ok())
            };
            if chosen.iter().all(is_possible) {
                chosen.push(lead);
                self.extend(chosen, found)?;
                chosen.pop();
            }
        }
        Ok(())
    }

    /// Options that give a form this value, if there are any: one for each need not yet met.
    fn options_for(&self, value: &Vector) -> Result<Option<Sides>, Limit> {
        let mut sides = Sides::new();
        for player in 0..value.players() {
            let mut side = Side::new();
            let mut met = PlayerSet::default();
            for other in value.needs(player)?.players() {
                if met.contains(other) {
                    continue;
                }
                let Some(index) = self.option_for(value, player, other)? else { return Ok(None) };
                met.0 |= value.meets(player, &self.old[index as usize])?.0;
                side.push(index);
            }
            side.sort_unstable();
            sides.push(side);
        }
        Ok(Some(sides))
    }

    /// The first old value that, as an option of `mover`, gives the right lead over `other`.
    fn option_for(&self, value: &Vector, mover: usize, other: usize) -> Result<Option<u32>, Limit> {
        let lead = value.difference(mover, other)?;
        let parent = lead.parents()?.0;
        let by_lead = &self.by_lead[mover * value.players() + other];
        let first = by_lead.partition_point(|pair| Some(pair.0) < parent);
        for &(_, index) in by_lead[first..].iter().take_while(|pair| pair.0 < lead) {
            let option = &self.old[index as usize];
            if value.allows(mover, option)? && value.meets(mover, option)?.contains(other) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
