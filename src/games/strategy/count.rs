//! Counting Left's winning strategies. `S0` is their set when Right starts, and `S1` when Left does:
//!
//! ```text
//! |S0(G)| = product over G^R of |S1(G^R)|        |S1(G)| = sum over G^L of |S0(G^L)|
//! ```
//!
//! Counts grow doubly exponentially. So a first pass works in machine words, and keeps only the
//! logarithm of whatever outgrows one. That is enough to refuse a count that is too long. A second
//! pass then finds the digits, and meets no number larger than the answer.

use std::f64::consts::LOG10_2;
use std::hash::Hash;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::sum::{Sum, sort_key, winner};
use super::{Category, Error};
use crate::games::humanize::grouped;
use crate::games::limit::{CountsSteps, Memo, StepCounter};
use crate::games::multiplayer::{Form, Forms};
use crate::games::{Kernel, Limit, Player};

const MAX_DIGITS: u32 = 300_000;
/// Logarithms stop growing here, so that they stay finite.
const MAX_BITS: f64 = 1e300;
/// Between counts, a table with more entries than this is emptied.
const MEMO_ENTRIES: usize = 1 << 20;

/// A count, or its logarithm to base 2 if it is 2^64 or more.
#[derive(Clone, Copy, PartialEq)]
enum Size {
    Exact(u64),
    Bits(f64),
}

impl Size {
    const ZERO: Self = Self::Exact(0);

    fn bits(self) -> f64 {
        match self {
            Self::Exact(count) => (count as f64).log2(),
            Self::Bits(bits) => bits,
        }
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        if let (Self::Exact(a), Self::Exact(b)) = (self, other)
            && let Some(sum) = a.checked_add(b)
        {
            return Self::Exact(sum);
        }
        let (a, b) = (self.bits(), other.bits());
        Self::Bits(a.max(b) + (1.0 + (-(a - b).abs()).exp2()).log2())
    }

    /// Neither factor is zero.
    #[inline]
    fn times(self, other: Self) -> Self {
        if let (Self::Exact(a), Self::Exact(b)) = (self, other)
            && let Some(product) = a.checked_mul(b)
        {
            return Self::Exact(product);
        }
        Self::Bits((self.bits() + other.bits()).min(MAX_BITS))
    }
}

/// A sum, in a shape that suits a memo table.
trait Position: Clone + Eq + Hash {
    /// Where a player's moves lead, each with the number of components that offer that move.
    fn options(&self, forms: &Forms<'_>, player: Player) -> impl Iterator<Item = (Self, usize)>;

    /// The steps that it costs to make one and look it up.
    fn cost(&self) -> usize;
}

/// `target - source`. Nearly every count is of this shape, and it needs no list and no negation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Difference {
    source: Form,
    target: Form,
}

impl Position for Difference {
    #[inline]
    fn options(&self, forms: &Forms<'_>, player: Player) -> impl Iterator<Item = (Self, usize)> {
        let Self { source, target } = *self;
        let targets = forms.options(target, player as usize);
        let sources = forms.options(source, player.opponent() as usize);
        targets
            .map(move |target| (Self { source, target }, 1))
            .chain(sources.map(move |source| (Self { source, target }, 1)))
    }

    fn cost(&self) -> usize {
        4
    }
}

/// Any sum. Its zeros are dropped and its components sorted, as neither changes a count.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Multiset(Sum);

impl Multiset {
    fn new(forms: &Forms<'_>, mut sum: Sum) -> Self {
        sum.retain(|form| *form != forms.zero());
        sum.sort_by_key(|&form| sort_key(form));
        Self(sum)
    }
}

impl Position for Multiset {
    fn options(&self, forms: &Forms<'_>, player: Player) -> impl Iterator<Item = (Self, usize)> {
        let runs = self.0.iter().enumerate().dedup_by_with_count(|a, b| a.1 == b.1);
        runs.flat_map(move |(copies, (component, &form))| {
            forms.options(form, player as usize).map(move |option| {
                let mut sum = self.0.clone();
                sum[component] = option;
                (Self::new(forms, sum), copies)
            })
        })
    }

    fn cost(&self) -> usize {
        8 + 2 * self.0.len()
    }
}

/// The sizes found so far, for each player who may start.
type Sizes<P> = [Memo<P, Size>; 2];

/// The long counts that the second pass has found, likewise.
type Known<P> = [FxHashMap<P, BigUint>; 2];

fn trim<P: Position>(sizes: &mut Sizes<P>) {
    if sizes[0].len() + sizes[1].len() > MEMO_ENTRIES {
        *sizes = Sizes::default();
    }
}

/// One count in progress.
struct Counting<'a, P> {
    forms: &'a Forms<'a>,
    step_counter: &'a mut StepCounter,
    sizes: &'a mut Sizes<P>,
}

impl<P> CountsSteps for Counting<'_, P> {
    fn step_counter(&mut self) -> &mut StepCounter {
        self.step_counter
    }
}

impl<'a, P: Position> Counting<'a, P> {
    fn new(kernel: &'a mut Kernel<'_>, forms: &'a Forms<'a>, sizes: &'a mut Sizes<P>) -> Self {
        Self { forms, step_counter: &mut kernel.step_counter, sizes }
    }

    #[inline]
    fn size(&mut self, position: &P, starter: Player) -> Result<Size, Limit> {
        self.step_counter.spend(position.cost())?;
        if let Some(&size) = self.sizes[starter as usize].get(position) {
            return Ok(size);
        }
        let size = self.measure(position, starter)?;
        self.step_counter.spend(48)?;
        self.sizes[starter as usize].insert(position.clone(), size, self.step_counter)?;
        Ok(size)
    }

    /// The size from those of the options. It is not remembered.
    fn measure(&mut self, position: &P, starter: Player) -> Result<Size, Limit> {
        self.descend(|it| {
            let mut total = Size::Exact(starter.orient(0, 1).0);
            for (option, copies) in position.options(it.forms, starter) {
                let size = it.size(&option, starter.opponent())?;
                total = match starter {
                    Player::Left => (0..copies).fold(total, |total, _| total.plus(size)),
                    Player::Right if size == Size::ZERO => return Ok(size),
                    Player::Right => (0..copies).fold(total, |total, _| total.times(size)),
                };
            }
            Ok(total)
        })
    }

    /// The second pass.
    fn digits(
        &mut self,
        known: &mut Known<P>,
        position: P,
        starter: Player,
    ) -> Result<BigUint, Limit> {
        if let Size::Exact(count) = self.size(&position, starter)? {
            return Ok(count.into());
        }
        if let Some(count) = known[starter as usize].get(&position) {
            return Ok(count.clone());
        }
        let words = |count: &BigUint| count.bits() as usize / 64 + 1;
        let count = self.descend(|it| -> Result<_, Limit> {
            let mut total = BigUint::from(starter.orient(0_u8, 1).0);
            for (option, copies) in position.options(it.forms, starter) {
                let count = it.digits(known, option, starter.opponent())?;
                it.step_counter.spend(8 + (words(&total) + words(&count)) / 8)?;
                match starter {
                    Player::Left => total += count * copies,
                    Player::Right => {
                        it.step_counter.spend(words(&total) * words(&count) * copies / 64)?;
                        total *= count.pow(copies as u32);
                    }
                }
            }
            it.step_counter.spend(2 * words(&total))?;
            Ok(total)
        })?;
        known[starter as usize].insert(position, count.clone());
        Ok(count)
    }

    fn count(&mut self, position: P, starter: Player) -> Result<BigUint, Error> {
        trim(self.sizes);
        // The answer itself is seldom needed twice, so it is not remembered: a small table is faster.
        let digits = match self.measure(&position, starter)? {
            Size::Exact(count) => return Ok(count.into()),
            Size::Bits(bits) => (bits * LOG10_2).floor() + 1.0,
        };
        if digits > MAX_DIGITS.into() {
            let nearness = if digits < MAX_BITS / 4.0 { "about" } else { "more than" };
            return Err(Error::TooLarge(format!(
                "the count is too large to write out: it has {nearness} {} digits, and the limit is {}",
                roughly(digits.log10()),
                grouped(MAX_DIGITS)
            )));
        }
        Ok(self.descend(|it| it.digits(&mut Known::default(), position, starter))?)
    }
}

/// Counts Left's winning strategies in the two-player forms of one store, with memo tables.
#[derive(Default)]
pub(crate) struct Counter {
    differences: Sizes<Difference>,
    sums: Sizes<Multiset>,
}

impl Counter {
    /// The number of arrows from one form to another.
    pub(crate) fn arrows(
        &mut self,
        kernel: &mut Kernel<'_>,
        forms: &mut Forms<'_>,
        source: Form,
        target: Form,
    ) -> Result<BigUint, Error> {
        let mut count = || {
            let low = forms.game(kernel, source)?;
            let high = forms.game(kernel, target)?;
            if !kernel.le(low, high)? {
                return Ok(BigUint::ZERO);
            }
            let difference = Difference { source, target };
            Counting::new(kernel, forms, &mut self.differences).count(difference, Player::Right)
        };
        count().map_err(|error| with_size_of_sum(error, forms, &[source, target]))
    }

    /// The number of Left's winning strategies in a sum.
    pub(crate) fn strategies(
        &mut self,
        kernel: &mut Kernel<'_>,
        forms: &mut Forms<'_>,
        sum: &[Form],
        starter: Player,
    ) -> Result<BigUint, Error> {
        let mut count = || {
            if kernel.descend(|kernel| winner(kernel, forms, sum, starter))? == Player::Right {
                return Ok(BigUint::ZERO);
            }
            let sum = Multiset::new(forms, sum.into());
            let (source, target) = match sum.0[..] {
                [target] => (forms.zero(), target),
                [target, other] => (forms.inverse(other)?, target),
                _ => return Counting::new(kernel, forms, &mut self.sums).count(sum, starter),
            };
            let difference = Difference { source, target };
            Counting::new(kernel, forms, &mut self.differences).count(difference, starter)
        };
        count().map_err(|error| with_size_of_sum(error, forms, sum))
    }
}

impl Category<'_> {
    /// Empties the table of sums if it has grown large. Call it between operations.
    pub(super) fn trim_counts(&mut self) {
        trim(&mut self.counter.sums);
    }

    /// The number of Left's winning strategies in a sum, if it is below 2^64.
    pub(super) fn small_count(
        &mut self,
        sum: &[Form],
        starter: Player,
    ) -> Result<Option<u64>, Limit> {
        let sum = Multiset::new(&self.forms, sum.into());
        let mut counting = Counting::new(&mut self.kernel, &self.forms, &mut self.counter.sums);
        match counting.size(&sum, starter)? {
            Size::Exact(count) => Ok(Some(count)),
            Size::Bits(_) => Ok(None),
        }
    }
}

const MOST_MOVES_EXPLAINED: usize = 1 << 26;

/// If the error is that the steps ran out, adds how many positions the sum may have.
pub(super) fn with_size_of_sum(error: Error, forms: &Forms<'_>, sum: &[Form]) -> Error {
    if error != Error::Limit(Limit::Steps) {
        return error;
    }
    let mut logarithm = 0.0;
    let mut visited = 0;
    for (&form, copies) in sum.iter().counts() {
        let Ok(followers) = forms.followers(form) else { return error };
        for &follower in &followers {
            visited += forms.options(follower, 0).len() + forms.options(follower, 1).len();
        }
        // The size is only for the message, so it is not worth a long wait.
        if visited > MOST_MOVES_EXPLAINED {
            return error;
        }
        logarithm += (followers.len() as f64).log10() * copies as f64;
    }
    Error::TooLarge(format!("with up to {} positions in play, {error}", roughly(logarithm)))
}

/// A size for people, from its logarithm to base 10: `1,474`, or `10^40`.
pub(crate) fn roughly(logarithm: f64) -> String {
    if logarithm < 12.0 {
        grouped(10_f64.powf(logarithm).round())
    } else {
        format!("10^{logarithm:.0}")
    }
}
