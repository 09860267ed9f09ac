//! Which positions a job has, and the number that stands for each of them.
//!
//! ```text
//! a filling of a board:  a digit for each cell, the first cell's lowest, in the order of AnyRules::symbols
//! a region of dominoes:  | its cells, row by row with no gaps | width: 7 bits | turned: 1 bit |
//! a heap:                its size
//! ```

use std::fmt;

use smallvec::smallvec;

use super::heaps::HeapRange;
use super::{Board, Space, dense, dominoes, fillings};
use crate::rules::{AnyRules, Diagram, Position, Symbol};

/// No board may have more fillings than 2 to this power.
const MOST_FILLINGS_BITS: f64 = 40.0;
/// Regions of dominoes may have this many cells, or else their board may have the next.
const MOST_REGION_CELLS: u32 = 20;
const MOST_CELLS_FOR_REGIONS: u32 = 42;
const MOST_HEAP: u32 = 10_000_000;

/// The positions that a job lists.
///
/// Invariant, once [`Self::problem`] finds none: only regions of dominoes can lack a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Positions {
    pub rules: AnyRules,
    pub board: Option<Board>,
    /// Whether it has only connected positions, one of each set of shifts and reflections.
    pub regions: bool,
    pub max_cells: Option<u32>,
}

impl Positions {
    /// The key that is at odds with the others, why, and what to write.
    pub(crate) fn problem(&self) -> Option<(&'static str, String, &'static str)> {
        let Self { rules, board, regions, max_cells } = self;
        let has_regions = !matches!(rules, AnyRules::Konane | AnyRules::ToadsAndFrogs)
            && !rules.has_heaps()
            && !matches!(board, Some(Board::Graph(_)));
        if *regions && !has_regions {
            let problem =
                "only domineering, cram, clobber, amazons, snort and col on grids have regions";
            Some(("regions", problem.into(), "remove this line"))
        } else if max_cells.is_some() && !regions {
            Some(("max_cells", "`max_cells` limits regions".into(), "add the line regions = true"))
        } else if board.is_none() && !(max_cells.is_some() && rules.has_dominoes()) {
            let fix = match rules {
                _ if rules.has_heaps() => "add a line such as board = \"0..30\"",
                AnyRules::ToadsAndFrogs => "add a line such as board = \"1x10\"",
                _ => "add a line such as board = \"3x3\"",
            };
            Some(("ruleset", format!("a job of {rules} needs the key `board`"), fix))
        } else {
            None
        }
    }

    /// Whether its regions are grown cell by cell, rather than picked out of a board's fillings.
    fn are_grown(&self) -> bool {
        self.regions && self.rules.has_dominoes()
    }

    /// Whether the sizes of its units are exact.
    pub(crate) fn is_counted(&self) -> bool {
        !self.regions
    }

    /// Why no machine could run it, if that is so.
    pub(crate) fn excess(&self) -> Option<String> {
        let cells = self.board.as_ref().map_or(u64::MAX, Board::cells);
        let (rows, columns) = self.board.as_ref().map_or((0, 0), Board::size);
        let base = self.rules.symbols().len();
        if let Some(Board::Heaps { last, .. }) = self.board {
            (last > MOST_HEAP)
                .then(|| format!("its largest heap is {last}, and the limit is {MOST_HEAP}"))
        } else if self.are_grown() {
            let largest = cells.min(self.max_cells.map_or(u64::MAX, u64::from));
            (largest > MOST_REGION_CELLS.into() && cells > MOST_CELLS_FOR_REGIONS.into()).then(|| {
                format!("its regions have up to {largest} cells, and the limit is {MOST_REGION_CELLS}, or a board of {MOST_CELLS_FOR_REGIONS}")
            })
        } else if cells as f64 * (base as f64).log2() > MOST_FILLINGS_BITS {
            let power = cells as f64 * (base as f64).log10();
            Some(format!(
                "its board has {base}^{cells} positions, about 10^{power:.0}, and the limit is 2^40"
            ))
        } else {
            (u64::from(rows) * u64::from(columns + 1) > 65)
                .then(|| "its board has more than 32 rows".into())
        }
    }

    /// A like job that is a little smaller, if there is one. A graph has none.
    pub(crate) fn smaller(&self) -> Option<Self> {
        let less = |size: u32| if size > 40 { size / 2 } else { size - 1 };
        let board = match (&self.board, self.max_cells) {
            (_, Some(cells @ 2..)) if self.are_grown() => {
                return Some(Self { max_cells: Some(less(cells)), ..self.clone() });
            }
            (&Some(Board::Grid { rows, columns }), _) if rows > columns => {
                Board::Grid { rows: less(rows), columns }
            }
            (&Some(Board::Grid { rows, columns: columns @ 2.. }), _) => {
                Board::Grid { rows, columns: less(columns) }
            }
            (&Some(Board::Heaps { last: last @ 1.., .. }), _) => {
                Board::Heaps { first: 0, last: less(last).min(MOST_HEAP) }
            }
            _ => return None,
        };
        Some(Self { board: Some(board), ..self.clone() })
    }

    /// Cuts the positions into units. They must have no [`Self::excess`].
    pub(crate) fn space(&self) -> Box<dyn Space> {
        match (&self.rules, &self.board) {
            (AnyRules::Subtraction(rules), &Some(Board::Heaps { first, last })) => {
                Box::new(HeapRange::new(rules.clone(), first..=last))
            }
            (AnyRules::Octal(rules), &Some(Board::Heaps { first, last })) => {
                Box::new(HeapRange::new(rules.clone(), first..=last))
            }
            _ if self.are_grown() => dominoes::regions(self),
            (rules, _) if rules.has_dominoes() => dominoes::fillings(self),
            (AnyRules::Konane | AnyRules::ToadsAndFrogs, _) => dense::space(self),
            _ => fillings::space(self),
        }
    }

    /// The position that a number stands for.
    pub(crate) fn position(&self, code: u128) -> Position {
        let Some(board) = self.board.as_ref().filter(|_| !self.are_grown()) else {
            return Position::Grid(dominoes::diagram(code));
        };
        let (rows, columns) = board.size();
        let mut symbols = self.digits(code);
        let mut diagram = || {
            Diagram::from_fn(rows as usize, columns as usize, |_, _| {
                symbols.next().unwrap_or(Symbol::Blocked)
            })
        };
        match board {
            Board::Grid { .. } => Position::Grid(diagram()),
            Board::Graph(graph) => Position::Graph(graph.clone(), diagram()),
            Board::Heaps { .. } => Position::Heaps(smallvec![code as u32]),
        }
    }

    fn digits(&self, code: u128) -> impl Iterator<Item = Symbol> + use<> {
        let symbols = self.rules.symbols();
        let mut rest = code as u64;
        (0..self.board.as_ref().map_or(0, Board::cells)).map(move |_| {
            let digit = rest % symbols.len() as u64;
            rest /= symbols.len() as u64;
            symbols[digit as usize]
        })
    }

    /// The empty cells of the position that a number stands for, or the size of its heap.
    #[inline]
    pub(crate) fn cells(&self, code: u128) -> u32 {
        match &self.rules {
            rules if rules.has_heaps() => code as u32,
            _ if self.are_grown() => dominoes::cells(code),
            rules if rules.has_dominoes() => code.count_ones(),
            _ => self.digits(code).filter(|&symbol| symbol == Symbol::Empty).count() as u32,
        }
    }
}

/// Says in words what the positions are.
impl fmt::Display for Positions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rules, if self.regions { "regions" } else { "positions" })?;
        self.max_cells.iter().try_for_each(|cells| write!(f, " of up to {cells} cells"))?;
        match &self.board {
            Some(board @ Board::Heaps { .. }) => write!(f, " with one heap of {board}"),
            Some(board) if self.regions => write!(f, " that fit in {board}"),
            Some(board) => write!(f, " on {board}"),
            None => Ok(()),
        }
    }
}
