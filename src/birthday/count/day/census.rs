//! From the numbers of down-sets to the numbers of games.
//!
//! Since 0 is join-irreducible, `G >= 0` exactly when the join of its down-set is `>= 0`. So the
//! two joins of a game give its outcome, and its two scaffolds give its thermograph.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::units::{Entry, decode};
use super::{CountSubject, WholeDay, identities};
use crate::games::{Outcome, Temperature};
use crate::runtime::storage::{Folder, Manifest, ShardId};
use crate::runtime::{Error, Result};

/// What a complete count says of a day.
pub(super) struct Census {
    /// The games born on the day itself, by outcome and by the number of their thermograph.
    /// In a count that is not by thermograph, that number is always 0.
    pub new_games: FxHashMap<(Outcome, usize), BigUint>,
    /// If every game is counted: for each earlier game, the down-sets of the games `<=` it.
    pub within: Option<Vec<u128>>,
}

impl WholeDay {
    pub(super) fn census(&self, folder: &Folder, manifest: &Manifest) -> Result<Census> {
        let subject: CountSubject = manifest.identity.subject().expect("the folder holds a count");
        let mut entries = Vec::new();
        for unit in 0..manifest.identity.units {
            entries.extend(decode(&folder.archive(manifest, ShardId::Unit(unit))?)?);
        }
        self.census_of(&subject, &entries).map_err(|broken| {
            let path = folder.path.display();
            Error::Failed(format!("the counts in {path} are wrong, so none is shown: {broken}"))
        })
    }

    /// Fails with the identity that the entries break, if they break any.
    pub(super) fn census_of(
        &self,
        subject: &CountSubject,
        entries: &[Entry],
    ) -> Result<Census, String> {
        let order = &self.earlier.order;
        let scaffolds = self.scaffolds.thresholds.len();
        // With this, no sum of entries can wrap.
        entries
            .iter()
            .try_fold(0_u128, |sum, entry| sum.checked_add(entry.2))
            .ok_or("their sum is too large")?;
        let mut by_join = vec![BTreeMap::<usize, u128>::new(); order.len()];
        for &(join, scaffold, count) in entries {
            let known = by_join.get_mut(join).filter(|_| scaffold < scaffolds && count > 0);
            *known.ok_or("a cell is empty, or of no known kind")?.entry(scaffold).or_default() +=
                count;
        }
        let with_join: Vec<u128> = by_join.iter().map(|counts| counts.values().sum()).collect();
        let within =
            subject.is_total().then(|| identities::check(&self.earlier, &with_join)).transpose()?;

        let wanted = subject.wanted();
        if wanted.as_ref().is_some_and(|wanted| wanted.len() != self.scaffolds.thermographs.len()) {
            return Err("they are for other thermographs".into());
        }
        let mut games = self.pair_up(&by_join, wanted.as_deref());
        if let Some(wanted) = &wanted {
            self.check_numbers(&games, wanted)?;
        }
        for x in 0..order.len() {
            let facts = self.earlier.base.facts(x).two_player();
            let number = self.scaffolds.thermographs.get_index_of(&facts.thermograph);
            let number = number.filter(|_| wanted.is_some()).unwrap_or(0);
            if wanted.as_ref().is_none_or(|wanted| wanted[number]) {
                let count = games
                    .get_mut(&(facts.outcome, number))
                    .filter(|count| **count != BigUint::ZERO);
                *count.ok_or("an earlier game is missing")? -= 1_u8;
            }
        }
        Ok(Census { new_games: games, within })
    }

    /// Counts the pairs of down-sets whose joins have `x <= -y`.
    fn pair_up(
        &self,
        by_join: &[BTreeMap<usize, u128>],
        wanted: Option<&[bool]>,
    ) -> FxHashMap<(Outcome, usize), BigUint> {
        let order = &self.earlier.order;
        let negative = &self.earlier.negative;
        // The base lists games by birthday, so 0 is the first.
        let is_nonnegative = |x: usize| order.le(0, x);
        let mut games = FxHashMap::<_, BigUint>::default();
        for (x, own) in by_join.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            // The down-sets of `-G`, by their scaffold and by whether `-G >= 0`.
            let mut partners = vec![[0_u128; 2]; self.scaffolds.thresholds.len()];
            for y in order.below(negative[x]).iter() {
                by_join[y].iter().for_each(|(&left, count)| {
                    partners[left][usize::from(is_nonnegative(y))] += count
                });
            }
            for (left, counts) in partners.into_iter().enumerate() {
                for (count, left_loses) in
                    counts.into_iter().zip([false, true]).filter(|pair| pair.0 > 0)
                {
                    let outcome = Outcome::new(!left_loses, !is_nonnegative(x));
                    for (&right, &own) in own {
                        let number = wanted.map_or(0, |_| self.scaffolds.thermograph(left, right));
                        if wanted.is_none_or(|wanted| wanted[number]) {
                            *games.entry((outcome, number)).or_default() +=
                                BigUint::from(own) * count;
                        }
                    }
                }
            }
        }
        games
    }

    /// A number is the only game with its thermograph, and it is there if it is born in time.
    fn check_numbers(
        &self,
        games: &FxHashMap<(Outcome, usize), BigUint>,
        wanted: &[bool],
    ) -> Result<(), String> {
        let is_number = |number: usize| {
            self.scaffolds.thermographs[number].temperature()
                < Temperature::Finite(crate::games::Dyadic::ZERO)
        };
        let mut numbers = BTreeMap::<usize, BigUint>::new();
        for (&(_, number), count) in games.iter().filter(|(key, _)| is_number(key.1)) {
            *numbers.entry(number).or_default() += count;
        }
        let are_all_there = wanted.contains(&false) || numbers.len() == (2 << self.day()) - 1;
        let holds = are_all_there && numbers.values().all(|count| *count == 1_u8.into());
        holds.then_some(()).ok_or("the numbers are not counted once each".into())
    }
}
