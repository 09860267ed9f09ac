//! The laws of Joyal's category: on all arrows of the first days, and on seeded ones beyond.

use gamecensus::multiplayer::Form;
use gamecensus::strategy::{Arrow, Category, Error};
use gamecensus::{Player, Store};
use itertools::Itertools;

use super::{Dice, canonical_forms, slow};

fn hom(category: &mut Category<'_>, source: &[Form], target: &[Form]) -> Vec<Arrow> {
    category.list_arrows(source, target).try_collect().unwrap()
}

/// Every arrow between the canonical forms born by a day.
fn all_arrows(category: &mut Category<'_>, day: u32) -> Vec<Arrow> {
    let forms = canonical_forms(category, day);
    let pairs = forms.iter().cartesian_product(&forms);
    pairs.flat_map(|(&g, &h)| hom(category, &[g], &[h])).collect()
}

fn some_arrow(
    category: &mut Category<'_>,
    dice: &mut Dice,
    source: &[Form],
    target: &[Form],
) -> Option<Arrow> {
    category.list_arrows(source, target).take(1 + dice.below(12)).last().map(Result::unwrap)
}

/// Arrows that follow one another, between sums of up to two components.
fn path<const N: usize>(category: &mut Category<'_>, dice: &mut Dice, days: usize) -> [Arrow; N] {
    loop {
        let (mut source, mut arrows) = (dice.sum(category, 2, days), Vec::new());
        for _ in 0..4 * N {
            let target = dice.sum(category, 2, days);
            if let Some(arrow) = some_arrow(category, dice, &source, &target) {
                arrows.push(arrow);
                source = target;
            }
        }
        if let Some(path) = arrows.into_iter().next_array() {
            return path;
        }
    }
}

fn negative(category: &mut Category<'_>, sum: &[Form]) -> Vec<Form> {
    sum.iter().map(|&form| category.forms().inverse(form).unwrap()).collect()
}

/// Composes, and checks against Joyal's own words: regroup `g + f` as a strategy in
/// `(C - A) - (B - B)`, and take its residual by the identity of `B`.
fn compose(category: &mut Category<'_>, f: &Arrow, g: &Arrow) -> Arrow {
    let (a, b, c) = (f.source().len(), f.target().len(), g.target().len());
    let both = category.add(g.strategy(), f.strategy()).unwrap();
    let order = (0..c).chain(c + 2 * b..c + 2 * b + a).chain(c..c + 2 * b).collect_vec();
    let regrouped = category.permute(&both, &order).unwrap();
    let identity = category.identity(f.target()).unwrap();
    let composite = category.compose(f, g).unwrap();
    assert_eq!(
        category.residual(identity.strategy(), &regrouped).as_ref(),
        Ok(composite.strategy())
    );
    assert_eq!((composite.source(), composite.target()), (f.source(), g.target()));
    assert_eq!(category.check(composite.strategy()), Ok(true));
    composite
}

fn assert_identities(category: &mut Category<'_>, f: &Arrow) {
    let [before, after] = [f.source(), f.target()].map(|sum| category.identity(sum).unwrap());
    assert_eq!(category.check(before.strategy()), Ok(true));
    assert_eq!(&compose(category, &before, f), f);
    assert_eq!(&compose(category, f, &after), f);
}

fn assert_associative(category: &mut Category<'_>, [f, g, h]: [&Arrow; 3]) {
    let (fg, gh) = (category.compose(f, g).unwrap(), category.compose(g, h).unwrap());
    assert_eq!(category.compose(&fg, h).unwrap(), category.compose(f, &gh).unwrap());
}

fn assert_interchange(category: &mut Category<'_>, [f, g]: [&Arrow; 2], [h, k]: [&Arrow; 2]) {
    let (fh, gk) = (category.add_arrows(f, h).unwrap(), category.add_arrows(g, k).unwrap());
    let (fg, hk) = (category.compose(f, g).unwrap(), category.compose(h, k).unwrap());
    let sum = category.add_arrows(&fg, &hk).unwrap();
    assert_eq!(sum.source(), [f.source(), h.source()].concat());
    assert_eq!(category.check(sum.strategy()), Ok(true));
    assert_eq!(category.compose(&fh, &gk), Ok(sum));
}

#[test]
fn the_arrows_of_day_two_make_a_category() {
    let store = Store::new();
    let category = &mut Category::new(&store);
    let arrows = all_arrows(category, 2);
    assert_eq!(arrows.len(), 274);
    let after = |f: &Arrow| arrows.iter().filter(|g| g.source() == f.target()).collect_vec();
    for f in &arrows {
        assert_identities(category, f);
        for g in after(f) {
            assert!(arrows.contains(&compose(category, f, g)));
            after(g).into_iter().for_each(|h| assert_associative(category, [f, g, h]));
        }
    }
}

#[test]
fn seeded_arrows_between_sums_obey_the_same_laws() {
    let store = Store::new();
    let (category, dice) = (&mut Category::new(&store), &mut Dice::new(4));
    for _ in 0..150 {
        let [f, g, h] = path(category, dice, 3);
        assert_identities(category, &f);
        assert_associative(category, [&f, &g, &h]);
        let (fg, duals) =
            (compose(category, &f, &g), [&g, &f].map(|it| category.dual(it).unwrap()));
        assert_eq!(duals[1].source(), negative(category, f.target()));
        assert_eq!(category.dual(&fg), Ok(compose(category, &duals[0], &duals[1])));
        assert_eq!(category.dual(&duals[1]), Ok(f));
    }
}

#[test]
fn sums_and_residuals_agree_with_the_definitions() {
    let store = Store::new();
    let (category, dice) = (&mut Category::new(&store), &mut Dice::new(5));
    let mut tried = 0;
    while tried < 200 {
        let [f] = path(category, dice, 3);
        let Some(u) = some_arrow(category, dice, &[], f.source()) else { continue };
        let (u, t) = (u.strategy(), f.strategy());
        let trees = [u, t].map(|strategy| slow::unfold(category, strategy));
        let (sum, residual) = (category.add(u, t).unwrap(), category.residual(u, t).unwrap());
        assert_eq!(slow::unfold(category, &sum), slow::add(&trees[0], &trees[1], f.source().len()));
        let expected = slow::residual(category.forms(), &trees[0], &trees[1], f.target().len());
        assert_eq!(slow::unfold(category, &residual), expected);
        assert!(slow::wins(category.forms(), &expected, f.target(), Player::Left, Player::Right));
        tried += 1;
    }
}

#[test]
fn a_first_player_strategy_adds_to_a_second_player_one() {
    let store = Store::new();
    let category = &mut Category::new(&store);
    let [first, second] =
        [("*2", Player::Right), ("-1/2 + v", Player::Left)].map(|(text, starter)| {
            let sum = category.parse(text).unwrap();
            category.solve(&sum, starter).unwrap()
        });
    for (a, b) in [(&first, &second), (&second, &first)] {
        let sum = category.add(a, b).unwrap();
        assert_eq!((sum.winner(), sum.starter()), (Player::Right, Player::Right));
        assert_eq!(category.check(&sum), Ok(true));
    }
    assert!(matches!(category.add(&first, &first), Err(Error::Mismatch(_))));
    assert!(matches!(category.residual(&second, &second), Err(Error::Mismatch(_))));
}

#[test]
fn the_sum_is_a_bifunctor() {
    let store = Store::new();
    let (category, dice) = (&mut Category::new(&store), &mut Dice::new(6));
    let arrows = all_arrows(category, 1);
    let pairs = arrows.iter().cartesian_product(&arrows).filter(|(f, g)| f.target() == g.source());
    for (first, second) in pairs.clone().cartesian_product(pairs) {
        assert_interchange(category, first.into(), second.into());
    }
    for _ in 0..100 {
        let ([f, g], [h, k]) = (path(category, dice, 3), path(category, dice, 2));
        assert_interchange(category, [&f, &g], [&h, &k]);
        let ones = [f.source(), h.source()].map(|sum| category.identity(sum).unwrap());
        let whole = category.identity(&[f.source(), h.source()].concat()).unwrap();
        assert_eq!(category.add_arrows(&ones[0], &ones[1]), Ok(whole));
    }
}

#[test]
fn the_adjunction_is_a_bijection() {
    let store = Store::new();
    let category = &mut Category::new(&store);
    let (small, large) = (canonical_forms(category, 1), canonical_forms(category, 2));
    for (&g, &a, &b) in itertools::iproduct!(&small, &small, &large) {
        let target = [negative(category, &[g])[0], b];
        let (before, after) = (hom(category, &[g, a], &[b]), hom(category, &[a], &target));
        assert_eq!(before.len(), after.len());
        for f in before {
            let curried = category.curry(&f, 1).unwrap();
            assert!(after.contains(&curried));
            assert_eq!(category.uncurry(&curried, 1), Ok(f));
        }
    }
}

#[test]
fn the_adjunction_is_natural() {
    let store = Store::new();
    let (category, dice) = (&mut Category::new(&store), &mut Dice::new(7));
    let mut tried = 0;
    while tried < 100 {
        // k: G' -> G, before: A' -> A, f: G + A -> B, and after: B -> B'.
        let ([k], [before], [after]) =
            (path(category, dice, 2), path(category, dice, 2), path(category, dice, 2));
        let source = [k.target(), before.target()].concat();
        let Some(f) = some_arrow(category, dice, &source, after.source()) else { continue };
        let inner = category.add_arrows(&k, &before).unwrap();
        let whole = category.compose(&inner, &f).and_then(|it| category.compose(&it, &after));
        let curried = category.curry(&f, k.target().len()).unwrap();
        let outer = category.dual(&k).and_then(|dual| category.add_arrows(&dual, &after)).unwrap();
        let expected =
            category.compose(&before, &curried).and_then(|it| category.compose(&it, &outer));
        assert_eq!(category.curry(&whole.unwrap(), k.source().len()).unwrap(), expected.unwrap());
        assert_eq!(category.uncurry(&curried, k.target().len()), Ok(f));
        tried += 1;
    }
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let store = Store::new();
    let category = &mut Category::new(&store);
    let [two, same] = ["2", "{0,1|}"].map(|text| {
        let sum = category.parse(text).unwrap();
        category.identity(&sum).unwrap()
    });
    assert!(matches!(category.compose(&two, &same), Err(Error::Mismatch(_))));
    assert!(matches!(category.curry(&two, 2), Err(Error::Mismatch(_))));
    assert!(matches!(category.uncurry(&two, 2), Err(Error::Mismatch(_))));
    assert!(matches!(category.permute(two.strategy(), &[0, 0]), Err(Error::Mismatch(_))));
    assert!(matches!(category.residual(same.strategy(), two.strategy()), Err(Error::Mismatch(_))));
}
