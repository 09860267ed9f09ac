//! Counting the antichains of a convex part of the grid of pairs `(A, C)`, where `A` and `C` are
//! sets of four labels, ordered by inclusion. `A` is never empty, and `C` is never full.
//!
//! The whole grid of 256 pairs has as many antichains as the eighth Dedekind number, and this is
//! Jäkel's method for that number. An antichain is the top of a down-set, which gives each `A` a
//! *fibre*: one of the 168 down-sets of sets `C`. Fibres shrink as `A` grows. Name them by `A`, and
//! fix the fibres 1234, 12 and 34. Those of one label and of three then depend on nothing but the
//! cycle 13, 14, 24, 23, each on two neighbours in it. So what is left is the trace of a product of
//! four matrices.

use std::sync::LazyLock;

use indexmap::IndexSet;
use itertools::Itertools;
use multiversion::multiversion;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::runtime::{Engine, Result};

/// A set of sets of labels. Bit `C` stands for the set whose bits are those of `C`.
type Fibre = u16;
/// What a renaming of the labels does to each set of them.
type Renaming = [usize; 16];

const FULL: usize = 0b1111;
/// The fixed pair.
const FIXED: [usize; 2] = [0b0011, 0b1100];
/// Neighbours share one label.
const CYCLE: [usize; 4] = [0b0101, 0b1001, 0b1010, 0b0110];

static RENAMINGS: LazyLock<Vec<Renaming>> = LazyLock::new(|| {
    let image = |labels: &[usize], set: usize| (0..4).map(|i| (set >> i & 1) << labels[i]).sum();
    (0..4).permutations(4).map(|labels| std::array::from_fn(|set| image(&labels, set))).collect()
});

/// The 168 down-sets, ascending.
static DOWN_SETS: LazyLock<Vec<Fibre>> =
    LazyLock::new(|| (0..=Fibre::MAX).filter(|&fibre| closed_down(fibre) == fibre).collect());

fn closed_down(mut fibre: Fibre) -> Fibre {
    for (shift, having) in [(1, 0xaaaa), (2, 0xcccc), (4, 0xf0f0), (8, 0xff00)] {
        fibre |= (fibre & having) >> shift;
    }
    fibre
}

fn renamed(fibre: Fibre, renaming: &Renaming) -> Fibre {
    (0..16).map(|set| (fibre >> set & 1) << renaming[set]).sum()
}

fn is_within(small: Fibre, large: Fibre) -> bool {
    small & !large == 0
}

/// A convex part of the grid: for each `A`, its sets `C`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Region([Fibre; 16]);

impl FromIterator<(usize, usize)> for Region {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(pairs: I) -> Self {
        let mut region = Self::default();
        for (a, c) in pairs {
            assert!(a != 0 && c != FULL, "the pair is in the grid");
            region.0[a] |= 1 << c;
        }
        region
    }
}

impl Region {
    fn pairs(self) -> impl Iterator<Item = (usize, usize)> {
        (0..16).cartesian_product(0..16).filter(move |&(a, c)| self.0[a] >> c & 1 == 1)
    }

    /// Its images when the labels of `A` are renamed, and when the grid is turned upside down.
    fn orientations(self) -> impl Iterator<Item = Self> {
        let turned: Self = self.pairs().map(|(a, c)| (FULL ^ c, FULL ^ a)).collect();
        [self, turned].into_iter().flat_map(|region| {
            RENAMINGS.iter().map(move |renaming| Self(renaming.map(|a| region.0[a])))
        })
    }

    fn with_c_renamed(self, renaming: &Renaming) -> Self {
        Self(self.0.map(|fibre| renamed(fibre, renaming)))
    }

    /// One region for all that differ only by the symmetries of the grid.
    fn standard(self) -> Self {
        let images = self.orientations().cartesian_product(RENAMINGS.iter());
        images.map(|(region, renaming)| region.with_c_renamed(renaming)).fold(self, Self::min)
    }

    fn whole() -> Self {
        (1..16).cartesian_product(0..FULL).collect()
    }

    /// The fibre `L`, if the region is the whole grid without what lies under `L` at 12. Its
    /// down-sets are then those of the whole grid whose fibre 12 contains `L`.
    fn as_trimmed_whole(self) -> Option<Fibre> {
        let whole = Self::whole();
        let trimmed = whole.0[FIXED[0]] & !self.0[FIXED[0]];
        let missing = |a: usize| if a & !FIXED[0] == 0 { trimmed } else { 0 };
        let fits = (0..16).all(|a| self.0[a] == whole.0[a] & !missing(a));
        (fits && closed_down(trimmed) == trimmed).then_some(trimmed)
    }
}

/// Counts antichains, and remembers what may serve again.
#[derive(Default)]
pub(super) struct Counter {
    known: FxHashMap<Region, u128>,
    /// The down-sets of the whole grid, by their fibre 12.
    whole: Option<FxHashMap<Fibre, u128>>,
}

impl Counter {
    /// How many antichains a region has, the empty one included.
    pub(super) fn antichains(&mut self, region: Region, engine: &Engine) -> Result<u128> {
        let region = region.standard();
        if let Some(&count) = self.known.get(&region) {
            return Ok(count);
        }
        let count = if let Some(least) = region.orientations().find_map(Region::as_trimmed_whole) {
            let whole = match &self.whole {
                Some(whole) => whole,
                None => self.whole.insert(Problem::new(Region::whole()).count(engine)?),
            };
            whole.iter().filter(|(fibre, _)| is_within(least, **fibre)).map(|entry| entry.1).sum()
        } else {
            let cheapest = region.orientations().map(Problem::new).min_by_key(Problem::cost);
            cheapest.expect("it has an orientation").count(engine)?.values().sum()
        };
        self.known.insert(region, count);
        Ok(count)
    }
}

/// The down-sets of a region, as the fibres that each `A` may have.
struct Problem {
    fibres: [Vec<Fibre>; 16],
    /// The renamings of the labels of `C` that leave the region as it is.
    symmetries: Vec<&'static Renaming>,
    /// Whether it also stays as it is when 12 and 34 change places.
    swaps: bool,
}

impl Problem {
    fn new(region: Region) -> Self {
        let above = |a: usize| (0..16).filter(move |&other| other & a == a);
        let union_above = |a: usize| above(a).fold(0, |all, other| all | region.0[other]);
        let most: [Fibre; 16] = std::array::from_fn(|a| closed_down(union_above(a)));
        // What lies under the region is in every down-set.
        let least: [Fibre; 16] = std::array::from_fn(|a| most[a] & !region.0[a]);
        let is_closed = |a| above(a).all(|other| is_within(closed_down(least[other]), least[a]));
        assert!((0..16).all(is_closed), "the region is convex");
        let fibres = std::array::from_fn(|a| {
            let fits = |&fibre: &Fibre| is_within(least[a], fibre) && is_within(fibre, most[a]);
            DOWN_SETS.iter().copied().filter(fits).collect()
        });
        let symmetries =
            RENAMINGS.iter().filter(|renaming| region.with_c_renamed(renaming) == region).collect();
        let swaps = (0..16).all(|a| region.0[a] == region.0[(a << 2 | a >> 2) & FULL]);
        Self { fibres, symmetries, swaps }
    }

    /// Roughly the work of counting.
    fn cost(&self) -> usize {
        let choices = |a: usize| self.fibres[a].len();
        let matrices = CYCLE.map(choices).into_iter().sum::<usize>().pow(3);
        choices(FULL) * choices(FIXED[0]) * choices(FIXED[1]) * matrices / self.symmetries.len()
    }

    /// The choices of the fibres 1234, 12 and 34 that the symmetries take one to, with repeats.
    fn images(&self, choice: [Fibre; 3]) -> impl Iterator<Item = [Fibre; 3]> {
        self.symmetries.iter().flat_map(move |renaming| {
            let [bottom, a, b] = choice.map(|fibre| renamed(fibre, renaming));
            [[bottom, a, b], [bottom, b, a]].into_iter().take(1 + usize::from(self.swaps))
        })
    }

    /// The down-sets, by their fibre 12.
    fn count(&self, engine: &Engine) -> Result<FxHashMap<Fibre, u128>> {
        let mut counts = FxHashMap::default();
        for &bottom in &self.fibres[FULL] {
            if self.images([bottom; 3]).any(|image| image[0] < bottom) {
                continue;
            }
            let slice = Slice::new(self, bottom);
            let [first, second] = FIXED.map(|a| &slice.fibres[a]);
            // Of the choices that are images of one another, only the least is worked out.
            let choices = first.iter().cartesian_product(second).map(|(&a, &b)| [bottom, a, b]);
            let least = choices.filter(|&choice| self.images(choice).all(|image| image >= choice));
            let traced = least.collect_vec().into_par_iter().map(|choice| {
                engine.check_cancelled().map(|()| (choice, slice.trace([choice[1], choice[2]])))
            });
            for (choice, trace) in traced.collect::<Result<Vec<_>>>()? {
                for [_, a, _] in self.images(choice).sorted_unstable().dedup() {
                    *counts.entry(a).or_default() += trace;
                }
            }
        }
        Ok(counts)
    }
}

/// The part of a problem in which the fibre 1234 is fixed.
struct Slice {
    fibres: [Vec<Fibre>; 16],
    /// For an `A` of one label, how many of its fibres contain each down-set. For one of three
    /// labels, how many lie within each.
    ways: [Vec<u8>; 16],
}

/// The fibres of the cycle, in the classes that one of its edges cannot tell apart.
struct Classes {
    /// A fibre's union with one of the fixed pair, and its intersection with the other.
    seen: IndexSet<[Fibre; 2], FxBuildHasher>,
    /// For each place in the cycle, the class of each of its fibres.
    of: [Vec<usize>; 4],
}

impl Slice {
    fn new(problem: &Problem, bottom: Fibre) -> Self {
        let mut fibres = problem.fibres.clone();
        fibres.iter_mut().for_each(|fibres| fibres.retain(|&fibre| is_within(bottom, fibre)));
        let ways = std::array::from_fn(|a| {
            if a.count_ones() % 2 == 0 {
                return Vec::new();
            }
            let mut ways = vec![0; 1 << 16];
            for &bound in DOWN_SETS.iter() {
                let fits = |&&fibre: &&Fibre| match a.count_ones() {
                    1 => is_within(bound, fibre),
                    _ => is_within(fibre, bound),
                };
                ways[usize::from(bound)] = fibres[a].iter().filter(fits).count() as u8;
            }
            ways
        });
        Self { fibres, ways }
    }

    fn classes(&self, joined: Fibre, met: Fibre) -> Classes {
        let mut seen = IndexSet::default();
        let of = CYCLE.map(|a| {
            let class = |&fibre: &Fibre| seen.insert_full([fibre | joined, fibre & met]).0;
            self.fibres[a].iter().map(class).collect()
        });
        Classes { seen, of }
    }

    /// The ways to fill in the two fibres that depend on one edge of the cycle, by the classes at
    /// its ends.
    fn edge(&self, from: usize, classes: &Classes) -> Vec<u32> {
        let [p, q] = [from, from + 1].map(|place| CYCLE[place % 4]);
        let single = &self.ways[p & q];
        let triple = &self.ways[p | q];
        let mut edge = Vec::with_capacity(classes.seen.len().pow(2));
        for x in &classes.seen {
            edge.extend(classes.seen.iter().map(|y| {
                u32::from(single[usize::from(x[0] | y[0])])
                    * u32::from(triple[usize::from(x[1] & y[1])])
            }));
        }
        edge
    }

    /// The down-sets in which the fixed pair has these fibres.
    ///
    /// Opposite edges have the same classes. The matrices are multiplied over the fewer classes,
    /// and the other two edges are first summed into those.
    fn trace(&self, [a, b]: [Fibre; 2]) -> u128 {
        let even = self.classes(a, b);
        let odd = self.classes(b, a);
        let (start, few, many) =
            if even.seen.len() <= odd.seen.len() { (0, even, odd) } else { (1, odd, even) };
        let size = few.seen.len();
        let wide = many.seen.len();
        let factors = [start, start + 2].map(|from| {
            let [near, far] = [from + 1, from + 2].map(|place| place % 4);
            let edge = self.edge(near, &many);
            let mut summed = vec![0_u32; size * size];
            for (&row, &source) in few.of[near].iter().zip(&many.of[near]) {
                let row = &mut summed[row * size..];
                let source = &edge[source * wide..];
                for (&column, &entry) in few.of[far].iter().zip(&many.of[far]) {
                    // There are at most 168^2 terms, each at most 168^2.
                    row[column] = row[column].wrapping_add(source[entry]);
                }
            }
            [self.edge(from, &few), summed]
        });
        let first = product(&factors[0], size);
        let other = (factors[0] != factors[1]).then(|| product(&factors[1], size));
        let second = other.as_ref().unwrap_or(&first);
        let term = |(i, j)| u128::from(first[i * size + j]) * u128::from(second[j * size + i]);
        (0..size).cartesian_product(0..size).map(term).sum()
    }
}

/// The product of two square matrices. No entry passes 168^6, so nothing wraps.
#[multiversion(targets("x86_64+avx2"))]
fn product(factors: &[Vec<u32>; 2], size: usize) -> Vec<u64> {
    let mut product = vec![0_u64; size * size];
    let rows = product.chunks_exact_mut(size.max(1)).zip(factors[0].chunks_exact(size.max(1)));
    for (sums, weights) in rows {
        for (&weight, row) in weights.iter().zip(factors[1].chunks_exact(size)) {
            for (sum, &entry) in sums.iter_mut().zip(row) {
                *sum = sum.wrapping_add(u64::from(weight) * u64::from(entry));
            }
        }
    }
    product
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    type Pair = (usize, usize);

    fn le(low: Pair, high: Pair) -> bool {
        low.0 & !high.0 == 0 && low.1 & !high.1 == 0
    }

    fn grid() -> impl Iterator<Item = Pair> {
        (1..16).cartesian_product(0..15)
    }

    fn by_trying_each(pairs: &[Pair]) -> u128 {
        let beginning_at = |first: usize| {
            let beside = |&pair: &Pair| !le(pair, pairs[first]) && !le(pairs[first], pair);
            by_trying_each(&pairs[first + 1..].iter().copied().filter(beside).collect_vec())
        };
        1 + (0..pairs.len()).map(beginning_at).sum::<u128>()
    }

    #[test]
    fn a_cube_of_six_labels_has_the_sixth_dedekind_number() {
        let cube: Region = grid().filter(|&(a, c)| a & 1 == 1 && c < 8).collect();
        assert_eq!(Counter::default().antichains(cube, &Engine::new()).unwrap(), 7_828_354);
    }

    #[test]
    fn random_convex_regions_have_the_antichains_that_a_search_finds() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut tried = 0;
        while tried < 25 {
            let mut corners =
                || [(); 5].map(|()| (random.random_range(1..16), random.random_range(0..15)));
            let lows: [Pair; 5] = corners();
            let highs: [Pair; 5] = corners();
            let is_between = |&pair: &Pair| {
                lows.iter().any(|&low| le(low, pair)) && highs.iter().any(|&high| le(pair, high))
            };
            let pairs = grid().filter(is_between).collect_vec();
            if (15..=30).contains(&pairs.len()) {
                let region: Region = pairs.iter().copied().collect();
                let counted = Counter::default().antichains(region, &Engine::new()).unwrap();
                assert_eq!(counted, by_trying_each(&pairs), "{region:?}");
                tried += 1;
            }
        }
    }
}
