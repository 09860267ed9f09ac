//! Which positions a job has, and whether any machine could value them.

use std::fmt;

use itertools::Itertools;

use super::Board;
use crate::rules::built_in::TABLE;
use crate::rules::{AnyRules, Regions, Shape, Symbol};

/// No board may have more fillings than 2 to this power.
const MOST_FILLINGS_BITS: f64 = 40.0;
/// Grown regions may have this many cells, or else their board may have the next.
const MOST_REGION_CELLS: u64 = 20;
const MOST_CELLS_FOR_REGIONS: u64 = 42;
const MOST_HEAP: u32 = 10_000_000;

/// The positions that a job lists. Only grown regions can lack a board.
#[derive(Clone, Debug)]
pub(crate) struct Positions {
    pub rules: AnyRules,
    pub board: Option<Board>,
    /// Whether it has only connected positions, one of each set of shifts and reflections.
    pub regions: bool,
    pub max_cells: Option<u32>,
    /// Whether its regions are grown cell by cell, rather than picked out of a board's fillings.
    pub(super) are_grown: bool,
    /// Those of the ruleset, which a scan needs for each row.
    pub(super) symbols: Vec<Symbol>,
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
    ) -> Result<Self, KeyError> {
        let description = rules.description();
        if regions && (description.regions.is_none() || matches!(board, Some(Board::Graph(_)))) {
            let names = TABLE.iter().filter(|rules| rules.description().regions.is_some());
            let problem = format!("only {} have regions, and only on grids", names.format(", "));
            return Err(KeyError { key: "regions", problem, fix: "remove this line" });
        }
        if max_cells.is_some() && !regions {
            let problem = "`max_cells` limits regions".into();
            return Err(KeyError { key: "max_cells", problem, fix: "add the line regions = true" });
        }
        let are_grown = regions && description.regions == Some(Regions::Grown);
        if board.is_none() && (max_cells.is_none() || !are_grown) {
            let problem = format!("a job of {rules} needs the key `board`");
            let fix = match description.shape {
                Shape::Heaps => "add a line such as board = \"0..30\"",
                Shape::Row => "add a line such as board = \"1x10\"",
                Shape::Grid | Shape::GridOrGraph => "add a line such as board = \"3x3\"",
            };
            return Err(KeyError { key: "ruleset", problem, fix });
        }
        let symbols = description.symbols.clone();
        Ok(Self { rules, board, regions, max_cells, are_grown, symbols })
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
        let Some(board) = self.board.as_ref().filter(|_| !self.are_grown) else {
            let largest = cells.min(self.max_cells.map_or(u64::MAX, u64::from));
            let is_too_large = largest > MOST_REGION_CELLS && cells > MOST_CELLS_FOR_REGIONS;
            let limit = format!("{MOST_REGION_CELLS}, or a board of {MOST_CELLS_FOR_REGIONS}");
            return is_too_large.then(|| {
                format!("its regions have up to {largest} cells, and the limit is {limit}")
            });
        };
        let base = self.symbols.len();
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
        let mut smaller = self.clone();
        match (&mut smaller.max_cells, &mut smaller.board) {
            (Some(cells @ 2..), _) if self.are_grown => *cells = less(*cells),
            (_, Some(Board::Grid { rows, columns })) if *rows > *columns => *rows = less(*rows),
            (_, Some(Board::Grid { columns: columns @ 2.., .. })) => *columns = less(*columns),
            (_, Some(Board::Heaps { first, last: last @ 1.. })) => {
                *first = 0;
                *last = less(*last).min(MOST_HEAP);
            }
            _ => return None,
        }
        Some(smaller)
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
