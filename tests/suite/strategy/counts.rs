//! Reading sums, and counting, finding and listing strategies.

use gamecensus::strategy::{Category, Error};
use gamecensus::{Kernel, Player, Store};
use itertools::Itertools;
use num_bigint::BigUint;

use super::{Dice, canonical_forms, slow};
use crate::support::reference;

fn arrows(category: &mut Category<'_>, source: &str, target: &str) -> Result<BigUint, Error> {
    let sums = [source, target].map(|text| category.parse(text).unwrap());
    category.count_arrows(&sums[0], &sums[1])
}

#[test]
fn sums_are_read_as_typed_and_names_as_canonical_forms() {
    let store = Store::new();
    let mut category = Category::new(&store);
    for (text, expected) in [
        ("{0,1|}", "{0,{0|}|}"),
        ("{1||0|-1}", "{{0|}|{0|{|0}}}"),
        ("^", "{0|{0|0}}"),
        ("1*", "{{0|}|{0|}}"),
        ("-1/2", "{{|0}|0}"),
        ("+-1", "{{0|}|{|0}}"),
        ("+-{0,1|}", "{{0,{0|}|}|{|0,{|0}}}"),
        ("{-{0,1|}|}", "{{|0,{|0}}|}"),
        ("* + 0 + *", "{0|0} 0 {0|0}"),
        ("1 - (1 - {*|})", "{0|} {|0} {{0|0}|}"),
        ("{0,1|}*", "{0,{0|}|} {0|0}"),
        ("{canonical(*+*)|}", "{0|}"),
    ] {
        let sum = category.parse(text).unwrap();
        let read = sum.iter().map(|&form| category.forms().expanded(form).unwrap()).join(" ");
        assert_eq!(read, expected, "{text}");
    }
    for text in ["{1+1|}", "{|-(*+*)}", "+-(1-1)", "{{0|}*|}"] {
        assert!(category.parse(text).unwrap_err().message().contains("a sum cannot be an option"));
    }
    for text in ["", "{0}", "1/3", "1 < 2", "{0||}", "game"] {
        assert!(category.parse(text).is_err(), "{text}");
    }
}

#[test]
fn the_forms_of_day_two_have_the_reference_counts() {
    let store = Store::new();
    let mut category = Category::new(&store);
    let rows = reference("strategies_day2");
    assert_eq!(rows.len(), 256);
    for row in rows {
        let form = category.parse(&row["form"]).unwrap();
        let counts = [
            category.count(&form, Player::Right),
            category.count(&form, Player::Left),
            category.count_arrows(&form, &form),
        ];
        let expected = ["S0", "S1", "endomorphisms"].map(|column| &*row[column]);
        assert_eq!(counts.map(|count| count.unwrap().to_string()), expected, "{}", row["form"]);
    }
}

#[test]
fn the_values_of_day_two_have_274_arrows_in_201_pairs() {
    let store = Store::new();
    let mut category = Category::new(&store);
    let forms = canonical_forms(&mut category, 2);
    let pairs = forms.iter().cartesian_product(&forms);
    let counts = pairs.map(|(&g, &h)| category.count_arrows(&[g], &[h]).unwrap()).collect_vec();
    assert_eq!(counts.iter().filter(|&count| *count > BigUint::ZERO).count(), 201);
    assert_eq!(counts.iter().sum::<BigUint>(), 274_u32.into());
    assert_eq!(counts.into_iter().max(), arrows(&mut category, "-1*", "1*").ok());
}

#[test]
fn moves_are_indexed_by_component() {
    let store = Store::new();
    let mut category = Category::new(&store);
    assert_eq!(arrows(&mut category, "*+*", "*+*"), Ok(81_u32.into()));
    assert_eq!(arrows(&mut category, "-1", "1/2"), Ok(2_u32.into()));
    for (text, count) in [("1+1", 2_u32), ("{1|}", 1), ("{0,1|}", 2)] {
        let sum = category.parse(text).unwrap();
        assert_eq!(category.count(&sum, Player::Left), Ok(count.into()));
    }
}

/// Counting consults the order, so the order is also checked against the rules of play alone.
#[test]
fn an_arrow_exists_exactly_when_the_source_is_at_most_the_target() {
    let store = Store::new();
    let (mut category, mut kernel) = (Category::new(&store), Kernel::new(&store));
    let forms = canonical_forms(&mut category, 3);
    assert_eq!(forms.len(), 1474);
    let value = |&form| (form, category.forms().game(&mut kernel, form).unwrap());
    let (games, mut dice) = (forms.iter().map(value).collect_vec(), Dice::new(1));
    for (&(g, low), &(h, high)) in games.iter().cartesian_product(&games) {
        let (count, is_ordered) =
            (category.count_arrows(&[g], &[h]).unwrap(), kernel.le(low, high));
        assert_eq!(Ok(count > BigUint::ZERO), is_ordered);
        if dice.below(2_000) == 0 {
            let difference = [h, category.forms().inverse(g).unwrap()];
            assert_eq!(count, slow::count(category.forms(), &difference, Player::Right));
            let strategy = category.solve(&difference, Player::Right).unwrap();
            assert_eq!(Ok(strategy.winner() == Player::Left), is_ordered);
            assert_eq!(category.check(&strategy), Ok(true));
        }
    }
}

#[test]
fn counts_and_solutions_agree_with_the_definitions() {
    let store = Store::new();
    let (mut category, mut dice) = (Category::new(&store), Dice::new(2));
    let mut long = 0;
    for _ in 0..400 {
        let sum = dice.sum(&mut category, 5, 8);
        for starter in Player::BOTH {
            let count = category.count(&sum, starter).unwrap();
            assert_eq!(count, slow::count(category.forms(), &sum, starter));
            long += usize::from(count.bits() > 64);
            let strategy = category.solve(&sum, starter).unwrap();
            assert_eq!((strategy.components(), strategy.starter()), (&sum[..], starter));
            assert_eq!(strategy.winner() == Player::Left, count > BigUint::ZERO);
            let tree = slow::unfold(&category, &strategy);
            assert!(slow::wins(category.forms(), &tree, &sum, strategy.winner(), starter));
            assert_eq!(category.check(&strategy), Ok(true));
        }
    }
    assert!(long > 0, "no count outgrew a word");
}

#[test]
fn long_counts_are_exact() {
    let store = Store::new();
    let mut category = Category::new(&store);
    // Right picks one of n stars, and Left one of the others.
    let mut expected = BigUint::from(1_u32);
    for stars in [2_u32, 4, 6, 8, 10] {
        expected = (expected * (stars - 1)).pow(stars);
        let sum = category.parse(&(0..stars).map(|_| "*").join("+")).unwrap();
        assert_eq!(category.count(&sum, Player::Right).as_ref(), Ok(&expected));
    }
    let [g, h] = ["*4", "1*5"].map(|text| category.parse(text).unwrap());
    let difference = [h[0], category.forms().inverse(g[0]).unwrap()];
    let expected = slow::count(category.forms(), &difference, Player::Right);
    assert!(expected.bits() > 64);
    assert_eq!(category.count_arrows(&g, &h), Ok(expected));
}

#[test]
fn listing_yields_each_strategy_once() {
    let store = Store::new();
    let (mut category, mut dice) = (Category::new(&store), Dice::new(3));
    let mut listed = 0;
    for _ in 0..1_000 {
        let (sum, starter) = (dice.sum(&mut category, 3, 5), Player::BOTH[dice.below(2)]);
        let count = category.count(&sum, starter).unwrap();
        if count > 200_u32.into() {
            continue;
        }
        let strategies: Vec<_> = category.list(&sum, starter).try_collect().unwrap();
        assert!(strategies.iter().all_unique());
        assert_eq!(count, strategies.len().into());
        let expected = slow::list(category.forms(), &sum, starter);
        assert_eq!(strategies.len(), expected.len());
        assert!(strategies.iter().all(|it| expected.contains(&slow::unfold(&category, it))));
        listed += strategies.len();
    }
    assert!(listed > 1_000, "{listed}");
}

#[test]
fn a_count_that_is_too_long_is_refused_but_its_strategies_can_be_listed() {
    let store = Store::new();
    let mut category = Category::new(&store);
    let sum = category.parse("*4 + *5 + *6 + *7 + 1 + 1").unwrap();
    let refusal = category.count(&sum, Player::Right).unwrap_err().to_string();
    assert!(refusal.contains("it has about") && refusal.contains("limit is 300,000"), "{refusal}");
    let some: Vec<_> = category.list(&sum, Player::Right).take(5).try_collect().unwrap();
    assert_eq!(some.iter().unique().count(), 5);
    assert!(some.iter().all(|strategy| category.check(strategy) == Ok(true)));
    assert_eq!(arrows(&mut category, "*4 + *5 + *6 + *7 + 1 + 1", "0"), Ok(BigUint::ZERO));
}

#[test]
fn deep_games_need_no_deep_stack() {
    let store = Store::new();
    let mut category = Category::new(&store);
    let text = format!("{}0{}", "{|{".repeat(1_000), "|}}".repeat(1_000));
    let (deep, zero) = (category.parse(&text).unwrap(), category.parse("0").unwrap());
    assert_eq!(category.count_arrows(&zero, &deep), Ok(1_u32.into()));
    let arrow = category.arrow(&zero, &deep).unwrap().unwrap();
    let identity = category.identity(&deep).unwrap();
    assert_eq!(category.check(identity.strategy()), Ok(true));
    assert_eq!(category.compose(&arrow, &identity).as_ref(), Ok(&arrow));
    let dual = category.dual(&arrow).unwrap();
    assert_eq!(category.dual(&dual), Ok(arrow));
}
