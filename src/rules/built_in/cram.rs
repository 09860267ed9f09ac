//! Cram: cover two adjacent empty cells, either way.

use std::marker::PhantomData;

use super::domineering::{cover, regions};
use crate::games::Player;
use crate::rules::Ruleset;
use crate::rules::grid::{Bits, Region, Symmetries};

#[derive(Default)]
pub(crate) struct Cram<B>(PhantomData<B>);

impl<B: Bits> Ruleset for Cram<B> {
    type Position = Region<B>;

    fn moves(&self, region: &Region<B>, _: Player, moves: &mut Vec<Region<B>>) {
        cover(region, region.stride, moves);
        cover(region, 1, moves);
    }

    fn split(&self, position: &Region<B>, parts: &mut Vec<Region<B>>) {
        regions(position, parts);
    }

    fn representative(&self, part: Region<B>) -> (Region<B>, bool) {
        (part.least(Symmetries { turns: true, recolours: false }).grid, false)
    }

    fn is_impartial(&self) -> bool {
        true
    }
}
