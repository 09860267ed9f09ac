//! A move, as the cells that it looks at and what it writes on them.

use itertools::Itertools;

use crate::rules::Symbol;

/// A set of symbols. Bit `i` is also layer `i` of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, derive_more::BitOr)]
pub(super) struct Symbols(pub u16);

impl Symbols {
    pub const ALL: Self = Self((1 << Symbol::ALL.len()) - 1);

    pub fn of(symbol: Symbol) -> Self {
        Self(1 << symbol as u16)
    }

    pub fn has(self, symbol: Symbol) -> bool {
        self.meets(Self::of(symbol))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn members(self) -> impl Iterator<Item = Symbol> + Clone {
        Symbol::ALL.into_iter().filter(move |&symbol| self.has(symbol))
    }
}

impl FromIterator<Symbol> for Symbols {
    fn from_iter<I: IntoIterator<Item = Symbol>>(symbols: I) -> Self {
        symbols.into_iter().fold(Self::default(), |set, symbol| set | Self::of(symbol))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    pub accepts: Symbols,
    pub writes: Option<Symbol>,
}

impl Cell {
    /// Outside the board everything is `#`, and nothing may be written.
    pub fn accepts_outside(self) -> bool {
        self.accepts.has(Symbol::Blocked) && self.writes.is_none()
    }
}

/// A step across and a step down.
pub(super) type Offset = (i32, i32);

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Block {
    pub rows: Vec<Vec<Cell>>,
    /// Whether it stands for any number of copies, perhaps none.
    pub repeats: bool,
}

impl Block {
    /// Each cell, with its offset from the top left.
    pub fn cells(&self) -> impl Iterator<Item = (Offset, Cell)> {
        let rows = self.rows.iter().zip(0..);
        rows.flat_map(|(row, y)| row.iter().zip(0..).map(move |(&cell, x)| ((x, y), cell)))
    }
}

/// Blocks in a line. With no repeats there is just one block, and the line counts as horizontal.
/// Some block that does not repeat has a cell that is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    pub blocks: Vec<Block>,
    pub is_vertical: bool,
}

impl Pattern {
    /// The cells of its blocks, each once.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.blocks.iter().flat_map(Block::cells).map(|(_, cell)| cell)
    }

    /// The cells that every instance of it has.
    pub fn fixed_cells(&self) -> impl Iterator<Item = Cell> {
        let fixed = self.blocks.iter().filter(|block| !block.repeats);
        fixed.flat_map(Block::cells).map(|(_, cell)| cell)
    }

    /// From one copy of a block to what follows it.
    pub fn step(&self, block: &Block) -> Offset {
        if self.is_vertical {
            (0, block.rows.len() as i32)
        } else {
            (block.rows[0].len() as i32, 0)
        }
    }

    /// Its instances with up to two copies of each block that repeats. Any two blocks that are next
    /// to each other in some instance are so in one of these.
    pub fn short_instances(&self) -> impl Iterator<Item = Vec<(Offset, Cell)>> {
        let copies = self.blocks.iter().map(|block| if block.repeats { 0..=2 } else { 1..=1 });
        copies.multi_cartesian_product().map(|copies| {
            let blocks = self.blocks.iter().zip(copies);
            let mut cells = Vec::new();
            let mut corner = (0, 0);
            for block in blocks.flat_map(|(block, copies)| std::iter::repeat_n(block, copies)) {
                cells.extend(block.cells().map(|(offset, cell)| (add(corner, offset), cell)));
                corner = add(corner, self.step(block));
            }
            cells
        })
    }
}

#[inline]
pub(super) fn add(a: Offset, b: Offset) -> Offset {
    (a.0 + b.0, a.1 + b.1)
}

pub(super) fn subtract(a: Offset, b: Offset) -> Offset {
    (a.0 - b.0, a.1 - b.1)
}
