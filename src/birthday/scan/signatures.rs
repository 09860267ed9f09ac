//! Answering for many rows at once what depends only on a little of each side, without building them.
//!
//! How `{L | R}` compares with `H` depends only on which followers of `H` are at most some member
//! of `L`, and which are at least some member of `R`. A loop over the options depends only on the
//! [`Kinds`] of the members. Together these are a side's *signature*, and rows of one class whose
//! sides have the same signatures have the same answer.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::StoredBlock;
use super::kinds::Kinds;
use crate::games::facts::Side;
use crate::games::{Game, Kernel, Player};
use crate::language::{Evaluator, Expression, Machine, Reads, Type, Value};
use crate::runtime::{Error, Result};

/// What a new signature, or a new option, takes in tables that double as they grow.
const ENTRY_BYTES: u64 = 192;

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

#[derive(Default)]
struct SideSignatures {
    /// Each row's place in the dictionary of sides.
    codes: Vec<u32>,
    /// For each side, one more than its place in `signatures`, or 0 if that is not yet known.
    known: Vec<u32>,
    /// The followers that are reached, and the kinds of the members in order.
    signatures: IndexSet<(Mask, Side), FxBuildHasher>,
    reached: FxHashMap<u32, Mask>,
}

pub(super) struct Signatures<'a> {
    followers: Followers,
    /// For an expression that reads options: their kinds, and what finds those.
    kinds: Option<(&'a Kinds, Evaluator<'a>)>,
    sides: Vec<SideSignatures>,
}

impl<'a> Signatures<'a> {
    /// The signatures of these rows of a block's shard, or `None` if they would not pay.
    pub(super) fn new(
        block: &mut StoredBlock<'a, '_>,
        expression: &'a Expression,
        reads: Reads,
        rows: Range<usize>,
    ) -> Result<Option<Self>> {
        let mut evaluator = Evaluator::new(expression);
        let constants = match reads.has(Reads::COMPARISONS) {
            true => evaluator.compared_constants(&mut block.machine)?,
            false => Vec::new(),
        };
        let Some(followers) = Followers::of(constants, &mut block.machine.kernel) else {
            return Ok(None);
        };
        let shard = &block.open.shard;
        let side = |player| -> Result<_> {
            block.room.add(4 * shard.side_count(player) as u64)?;
            let codes = shard.side_codes(player, rows.clone())?;
            let known = vec![0; shard.side_count(player)];
            Ok(SideSignatures { codes, known, ..SideSignatures::default() })
        };
        let sides = (0..shard.players()).map(side).try_collect()?;
        let kinds = reads.has(Reads::OPTIONS).then(|| (block.reading.kinds(expression), evaluator));
        Ok(Some(Self { followers, kinds, sides }))
    }

    /// A number that two rows share only if each of their sides has the same signature.
    #[inline]
    pub(super) fn of(&mut self, block: &mut StoredBlock<'_, '_>, row: u32) -> Result<u128> {
        let mut signature = 0;
        for player in 0..self.sides.len() {
            let side = &self.sides[player];
            let code = side.codes[row as usize];
            let known = match side.known[code as usize] {
                0 => self.learn(block, player, code)?,
                known => known,
            };
            // A block has at most 2^20 rows, and so signatures, and a game at most six players.
            signature = signature << 21 | u128::from(known);
        }
        Ok(signature)
    }

    #[inline(never)]
    fn learn(&mut self, block: &mut StoredBlock<'_, '_>, player: usize, code: u32) -> Result<u32> {
        let StoredBlock { machine, importer, room, open, .. } = block;
        let side = &mut self.sides[player];
        let mut mask = 0;
        let mut members = Side::new();
        for index in open.shard.side(player, code)? {
            if let Some((kinds, evaluator)) = &mut self.kinds {
                members.push(kinds.of(index, || {
                    let option = importer.option(machine, index)?.clone();
                    Ok(evaluator.probes(machine, option))
                })?);
            }
            if let Some(known) = side.reached.get(&index) {
                mask |= known;
            } else if !self.followers.0.is_empty() {
                let option = importer.option(machine, index)?.clone();
                let reached = self.followers.reached(machine, player, &option)?;
                room.add(ENTRY_BYTES)?;
                side.reached.insert(index, reached);
                mask |= reached;
            }
        }
        members.sort_unstable();
        let bytes = ENTRY_BYTES + 8 * members.len() as u64;
        let (place, is_new) = side.signatures.insert_full((mask, members));
        room.add(u64::from(is_new) * bytes)?;
        side.known[code as usize] = place as u32 + 1;
        Ok(place as u32 + 1)
    }
}
