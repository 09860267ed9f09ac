//! What each aggregate keeps of the values in a group. Every one passes over `none`.
//!
//! No result depends on the order in which values arrive, so none depends on the threads.

use std::collections::BTreeSet;

use super::footprint;
use super::witness::Witness;
use crate::games::Rational;
use crate::language::{Aggregate, Cell, Item, Scalar, Type};
use crate::runtime::{Result, refuse};

/// A value in some rows of a group. For `argmin` and `argmax`, `witness` is the first such row,
/// unless the value is already known not to be the best.
pub(crate) struct Observation<'a> {
    pub value: &'a Cell,
    pub witness: Option<&'a Witness>,
}

pub(super) enum Kept {
    /// The least or the greatest value.
    Extreme(Cell),
    /// That value, and the first row that has it.
    Witness(Option<Box<(Cell, Witness)>>),
    Distinct(BTreeSet<Cell>),
    Total(Total),
}

pub(super) struct Total {
    finite: Rational,
    values: Rational,
    /// Whether `-inf` is among the values, and whether `inf` is.
    infinite: [bool; 2],
}

/// Whether an aggregate that looks for an extreme prefers `value` to `best`.
pub(super) fn is_better(item: &Item, value: &Cell, best: &Cell) -> bool {
    let wants_greatest = matches!(item.aggregate, Some(Aggregate::Max | Aggregate::ArgMax));
    *value != Cell::None
        && (*best == Cell::None || if wants_greatest { value > best } else { value < best })
}

impl Kept {
    pub(super) fn new(item: &Item) -> Self {
        match item.aggregate {
            Some(Aggregate::Min | Aggregate::Max) => Self::Extreme(Cell::None),
            Some(Aggregate::ArgMin | Aggregate::ArgMax) => Self::Witness(None),
            Some(Aggregate::Sum | Aggregate::Avg) => {
                let zero = Rational::from(0_u64);
                Self::Total(Total { finite: zero.clone(), values: zero, infinite: [false; 2] })
            }
            Some(Aggregate::Distinct | Aggregate::Count) | None => Self::Distinct(BTreeSet::new()),
        }
    }

    /// Takes in a value that some `rows` have, and returns an upper bound on the bytes added.
    pub(super) fn add(
        &mut self,
        item: &Item,
        seen: &Observation<'_>,
        rows: impl FnOnce() -> Rational,
    ) -> u64 {
        let value = seen.value;
        let before = self.bytes();
        match self {
            _ if *value == Cell::None => {}
            Self::Extreme(best) if is_better(item, value, best) => *best = value.clone(),
            Self::Extreme(_) => {}
            Self::Witness(best) => {
                if let Some(witness) = seen.witness
                    && best.as_deref().is_none_or(|(best, earlier)| {
                        is_better(item, value, best) || value == best && witness.id < earlier.id
                    })
                {
                    *best = Some(Box::new((value.clone(), witness.clone())));
                }
            }
            Self::Distinct(values) => {
                // A tree's first node has room for eleven values, and its others are half full.
                let first_node = if values.is_empty() { 12 * size_of::<Cell>() as u64 } else { 0 };
                let bytes = first_node + 2 * size_of::<Cell>() as u64 + footprint(value);
                return u64::from(values.insert(value.clone())) * bytes;
            }
            Self::Total(total) => total.add(value, &rows()),
        }
        self.bytes().saturating_sub(before)
    }

    /// The row that `argmin` or `argmax` has chosen so far.
    pub(super) fn witness(&mut self) -> Option<&mut Witness> {
        if let Self::Witness(Some(best)) = self { Some(&mut best.1) } else { None }
    }

    /// The heap of the one value that it holds.
    fn bytes(&self) -> u64 {
        match self {
            Self::Extreme(best) => footprint(best),
            Self::Witness(Some(best)) => 32 + footprint(&best.0) + best.1.bytes(),
            Self::Total(total) => (total.finite.bits() + total.values.bits()) / 2,
            Self::Witness(None) | Self::Distinct(_) => 0,
        }
    }

    pub(super) fn finish(self, item: &Item) -> Result<Cell> {
        Ok(match self {
            Self::Extreme(best) => best,
            Self::Witness(Some(best)) => best.1.shown?,
            Self::Witness(None) => Cell::None,
            Self::Distinct(values) => (values.len() as u64).into(),
            Self::Total(total) => total.finish(item)?,
        })
    }
}

impl Total {
    fn add(&mut self, value: &Cell, rows: &Rational) {
        match value {
            Cell::Held(held) => return self.add(&held.printed, rows),
            Cell::Integer(number) | Cell::Number(Scalar::Finite(number)) => {
                self.finite = &self.finite + &(number * rows);
            }
            Cell::Number(infinity) => {
                self.infinite[usize::from(*infinity == Scalar::Infinity)] = true;
            }
            other => unreachable!("{other} was checked to be a number"),
        }
        self.values = &self.values + rows;
    }

    fn finish(self, item: &Item) -> Result<Cell> {
        let Some(average) = self.finite.checked_div(&self.values) else { return Ok(Cell::None) };
        Ok(match (self.infinite, item.aggregate, item.expression.result()) {
            ([true, true], ..) => refuse!("`{}` has no value: it adds inf and -inf", item.name),
            ([true, false], ..) => Cell::Number(Scalar::MinusInfinity),
            ([false, true], ..) => Cell::Number(Scalar::Infinity),
            (_, Some(Aggregate::Avg), _) => Cell::Number(Scalar::Finite(average)),
            (_, _, Type::Integer) => Cell::Integer(self.finite),
            _ => Cell::Number(Scalar::Finite(self.finite)),
        })
    }
}
