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
    first: Node,
    second: Node,
    /// The number of components in `B`.
    middle: usize,
    /// The number of components in `C`.
    last: usize,
}

impl Chain {
    pub(super) fn new(first: &Strategy, second: &Strategy, middle: usize) -> Self {
        Self { first: first.node, second: second.node, middle, last: second.sum.len() - middle }
    }

    /// A move in the `-A` of `B - A`, as a move in `C - A`.
    fn outward(self, step: Move) -> Move {
        Move { component: step.component - self.middle + self.last, ..step }
    }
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
        self.run_on(&strategy.sum, |it| it.renumbered(Strategy { sum, ..*strategy }, &places))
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
            let b = category.renumbered(Strategy { sum: sum.clone(), ..*b }, &places)?;
            let node = category.interleave(&mut Memo::default(), [a.node, b.node])?;
            Ok(Strategy { opening: a.opening.or(b.opening), node, ..b })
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
        let chain = Chain::new(known, difference, known.sum.len());
        let node = self.run_on(&difference.sum, |it| it.join(&mut Memo::default(), chain))?;
        Ok(Strategy::second(rest.into(), node))
    }

    /// The strategy with each move in component `i` made in component `places[i]` instead.
    fn renumbered(&mut self, strategy: Strategy, places: &[usize]) -> Result<Strategy, Error> {
        let shift = |step: Move| Move { component: places[step.component], ..step };
        let node = self.renumber(&mut Memo::default(), strategy.node, &shift)?;
        Ok(Strategy { opening: strategy.opening.map(shift), node, ..strategy })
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
    pub(super) fn join(&mut self, memo: &mut Memo<Chain>, chain: Chain) -> Result<Node, Error> {
        self.remember(memo, chain, |category, memo| {
            let in_last = (category.nodes.exchanges(chain.second).iter())
                .filter(|it| it.attack.component < chain.last)
                .map(|it| (it.attack, Reply::Second(it.reply), Chain { second: it.next, ..chain }));
            let in_first = (category.nodes.exchanges(chain.first).iter())
                .filter(|it| it.attack.component >= chain.middle)
                .map(|it| {
                    let rest = Chain { first: it.next, ..chain };
                    (chain.outward(it.attack), Reply::First(it.reply), rest)
                });
            let mut exchanges = Vec::new();
            for (attack, reply, chain) in in_last.chain(in_first).collect_vec() {
                let (reply, chain) = category.relay(reply, chain)?;
                let next = category.join(memo, chain)?;
                exchanges.push(Exchange { attack, reply, next });
            }
            Ok(exchanges)
        })
    }

    /// Hands each reply in `B` to the other strategy as Right's move, until one falls outside `B`.
    fn relay(&mut self, mut reply: Reply, mut chain: Chain) -> Result<(Move, Chain), Error> {
        loop {
            self.step_counter().spend(8)?;
            let (step, component, node, as_reply): (_, _, _, fn(Move) -> Reply) = match reply {
                Reply::Second(step) if step.component < chain.last => return Ok((step, chain)),
                Reply::First(step) if step.component >= chain.middle => {
                    return Ok((chain.outward(step), chain));
                }
                Reply::Second(step) => {
                    (step, step.component - chain.last, &mut chain.first, Reply::First)
                }
                Reply::First(step) => {
                    (step, step.component + chain.last, &mut chain.second, Reply::Second)
                }
            };
            let attack = self.mirror(step, component)?;
            let exchange = self.nodes.answer(*node, attack).ok_or(Mismatch::OtherCategory)?;
            reply = as_reply(exchange.reply);
            *node = exchange.next;
        }
    }
}
