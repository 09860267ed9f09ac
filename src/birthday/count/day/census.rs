//! From the numbers of down-sets to the numbers of games.
//!
//! Since 0 is join-irreducible, `G >= 0` exactly when the join of its down-set is `>= 0`. So the
//! two joins of a game give its outcome, and its two scaffolds give its thermograph.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::identities::{self, WrongCount, require};
use super::units::Entry;
use super::{CountSubject, WholeDay};
use crate::birthday::shard::json;
use crate::games::{Dyadic, Outcome, Temperature};
use crate::runtime::storage::{Folder, Manifest, ShardId};
use crate::runtime::{Error, Result};

/// Numbers of games, by outcome and by the number of their thermograph.
type GameCounts = FxHashMap<(Outcome, usize), BigUint>;

/// What a complete count says of a day.
pub(super) struct Census {
    /// The games born on the day itself. In a count that is not by thermograph, all have number 0.
    pub new_games: GameCounts,
    /// If every game is counted: for each earlier game, the down-sets of the games `<=` it.
    pub within: Option<Vec<u128>>,
}

impl WholeDay {
    pub(super) fn census(&self, folder: &Folder, manifest: &Manifest) -> Result<Census> {
        let subject: CountSubject = manifest.identity.subject().expect("the folder holds a count");
        let mut entries = Vec::new();
        for unit in 0..manifest.identity.units {
            let archive = folder.archive(manifest, ShardId::Unit(unit))?;
            entries.extend(json::decode::<Vec<Entry>>(&archive)?);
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
    ) -> Result<Census, WrongCount> {
        let order = &self.earlier.order;
        let scaffolds = self.scaffolds.thresholds.len();
        // If the total fits, no later sum of entries can wrap.
        let total = entries.iter().try_fold(0_u128, |sum, entry| sum.checked_add(entry.2));
        require(total.is_some(), "their sum is too large")?;
        let mut by_join = vec![BTreeMap::<usize, u128>::new(); order.len()];
        for &(join, scaffold, count) in entries {
            let is_known = join < order.len() && scaffold < scaffolds;
            require(is_known && count > 0, "a cell is empty, or of no known kind")?;
            *by_join[join].entry(scaffold).or_default() += count;
        }
        let with_join: Vec<u128> = by_join.iter().map(|counts| counts.values().sum()).collect();
        let within =
            subject.is_total().then(|| identities::check(&self.earlier, &with_join)).transpose()?;

        let wanted = subject.wanted();
        let thermographs = &self.scaffolds.thermographs;
        let fits = wanted.as_ref().is_none_or(|wanted| wanted.len() == thermographs.len());
        require(fits, "they are for other thermographs")?;
        let mut games = self.pair_up(&by_join, wanted.as_deref());
        if let Some(wanted) = &wanted {
            self.check_numbers(&games, wanted)?;
        }
        for x in 0..order.len() {
            let facts = self.earlier.base.facts(x).two_player();
            let number = thermographs.get_index_of(&facts.thermograph);
            let number = number.filter(|_| wanted.is_some()).unwrap_or(0);
            if wanted.as_ref().is_none_or(|wanted| wanted[number]) {
                let count = games.entry((facts.outcome, number)).or_default();
                require(*count != BigUint::ZERO, "an earlier game is missing")?;
                *count -= 1_u8;
            }
        }
        Ok(Census { new_games: games, within })
    }

    /// Counts the pairs of down-sets whose joins have `x <= -y`.
    fn pair_up(&self, by_join: &[BTreeMap<usize, u128>], wanted: Option<&[bool]>) -> GameCounts {
        let order = &self.earlier.order;
        let negative = &self.earlier.negative;
        // The base lists games by birthday, so 0 is the first.
        let is_nonnegative = |x: usize| order.le(0, x);
        let mut games = GameCounts::default();
        for (x, own) in by_join.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            // The down-sets of `-G`, by their scaffold and by whether `-G >= 0`.
            let mut partners = vec![[0_u128; 2]; self.scaffolds.thresholds.len()];
            for y in order.below(negative[x]).iter() {
                for (&left, count) in &by_join[y] {
                    partners[left][usize::from(is_nonnegative(y))] += count;
                }
            }
            for (left, left_loses) in (0..partners.len()).cartesian_product([false, true]) {
                let count = partners[left][usize::from(left_loses)];
                if count == 0 {
                    continue;
                }
                let outcome = Outcome::new(!left_loses, !is_nonnegative(x));
                for (&right, &own) in own {
                    let number = wanted.map_or(0, |_| self.scaffolds.thermograph(left, right));
                    if wanted.is_none_or(|wanted| wanted[number]) {
                        *games.entry((outcome, number)).or_default() += BigUint::from(own) * count;
                    }
                }
            }
        }
        games
    }

    /// Checks that each number born by the day is counted once. No other game has its thermograph.
    fn check_numbers(&self, games: &GameCounts, wanted: &[bool]) -> Result<(), WrongCount> {
        let zero = Temperature::Finite(Dyadic::ZERO);
        let is_number = |number: usize| self.scaffolds.thermographs[number].temperature() < zero;
        let mut numbers = BTreeMap::<usize, BigUint>::new();
        for (&(_, number), count) in games.iter().filter(|(key, _)| is_number(key.1)) {
            *numbers.entry(number).or_default() += count;
        }
        let are_all_there = wanted.contains(&false) || numbers.len() == (2 << self.day()) - 1;
        let holds = are_all_there && numbers.values().all(|count| *count == 1_u8.into());
        require(holds, "the numbers are not counted once each")
    }
}
