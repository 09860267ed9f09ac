//! Vector games, such as Wythoff's: subtract a positive multiple of one vector from some heaps.

use itertools::Itertools;

use crate::games::{Limit, Player};
use crate::rules::typed::TypedGame;
use crate::rules::{AnyRules, Description, Position, Result, Ruleset, Shape};

pub(super) const ARGUMENTS: &str =
    "vectors with `;` between them. Each has the same 1 to 8 whole numbers, which are not all 0";
const MOST_HEAPS: usize = 8;

pub(super) fn rules(text: &str) -> Option<AnyRules> {
    let read = |vector: &str| vector.split(',').map(|it| it.trim().parse::<u32>()).try_collect();
    let vectors: Vec<Vec<u32>> = text.split(';').map(read).try_collect().ok()?;
    let heaps = vectors.iter().map(Vec::len).all_equal_value().ok()?;
    if heaps > MOST_HEAPS || vectors.iter().any(|vector| vector.iter().all(|&it| it == 0)) {
        return None;
    }
    let name = format!("vectors({})", vectors.iter().map(|it| it.iter().join(",")).format(";"));
    let game = Vectors { heaps, bits: (u128::BITS / heaps as u32).min(u32::BITS), vectors };
    Some(game.into_rules(Description::new(name, Shape::Vector(heaps), &[])))
}

/// A position is one number, in which each heap has so many bits, the first heap the lowest.
#[derive(Clone)]
struct Vectors {
    heaps: usize,
    bits: u32,
    vectors: Vec<Vec<u32>>,
}

impl Vectors {
    fn pack(&self, heaps: &[u32]) -> u128 {
        heaps.iter().rfold(0, |packed, &heap| packed << self.bits | u128::from(heap))
    }

    fn unpack(&self, packed: u128) -> impl Iterator<Item = u32> {
        let mask = u32::MAX >> (u32::BITS - self.bits);
        (0..self.heaps as u32).map(move |heap| (packed >> (heap * self.bits)) as u32 & mask)
    }

    /// How many times a vector can be subtracted.
    fn multiples(&self, packed: u128, vector: &[u32]) -> u32 {
        let fits = self.unpack(packed).zip(vector).filter_map(|(heap, &it)| heap.checked_div(it));
        fits.min().unwrap_or(0)
    }
}

impl Ruleset for Vectors {
    type Position = u128;

    fn moves(&self, &packed: &u128, _: Player, moves: &mut Vec<u128>) {
        for vector in &self.vectors {
            let step = self.pack(vector);
            let multiples = 1..=u128::from(self.multiples(packed, vector));
            moves.extend(multiples.map(|multiple| packed - multiple * step));
        }
    }

    fn is_impartial(&self) -> bool {
        true
    }
}

impl TypedGame for Vectors {
    fn read(&self, position: &Position, most_positions: usize) -> Result<u128> {
        let Position::Vector(heaps) = position else { unreachable!("it reads only vectors") };
        let packed = self.pack(heaps);
        let moves = self.vectors.iter().map(|vector| self.multiples(packed, vector) as usize);
        if !self.unpack(packed).eq(heaps.iter().copied()) {
            return Err(Limit::Options.into());
        } else if moves.sum::<usize>() > most_positions {
            return Err(Limit::Memory.into());
        }
        Ok(packed)
    }

    fn write(&self, &packed: &u128) -> Position {
        Position::Vector(self.unpack(packed).collect())
    }
}
