//! The search for who wins, against canonical forms.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::games::Store;
use crate::games::limit::Charge;
use crate::rules::{AnyRules, Position};

type Sizes = &'static [(usize, usize)];

/// Each ruleset, the symbols that its boards are drawn from, and some sizes. A board that is wide or has
/// many gaps falls into several large summands.
const BOARDS: [(&str, &str, Sizes); 9] = [
    ("domineering", ".....#", &[(5, 5), (4, 6), (3, 9), (2, 14), (6, 4), (9, 3)]),
    ("domineering", "..#", &[(6, 6), (5, 12), (8, 8)]),
    ("clobber", "xxxooo.", &[(3, 4), (2, 7), (1, 20), (2, 9)]),
    ("clobber", "xxxxoooo.", &[(1, 28)]),
    ("konane", "xxoo.", &[(4, 5), (2, 10)]),
    ("amazons", "xo....##", &[(3, 4), (2, 6)]),
    ("snort", "xo........#", &[(3, 5), (1, 30)]),
    ("nogo", "xo.......#", &[(3, 4), (1, 14)]),
    ("fission", "x...", &[(5, 5)]),
];

#[test]
fn it_agrees_with_canonical_forms_even_if_it_forgets() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let rounds = std::env::var("GAMECENSUS_WINNER_ROUNDS").map_or(10, |it| it.parse().unwrap());
    let mut outcomes = Vec::new();
    for (name, symbols, sizes) in BOARDS {
        let rules = AnyRules::parse(name).unwrap();
        let symbols = symbols.chars().collect_vec();
        for (&(rows, columns), _) in sizes.iter().cartesian_product(0..rounds) {
            let mut row =
                |_| String::from_iter((0..columns).map(|_| symbols.choose(&mut random).unwrap()));
            let text = (0..rows).map(&mut row).join("|");
            let Ok(position) = Position::parse(rules.description(), &text) else { continue };
            // A position whose value is slow to find is passed over.
            let small = Store::with_limits(2 << 20, Default::default());
            let Ok(value) = rules.solver().value(&small, &position, 1) else { continue };
            let store = Store::with_limits(1 << 30, Default::default());
            // With only an eighth of the store free, the table never grows, and nothing is given a name.
            let mut ballast = Charge::default();
            if random.random_ratio(1, 3) && rows * columns <= 30 {
                ballast.pay(7 << 27, &store.new_step_counter()).unwrap();
            }
            let outcome = rules.solver().outcome(&store, &position, 1).unwrap();
            assert_eq!(outcome, small.outcome(value), "{name} {text}");
            outcomes.push(outcome.letter());
        }
    }
    let counts = outcomes.into_iter().counts();
    assert!(counts.len() == 4 && counts.values().all(|&count| count >= 10), "{counts:?}");
}
