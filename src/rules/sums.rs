//! Sums of values, remembered for all threads, and the memory that such shared tables take.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::recent::Recent;
use crate::games::limit::{Charge, CountsSteps};
use crate::games::{Game, Kernel, Limit};

/// A shared table is charged to the store in steps of this many bytes.
const CHARGE_STEP: usize = 1 << 18;
/// What a remembered sum takes: a table that doubles is about half full.
const SUM_BYTES: usize = 2 * (size_of::<[Game; 3]>() + 1);

/// The bytes of a table that all threads add to.
#[derive(Default)]
pub(super) struct SharedCharge {
    /// Relaxed: it only decides who next takes the lock.
    bytes: AtomicUsize,
    charge: Mutex<Charge>,
}

impl SharedCharge {
    /// Takes bytes from the memory of the kernel's store.
    pub(super) fn pay(&self, bytes: usize, kernel: &Kernel<'_>) -> Result<(), Limit> {
        let before = self.bytes.fetch_add(bytes, Relaxed);
        let steps = (before + bytes) / CHARGE_STEP - before / CHARGE_STEP;
        let grow = |mut charge: std::sync::MutexGuard<'_, Charge>| {
            charge.grow(steps * CHARGE_STEP, &kernel.step_counter)
        };
        if steps == 0 || self.charge.lock().is_ok_and(grow) { Ok(()) } else { Err(Limit::Memory) }
    }
}

/// Sums of the games of one store. Unlike those that a kernel remembers, none is ever forgotten.
#[derive(Default)]
pub(super) struct Sums {
    known: DashMap<[Game; 2], Game, FxBuildHasher>,
    charge: SharedCharge,
}

/// One thread's cache in front of some [`Sums`].
pub(super) type RecentSums = Recent<[Game; 2], Game>;

#[inline]
fn ordered(g: Game, h: Game) -> [Game; 2] {
    if g.0 <= h.0 { [g, h] } else { [h, g] }
}

impl Sums {
    /// `g + h`.
    #[inline]
    pub(super) fn add(
        &self,
        (kernel, recent): (&mut Kernel<'_>, &mut RecentSums),
        g: Game,
        h: Game,
    ) -> Result<Game, Limit> {
        let pair = ordered(g, h);
        if pair[0] == Game::ZERO {
            return Ok(pair[1]);
        }
        match recent.get(&pair) {
            (_, Some(sum)) => Ok(sum),
            (slot, None) => Ok(recent.put(slot, pair, self.find(kernel, g, h)?)),
        }
    }

    fn find(&self, kernel: &mut Kernel<'_>, g: Game, h: Game) -> Result<Game, Limit> {
        let pair = ordered(g, h);
        if pair[0] == Game::ZERO {
            return Ok(pair[1]);
        } else if let Some(sum) = self.known.get(&pair) {
            return Ok(*sum);
        }
        let sum = kernel.descend(|kernel| {
            kernel.add_by_options(g, h, |kernel, g, h| self.find(kernel, g, h))
        })?;
        self.known.insert(pair, sum);
        self.charge.pay(SUM_BYTES, kernel).map(|()| sum)
    }
}
