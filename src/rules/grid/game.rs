//! Games on a grid or a graph. Each is written once, and a position goes to it in the narrowest set of
//! cells that holds it.

use std::sync::{Arc, OnceLock};

use super::graphs::{GraphTable, Key};
use super::{Bits, Grid, Map, View, Wide, forecast};
use crate::games::{Game, Limit, Outcome, Player, Store};
use crate::rules::search::{Appraisal, Guided, Searches, SharedMap, Sums};
use crate::rules::{
    AnyRules, Description, Diagram, Graph, Position, PositionSolver, Positions, Result, Rules,
    Ruleset, Space, movers, space,
};

/// A game whose positions have `N` layers of cells. Its methods are those of [`Ruleset`], and only
/// [`Self::moves`] is needed.
pub(crate) trait GridGame<const N: usize>: Clone + Send + Sync + 'static {
    fn moves<B: Bits>(&self, board: View<'_, B, N>, player: Player, moves: &mut Vec<Grid<B, N>>);

    fn split<B: Bits>(&self, board: View<'_, B, N>, summands: &mut Vec<Grid<B, N>>) {
        summands.push(board.grid.clone());
    }

    fn representative<B: Bits>(&self, summand: Grid<B, N>) -> (Grid<B, N>, bool) {
        (summand, false)
    }

    fn representative_on_graph<B: Bits>(&self, summand: Grid<B, N>) -> (Grid<B, N>, bool) {
        (summand, false)
    }

    fn is_impartial(&self) -> bool {
        false
    }

    /// Whether it is known that play cannot go round in a cycle.
    fn surely_ends(&self) -> bool {
        true
    }

    /// For the search for who wins. By default, whoever has more moves is taken to lead.
    fn appraise<B: Bits>(&self, board: View<'_, B, N>) -> Appraisal {
        let mut moves = Vec::new();
        let [left, both] = Player::BOTH.map(|player| {
            self.moves(View { ..board }, player, &mut moves);
            moves.len() as i32
        });
        Appraisal { lead: 4 * (left - (both - left)), reserves: None }
    }

    /// As [`Rules::space`]. The default suits any game.
    fn space(&self, positions: &Positions) -> Space {
        space::searched(self, positions)
    }

    /// The game as a [`Ruleset`], on this graph or else on grids.
    fn on<B: Bits>(&self, graph: Option<&Graph>) -> OnMap<Self, B, N> {
        OnMap { game: self.clone(), map: Map::new(graph), pools_moves: false }
    }

    fn into_rules(self, description: Description) -> AnyRules {
        let is_impartial = self.is_impartial() || description.pools_moves;
        let description = Description { is_impartial, ..description };
        AnyRules(Arc::new(GridRules { game: self, description }))
    }
}

pub(crate) struct OnMap<G, B, const N: usize> {
    game: G,
    map: Map<B>,
    /// As in [`Description`].
    pools_moves: bool,
}

impl<G, B, const N: usize> OnMap<G, B, N> {
    pub(crate) fn pooling(self, pools_moves: bool) -> Self {
        Self { pools_moves, ..self }
    }
}

impl<G: GridGame<N>, B: Bits, const N: usize> Ruleset for OnMap<G, B, N> {
    type Position = Grid<B, N>;

    #[inline]
    fn moves(&self, grid: &Grid<B, N>, player: Player, moves: &mut Vec<Grid<B, N>>) {
        for &mover in movers(player, self.pools_moves) {
            self.game.moves(View { grid, map: &self.map }, mover, moves);
        }
    }

    #[inline]
    fn split(&self, grid: &Grid<B, N>, summands: &mut Vec<Grid<B, N>>) {
        self.game.split(View { grid, map: &self.map }, summands);
    }

    #[inline]
    fn representative(&self, summand: Grid<B, N>) -> (Grid<B, N>, bool) {
        match self.map {
            Map::Grid => self.game.representative(summand),
            Map::Graph(_) => self.game.representative_on_graph(summand),
        }
    }

    fn is_impartial(&self) -> bool {
        self.pools_moves || self.game.is_impartial()
    }

    #[inline]
    fn heap_bytes(&self, grid: &Grid<B, N>) -> usize {
        grid.heap_bytes()
    }
}

impl<G: GridGame<N>, B: Bits + Copy, const N: usize> Guided for OnMap<G, B, N> {
    /// A longer row of Clobber has a value that makes sums harder, rather than easier.
    #[inline]
    fn is_small(&self, summand: &Grid<B, N>) -> bool {
        let open = summand.open();
        let cells = open.count();
        let is_row = || open.first().is_some_and(|first| first + cells == open.span());
        cells <= 6 || cells <= 8 && !is_row()
    }

    #[inline]
    fn cells(&self, summand: &Grid<B, N>) -> u32 {
        summand.open().count()
    }

    #[inline]
    fn appraise(&self, grid: &Grid<B, N>) -> Appraisal {
        self.game.appraise(View { grid, map: &self.map })
    }
}

fn graph_and_diagram(position: &Position) -> (Option<&Graph>, &Diagram) {
    match position {
        Position::Grid(diagram) => (None, diagram),
        Position::Graph(graph, diagram) => (Some(graph), diagram),
        _ => unreachable!("a game on grids reads only grids, graphs and their sums"),
    }
}

struct GridRules<G, const N: usize> {
    game: G,
    description: Description,
}

impl<G: GridGame<N>, const N: usize> Rules for GridRules<G, N> {
    fn description(&self) -> &Description {
        &self.description
    }

    fn described_as(&self, description: Description) -> AnyRules {
        self.game.clone().into_rules(description)
    }

    fn options(&self, position: &Position, player: Player) -> Result<Vec<Position>> {
        let (graph, diagram) = graph_and_diagram(position);
        let rules = self.game.on::<Wide>(graph).pooling(self.description.pools_moves);
        let mut moves = Vec::new();
        rules.moves(&Grid::of(diagram), player, &mut moves);
        let diagrams = moves.iter().map(|to| to.diagram(diagram.rows(), diagram.columns()));
        Ok(diagrams.map(|diagram| Position::on(graph, diagram)).collect())
    }

    fn solver(&self) -> Box<dyn PositionSolver> {
        Box::new(GridSolver {
            game: self.game.clone(),
            pools_moves: self.description.pools_moves,
            one_word: OnceLock::new(),
            two_words: OnceLock::new(),
            many_words: OnceLock::new(),
            graphs: OnceLock::new(),
            sums: Sums::new(),
        })
    }

    fn space(&self, positions: &Positions) -> Space {
        match self.description.pools_moves {
            true => space::searched(&self.game, positions),
            false => self.game.space(positions),
        }
    }
}

/// The values of the summands on grids, for one width of set.
type Values<B, const N: usize> = OnceLock<SharedMap<Grid<B, N>, Game>>;

struct GridSolver<G, const N: usize> {
    game: G,
    pools_moves: bool,
    one_word: Values<u64, N>,
    two_words: Values<u128, N>,
    many_words: Values<Wide, N>,
    graphs: OnceLock<SharedMap<Key, Game>>,
    sums: Sums,
}

impl<G: GridGame<N>, const N: usize> PositionSolver for GridSolver<G, N> {
    fn value(&self, store: &Store, position: &Position, threads: usize) -> Result<Game> {
        let (graph, diagram) = graph_and_diagram(position);
        if graph.is_none() && forecast::is_far_too_large(&self.game.on(None), diagram, store)? {
            return Err(Limit::Memory.into());
        }
        match super::places(diagram) {
            ..=64 => {
                self.search(&self.one_word, position, |it, board| it.solve(store, board, threads))
            }
            65..=128 => {
                self.search(&self.two_words, position, |it, board| it.solve(store, board, threads))
            }
            _ => {
                self.search(&self.many_words, position, |it, board| it.solve(store, board, threads))
            }
        }
    }

    fn outcome(&self, store: &Store, position: &Position, threads: usize) -> Result<Outcome> {
        // Nim values add at no cost, so an impartial game gains nothing by searching its sums.
        let may_search = !self.pools_moves && !self.game.is_impartial() && self.game.surely_ends();
        match super::places(graph_and_diagram(position).1) {
            ..=64 if may_search => {
                self.search(&self.one_word, position, |it, board| it.outcome(store, board, threads))
            }
            65..=128 if may_search => self
                .search(&self.two_words, position, |it, board| it.outcome(store, board, threads)),
            _ => Ok(store.outcome(self.value(store, position, threads)?)),
        }
    }
}

impl<G: GridGame<N>, const N: usize> GridSolver<G, N> {
    /// Gives `work` the searches for one width of set, and the position in that width.
    fn search<B: Bits, T>(
        &self,
        values: &Values<B, N>,
        position: &Position,
        work: impl FnOnce(&Searches<'_, OnMap<G, B, N>, GraphTable<'_, B, N>>, &Grid<B, N>) -> T,
    ) -> T {
        let (graph, diagram) = graph_and_diagram(position);
        let rules = &self.game.on(graph).pooling(self.pools_moves);
        let values = values.get_or_init(SharedMap::new);
        let own = graph.map(|_| SharedMap::new());
        let table = &GraphTable {
            map: &rules.map,
            own: own.as_ref().unwrap_or(values),
            shared: self.graphs.get_or_init(SharedMap::new),
        };
        work(&Searches { rules, table, sums: &self.sums }, &Grid::of(diagram))
    }
}
