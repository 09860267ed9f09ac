//! Identities between the numbers of down-sets with each join.
//!
//! They check a count: the counter uses none of them, and the two sides of each come from different
//! cells.

use itertools::Itertools;

use crate::birthday::count::EarlierGames;
use crate::birthday::posets::exact::{Known, SmallPoset};
use crate::birthday::posets::lattice::Poset;

/// The down-sets of this many games are counted again, by a plain recursion.
const FEW_GAMES: usize = 128;

/// How the counts of a day are known to be wrong.
#[derive(derive_more::Display)]
pub(super) struct WrongCount(&'static str);

pub(super) fn require(holds: bool, otherwise: &'static str) -> Result<(), WrongCount> {
    if holds { Ok(()) } else { Err(WrongCount(otherwise)) }
}

/// Tests the identities, and gives for each `x` the number of down-sets of the games `<= x`.
pub(super) fn check(earlier: &EarlierGames, with_join: &[u128]) -> Result<Vec<u128>, WrongCount> {
    let order = &earlier.order;
    let negative = &earlier.negative;
    require(!with_join.contains(&0), "some game is the join of no down-set")?;

    // Negating and complementing pairs the down-sets that contain `j` with those that omit `-j`.
    let irreducibles = order.irreducibles();
    let all = with_join.iter().sum::<u128>();
    let containing = |j: usize| order.above(j).iter().map(|x| with_join[x]).sum::<u128>();
    let mut pairs = irreducibles.iter().filter(|&&j| irreducibles.contains(&negative[j]));
    let holds = pairs.all(|&j| containing(j) == all - containing(negative[j]));
    require(holds, "as many down-sets should contain a game as omit its negative")?;

    for image in symmetries(order, &irreducibles) {
        let holds = (0..order.len()).all(|x| with_join[x] == with_join[image[x]]);
        require(holds, "games that a symmetry swaps should be the joins of as many down-sets")?;
    }

    let within =
        (0..order.len()).map(|x| order.below(x).iter().map(|y| with_join[y]).sum()).collect_vec();
    for x in (0..order.len()).filter(|&x| order.below(x).count() <= FEW_GAMES) {
        let small =
            SmallPoset::<2>::new(&order.below(x).iter().collect_vec(), |a, b| order.le(a, b));
        let again = small.count(small.all, &mut Known::default());
        require(again == within[x], "a small count differs when it is made in another way")?;
    }
    Ok(within)
}

/// The automorphisms of a distributive lattice, which are those of its irreducibles.
pub(super) fn symmetries(order: &Poset, irreducibles: &[usize]) -> Vec<Vec<usize>> {
    let mut maps = vec![Vec::new()];
    for &x in irreducibles {
        let fits = |map: &[usize], y: usize| {
            let agrees = |(&a, &b): (&usize, &usize)| {
                (order.le(a, x), order.le(x, a)) == (order.le(b, y), order.le(y, b))
            };
            let sizes = |z: usize| (order.below(z).count(), order.above(z).count());
            sizes(x) == sizes(y) && irreducibles.iter().zip(map).all(agrees)
        };
        let longer = maps.iter().cartesian_product(irreducibles).filter(|&(map, &y)| fits(map, y));
        maps = longer.map(|(map, &y)| [&map[..], &[y]].concat()).collect();
    }
    let signature =
        |x: usize, listed: &[usize]| listed.iter().map(|&j| order.le(j, x)).collect_vec();
    let extend = |map: Vec<usize>| {
        let images: std::collections::HashMap<_, _> =
            (0..order.len()).map(|y| (signature(y, &map), y)).collect();
        (0..order.len()).map(|x| images[&signature(x, irreducibles)]).collect()
    };
    maps.into_iter().map(extend).collect()
}
