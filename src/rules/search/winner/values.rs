//! The small summands of a sum, as a few values.
//!
//! A sum of infinitesimals can be far larger than its terms. So two values are added only while their
//! sum stays simple.

use crate::games::{Dyadic, Game, Kernel, Limit, Player};
use crate::rules::search::Recent;

/// A sum keeps at most so many values apart.
const MOST_VALUES: usize = 4;
/// Two values are added if the product of their sizes is at most this.
const SIMPLE: u32 = 40;
/// An infinitesimal's lead is measured against up to so many ups.
const MOST_UPS: i64 = 6;
const CACHE_BITS: u32 = 12;

/// Some values other than 0, in descending order of their handles. Zeros fill the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Values([Game; MOST_VALUES]);

impl Values {
    pub const NONE: Self = Self([Game::ZERO; MOST_VALUES]);

    #[inline]
    pub fn remove(&mut self, place: usize) {
        self.0[place] = Game::ZERO;
        self.sort();
    }

    /// A sorting network, which has no branches.
    #[inline]
    fn sort(&mut self) {
        for [high, low] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
            let [Game(one), Game(other)] = [self.0[high], self.0[low]];
            self.0[high] = Game(one.max(other));
            self.0[low] = Game(one.min(other));
        }
    }
}

impl std::ops::Deref for Values {
    type Target = [Game];

    #[inline]
    fn deref(&self) -> &[Game] {
        &self.0[..self.0.iter().filter(|&&value| value != Game::ZERO).count()]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// The size of its tree, in which a number counts as nothing.
    size: u32,
    pub negative: Game,
    /// As in an [`Appraisal`](super::Appraisal).
    pub lead: i32,
    /// The nearest integers that it lies between.
    pub floor: i32,
    pub ceiling: i32,
}

pub(super) struct SmallValues {
    facts: Recent<Game, Facts>,
    /// The sum of two values, if it is simple.
    sums: Recent<[Game; 2], Option<Game>>,
}

impl SmallValues {
    pub fn new() -> Self {
        Self { facts: Recent::new(CACHE_BITS), sums: Recent::new(CACHE_BITS + 2) }
    }

    #[inline]
    pub fn add(
        &mut self,
        values: &mut Values,
        mut value: Game,
        kernel: &mut Kernel<'_>,
    ) -> Result<(), Limit> {
        let mut place = 0;
        while value != Game::ZERO && place < values.len() {
            let is_crowded = values.len() == MOST_VALUES && place + 1 == MOST_VALUES;
            let sum = match self.simple_sum(values[place], value, kernel)? {
                None if is_crowded => Some(kernel.add(values[place], value)?),
                sum => sum,
            };
            place += 1;
            if let Some(sum) = sum {
                values.remove(place - 1);
                value = sum;
                place = 0;
            }
        }
        if value != Game::ZERO {
            values.0[MOST_VALUES - 1] = value;
            values.sort();
        }
        Ok(())
    }

    #[inline]
    pub fn negatives(
        &mut self,
        mut values: Values,
        kernel: &mut Kernel<'_>,
    ) -> Result<Values, Limit> {
        for value in values.0.iter_mut().take_while(|value| **value != Game::ZERO) {
            *value = self.facts(*value, kernel)?.negative;
        }
        values.sort();
        Ok(values)
    }

    #[inline]
    fn simple_sum(
        &mut self,
        g: Game,
        h: Game,
        kernel: &mut Kernel<'_>,
    ) -> Result<Option<Game>, Limit> {
        let (slot, known) = self.sums.get(&[g, h]);
        if let Some(sum) = known {
            return Ok(sum);
        }
        let product = self.facts(g, kernel)?.size.saturating_mul(self.facts(h, kernel)?.size);
        let is_simple = product <= SIMPLE || kernel.neg(g)? == h;
        let sum = is_simple.then(|| kernel.add(g, h)).transpose()?;
        Ok(self.sums.put(slot, [g, h], sum))
    }

    #[inline]
    pub fn facts(&mut self, value: Game, kernel: &mut Kernel<'_>) -> Result<Facts, Limit> {
        match self.facts.get(&value) {
            (_, Some(facts)) => Ok(facts),
            (slot, None) => {
                self.find_facts(value, kernel).map(|it| self.facts.put(slot, value, it))
            }
        }
    }

    #[cold]
    fn find_facts(&mut self, value: Game, kernel: &mut Kernel<'_>) -> Result<Facts, Limit> {
        let [left_stop, right_stop] = Player::BOTH.map(|it| kernel.store.stop(value, it).to_f64());
        let mut size = 0_u32;
        if kernel.store.as_number(value).is_none() {
            size = 1;
            for player in Player::BOTH {
                for option in kernel.moves(value, player)? {
                    size = size.saturating_add(self.facts(option, kernel)?.size.max(1));
                }
            }
        }
        // The stops only say where to begin. Each bound is then checked exactly.
        let integer = |kernel: &Kernel<'_>, it: i32| kernel.number(Dyadic::new(it.into(), 0)?);
        let mut floor = right_stop.floor() as i32;
        while !kernel.le(integer(kernel, floor)?, value)? {
            floor -= 1;
        }
        let mut ceiling = left_stop.ceil() as i32;
        while !kernel.le(value, integer(kernel, ceiling)?)? {
            ceiling += 1;
        }
        let is_infinitesimal = left_stop == 0.0 && right_stop == 0.0;
        let lead = match is_infinitesimal && kernel.store.is_dicotic(value) {
            true => lead_in_ups(value, kernel)?,
            false => (2.0 * (left_stop + right_stop)) as i32,
        };
        Ok(Facts { size, negative: kernel.neg(value)?, lead, floor, ceiling })
    }
}

/// About four times the atomic weight of an infinitesimal.
fn lead_in_ups(value: Game, kernel: &mut Kernel<'_>) -> Result<i32, Limit> {
    let mut lead = 0;
    for (ups, nimber) in itertools::iproduct!(-MOST_UPS..=MOST_UPS, 0..2) {
        let mark = kernel.number_up_star(Dyadic::ZERO, ups, nimber)?;
        lead += i32::from(kernel.le(mark, value)?) - i32::from(kernel.le(value, mark)?);
    }
    Ok(lead)
}
