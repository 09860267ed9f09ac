//! Arrows between sums, and the operations that make them a compact closed category.
//!
//! An arrow's strategy is always played in the components of the target followed by the negatives
//! of those of the source. Each operation here restores that order.

use std::ops::Range;

use itertools::Itertools;

use super::category::Memo;
use super::combine::Chain;
use super::search::listing;
use super::sum::Sum;
use super::{Category, Error, Mismatch, Strategy};
use crate::games::Player;
use crate::games::multiplayer::Form;

/// A proof that `source <= target`: Left's winning strategy in `target - source`, moving second.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub(crate) source: Sum,
    pub(crate) strategy: Strategy,
}

impl Arrow {
    /// The components of the lesser sum.
    pub fn source(&self) -> &[Form] {
        &self.source
    }

    /// The components of the greater sum.
    pub fn target(&self) -> &[Form] {
        &self.strategy.sum[..self.strategy.sum.len() - self.source.len()]
    }

    /// The strategy. Its components are the target's, and then the negatives of the source's.
    pub fn strategy(&self) -> &Strategy {
        &self.strategy
    }
}

impl Category<'_> {
    /// The first of the arrows from one sum to another, if there are any.
    pub fn arrow(&mut self, source: &[Form], target: &[Form]) -> Result<Option<Arrow>, Error> {
        self.list_arrows(source, target).next().transpose()
    }

    /// The arrows from one sum to another, each made only when it is asked for. An error ends the
    /// list.
    pub fn list_arrows(
        &mut self,
        source: &[Form],
        target: &[Form],
    ) -> impl Iterator<Item = Result<Arrow, Error>> {
        listing(move |index| self.nth_arrow(source, target, index))
    }

    /// The arrow at this place in [`Self::list_arrows`], counted from 0.
    pub fn nth_arrow(
        &mut self,
        source: &[Form],
        target: &[Form],
        index: u64,
    ) -> Result<Option<Arrow>, Error> {
        let difference = self.difference(source, target)?;
        let strategy = self.nth(&difference, Player::Right, index)?;
        Ok(strategy.map(|strategy| Arrow { source: source.into(), strategy }))
    }

    /// The copycat: in `G - G`, Left copies each move into the other side.
    pub fn identity(&mut self, sum: &[Form]) -> Result<Arrow, Error> {
        let difference = self.difference(sum, sum)?;
        let node = self.run_on(sum, |it| it.copycat(&mut Memo::default(), &difference))?;
        Ok(Arrow { source: sum.into(), strategy: Strategy::second(difference, node) })
    }

    /// The arrow `A -> C` from `first: A -> B` and `second: B -> C`, by Joyal's construction.
    pub fn compose(&mut self, first: &Arrow, second: &Arrow) -> Result<Arrow, Error> {
        if first.target() != second.source() {
            return Err(Mismatch::Composition.into());
        }
        let difference = self.difference(first.source(), second.target())?;
        let chain = Chain::new(&first.strategy, &second.strategy, first.target().len());
        let in_play = [&difference, first.target()].concat();
        let node = self.run_on(&in_play, |it| it.join(&mut Memo::default(), chain))?;
        Ok(Arrow { source: first.source.clone(), strategy: Strategy::second(difference, node) })
    }

    /// The arrow `A + C -> B + D` from `f: A -> B` and `g: C -> D`.
    pub fn add_arrows(&mut self, f: &Arrow, g: &Arrow) -> Result<Arrow, Error> {
        let both = self.add(&f.strategy, &g.strategy)?;
        let start = f.target().len();
        let middle = f.strategy.sum.len();
        let source = [f.source(), g.source()].concat();
        self.swap(&both, start..middle, middle + g.target().len(), &source)
    }

    /// The arrow `-H -> -G` from an arrow `G -> H`.
    pub fn dual(&mut self, arrow: &Arrow) -> Result<Arrow, Error> {
        let source = self.negative(arrow.target())?;
        self.swap(&arrow.strategy, 0..source.len(), arrow.strategy.sum.len(), &source)
    }

    /// The arrow `A -> -G + B` from an arrow `G + A -> B`, where `G` has this many components.
    pub fn curry(&mut self, arrow: &Arrow, components: usize) -> Result<Arrow, Error> {
        let source = arrow.source.get(components..).ok_or(Mismatch::TooFewComponents)?;
        let width = arrow.target().len();
        self.swap(&arrow.strategy, 0..width, width + components, source)
    }

    /// The arrow `G + A -> B` from an arrow `A -> -G + B`. It undoes [`Self::curry`].
    pub fn uncurry(&mut self, arrow: &Arrow, components: usize) -> Result<Arrow, Error> {
        let crossing = arrow.target().get(..components).ok_or(Mismatch::TooFewComponents)?;
        let mut source = self.negative(crossing)?;
        source.extend_from_slice(arrow.source());
        self.swap(&arrow.strategy, 0..components, arrow.target().len(), &source)
    }

    /// The arrow from `source` in which the components `moved` have changed places with those that
    /// follow them, as far as `end`.
    fn swap(
        &mut self,
        strategy: &Strategy,
        moved: Range<usize>,
        end: usize,
        source: &[Form],
    ) -> Result<Arrow, Error> {
        let mut order = (0..strategy.sum.len()).collect_vec();
        order[moved.start..end].rotate_left(moved.len());
        Ok(Arrow { source: source.into(), strategy: self.permute(strategy, &order)? })
    }
}
