//! Which positions a job has, and whether any machine could value them.

use std::fmt;

use itertools::Itertools;

use super::coding::Coding;
use super::{Board, Space};
use crate::rules::built_in::TABLE;
use crate::rules::{AnyRules, Graph, Position, Regions, Shape};

/// No board may have more fillings than 2 to this power.
const MOST_FILLINGS_BITS: f64 = 40.0;
/// Grown regions may have this many cells, or else their board may have the next.
const MOST_REGION_CELLS: u64 = 20;
const MOST_CELLS_FOR_REGIONS: u64 = 42;
const MOST_HEAP: u32 = 10_000_000;

/// The positions that a job lists.
///
/// Invariant, once they [validate](Self::validate): only grown regions can lack a board.
#[derive(Clone, Debug)]
pub(crate) struct Positions {
    pub rules: AnyRules,
    pub board: Option<Board>,
    /// Whether it has only connected positions, one of each set of shifts and reflections.
    pub regions: bool,
    pub max_cells: Option<u32>,
    coding: Coding,
}

/// A key of a job that is at odds with the others.
pub(crate) struct KeyError {
    pub key: &'static str,
    pub problem: String,
    /// What to write.
    pub fix: &'static str,
}

impl Positions {
    pub(crate) fn new(
        rules: AnyRules,
        board: Option<Board>,
        regions: bool,
        max_cells: Option<u32>,
    ) -> Self {
        let description = rules.description();
        let are_grown = regions && description.regions == Some(Regions::Grown);
        let coding = match &board {
            Some(Board::Heaps { .. }) => Coding::Heap,
            Some(board) if !are_grown => {
                Coding::Filling(board.clone(), description.symbols.clone())
            }
            _ => Coding::Region,
        };
        Self { rules, board, regions, max_cells, coding }
    }

    pub(crate) fn validate(&self) -> Result<(), KeyError> {
        let description = self.rules.description();
        if self.regions && (description.regions.is_none() || self.graph().is_some()) {
            let names = TABLE.iter().filter(|rules| rules.description().regions.is_some());
            let problem = format!("only {} have regions, and only on grids", names.format(", "));
            return Err(KeyError { key: "regions", problem, fix: "remove this line" });
        }
        if self.max_cells.is_some() && !self.regions {
            let problem = "`max_cells` limits regions".into();
            return Err(KeyError { key: "max_cells", problem, fix: "add the line regions = true" });
        }
        let needs_board = self.max_cells.is_none() || description.regions != Some(Regions::Grown);
        if needs_board && self.board.is_none() {
            let problem = format!("a job of {} needs the key `board`", self.rules);
            let fix = match description.shape {
                Shape::Heaps => "add a line such as board = \"0..30\"",
                Shape::Row => "add a line such as board = \"1x10\"",
                Shape::Grid | Shape::GridOrGraph => "add a line such as board = \"3x3\"",
            };
            return Err(KeyError { key: "ruleset", problem, fix });
        }
        Ok(())
    }

    pub(super) fn graph(&self) -> Option<&Graph> {
        self.board.as_ref()?.graph()
    }

    /// Whether its regions are grown cell by cell, rather than picked out of a board's fillings.
    pub(super) fn are_grown(&self) -> bool {
        matches!(self.coding, Coding::Region)
    }

    /// Whether the sizes of its units are exact.
    pub(crate) fn is_counted(&self) -> bool {
        !self.regions
    }

    /// Why no machine could run it, in words, if that is so.
    pub(crate) fn exceeds_limits(&self) -> Option<String> {
        let cells = self.board.as_ref().map_or(u64::MAX, Board::cells);
        if let Some(Board::Heaps { last, .. }) = self.board {
            return (last > MOST_HEAP)
                .then(|| format!("its largest heap is {last}, and the limit is {MOST_HEAP}"));
        }
        let Coding::Filling(board, symbols) = &self.coding else {
            let largest = cells.min(self.max_cells.map_or(u64::MAX, u64::from));
            let is_too_large = largest > MOST_REGION_CELLS && cells > MOST_CELLS_FOR_REGIONS;
            let limit = format!("{MOST_REGION_CELLS}, or a board of {MOST_CELLS_FOR_REGIONS}");
            return is_too_large.then(|| {
                format!("its regions have up to {largest} cells, and the limit is {limit}")
            });
        };
        let base = symbols.len();
        if cells as f64 * (base as f64).log2() > MOST_FILLINGS_BITS {
            let power = cells as f64 * (base as f64).log10();
            return Some(format!(
                "its board has {base}^{cells} positions, about 10^{power:.0}, and the limit is 2^40"
            ));
        }
        let (rows, columns) = board.size();
        (rows * (columns + 1) > 65).then(|| "its board has more than 32 rows".into())
    }

    /// A like job that is a little smaller, if there is one. A graph has none.
    pub(crate) fn smaller(&self) -> Option<Self> {
        let less = |size: u32| if size > 40 { size / 2 } else { size - 1 };
        if let Some(cells @ 2..) = self.max_cells
            && self.are_grown()
        {
            return Some(Self { max_cells: Some(less(cells)), ..self.clone() });
        }
        let board = match *self.board.as_ref()? {
            Board::Grid { rows, columns } if rows > columns => {
                Board::Grid { rows: less(rows), columns }
            }
            Board::Grid { rows, columns: columns @ 2.. } => {
                Board::Grid { rows, columns: less(columns) }
            }
            Board::Heaps { last: last @ 1.., .. } => {
                Board::Heaps { first: 0, last: less(last).min(MOST_HEAP) }
            }
            _ => return None,
        };
        Some(Self::new(self.rules.clone(), Some(board), self.regions, self.max_cells))
    }

    /// Cuts the positions into units. They must not [exceed](Self::exceeds_limits) a limit.
    pub(crate) fn space(&self) -> Box<dyn Space> {
        self.rules.space(self)
    }

    /// The position that a number stands for.
    pub(crate) fn position(&self, code: u128) -> Position {
        self.coding.position(code)
    }

    /// The empty cells of the position that a number stands for, or the size of its heap.
    #[inline]
    pub(crate) fn cells(&self, code: u128) -> u32 {
        self.coding.cells(code)
    }
}

/// Says in words what the positions are.
impl fmt::Display for Positions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rules, if self.regions { "regions" } else { "positions" })?;
        if let Some(cells) = self.max_cells {
            write!(f, " of up to {cells} cells")?;
        }
        match &self.board {
            Some(board @ Board::Heaps { .. }) => write!(f, " with one heap of {board}"),
            Some(board) if self.regions => write!(f, " that fit in {board}"),
            Some(board) => write!(f, " on {board}"),
            None => Ok(()),
        }
    }
}
