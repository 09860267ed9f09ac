//! Domineering: cover two adjacent empty cells, Left vertically and Right horizontally.

use std::marker::PhantomData;

use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Region, Symmetries};

#[derive(Default)]
pub(crate) struct Domineering<B>(PhantomData<B>);

/// Adds each way to cover a cell and the one `step` places after it.
#[inline]
pub(super) fn cover<B: Bits>(region: &Region<B>, step: u32, moves: &mut Vec<Region<B>>) {
    let empty = region.empty();
    let step = step as i32;
    moves.extend(empty.and(&empty.shifted(-step)).cells().map(|cell| Region {
        layers: [empty.without(&cell).without(&cell.shifted(step))],
        stride: region.stride,
    }));
}

/// Adds each connected region of more than one cell.
#[inline]
pub(super) fn regions<B: Bits>(position: &Region<B>, parts: &mut Vec<Region<B>>) {
    let usable = position.empty().and(&position.beside(position.empty()));
    let regions = usable.components(|cells| position.beside(cells));
    parts.extend(regions.map(|cells| Region { layers: [cells], stride: position.stride }));
}

impl<B: Bits> Ruleset for Domineering<B> {
    type Position = Region<B>;

    #[inline]
    fn moves(&self, region: &Region<B>, player: Player, moves: &mut Vec<Region<B>>) {
        cover(region, player.orient(region.stride, 1).0, moves);
    }

    #[inline]
    fn split(&self, position: &Region<B>, parts: &mut Vec<Region<B>>) {
        regions(position, parts);
    }

    #[inline]
    fn representative(&self, part: Region<B>) -> (Region<B>, bool) {
        let image = part.least(Symmetries { turns: true, recolours: false });
        (image.grid, image.is_turned)
    }
}
