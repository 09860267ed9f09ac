//! Walls: continuous, piecewise linear functions of the temperature.

use std::cmp::Ordering;
use std::fmt;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::games::{Dyadic, Limit, Player};

/// A corner of a wall: a temperature, and the value there.
pub(super) type Corner = (Dyadic, Dyadic);

/// One side of a thermograph. It prints as its corners, `t:value;t:value`.
///
/// The first corner is at `t = -1`. Between corners the slope is -1, 0 or 1, and after the last
/// corner the wall is constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wall(pub(crate) SmallVec<[Corner; 4]>);

impl Wall {
    /// The corners as pairs of temperature and value, from `t = -1` upward.
    pub fn corners(&self) -> &[(Dyadic, Dyadic)] {
        &self.0
    }

    /// The value at temperature `t`. Below -1, it is the value at -1.
    pub fn at(&self, t: Dyadic) -> Dyadic {
        let next = self.0.iter().take_while(|corner| corner.0 <= t).count();
        let (start, value) = self.0[next.saturating_sub(1)];
        match self.0.get(next) {
            Some(&(_, end)) if next > 0 && end != value => value.towards(end, start, t),
            _ => value,
        }
    }

    /// Whether the wall is constant just below `t`.
    pub(super) fn is_flat_below(&self, t: Dyadic) -> bool {
        let before = self.0.iter().rfind(|corner| corner.0 < t);
        before.is_none_or(|corner| corner.1 == self.at(t))
    }

    /// Adds a corner, and drops the one before it if that was no bend.
    pub(super) fn push(&mut self, corner: Corner) {
        let slope = |from: Corner, to: Corner| to.1.cmp(&from.1);
        match &mut self.0[..] {
            [.., a, b] if slope(*a, *b) == slope(*b, corner) => *b = corner,
            _ => self.0.push(corner),
        }
    }

    /// The temperatures at which either wall has a corner.
    pub(super) fn corner_temperatures<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = Dyadic> {
        let temperatures = |wall: &'a Self| wall.0.iter().map(|corner| corner.0);
        temperatures(self).merge(temperatures(other)).dedup()
    }

    /// At each temperature, the value of the two that `player` prefers.
    ///
    /// Both are Right walls for Left, and Left walls for Right, so their slopes differ by at most 1.
    /// Equal functions give equal results, corner for corner.
    pub(crate) fn envelope(&self, other: &Self, player: Player) -> Result<Self, Limit> {
        let best = |t, a: Dyadic, b: Dyadic| (t, player.orient(a.max(b), a.min(b)).0);
        let mut envelope = Self(SmallVec::new());
        let mut last_t = Dyadic::MINUS_ONE;
        let mut last_lead = Ordering::Equal;
        for t in self.corner_temperatures(other) {
            let (a, b) = (self.at(t), other.at(t));
            let lead = a.cmp(&b);
            if lead.is_ne() && lead == last_lead.reverse() {
                let gap = self.at(last_t).checked_sub(other.at(last_t))?.abs();
                let crossing = last_t.checked_add(gap)?;
                envelope.push((crossing, self.at(crossing)));
            }
            envelope.push(best(t, a, b));
            last_t = t;
            last_lead = lead;
        }
        Ok(envelope.trimmed())
    }

    /// `player`'s envelope so far, with this wall of one more option.
    pub(super) fn added_to(&self, envelope: Option<Self>, player: Player) -> Result<Self, Limit> {
        match envelope {
            Some(envelope) => envelope.envelope(self, player),
            None => Ok(self.clone().trimmed()),
        }
    }

    /// The same function, without a last corner that is no bend.
    fn trimmed(mut self) -> Self {
        if matches!(self.0[..], [.., a, b] if a.1 == b.1) {
            self.0.pop();
        }
        self
    }
}

impl fmt::Display for Wall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let corners = self.0.iter().format_with(";", |(t, x), f| f(&format_args!("{t}:{x}")));
        write!(f, "{corners}")
    }
}
