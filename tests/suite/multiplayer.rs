//! Games for n players: the reference, the literal definitions, and the results of the paper.

use std::collections::HashMap;

use gamecensus::multiplayer::{Error, Form, Forms, PlayerSet, Vector};
use gamecensus::{Rational, Store};
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::literal_forms::{Definitions, Judged, UNIT};
use crate::support::{Desk, Random, dyadic, pick, random, reference};

fn bits(set: PlayerSet) -> u8 {
    set.players().map(|player| 1 << player).sum()
}

fn judge(
    forms: &Forms<'_>,
    definitions: &Definitions,
    known: &mut HashMap<Form, Judged>,
    form: Form,
) -> Judged {
    if !known.contains_key(&form) {
        let sides = (0..forms.players())
            .map(|player| {
                forms
                    .options(form, player)
                    .map(|option| judge(forms, definitions, known, option))
                    .collect_vec()
            })
            .collect_vec();
        let sides = sides.iter().map(|side| side.iter().collect_vec()).collect_vec();
        known.insert(form, definitions.judge(&sides.iter().map(Vec::as_slice).collect_vec()));
    }
    known[&form].clone()
}

/// Forms grown at random, and those of them that are number games. Options lean to number games.
fn grow(forms: &mut Forms<'_>, random: &mut Random, count: usize) -> (Vec<Form>, Vec<Form>) {
    let mut all = vec![forms.zero()];
    let mut numbers = vec![forms.zero()];
    while all.len() < count {
        let pool = if random.random_ratio(3, 4) { &numbers } else { &all };
        let young = pool.iter().copied().filter(|&form| forms.birthday(form) < 3).collect_vec();
        let sides = (0..forms.players()).map(|_| {
            (0..[0, 0, 0, 1, 1, 2][random.random_range(0..6)])
                .map(|_| *young.choose(random).unwrap())
                .collect_vec()
        });
        let form = forms.form(&sides.collect_vec()).unwrap();
        all.push(form);
        if forms.verdict(form).unwrap().value().is_some() && !numbers.contains(&form) {
            numbers.push(form);
        }
    }
    (all, numbers)
}

fn for_players(check: impl Fn(&mut Forms<'_>, &[Form], &[Form])) {
    for players in 2..=6 {
        let store = Store::new();
        let mut forms = Forms::new(&store, players).unwrap();
        let (all, numbers) =
            grow(&mut forms, &mut random(players as u64), if players < 6 { 1500 } else { 300 });
        assert!(numbers.len() > 3);
        check(&mut forms, &all, &numbers);
    }
}

fn coordinates(forms: &mut Forms<'_>, form: Form) -> Vec<Rational> {
    forms.verdict(form).unwrap().value().expect("a number game").coordinates()
}

#[test]
fn verdicts_agree_with_the_definitions_and_lemmas_1_and_4_and_propositions_2_and_7_hold() {
    for_players(|forms, all, _| {
        let definitions = Definitions::new(forms.players());
        let mut known = HashMap::new();
        for &form in all {
            let literal = judge(forms, &definitions, &mut known, form);
            let verdict = forms.verdict(form).unwrap();
            assert_eq!(verdict.loser_set().map(bits), literal.loser_set);
            assert_eq!(verdict.losers().iter().map(bits).collect_vec(), literal.losers);
            let leads = |value: &Vector| {
                value.coordinates().iter().map(|x| x - &value.coordinates()[0]).collect_vec()
            };
            let scaled = |leads: &Vec<i64>| {
                leads.iter().map(|&lead| Rational::new(lead, UNIT).unwrap()).collect_vec()
            };
            assert_eq!(verdict.quasi_value().map(leads), literal.quasi_value.as_ref().map(scaled));
            assert_eq!(verdict.value(), verdict.quasi_value().filter(|_| literal.number_game));
            assert!(verdict.value().is_none_or(|value| Some(value.least()) == verdict.loser_set()));
            for order in
                (0..forms.players()).permutations(forms.players()).step_by(forms.players() - 1)
            {
                let losers = verdict.losers().under(&order).unwrap();
                let earliest = verdict
                    .loser_set()
                    .and_then(|set| order.iter().find(|&&player| set.contains(player)));
                assert!(
                    bits(losers) != 0 && earliest.is_none_or(|&player| losers.contains(player))
                );
            }
        }
    });
}

#[test]
fn lemma_5_and_corollaries_6_and_9_values_add_and_shifts_cancel() {
    for_players(|forms, _, numbers| {
        for (&g, &h) in iproduct!(numbers.iter().take(12), numbers.iter().rev().take(6)) {
            let sum = forms.add(g, h).unwrap();
            let expected = coordinates(forms, g)
                .iter()
                .zip(&coordinates(forms, h))
                .map(|(a, b)| a + b)
                .collect_vec();
            assert_eq!(coordinates(forms, sum), expected);
        }
        let players = forms.players();
        for &form in numbers.iter().take(if players < 5 { 12 } else { 3 }) {
            let zero = forms.inverse(form).and_then(|inverse| forms.add(form, inverse)).unwrap();
            assert_eq!(coordinates(forms, zero), vec![Rational::from(0_i64); players]);
            assert_eq!(
                forms.verdict(zero).unwrap().loser_set().unwrap().players().count(),
                players
            );
            let shifted = forms
                .permute(form, &(0..players).map(|player| (player + 1) % players).collect_vec())
                .unwrap();
            let mut expected = coordinates(forms, form);
            expected.rotate_right(1);
            assert_eq!(coordinates(forms, shifted), expected);
        }
    });
}

#[test]
fn lemma_11_and_theorem_10_every_reachable_value_has_a_game() {
    let store = Store::new();
    for players in 2..=4 {
        let mut forms = Forms::new(&store, players).unwrap();
        for (player, quarters) in iproduct!(0..players, [-4, -2, 0, 1, 2, 3, 6, 8]) {
            let form = forms.lead(player, dyadic(quarters, 2)).unwrap();
            let value = coordinates(&mut forms, form);
            assert!((0..players).all(|other| other == player
                || &value[player] - &value[other] == dyadic(quarters, 2).into()));
        }
    }
    let mut forms = Forms::new(&store, 3).unwrap();
    let vector =
        |sixths: [i64; 3]| Vector::new(&sixths.map(|sixths| Rational::new(sixths, 6).unwrap()));
    for (a, b) in iproduct!(-6..=6, -6..=6) {
        match vector([a, b, -a - b]) {
            Ok(value) => {
                let form = forms.with_value(&value).unwrap();
                assert_eq!(coordinates(&mut forms, form), value.coordinates());
            }
            Err(error) => assert!(matches!(error, Error::Unreachable(_)) && (a - b) % 3 != 0),
        }
    }
    assert!(matches!(vector([1, 1, 1]), Err(Error::Sum(_))));
}

#[test]
fn the_reference_games_and_the_examples_are_answered() {
    let desk = Desk::new();
    let columns = "form,birthday,loser_set,losers,value,quasi_value";
    for (players, rows) in
        reference("multiplayer_games").into_iter().into_group_map_by(|row| row["players"].clone())
    {
        desk.write("games", pick(&rows, "form").join("\n"));
        assert_eq!(
            desk.lines(&format!("eval --players {players} --file games --select {columns}")),
            pick(&rows, columns)
        );
    }
    for (form, answer) in [
        ("{0||}", "2/3,-1/3,-1/3 23 2/3,-1/3,-1/3"),
        ("{0,{|0|}||}", "2/3,-1/3,-1/3 23 2/3,-1/3,-1/3"),
        ("{lead(1,-1)|lead(2,-1)|0}", "-1/6,-1/6,1/3 12 -1/6,-1/6,1/3"),
        // Proposition 12.
        ("{lead(3,1)|lead(1,1)+lead(3,2)|0}", "- - 0,-1/2,1/2"),
        ("with_value(0, -1/2, 1/2)", "0,-1/2,1/2 2 0,-1/2,1/2"),
        ("{0|0|} + permute({0|0|}, 231) + permute({0|0|}, 312)", "- - -"),
    ] {
        assert_eq!(
            desk.lines(&format!("eval --players 3 '{form}' --select value,loser_set,quasi_value")),
            [answer]
        );
    }
    assert_eq!(desk.lines("eval --players 3 '{0,{|0|}||}' --select 'losers[123],value[1],2 in loser_set,anti_options(game,1,3)'"), ["23 2/3 true [0,{|0|}]"]);
    assert_eq!(
        desk.lines("eval --players 2 '{*|}' '1 - 1' --select game,outcome,loser_set,number_game"),
        ["{{0|0}|} P - false", "{{|0}|{0|}} P 12 true"]
    );
    let trees = "'birthday(1-1)' 'count(options(*+*, 1))' 'form({*|*}) = *+*' 'form(0) in (1-1, *)' '*+* in options({0|1})' ";
    assert_eq!(
        desk.lines(&format!("eval --players 2 {trees}")),
        ["2", "1", "true", "false", "true"]
    );
    desk.fails("eval --players 3 'times(1000000000000000000, {||})'", 2, &["limit"]);
    let quasi = desk.ok("show --players 3 '{{{|0|}|{0||}|{{|0|}|{0||}|}}||}'").out;
    assert!(
        quasi.contains("for players") && quasi.contains("anti") && quasi.contains("in order 123"),
        "{quasi}"
    );
    desk.fails("eval --players 3 '{0|0}'", 2, &["2 bars", "^"]);
    desk.fails("eval --players 3 'with_value(1/3,-1/3,0)'", 2, &["no finite game"]);
    desk.fails("eval --players 3 '{0||}' --select temperature", 2, &["only to two-player games"]);
}

#[test]
fn all_three_player_forms_of_day_2() {
    let desk = Desk::with("players3-day2");
    let database = "data/players3-day2";
    assert_eq!(
        desk.lines(&format!("query {database} --select 'distinct(losers),distinct(value)'")),
        ["16777216 1000 10"]
    );
    assert_eq!(desk.count(database, "number_game"), 43);
    assert_eq!(desk.count(database, "loser_set = {2,3}"), 208);
    assert_eq!(desk.count(database, "1 in loser_set"), 16384 + 2 * 208 + 1);
    assert_eq!(desk.count(database, "loser_set = none"), 16_727_439);
    assert_eq!(
        desk.count(database, "value = (0,0,0)"),
        desk.count(database, "value[1] = 0 and value[2] = 0")
    );
    for (file, key) in
        [("multiplayer_loser_sets", "loser_set"), ("multiplayer_number_values", "value")]
    {
        let rows = reference(file)
            .into_iter()
            .filter(|row| row["players"] == "3" && row["born_by_day"] == "2" && row[key] != "-")
            .collect_vec();
        let found = desk.lines(&format!("query {database} --by {key} --where '{key} != none'"));
        assert_eq!(
            crate::support::sorted(found),
            crate::support::sorted(pick(&rows, &format!("{key},forms")))
        );
    }
    desk.fails(&format!("query {database} --by outcome"), 2, &["only to two-player games"]);
}
