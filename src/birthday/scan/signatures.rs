//! Answering for many rows at once what depends only on a little of each side, without building them.
//!
//! How `{L | R}` compares with `H` depends only on which followers of `H` are at most some member
//! of `L`, and which are at least some member of `R`. A loop over the options depends only on the
//! [`Kinds`](super::Kinds) of the members. Together these are a side's *signature*, and rows of one class whose
//! sides have the same signatures have the same answer.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::StoredBlock;
use crate::games::facts::Side;
use crate::games::{Game, Kernel, Player};
use crate::language::{Evaluator, Expression, Machine, Reads, Type, Value};
use crate::query::{ENTRY_BYTES, Keys};
use crate::runtime::{Error, Result};

/// A set of the [`Followers`].
pub(crate) type Mask = u128;

/// The followers of the constants that an expression compares `game` with.
pub(crate) struct Followers(Vec<Game>);

impl Followers {
    /// `None` if they are too many for a [`Mask`].
    pub(crate) fn of(constants: Vec<Game>, kernel: &mut Kernel<'_>) -> Option<Self> {
        if constants.iter().any(|&constant| kernel.store.birthday(constant) >= Mask::BITS.into()) {
            return None;
        }
        let followers = constants.into_iter().map(|constant| kernel.followers(constant).ok());
        let followers = followers.collect::<Option<Vec<_>>>()?;
        let followers = followers.into_iter().flatten().unique().collect_vec();
        (followers.len() <= Mask::BITS as usize).then_some(Self(followers))
    }

    /// Those that a player likes no better than one of their options.
    pub(crate) fn reached(
        &self,
        machine: &mut Machine<'_>,
        player: usize,
        option: &Value,
    ) -> Result<Mask> {
        let mut reached = 0;
        for (bit, &follower) in self.0.iter().enumerate() {
            let option = machine.convert(option.clone(), Type::Game).and_then(|it| it.game());
            let option = option.map_err(|fault| Error::Failed(fault.to_string()))?;
            let (low, high) = Player::BOTH[player].orient(follower, option);
            reached |= Mask::from(machine.kernel.le(low, high)?) << bit;
        }
        Ok(reached)
    }
}

impl<'a> StoredBlock<'a> {
    /// Keys that two rows share only if each of their sides has the same signature, or `None` if
    /// signatures would not pay.
    pub(super) fn signatures(
        &mut self,
        expression: &'a Expression,
        needs: Reads,
        rows: &[u32],
    ) -> Result<Option<Keys<'a>>> {
        let machine = &mut self.worker.machine;
        let mut constants = Vec::new();
        if needs.has(Reads::COMPARISONS) {
            constants = Evaluator::new(expression).compared_constants(machine)?;
        }
        let Some(followers) = Followers::of(constants, &mut machine.kernel) else {
            return Ok(None);
        };
        let looping = needs.has(Reads::OPTIONS).then_some(expression);
        let mut keys = self.side_signatures(0, &followers, looping, rows)?;
        for player in 1..self.open.shard.players() {
            let others = self.side_signatures(player, &followers, looping, rows)?;
            keys = keys.and(&others, &mut self.worker.memory)?;
        }
        Ok(Some(keys))
    }

    /// The same for one player's sides. `looping` is the expression, if it loops over options.
    fn side_signatures(
        &mut self,
        player: usize,
        followers: &Followers,
        looping: Option<&'a Expression>,
        rows: &[u32],
    ) -> Result<Keys<'a>> {
        let sides = self.side_keys(player, rows)?;
        let Self { open, worker, importer, .. } = self;
        let mut kinds = looping.map(|it| (open.scan.kinds(it), Evaluator::new(it)));
        // The followers that a side reaches, and the kinds of its members in order.
        let mut signatures = IndexSet::<(Mask, Side), FxBuildHasher>::default();
        let mut reached_by = FxHashMap::default();
        let keys = sides.evaluate_once(|_, side| {
            let mut mask = 0;
            let mut members = Side::new();
            for index in open.shard.side(player, side)? {
                if let Some((kinds, evaluator)) = &mut kinds {
                    members.push(kinds.of(index, || {
                        let option = importer.option(&mut worker.machine, index)?.clone();
                        Ok(evaluator.probes(&mut worker.machine, option))
                    })?);
                }
                if let Some(reached) = reached_by.get(&index) {
                    mask |= reached;
                } else if !followers.0.is_empty() {
                    let option = importer.option(&mut worker.machine, index)?;
                    let reached = followers.reached(&mut worker.machine, player, option)?;
                    worker.charge(ENTRY_BYTES)?;
                    reached_by.insert(index, reached);
                    mask |= reached;
                }
            }
            members.sort_unstable();
            let bytes = ENTRY_BYTES + 8 * members.len();
            let (place, is_new) = signatures.insert_full((mask, members));
            if is_new {
                worker.charge(bytes)?;
            }
            Ok(place as u32)
        })?;
        Ok(Keys::new(keys, signatures.len()))
    }
}
