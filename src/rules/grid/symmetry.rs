//! The least image of a position under shifts, reflections, and perhaps turns and changing colours.
//!
//! The image touches the top and the left edge and has the usual stride, so equal shapes give equal
//! images. If turns are allowed, it is no taller than it is wide. A shape within 8x8 is reflected as
//! whole words, and any other cell by cell.

use smallvec::SmallVec;

use super::{Bits, Grid, stride_for};

#[derive(Clone, Copy)]
pub(crate) struct Symmetries {
    /// Whether rows and columns may be exchanged.
    pub turns: bool,
    /// Whether the last two layers, which are the players' stones, may be exchanged.
    pub recolours: bool,
}

pub(crate) struct Image<B, const N: usize> {
    pub grid: Grid<B, N>,
    pub is_turned: bool,
    pub is_recoloured: bool,
}

/// Reverses each row of an 8x8 board.
#[inline]
fn mirror(board: u64) -> u64 {
    let swap = |board: u64, mask: u64, by: u32| board >> by & mask | (board & mask) << by;
    let pairs = swap(board, 0x5555_5555_5555_5555, 1);
    swap(swap(pairs, 0x3333_3333_3333_3333, 2), 0x0f0f_0f0f_0f0f_0f0f, 4)
}

/// Exchanges the rows and the columns of an 8x8 board.
#[inline]
fn transpose(board: u64) -> u64 {
    let swap = |board: u64, mask: u64, by: u32| {
        let differences = (board ^ board >> by) & mask;
        board ^ differences ^ differences << by
    };
    let pairs = swap(board, 0x00aa_00aa_00aa_00aa, 7);
    swap(swap(pairs, 0x0000_cccc_0000_cccc, 14), 0x0000_0000_f0f0_f0f0, 28)
}

/// The least of some layers, and whether it has been turned and recoloured.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<B, const N: usize>([B; N], bool, bool);

impl Symmetries {
    #[inline]
    fn least<B: Ord + Clone, const N: usize>(
        self,
        reflections: [[B; N]; 4],
        is_turned: bool,
    ) -> Candidate<B, N> {
        let least = |[a, b, c, d]: [[B; N]; 4]| a.min(b).min(c.min(d));
        if !self.recolours {
            return Candidate(least(reflections), is_turned, false);
        }
        let mut recoloured = reflections.clone();
        recoloured.iter_mut().for_each(|layers| layers[1..].reverse());
        let recoloured = Candidate(least(recoloured), is_turned, true);
        Candidate(least(reflections), is_turned, false).min(recoloured)
    }

    #[inline]
    fn best<B: Ord, const N: usize>(
        self,
        (width, height): (u32, u32),
        least: impl Fn(bool) -> Candidate<B, N>,
    ) -> Candidate<B, N> {
        if self.turns && width == height {
            return least(false).min(least(true));
        }
        least(self.turns && height > width)
    }

    /// For layers that are 8x8 boards, and that touch the top and the left edge.
    #[inline]
    fn of_words<B: Bits, const N: usize>(self, layers: [u64; N], size: (u32, u32)) -> Image<B, N> {
        let Candidate(layers, is_turned, is_recoloured) = self.best(size, |is_turned| {
            let (layers, (width, height)) =
                if is_turned { (layers.map(transpose), (size.1, size.0)) } else { (layers, size) };
            let flip = |board: u64| board.swap_bytes() >> (64 - 8 * height);
            let mirrored = layers.map(|board| mirror(board) >> (8 - width));
            self.least([layers, layers.map(flip), mirrored, mirrored.map(flip)], is_turned)
        });
        let (width, height) = if is_turned { (size.1, size.0) } else { size };
        let spread = |board: u64| match width {
            ..8 => B::from(board),
            _ => (0..height as i32).fold(B::default(), |set, y| {
                set.or(&B::from(board >> (8 * y) & 0xff).shifted(9 * y))
            }),
        };
        let grid = Grid { layers: layers.map(spread), stride: stride_for(width) };
        Image { grid, is_turned, is_recoloured }
    }
}

impl<B: Bits, const N: usize> Grid<B, N> {
    /// The least image of a position that has a cell.
    #[inline]
    pub fn least(&self, symmetries: Symmetries) -> Image<B, N> {
        let open = self.open();
        if self.stride != 8 || open.span() > 64 {
            return self.least_by_cells(symmetries);
        }
        let open = open.low_word();
        let columns = [32, 16, 8].into_iter().fold(open, |rows, half| rows | rows >> half) as u8;
        let left = columns.trailing_zeros();
        let top = open.trailing_zeros() / 8;
        let size = (8 - columns.leading_zeros() - left, 8 - open.leading_zeros() / 8 - top);
        let layers = self.layers.each_ref().map(|layer| layer.low_word() >> (8 * top + left));
        symmetries.of_words(layers, size)
    }

    #[inline(never)]
    fn least_by_cells(&self, symmetries: Symmetries) -> Image<B, N> {
        let mut cells = SmallVec::<[(usize, u32, u32); 32]>::new();
        let mut left = u32::MAX;
        let mut top = u32::MAX;
        let mut right = 0;
        let mut bottom = 0;
        for (layer, set) in self.layers.iter().enumerate() {
            let mut y = 0;
            let mut row_start = 0;
            for place in set.places() {
                while place - row_start >= self.stride {
                    y += 1;
                    row_start += self.stride;
                }
                let x = place - row_start;
                left = left.min(x);
                top = top.min(y);
                right = right.max(x);
                bottom = bottom.max(y);
                cells.push((layer, x, y));
            }
        }
        let size = (right - left + 1, bottom - top + 1);
        let cells = || cells.iter().map(|&(layer, x, y)| (layer, x - left, y - top));
        if size.0 <= 8 && size.1 <= 8 {
            let mut layers = [0; N];
            cells().for_each(|(layer, x, y)| layers[layer] |= 1 << (8 * y + x));
            return symmetries.of_words(layers, size);
        }
        let Candidate(layers, is_turned, is_recoloured) = symmetries.best(size, |is_turned| {
            let (width, height) = if is_turned { (size.1, size.0) } else { size };
            let stride = stride_for(width);
            let mut images = [(); 2].map(|()| [(); N].map(|()| B::default()));
            for (layer, x, y) in cells() {
                let (x, y) = if is_turned { (y, x) } else { (x, y) };
                for (image, y) in images.iter_mut().zip([y, height - 1 - y]) {
                    image[layer] = image[layer].or(&B::cell(y * stride + x));
                }
            }
            // Reading the places backwards gives a half turn.
            let half_turn = |image: &[B; N]| {
                image.each_ref().map(|layer| layer.reversed((height - 1) * stride + width))
            };
            let [c, d] = images.each_ref().map(half_turn);
            let [a, b] = images;
            symmetries.least([a, b, c, d], is_turned)
        });
        let width = if is_turned { size.1 } else { size.0 };
        Image { grid: Grid { layers, stride: stride_for(width) }, is_turned, is_recoloured }
    }
}
