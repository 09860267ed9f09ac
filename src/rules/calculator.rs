//! Single positions of the built-in rulesets, of any size.
//!
//! A typed position goes to its ruleset with the narrowest set of cells that holds it.

use std::any::Any;

use num_bigint::BigUint;
use smallvec::smallvec;

use super::built_in::{
    Amazons, Clobber, Col, Cram, Domineering, Konane, Map, Snort, ToadsAndFrogs,
};
use super::grid::{Bits, Grid, stride_for};
use super::search::{Known, Search};
use super::{AnyRules, Diagram, Graph, Position, Ruleset, SolveError, forecast};
use crate::games::{Game, Limit, Store};

/// A ruleset that threads can share.
pub(super) trait Shared: Ruleset<Position: Send + Sync> + Send + Sync + 'static {}

impl<R: Ruleset<Position: Send + Sync> + Send + Sync + 'static> Shared for R {}

/// Something to do with a ruleset whose type is known only when the program runs.
pub(super) trait OnGrid<B> {
    type Output;

    fn call<R: Shared<Position = Grid<B, N>>, const N: usize>(self, rules: R) -> Self::Output;
}

impl AnyRules {
    /// Calls `task` with the ruleset, which is one that is played on a grid or on this graph.
    pub(super) fn on_grid<B: Bits, T: OnGrid<B>>(
        &self,
        graph: Option<&Graph>,
        task: T,
    ) -> T::Output {
        let map = || {
            let Some(graph) = graph else { return Map::Grid };
            let mut neighbours = vec![B::default(); graph.vertices()];
            for (from, to) in graph.edges().flat_map(|(a, b)| [(a, b), (b, a)]) {
                neighbours[from] = neighbours[from].or(&B::cell(to as u32));
            }
            Map::Graph(neighbours)
        };
        match self {
            Self::Domineering => task.call(Domineering::default()),
            Self::Cram => task.call(Cram::default()),
            Self::Clobber => task.call(Clobber::default()),
            Self::Konane => task.call(Konane::default()),
            Self::Amazons => task.call(Amazons::default()),
            Self::ToadsAndFrogs => task.call(ToadsAndFrogs::default()),
            Self::Snort => task.call(Snort(map())),
            Self::Col => task.call(Col(map())),
            Self::Subtraction(_) | Self::Octal(_) => unreachable!("a heap is read as no grid"),
        }
    }
}

pub(super) fn stride(diagram: &Diagram) -> u32 {
    stride_for(diagram.columns() as u32)
}

/// No built-in ruleset has a cycle of moves.
pub(super) fn limit_of(error: SolveError) -> Limit {
    match error {
        SolveError::Limit(limit) => limit,
        SolveError::Cycle(_) => Limit::Depth,
    }
}

/// Values typed positions in one store, and remembers their parts from one position to the next.
#[derive(Default)]
pub(crate) struct Calculator {
    /// A [`Known`] for each ruleset and width of set. Only the latest graph's is kept.
    known: Vec<(AnyRules, Option<Graph>, Box<dyn Any + Send>)>,
    /// How many threads may work on one board.
    pub threads: usize,
}

struct Valuing<'a> {
    calculator: &'a mut Calculator,
    store: &'a Store,
    builtin: &'a AnyRules,
    graph: Option<&'a Graph>,
}

impl Calculator {
    /// The value of a position. A board that is far too large is refused at once, as a lack of memory.
    pub(crate) fn value(
        &mut self,
        store: &Store,
        builtin: &AnyRules,
        position: &Position,
    ) -> Result<Game, Limit> {
        if let Position::Grid(diagram) = position
            && forecast::is_far_too_large(builtin, diagram, store)?
        {
            return Err(Limit::Memory);
        }
        let graph = if let Position::Graph(graph, _) = position { Some(graph) } else { None };
        let valuing = Valuing { calculator: self, store, builtin, graph };
        let value = match (builtin, position) {
            (AnyRules::Subtraction(rules), Position::Heaps(heaps)) => {
                let most_taken = rules.0.iter().flatten().max().map_or(1, |&most| most as usize);
                valuing.heaps(rules.clone(), heaps, most_taken)
            }
            (AnyRules::Octal(rules), Position::Heaps(heaps)) => {
                valuing.heaps(rules.clone(), heaps, rules.0.len())
            }
            (_, Position::Heaps(_)) => unreachable!("only a game on heaps reads a heap"),
            (_, Position::Grid(diagram) | Position::Graph(_, diagram)) => {
                match (diagram.rows() - 1) * stride(diagram) as usize + diagram.columns() {
                    ..=64 => builtin.on_grid::<u64, _>(graph, (valuing, diagram)),
                    65..=128 => builtin.on_grid::<u128, _>(graph, (valuing, diagram)),
                    _ => builtin.on_grid::<BigUint, _>(graph, (valuing, diagram)),
                }
            }
        };
        value.map_err(limit_of)
    }
}

impl<'a> Valuing<'a> {
    fn known<R: Shared>(self, rules: R, position_bytes: usize) -> &'a Known<R> {
        let all = &mut self.calculator.known;
        all.retain(|(_, graph, _)| graph.is_none() || graph.as_ref() == self.graph);
        let place = all.iter().position(|(builtin, graph, known)| {
            builtin == self.builtin && graph.as_ref() == self.graph && known.is::<Known<R>>()
        });
        let place = place.unwrap_or_else(|| {
            let known = Box::new(Known::new(rules, position_bytes));
            all.push((self.builtin.clone(), self.graph.cloned(), known));
            all.len() - 1
        });
        all[place].2.downcast_ref().expect("its type was checked")
    }

    fn heaps<R: Shared<Position = super::built_in::Heaps>>(
        self,
        rules: R,
        heaps: &R::Position,
        most_taken: usize,
    ) -> Result<Game, SolveError> {
        let largest = heaps.iter().copied().max().unwrap_or(0);
        // Even the shortest line of play would meet more heaps than can be remembered.
        if largest as usize / most_taken > self.store.most_bytes() / Known::<R>::PART_BYTES {
            return Err(Limit::Memory.into());
        }
        let mut search = Search::new(self.store, self.known(rules, 0));
        // Going up in steps keeps the search shallow, however large the heap.
        for heap in (0..largest).step_by(1000) {
            search.value(&smallvec![heap])?;
        }
        search.value(heaps)
    }
}

impl<B: Bits> OnGrid<B> for (Valuing<'_>, &Diagram) {
    type Output = Result<Game, SolveError>;

    fn call<R: Shared<Position = Grid<B, N>>, const N: usize>(self, rules: R) -> Self::Output {
        let (valuing, diagram) = self;
        let store = valuing.store;
        let position = Grid::<B, N>::of(diagram, stride(diagram));
        let places = position.open().span() as usize;
        let threads = valuing.calculator.threads;
        let known = valuing.known(rules, if places > 128 { N * (places / 8 + 16) } else { 0 });
        known.value_on_threads(store, &position, threads)
    }
}
