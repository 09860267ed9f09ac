//! The results of *Foundations of Temperature Theory*: on all of a small day, and seeded beyond.

use gamecensus::Player::{Left, Right};
use gamecensus::{Dyadic, Game, Kernel, Limit, Player, Store, Temperature, Thermograph};
use itertools::{Itertools, iproduct};

use crate::literal::{GRID, Literal, Tree};
use crate::support::{born_by, dyadic, random, random_game};

type Checked = Result<(), Limit>;

fn temperatures() -> [Dyadic; 9] {
    [-7, -4, -1, 0, 1, 2, 4, 8, 13].map(|eighths| dyadic(eighths, 3))
}

/// Checks all games of day 3, and deeper ones.
fn for_games(check: impl Fn(&Store, &mut Kernel<'_>, Game) -> Checked) {
    let store = Store::new();
    let mut random = random(4);
    let kernel = &mut Kernel::new(&store);
    let mut games = born_by(kernel, 3);
    games.extend((0..300).map(|_| random_game(kernel, &mut random, 3)));
    games.into_iter().for_each(|game| check(&store, kernel, game).unwrap());
}

/// Checks all pairs of day 2, and deeper ones.
fn for_pairs(check: impl Fn(&mut Kernel<'_>, Game, Game) -> Checked) {
    let store = Store::new();
    let mut random = random(5);
    let kernel = &mut Kernel::new(&store);
    let small = born_by(kernel, 2);
    let mut pairs = iproduct!(small.clone(), small).collect_vec();
    pairs.extend((0..300).map(|_| random_game(kernel, &mut random, 2)).tuples::<(_, _)>());
    pairs.into_iter().for_each(|(g, h)| check(kernel, g, h).unwrap());
}

fn is_numberish(store: &Store, game: Game) -> bool {
    store.stop(game, Left) == store.stop(game, Right)
}

#[test]
fn theorem_4_walls_are_piecewise_linear_and_are_the_stops_of_the_cooled_game() {
    for_games(|store, kernel, game| {
        let graph = kernel.thermograph(game)?;
        let is_integer = store.as_number(game).is_some_and(Dyadic::is_integer);
        assert_eq!(graph.temperature() > Temperature::Finite(dyadic(-1, 0)), !is_integer);
        for player in Player::BOTH {
            for (&(t, x), &(u, y)) in graph.wall(player).corners().iter().tuple_windows() {
                let inward = if player == Left { x.checked_sub(y)? } else { y.checked_sub(x)? };
                assert!(inward == Dyadic::ZERO || inward == u.checked_sub(t)?);
            }
            for t in temperatures() {
                let cooled = kernel.cool(game, t)?;
                assert_eq!(store.stop(cooled, player), graph.wall(player).at(t));
                if Temperature::Finite(t) <= graph.temperature() {
                    assert_eq!(kernel.scaffold(game, player, t)?, Some(graph.wall(player).at(t)));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn propositions_8_and_9_a_game_freezes_exactly_at_its_temperature() {
    for_games(|store, kernel, game| {
        let graph = kernel.thermograph(game)?;
        let Temperature::Finite(temperature) = graph.temperature() else { return Ok(()) };
        for t in temperatures().into_iter().chain([temperature]) {
            let cooled = kernel.cool(game, t)?;
            assert_eq!(is_numberish(store, cooled), t >= temperature);
            assert_eq!(store.as_number(cooled), (t > temperature).then(|| graph.mean()));
            let mut taxed = |player, tax| -> Result<Vec<Game>, Limit> {
                let options = kernel.options(game, player)?;
                let tax = kernel.number(tax)?;
                options
                    .into_iter()
                    .map(|option| kernel.cool(option, t).and_then(|cooled| kernel.sub(cooled, tax)))
                    .collect()
            };
            let left = taxed(Left, t)?;
            let right = taxed(Right, -t)?;
            assert_eq!(store.as_number(kernel.game(&left, &right)?).is_some(), t > temperature);
        }
        Ok(())
    });
}

#[test]
fn theorem_11_cooling_keeps_the_order() {
    for_pairs(|kernel, g, h| {
        for t in temperatures() {
            let cooled_g = kernel.cool(g, t)?;
            let cooled_h = kernel.cool(h, t)?;
            assert!(!kernel.le(h, g)? || kernel.le(cooled_h, cooled_g)?);
            let taxed = kernel.sub(cooled_h, kernel.number(t)?)?;
            assert!(kernel.le(g, h)? || !kernel.le(cooled_g, taxed)?);
        }
        Ok(())
    });
}

#[test]
fn theorem_12_and_corollary_16_cooling_is_additive_and_sums_are_no_hotter() {
    for_pairs(|kernel, g, h| {
        let sum = kernel.add(g, h)?;
        for t in temperatures() {
            let cooled_g = kernel.cool(g, t)?;
            let cooled_h = kernel.cool(h, t)?;
            assert_eq!(kernel.cool(sum, t)?, kernel.add(cooled_g, cooled_h)?);
        }
        let [a, b, both] = [g, h, sum].map(|game| kernel.thermograph(game).unwrap().temperature());
        assert!(both == a.max(b) || a == b && both < a);
        Ok(())
    });
}

#[test]
fn proposition_13_and_corollaries_14_and_17() {
    for_games(|store, kernel, game| {
        let temperature = kernel.thermograph(game)?.temperature();
        let zero = Temperature::Finite(Dyadic::ZERO);
        assert_eq!(
            (temperature < zero, temperature <= zero),
            (store.as_number(game).is_some(), is_numberish(store, game))
        );
        for (t, u) in iproduct!(temperatures(), [0, 1, 4].map(|eighths| dyadic(eighths, 3))) {
            let cooled = kernel.cool(game, t)?;
            assert_eq!(kernel.cool(cooled, u)?, kernel.cool(game, t.checked_add(u)?)?);
        }
        assert_eq!(kernel.cool(game, Dyadic::ZERO)?, game);
        assert_eq!(kernel.cool(game, dyadic(-1, 0)), Err(Limit::Cooling));
        Ok(())
    });
}

#[test]
fn corollary_18_many_copies_stay_near_their_mean() {
    for_pairs(|kernel, g, h| {
        let game = if kernel.le(g, h)? { g } else { h };
        let graph = kernel.thermograph(game)?;
        let t = match graph.temperature() {
            Temperature::Finite(t) => t.max(Dyadic::ZERO),
            Temperature::MinusInfinity => Dyadic::ZERO,
        };
        let bound = kernel.number(t.checked_add(dyadic(65, 6))?)?;
        let centred = kernel.sub(game, kernel.number(graph.mean())?)?;
        for copies in [1, 2, 3, -4] {
            let sum = kernel.times(copies, centred)?;
            assert!(kernel.le(sum, bound)?);
        }
        Ok(())
    });
}

fn of_form(literal: &Literal, tree: Tree) -> Thermograph {
    let (left, right) = literal.sides(tree);
    let [left, right] =
        [left, right].map(|side| side.iter().map(|&option| of_form(literal, option)).collect_vec());
    Thermograph::of_form(&left, &right).unwrap()
}

#[test]
fn theorem_20_any_form_has_the_thermograph_of_its_value_and_of_the_definition() {
    let store = Store::new();
    let mut literal = Literal::default();
    let mut random = random(6);
    let kernel = &mut Kernel::new(&store);
    let day1 =
        born_by(kernel, 1).into_iter().map(|game| literal.of_game(kernel, game)).collect_vec();
    let sides = day1.into_iter().powerset().collect_vec();
    let mut forms = iproduct!(sides.clone(), sides)
        .map(|(left, right)| literal.tree(left, right))
        .collect_vec();
    assert_eq!(forms.len(), 256);
    forms.extend((0..600).map(|_| literal.random(&mut random, 4)));
    // As the paper prints it, the theorem gives this form, which is 0, as -1.
    let named = ["{|^}", "1/2^3*5", "-3/4v4*", "*7"].map(|text| kernel.parse(text).unwrap());
    let up = kernel.parse("^").map(|up| literal.of_game(kernel, up)).unwrap();
    forms.push(literal.tree([], [up]));
    forms.extend(named.map(|game| literal.of_game(kernel, game)));
    for tree in forms {
        let graph = of_form(&literal, tree);
        let game = literal.to_game(kernel, tree);
        assert_eq!(graph, kernel.thermograph(game).unwrap());
        for (player, wall) in Player::BOTH.into_iter().zip(literal.walls(tree)) {
            for (t, value) in (-GRID..).zip(wall).step_by(4) {
                assert_eq!(
                    graph.wall(player).at(dyadic(t.into(), GRID.ilog2())),
                    dyadic(value.into(), GRID.ilog2())
                );
            }
        }
    }
}
