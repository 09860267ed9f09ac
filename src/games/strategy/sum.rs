//! Sums as tuples of forms: their moves, and who wins them.
//!
//! A component keeps its index throughout play, even once it is 0, so a move can name it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::games::multiplayer::{Form, Forms};
use crate::games::{Game, Kernel, Limit, Player};

/// The components of a sum.
pub(crate) type Sum = SmallVec<[Form; 6]>;

/// A move in a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The component that is played in, counted from 0.
    pub component: usize,
    /// The option that it becomes.
    pub to: Form,
}

/// A player's moves, component by component.
pub(crate) fn moves(forms: &Forms<'_>, sum: &[Form], player: Player) -> Vec<Move> {
    let within = |(component, &form)| {
        forms.options(form, player as usize).map(move |to| Move { component, to })
    };
    sum.iter().enumerate().flat_map(within).collect()
}

/// The sum that a move leaves.
pub(crate) fn after(sum: &[Form], step: Move) -> Sum {
    let mut sum = Sum::from_slice(sum);
    sum[step.component] = step.to;
    sum
}

/// A key that puts forms in some fixed order. They have no natural one.
pub(super) fn sort_key(form: Form) -> u64 {
    FxBuildHasher.hash_one(form)
}

/// The negative of the value of all the components but one.
pub(super) fn negated_rest(
    kernel: &mut Kernel<'_>,
    forms: &mut Forms<'_>,
    sum: &[Form],
    component: usize,
) -> Result<Game, Limit> {
    kernel.step_counter.spend(4 * sum.len())?;
    let mut total = Game::ZERO;
    for &form in sum[..component].iter().chain(&sum[component + 1..]) {
        let value = forms.game(kernel, form)?;
        total = kernel.add(total, value)?;
    }
    kernel.neg(total)
}

/// Who wins a sum. Its value tells, with no search of its positions.
pub(super) fn winner(
    kernel: &mut Kernel<'_>,
    forms: &mut Forms<'_>,
    sum: &[Form],
    starter: Player,
) -> Result<Player, Limit> {
    let Some(&first) = sum.first() else { return Ok(starter.opponent()) };
    let first = forms.game(kernel, first)?;
    let rest = negated_rest(kernel, forms, sum, 0)?;
    let (low, high) = starter.orient(first, rest);
    Ok(if kernel.le(low, high)? { starter.opponent() } else { starter })
}
