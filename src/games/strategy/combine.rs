//! Making strategies from other strategies: regrouping, sums, the copycat and Joyal's residual.
//!
//! Nothing here searches or compares values. If the given strategies win, so does the result.

use itertools::Itertools;

use super::category::Memo;
use super::sum::Sum;
use super::{Category, Error, Exchange, Mismatch, Move, Node, Strategy, after, moves};
use crate::games::Player;
use crate::games::limit::CountsSteps;
use crate::games::multiplayer::Form;

/// Two of Left's strategies that meet in `B`: one in `B - A`, and one in `C - B`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Chain {
    pub first: Node,
    pub second: Node,
}

/// The numbers of components in the `B` and the `C` of a [`Chain`].
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub middle: usize,
    pub last: usize,
}

/// A move by Left in one strategy of a [`Chain`].
#[derive(Clone, Copy)]
enum Reply {
    First(Move),
    Second(Move),
}

impl Category<'_> {
    /// The same strategy in a sum whose component `i` is the old component `order[i]`.
    pub fn permute(&mut self, strategy: &Strategy, order: &[usize]) -> Result<Strategy, Error> {
        if !order.iter().copied().sorted().eq(0..strategy.sum.len()) {
            return Err(Mismatch::Permutation.into());
        }
        let places = (0..order.len()).sorted_by_key(|&place| order[place]).collect_vec();
        let sum = order.iter().map(|&component| strategy.sum[component]).collect();
        self.run_on(&strategy.sum, |category| {
            let (opening, node) = category.renumbered(strategy, &places)?;
            Ok(Strategy { sum, winner: strategy.winner, opening, node })
        })
    }

    /// The strategy in the sum of two sums that answers in whichever was just played in. They
    /// must have one winner, who starts in at most one of them.
    pub fn add(&mut self, a: &Strategy, b: &Strategy) -> Result<Strategy, Error> {
        if a.winner != b.winner || a.opening.is_some() && b.opening.is_some() {
            return Err(Mismatch::Addition.into());
        }
        let sum: Sum = a.sum.iter().chain(&b.sum).copied().collect();
        self.run_on(&sum, |category| {
            let places = (a.sum.len()..sum.len()).collect_vec();
            let (opening, shifted) = category.renumbered(b, &places)?;
            let node = category.interleave(&mut Memo::default(), [a.node, shifted])?;
            let opening = a.opening.or(opening);
            Ok(Strategy { sum: sum.clone(), winner: a.winner, opening, node })
        })
    }

    /// Joyal's residual: Left's strategies in `A` and in `B - A` give one in `B`. Right starts in
    /// all three, and `-A` is the last components of the difference.
    pub fn residual(&mut self, known: &Strategy, difference: &Strategy) -> Result<Strategy, Error> {
        if [known, difference].iter().any(|it| it.winner != Player::Left || it.opening.is_some()) {
            return Err(Mismatch::ResidualPlayers.into());
        }
        let negative = self.negative(&known.sum)?;
        let rest = difference.sum.strip_suffix(&negative[..]).ok_or(Mismatch::ResidualSums)?;
        let chain = Chain { first: known.node, second: difference.node };
        let widths = Widths { middle: known.sum.len(), last: rest.len() };
        let node = self.run_on(&difference.sum, |category| {
            category.join(&mut Memo::default(), chain, widths)
        })?;
        Ok(Strategy::second(rest.into(), node))
    }

    /// The opening and the node, with each component `i` moved to `places[i]`.
    fn renumbered(
        &mut self,
        strategy: &Strategy,
        places: &[usize],
    ) -> Result<(Option<Move>, Node), Error> {
        let shift = |step: Move| Move { component: places[step.component], ..step };
        let node = self.renumber(&mut Memo::default(), strategy.node, &shift)?;
        Ok((strategy.opening.map(shift), node))
    }

    fn renumber(
        &mut self,
        memo: &mut Memo<Node>,
        node: Node,
        shift: &impl Fn(Move) -> Move,
    ) -> Result<Node, Error> {
        self.remember(memo, node, |category, memo| {
            let mut exchanges = category.nodes.exchanges(node).to_vec();
            for Exchange { attack, reply, next } in &mut exchanges {
                *attack = shift(*attack);
                *reply = shift(*reply);
                *next = category.renumber(memo, *next, shift)?;
            }
            Ok(exchanges)
        })
    }

    /// The sum of two nodes that play in different components.
    fn interleave(&mut self, memo: &mut Memo<[Node; 2]>, nodes: [Node; 2]) -> Result<Node, Error> {
        self.remember(memo, nodes, |category, memo| {
            let mut exchanges = Vec::new();
            for side in 0..2 {
                let own = category.nodes.exchanges(nodes[side]).to_vec();
                for exchange in own {
                    let mut nodes = nodes;
                    nodes[side] = exchange.next;
                    let next = category.interleave(memo, nodes)?;
                    exchanges.push(Exchange { next, ..exchange });
                }
            }
            Ok(exchanges)
        })
    }

    /// Left's strategy in a sum whose second half is the negative of its first: copy each move.
    pub(super) fn copycat(&mut self, memo: &mut Memo<Sum>, sum: &[Form]) -> Result<Node, Error> {
        self.step_counter().spend(sum.len())?;
        self.remember(memo, sum.into(), |category, memo| {
            let mut exchanges = Vec::new();
            for attack in moves(&category.forms, sum, Player::Right) {
                let opposite = (attack.component + sum.len() / 2) % sum.len();
                let reply = category.mirror(attack, opposite)?;
                let next = category.copycat(memo, &after(&after(sum, attack), reply))?;
                exchanges.push(Exchange { attack, reply, next });
            }
            Ok(exchanges)
        })
    }

    /// The other player's copy of a move, in a component that is the negative of its own.
    fn mirror(&mut self, step: Move, component: usize) -> Result<Move, Error> {
        Ok(Move { component, to: self.forms.inverse(step.to)? })
    }

    /// The strategy in `C - A` that lets the two of a chain play each other in `B`.
    ///
    /// Joyal takes the residual of their sum by the copycat of `B`. The copycat only carries each
    /// move in `B` across, so this does that, and never builds the sum. When `A` has no components
    /// it is the residual itself.
    pub(super) fn join(
        &mut self,
        memo: &mut Memo<Chain>,
        chain: Chain,
        widths: Widths,
    ) -> Result<Node, Error> {
        self.remember(memo, chain, |category, memo| {
            let in_last = (category.nodes.exchanges(chain.second).iter())
                .filter(|it| it.attack.component < widths.last)
                .map(|it| (it.attack, Reply::Second(it.reply), Chain { second: it.next, ..chain }));
            let in_first = (category.nodes.exchanges(chain.first).iter())
                .filter(|it| it.attack.component >= widths.middle)
                .map(|it| {
                    let chain = Chain { first: it.next, ..chain };
                    (widths.outward(it.attack), Reply::First(it.reply), chain)
                });
            let mut exchanges = Vec::new();
            for (attack, reply, chain) in in_last.chain(in_first).collect_vec() {
                let (reply, chain) = category.relay(reply, chain, widths)?;
                let next = category.join(memo, chain, widths)?;
                exchanges.push(Exchange { attack, reply, next });
            }
            Ok(exchanges)
        })
    }

    /// Hands each reply in `B` to the other strategy as Right's move, until one falls outside `B`.
    fn relay(
        &mut self,
        mut reply: Reply,
        mut chain: Chain,
        widths: Widths,
    ) -> Result<(Move, Chain), Error> {
        loop {
            self.step_counter().spend(8)?;
            let (step, component, node, as_reply): (_, _, _, fn(Move) -> Reply) = match reply {
                Reply::Second(step) if step.component < widths.last => return Ok((step, chain)),
                Reply::First(step) if step.component >= widths.middle => {
                    return Ok((widths.outward(step), chain));
                }
                Reply::Second(step) => {
                    (step, step.component - widths.last, &mut chain.first, Reply::First)
                }
                Reply::First(step) => {
                    (step, step.component + widths.last, &mut chain.second, Reply::Second)
                }
            };
            let attack = self.mirror(step, component)?;
            let exchange = self.nodes.answer(*node, attack).ok_or(Mismatch::OtherCategory)?;
            reply = as_reply(exchange.reply);
            *node = exchange.next;
        }
    }
}

impl Widths {
    /// A move in the `-A` of `B - A`, as a move in `C - A`.
    fn outward(self, step: Move) -> Move {
        Move { component: step.component - self.middle + self.last, ..step }
    }
}
