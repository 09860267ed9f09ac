//! The reserves of the players of Domineering.

use crate::rules::grid::Bits;
use crate::rules::search::{Appraisal, Reserve};

/// The first cells of as many dominoes as fit side by side in some cells, along one direction.
#[inline]
fn packed<B: Bits>(cells: &B, along: i32) -> B {
    let mut starts = cells.and(&cells.shifted(-along));
    let mut chosen = B::default();
    while !starts.is_empty() {
        let first = starts.without(&starts.shifted(along));
        chosen = chosen.or(&first);
        starts = starts.without(&first.or(&first.shifted(along)));
    }
    chosen
}

/// For the player whose dominoes lie `along` one step, against the one whose lie `across` it.
///
/// The *room* is the cells that the player could cover. A domino that the opponent cannot reach is safe.
/// One *shelters* the two cells beside it, if those have no other neighbours across.
#[inline]
fn reserve<B: Bits>(empty: &B, along: i32, across: i32) -> Reserve {
    let starts = |cells: &B| cells.and(&cells.shifted(-along));
    let covered = |starts: &B| starts.or(&starts.shifted(along));
    let with_sides = |cells: &B| cells.or(&cells.shifted(across)).or(&cells.shifted(-across));
    let exposed = empty.and(&empty.shifted(across).or(&empty.shifted(-across)));
    let safe = packed(&empty.without(&exposed), along);
    let mut reserve = Reserve {
        safe: safe.count() as i32,
        most: packed(empty, along).count() as i32,
        room: covered(&starts(empty)).count() as i32,
        ..Reserve::default()
    };
    // Nothing that is counted is beside anything else, so no one of the opponent's dominoes spoils two.
    let mut free = empty.without(&covered(&safe));
    for outwards in [across, -across] {
        let walled = starts(&empty.without(&empty.shifted(-outwards)));
        while let Some(start) =
            starts(&free).and(&starts(&free).and(&walled).shifted(-outwards)).first()
        {
            let domino = covered(&B::cell(start));
            free = free.without(&with_sides(&domino.or(&domino.shifted(outwards))));
            reserve.sheltering += 1;
        }
    }
    reserve.blocking = reserve.sheltering;
    reserve.contested = reserve.sheltering;
    while let Some(start) = starts(&free).first() {
        let domino = covered(&B::cell(start));
        free = free.without(&with_sides(&domino));
        reserve.contested += 1;
        reserve.blocking += i32::from(domino.without(&exposed).is_empty());
    }
    reserve
}

#[inline]
pub(super) fn appraise<B: Bits>(empty: &B, stride: u32) -> Appraisal {
    let down = stride as i32;
    let [left, right] = [reserve(empty, down, 1), reserve(empty, 1, down)];
    let worth = |it: Reserve| 4 * it.safe + 2 * (it.contested + it.sheltering) + it.room;
    Appraisal { lead: worth(left) - worth(right), reserves: Some([left, right]) }
}
