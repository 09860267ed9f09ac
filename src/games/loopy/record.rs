//! How the graphs of loopy games are laid out in the interning table.
//!
//! A record is one strongly connected component, and a [`Node`] is a vertex of a record.
//!
//! ```text
//! key:      | Loopy, vertices | where each list of arcs ends: 2 for a vertex | arcs: 2 words each |
//! payload:  | class | Left's bound: 5 | Right's bound: 5 |
//! ```
//!
//! Every stopper that is handed out is in simplest form, and its key does not depend on how its
//! vertices were numbered. So equal stoppers are the same node.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Kernel;
use super::arcs::Arcs;
use crate::games::intern::RecordKind;
use crate::games::number::Cut;
use crate::games::{self, Dyadic, Limit, Player};

/// A vertex of an interned graph, or a loopfree game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node {
    pub(super) record: u32,
    vertex: u32,
}

pub(super) type Nodes = SmallVec<[Node; 6]>;

/// The vertex of a loopfree game, whose record is that of its canonical form.
const LOOPFREE: u32 = u32::MAX;
/// In a key, the record that the key names. No id is this large.
const SAME_RECORD: u32 = u32::MAX;
const BOUND_WORDS: usize = 5;
const PAYLOAD_WORDS: usize = 1 + 2 * BOUND_WORDS;

impl Node {
    pub(super) const ZERO: Self = Self { record: games::Game::ZERO.0, vertex: LOOPFREE };

    /// A vertex of the component that is being made.
    pub(super) const fn inside(vertex: u32) -> Self {
        Self { record: SAME_RECORD, vertex }
    }

    fn as_inside(self) -> Option<u32> {
        (self.record == SAME_RECORD).then_some(self.vertex)
    }

    #[inline]
    pub(crate) fn as_loopfree(self) -> Option<games::Game> {
        (self.vertex == LOOPFREE).then_some(games::Game(self.record))
    }

    /// Whether play can lead from each of two loopy nodes to the other.
    pub(crate) fn shares_component(self, other: Self) -> bool {
        self.record == other.record
    }
}

impl From<games::Game> for Node {
    fn from(game: games::Game) -> Self {
        Self { record: game.0, vertex: LOOPFREE }
    }
}

/// The narrowest of these that a node belongs to, with all its followers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Plumtree,
    Stopper,
    Any,
}

/// A cut of the number line, or one of its ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bound {
    BelowAll,
    At(Cut),
    AboveAll,
}

impl Bound {
    fn write(self, words: &mut [u32]) {
        words[0] = match self {
            Self::BelowAll => 0,
            Self::At(cut) => 1 + u32::from(cut.above),
            Self::AboveAll => 3,
        };
        if let Self::At(cut) = self {
            words[1..].copy_from_slice(&cut.at.to_words());
        }
    }
}

impl Kernel<'_> {
    #[inline]
    pub(super) fn class(&self, node: Node) -> Class {
        if node.as_loopfree().is_some() {
            return Class::Plumtree;
        }
        let class = self.store().table.payload::<PAYLOAD_WORDS>(node.record)[0].get();
        [Class::Plumtree, Class::Stopper, Class::Any][class as usize]
    }

    /// A plumtree is at most the numbers above its first bound, and at least those below its second.
    #[inline]
    pub(super) fn bounds(&self, plumtree: Node) -> [Bound; 2] {
        if let Some(game) = plumtree.as_loopfree() {
            return self.store().cuts(game).map(Bound::At);
        }
        let payload = self.store().table.payload::<PAYLOAD_WORDS>(plumtree.record);
        [&payload[1..], &payload[1 + BOUND_WORDS..]].map(|words| match words[0].get() {
            0 => Bound::BelowAll,
            3 => Bound::AboveAll,
            side => Bound::At(Cut { at: Dyadic::read(&words[1..BOUND_WORDS]), above: side == 2 }),
        })
    }

    /// The bounds of the plumtree with these options, if it is no number. It is one just when
    /// the first comes out below the second.
    pub(super) fn bounds_from(&self, [left, right]: &[Nodes; 2]) -> [Bound; 2] {
        let pass = Node::inside(0);
        let exits = |side: &Nodes| side.clone().into_iter().filter(|&option| option != pass);
        let first = exits(left).map(|option| self.bounds(option)[1]).max();
        let second = exits(right).map(|option| self.bounds(option)[0]).min();
        let first = first.unwrap_or(Bound::BelowAll);
        let second = second.unwrap_or(Bound::AboveAll);
        if left.contains(&pass) {
            [first.max(second), second]
        } else if right.contains(&pass) {
            [first, first.min(second)]
        } else {
            [first, second]
        }
    }

    /// Where a player can move. A pass leads to the node itself.
    #[inline]
    pub(crate) fn moves(&self, node: Node, player: Player) -> Result<Nodes, Limit> {
        if let Some(game) = node.as_loopfree() {
            return Ok(self.store().options(game, player)?.map(Node::from).collect());
        }
        let key = self.store().table.key(node.record);
        let (ends, arcs) = key[1..].split_at(2 * RecordKind::length_in(key[0].get()));
        let list = 2 * node.vertex as usize + player as usize;
        let start = if list == 0 { 0 } else { ends[list - 1].get() as usize };
        let arcs = arcs[2 * start..2 * ends[list].get() as usize].chunks_exact(2);
        Ok(arcs
            .map(|arc| {
                let record = if arc[0].get() == SAME_RECORD { node.record } else { arc[0].get() };
                Node { record, vertex: arc[1].get() }
            })
            .collect())
    }

    /// Interns a vertex whose only cycles, if any, are passes to `Node::inside(0)`. Nothing is
    /// simplified, unless it is loopfree.
    pub(super) fn intern_vertex(&mut self, mut sides: [Nodes; 2]) -> Result<Node, Limit> {
        let loopfree = |side: &Nodes| -> Option<games::normal::Games> {
            side.iter().map(|option| option.as_loopfree()).collect()
        };
        if let Some(left) = loopfree(&sides[0])
            && let Some(right) = loopfree(&sides[1])
        {
            return Ok(self.loopfree.game(&left, &right)?.into());
        }
        let both_pass = sides.iter().all(|side| side.contains(&Node::inside(0)));
        let class = if both_pass { Class::Any } else { Class::Plumtree };
        Ok(Node { record: self.intern(std::slice::from_mut(&mut sides), class)?, vertex: 0 })
    }

    /// Interns a strongly connected component as it is, and returns the node of each vertex.
    pub(super) fn intern_component(
        &mut self,
        mut vertices: Vec<[Nodes; 2]>,
    ) -> Result<Vec<Node>, Limit> {
        if let [only] = &mut vertices[..] {
            return Ok(vec![self.intern_vertex(std::mem::take(only))?]);
        }
        let places = self.canonical_places(&vertices)?;
        let mut renumbered = vec![<[Nodes; 2]>::default(); vertices.len()];
        let mut arcs = Arcs::default();
        for (sides, &place) in vertices.iter().zip(&places) {
            renumbered[place as usize] = renumber(sides, &places);
            for side in sides {
                arcs.push_list(side.iter().filter_map(|option| option.as_inside()));
            }
        }
        let class = if arcs.is_stopper() { Class::Stopper } else { Class::Any };
        let record = self.intern(&mut renumbered, class)?;
        Ok(places.into_iter().map(|vertex| Node { record, vertex }).collect())
    }

    /// A numbering of a component's vertices that follows from its arcs alone, if no two are equal.
    ///
    /// Any two that share a colour are equal games.
    fn canonical_places(&mut self, vertices: &[[Nodes; 2]]) -> Result<Vec<u32>, Limit> {
        let colours = self.colours(vertices, renumber)?;
        let mut places = vec![0; vertices.len()];
        let in_order = (0..vertices.len()).sorted_by_key(|&vertex| colours[vertex]);
        for (place, vertex) in (0..).zip(in_order) {
            places[vertex] = place;
        }
        Ok(places)
    }

    /// The record of a component, which is of this class apart from its exits.
    fn intern(&mut self, vertices: &mut [[Nodes; 2]], class: Class) -> Result<u32, Limit> {
        let mut key = SmallVec::<[u32; 32]>::new();
        key.push(RecordKind::Loopy.with_length(vertices.len()));
        let mut end = 0;
        for side in vertices.iter_mut().flatten() {
            side.sort_unstable();
            side.dedup();
            end += side.len() as u32;
            key.push(end);
        }
        let options = vertices.iter().flatten().flatten();
        for option in options.clone() {
            key.extend([option.record, option.vertex]);
        }
        self.loopfree.step_counter.spend(key.len())?;
        if let Some(record) = self.store().table.find(&key) {
            return Ok(record);
        }
        let exits = options.filter(|option| option.as_inside().is_none());
        let class = exits.map(|&exit| self.class(exit)).fold(class, Class::max);
        let mut payload = [0; PAYLOAD_WORDS];
        payload[0] = class as u32;
        if class == Class::Plumtree {
            let bounds = self.bounds_from(&vertices[0]);
            for (bound, words) in bounds.into_iter().zip(payload[1..].chunks_mut(BOUND_WORDS)) {
                bound.write(words);
            }
        }
        self.store().intern(&key, &payload)
    }

    /// Copies a loopy node's component, with each exit changed by `change`, and with the players
    /// swapped if `mirrors`. Returns each vertex with its copy.
    pub(super) fn copy_component(
        &mut self,
        node: Node,
        mirrors: bool,
        mut change: impl FnMut(&mut Self, Node) -> Result<Node, Limit>,
    ) -> Result<Vec<(Node, Node)>, Limit> {
        let count = RecordKind::length_in(self.store().table.key(node.record)[0].get());
        let originals = (0..count as u32).map(|vertex| Node { vertex, ..node });
        let mut vertices = Vec::with_capacity(count);
        for original in originals.clone() {
            let mut sides =
                [self.moves(original, Player::Left)?, self.moves(original, Player::Right)?];
            for option in sides.iter_mut().flatten() {
                *option = if option.shares_component(node) {
                    Node::inside(option.vertex)
                } else {
                    change(self, *option)?
                };
            }
            if mirrors {
                sides.reverse();
            }
            vertices.push(sides);
        }
        Ok(originals.zip(self.intern_component(vertices)?).collect())
    }
}

/// A vertex's options in order, with those inside its component under new numbers.
fn renumber(sides: &[Nodes; 2], numbers: &[u32]) -> [Nodes; 2] {
    let renumbered = |&option: &Node| match option.as_inside() {
        Some(vertex) => Node::inside(numbers[vertex as usize]),
        None => option,
    };
    sides.each_ref().map(|side| side.iter().map(renumbered).sorted_unstable().collect())
}
