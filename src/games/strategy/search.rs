//! Finding and listing strategies.
//!
//! The values of the components tell which moves win, so no losing line is ever explored. Left's
//! strategies are numbered as they are counted: the choices at Right's moves are the digits of a
//! number in mixed radix, and Left's winning moves divide a range among them.

use itertools::Itertools;

use super::category::Memo;
use super::sum::{Sum, negated_rest, winner};
use super::{Category, Error, Exchange, Move, Node, Strategy, after, moves};
use crate::games::limit::CountsSteps;
use crate::games::multiplayer::Form;
use crate::games::{Limit, Player};

/// The winner's strategy with this index in a sum. It must exist, and for Right the index is 0.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Goal {
    sum: Sum,
    winner: Player,
    index: u64,
}

impl Category<'_> {
    /// A winning strategy in a sum, for whichever player has one.
    pub fn solve(&mut self, sum: &[Form], starter: Player) -> Result<Strategy, Error> {
        let winner = self.winner(sum, starter)?;
        self.numbered(Goal { sum: sum.into(), winner, index: 0 }, starter)
    }

    /// Left's winning strategies in a sum, each made only when it is asked for. An error ends the
    /// list.
    pub fn list(
        &mut self,
        sum: &[Form],
        starter: Player,
    ) -> impl Iterator<Item = Result<Strategy, Error>> {
        listing(move |index| self.nth(sum, starter, index))
    }

    /// The strategy at this place in [`Self::list`], counted from 0.
    pub fn nth(
        &mut self,
        sum: &[Form],
        starter: Player,
        index: u64,
    ) -> Result<Option<Strategy>, Error> {
        self.trim_counts();
        let is_past_the_end = |category: &mut Self| {
            Ok(index > 0 && category.small_count(sum, starter)?.is_some_and(|count| count <= index))
        };
        if self.winner(sum, starter)? == Player::Right || self.run_on(sum, is_past_the_end)? {
            return Ok(None);
        }
        self.numbered(Goal { sum: sum.into(), winner: Player::Left, index }, starter).map(Some)
    }

    pub(crate) fn winner(&mut self, sum: &[Form], starter: Player) -> Result<Player, Error> {
        self.run_on(sum, |it| Ok(winner(&mut it.kernel, &mut it.forms, sum, starter)?))
    }

    /// The move that [`Self::solve`] would open with, if the player can win.
    pub(crate) fn winning_move(
        &mut self,
        sum: &[Form],
        player: Player,
    ) -> Result<Option<Move>, Error> {
        let goal = Goal { sum: sum.into(), winner: player, index: 0 };
        self.run_on(sum, |category| Ok(category.choose(goal)?.map(|chosen| chosen.0)))
    }

    fn numbered(&mut self, goal: Goal, starter: Player) -> Result<Strategy, Error> {
        self.run_on(&goal.sum, |category| {
            let memo = &mut Memo::default();
            let (opening, node) = if goal.winner == starter {
                let (opening, node) = category.moving_first(memo, goal.clone())?;
                (Some(opening), node)
            } else {
                (None, category.moving_second(memo, goal.clone())?)
            };
            Ok(Strategy { sum: goal.sum.clone(), winner: goal.winner, opening, node })
        })
    }

    fn moving_first(&mut self, memo: &mut Memo<Goal>, goal: Goal) -> Result<(Move, Node), Error> {
        let (step, rest) = self.choose(goal)?.expect("the winner has a move for each index");
        Ok((step, self.moving_second(memo, rest)?))
    }

    fn moving_second(&mut self, memo: &mut Memo<Goal>, goal: Goal) -> Result<Node, Error> {
        self.remember(memo, goal.clone(), |category, memo| {
            let Goal { sum, winner, mut index } = goal;
            let mut exchanges = Vec::new();
            for attack in moves(&category.forms, &sum, winner.opponent()) {
                let sum = after(&sum, attack);
                let radix =
                    if index > 0 { category.small_count(&sum, Player::Left)? } else { None };
                let goal = Goal { sum, winner, index: radix.map_or(index, |radix| index % radix) };
                index = radix.map_or(0, |radix| index / radix);
                let (reply, next) = category.moving_first(memo, goal)?;
                exchanges.push(Exchange { attack, reply, next });
            }
            Ok(exchanges)
        })
    }

    /// The move that the strategy opens with, and what is left of the goal after it.
    fn choose(&mut self, goal: Goal) -> Result<Option<(Move, Goal)>, Limit> {
        let Goal { ref sum, winner, mut index } = goal;
        let mut candidates = moves(&self.forms, sum, winner);
        self.step_counter().spend(2 * sum.len() + 6 * candidates.len())?;
        // The moves that shorten the game most come first, so that the first strategy is a small one.
        let day = |form| i64::from(self.forms.birthday(form));
        candidates.sort_by_cached_key(|step| day(step.to) - day(sum[step.component]));
        let mut negated_rests = vec![None; sum.len()];
        for step in candidates {
            let Self { kernel, forms, .. } = self;
            let rest = match &mut negated_rests[step.component] {
                Some(known) => *known,
                unknown => *unknown.insert(negated_rest(kernel, forms, sum, step.component)?),
            };
            let (low, high) = winner.orient(rest, forms.game(kernel, step.to)?);
            if !kernel.le(low, high)? {
                continue;
            }
            let sum = after(sum, step);
            let share = if index > 0 { self.small_count(&sum, Player::Right)? } else { None };
            match share {
                Some(share) if share <= index => index -= share,
                _ => return Ok(Some((step, Goal { sum, winner, index }))),
            }
        }
        Ok(None)
    }
}

/// The items with indices 0, 1, 2 and so on, until one is missing or fails.
pub(super) fn listing<T>(
    mut nth: impl FnMut(u64) -> Result<Option<T>, Error>,
) -> impl Iterator<Item = Result<T, Error>> {
    (0..u64::MAX).map_while(move |index| nth(index).transpose()).take_while_inclusive(Result::is_ok)
}
