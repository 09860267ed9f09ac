//! Strategies, stored so that a sub-strategy which occurs twice is held once.
//!
//! A *node* is a strategy for the player who moves second. For each move of the opponent it has a
//! reply, and the node to go on with. Nodes are interned, so equal strategies have equal handles,
//! and a strategy takes space in proportion to its positions rather than its lines of play.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Move;
use super::sum::{Sum, sort_key};
use crate::games::Player;
use crate::games::multiplayer::Form;

/// A strategy for the player who moves second, as its index in [`Nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node(pub usize);

/// An opponent's move, the reply to it, and what follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exchange {
    /// The opponent's move.
    pub attack: Move,
    pub reply: Move,
    pub next: Node,
}

/// A winning strategy in a sum of forms. Two are equal when they play alike in the same sum.
///
/// It has meaning only in the [`Category`](super::Category) that made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strategy {
    pub(crate) sum: Sum,
    pub(crate) winner: Player,
    /// The first move, if the winner starts.
    pub(crate) opening: Option<Move>,
    pub(crate) node: Node,
}

impl Strategy {
    /// Left's strategy when Right starts.
    pub(super) fn second(sum: Sum, node: Node) -> Self {
        Self { sum, winner: Player::Left, opening: None, node }
    }

    /// The components of the sum that it is played in.
    pub fn components(&self) -> &[Form] {
        &self.sum
    }

    /// The player whose strategy it is.
    pub fn winner(&self) -> Player {
        self.winner
    }

    /// The player who moves first.
    pub fn starter(&self) -> Player {
        if self.opening.is_some() { self.winner } else { self.winner.opponent() }
    }
}

/// Every node of a category, each with its exchanges sorted by attack.
#[derive(Default)]
pub(crate) struct Nodes(IndexSet<Box<[Exchange]>, FxBuildHasher>);

fn order(step: Move) -> (usize, u64) {
    (step.component, sort_key(step.to))
}

impl Nodes {
    pub(super) fn insert(&mut self, mut exchanges: Vec<Exchange>) -> Node {
        exchanges.sort_unstable_by_key(|exchange| order(exchange.attack));
        Node(self.0.insert_full(exchanges.into()).0)
    }

    pub(crate) fn get(&self, node: Node) -> Option<&[Exchange]> {
        self.0.get_index(node.0).map(|exchanges| &**exchanges)
    }

    /// A node that this table does not hold has no exchanges.
    pub(crate) fn exchanges(&self, node: Node) -> &[Exchange] {
        self.get(node).unwrap_or_default()
    }

    pub(super) fn answer(&self, node: Node, attack: Move) -> Option<Exchange> {
        let exchanges = self.exchanges(node);
        let start = exchanges.partition_point(|exchange| order(exchange.attack) < order(attack));
        exchanges[start..].iter().find(|exchange| exchange.attack == attack).copied()
    }
}
