//! Comparing many rows with a few constant games, without building the rows.
//!
//! How `{L | R}` compares with `H` depends only on which followers of `H` are at most some member
//! of `L`, and which are at least some member of `R`. Those two sets are the row's signature.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::database::{Importer, Shard};
use crate::error::{Error, Result};
use crate::expr::{Machine, Type};
use crate::{Game, Kernel, Player};

/// A set of followers.
type Mask = u128;

#[derive(Default)]
struct SideSignatures {
    /// Each row's place in the dictionary of sides.
    codes: Vec<u32>,
    /// For each side, one more than its place in `masks`, or 0 if that is not yet known.
    known: Vec<u32>,
    masks: IndexSet<Mask, FxBuildHasher>,
    options: FxHashMap<u32, Mask>,
}

pub(super) struct Signatures<'a> {
    shard: &'a Shard,
    followers: Vec<Game>,
    sides: [SideSignatures; 2],
}

impl<'a> Signatures<'a> {
    /// `None` if the constants have too many followers for this to pay.
    pub(super) fn new(
        constants: Vec<Game>,
        kernel: &mut Kernel<'_>,
        shard: &'a Shard,
        rows: Range<usize>,
    ) -> Result<Option<Self>> {
        if constants.iter().any(|&constant| kernel.store.birthday(constant) >= Mask::BITS.into()) {
            return Ok(None);
        }
        let Ok(followers) = constants
            .into_iter()
            .map(|constant| kernel.followers(constant))
            .collect::<Result<Vec<_>, _>>()
        else {
            return Ok(None);
        };
        let followers = followers.into_iter().flatten().unique().collect_vec();
        if followers.len() > Mask::BITS as usize {
            return Ok(None);
        }

        let side = |player| -> Result<_> {
            let codes = shard.side_codes(player, rows.clone())?;
            Ok(SideSignatures {
                codes,
                known: vec![0; shard.side_count(player)],
                ..SideSignatures::default()
            })
        };
        Ok(Some(Self { shard, followers, sides: [side(0)?, side(1)?] }))
    }

    #[inline]
    pub(super) fn of(
        &mut self,
        machine: &mut Machine<'_>,
        importer: &mut Importer<'_>,
        row: u32,
    ) -> Result<u64> {
        let mut signature = 0;
        for player in Player::BOTH {
            let side = &self.sides[player as usize];
            let code = side.codes[row as usize];
            let known = match side.known[code as usize] {
                0 => self.learn(machine, importer, player, code)?,
                known => known,
            };
            signature = signature << 32 | u64::from(known);
        }
        Ok(signature)
    }

    #[inline(never)]
    fn learn(
        &mut self,
        machine: &mut Machine<'_>,
        importer: &mut Importer<'_>,
        player: Player,
        code: u32,
    ) -> Result<u32> {
        let (side, mut mask) = (&mut self.sides[player as usize], 0);
        for index in self.shard.side(player as usize, code)? {
            if let Some(known) = side.options.get(&index) {
                mask |= known;
                continue;
            }
            let option = importer.option(machine, index)?.clone();
            let option = machine.convert(option, Type::Game).and_then(|option| option.game());
            let option = option.map_err(|fault| Error::Failed(fault.to_string()))?;
            let mut reached = 0;
            for (bit, &follower) in self.followers.iter().enumerate() {
                let (low, high) = player.orient(follower, option);
                reached |= Mask::from(machine.kernel.le(low, high)?) << bit;
            }
            side.options.insert(index, reached);
            mask |= reached;
        }
        side.known[code as usize] = side.masks.insert_full(mask).0 as u32 + 1;
        Ok(side.known[code as usize])
    }
}
