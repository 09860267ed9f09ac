//! The bytes of some loopy games: one graph that has all their sides. Every integer is a LEB128 varint.
//!
//! ```text
//! all:       the count of vertices, each vertex, and then each game
//! a vertex:  Left's count, Right's count, then the numbers of their vertices, each side ascending
//! a game:    a vertex that has its onside, and one that has its offside
//! ```
//!
//! The numbering follows from the arcs alone, so nothing depends on a handle. All vertices begin with
//! one colour, and each is recoloured by its own colour and its options' colours until that tells no more
//! apart. Those that still share a colour have the same tree of moves, and are written once.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::spelling::of_options;
use crate::games::classes::{Bytes, Reader, put};
use crate::games::limit::Charge;
use crate::games::loopy::{Game, Graph, Kernel, Node, Target};
use crate::games::{Limit, Player};

/// What a vertex takes while it is numbered, apart from its arcs, and what each of those takes.
const VERTEX_BYTES: usize = 600;
const ARC_BYTES: usize = 16;

/// Each player's options, by their numbers or their colours.
type Vertex = [SmallVec<[u32; 8]>; 2];

/// The id of each of some games, and the bytes of them all.
pub(super) fn spell(games: &[Game], kernel: &mut Kernel<'_>) -> Result<(Vec<u32>, Vec<u8>), Limit> {
    let mut memory = Charge::default();
    let sides = |game: &Game| [game.onside, game.offside];
    let mut nodes = IndexSet::<Node, FxBuildHasher>::from_iter(games.iter().flat_map(sides));
    let mut vertices = Vec::<Vertex>::new();
    while let Some(&node) = nodes.get_index(vertices.len()) {
        let options = [kernel.moves(node, Player::Left)?, kernel.moves(node, Player::Right)?];
        let bytes = VERTEX_BYTES + ARC_BYTES * (options[0].len() + options[1].len());
        memory.pay(bytes, &kernel.loopfree.step_counter)?;
        let mut number = |option| nodes.insert_full(option).0 as u32;
        vertices.push(options.map(|side| side.into_iter().map(&mut number).collect()));
    }
    let colours = kernel.colours(&vertices, recoloured)?;
    let colour = |node| colours[nodes.get_index_of(&node).expect("each side is a vertex")];
    let pairs = games.iter().map(|game| sides(game).map(colour)).collect_vec();
    let distinct_pairs = pairs.iter().sorted_unstable().dedup().collect_vec();
    let examples =
        (0..vertices.len()).unique_by(|&it| colours[it]).sorted_by_key(|&it| colours[it]);

    let mut bytes = Bytes::new();
    put(&mut bytes, examples.len() as u128);
    for example in examples {
        bytes.extend(of_options(recoloured(&vertices[example], &colours)));
    }
    distinct_pairs.iter().copied().flatten().for_each(|&vertex| put(&mut bytes, vertex.into()));
    let id = |pair| distinct_pairs.partition_point(|&earlier| earlier < pair) as u32;
    Ok((pairs.iter().map(id).collect(), bytes.into_vec()))
}

/// The colours among each player's options, in order.
fn recoloured(vertex: &Vertex, colours: &[u32]) -> Vertex {
    vertex.each_ref().map(|side| {
        let mut side = SmallVec::from_iter(side.iter().map(|&option| colours[option as usize]));
        side.sort_unstable();
        side.dedup();
        side
    })
}

/// The games with these bytes. `None` if they are malformed.
pub(super) fn read_all(bytes: &[u8], kernel: &mut Kernel<'_>) -> Result<Option<Vec<Game>>, Limit> {
    let _memory = kernel.store().charge(ARC_BYTES * bytes.len())?;
    let Some((graph, sides)) = read_graph(&mut Reader(bytes.iter())) else { return Ok(None) };
    let values = kernel.values(&graph)?;
    let game = |[on, off]: [u32; 2]| Game {
        onside: values[on as usize].onside,
        offside: values[off as usize].offside,
    };
    Ok(Some(sides.into_iter().map(game).collect()))
}

fn read_graph(reader: &mut Reader<'_>) -> Option<(Graph, Vec<[u32; 2]>)> {
    let count = u32::try_from(reader.number()?).ok().filter(|&it| it as usize <= reader.0.len())?;
    let vertex =
        |reader: &mut Reader<'_>| u32::try_from(reader.number()?).ok().filter(|&it| it < count);
    let mut graph = Graph::new();
    for _ in 0..count {
        let [left, right] = [reader.number()?, reader.number()?].map(|options| {
            (0..options).map(|_| vertex(reader).map(Target::Vertex)).collect::<Option<Vec<_>>>()
        });
        graph.push(left?, right?);
    }
    let mut sides = Vec::new();
    while reader.0.len() > 0 {
        sides.push([vertex(reader)?, vertex(reader)?]);
    }
    Some((graph, sides))
}
