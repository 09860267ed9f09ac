//! Each public function of the first release, with its signature. If this file compiles, so does a
//! program that calls them. Lines are only ever added here.

#![allow(clippy::type_complexity)]

use std::ops::Range;
use std::sync::Arc;

use gamecensus::multiplayer::{self, Form, Forms, Losers, PlayerSet, Vector, Verdict};
use gamecensus::strategy::{self, Arrow, Category, Move, Strategy};
use gamecensus::{
    Dyadic, Game, Kernel, Limit, Notation, Outcome, Player, Rational, Relation, Store, SyntaxError,
    Temperature, Thermograph, Wall,
};
use num_bigint::BigUint;

#[expect(dead_code, reason = "it is the compiler that checks this")]
fn signatures<'s>(_: &'s Store) {
    let _: fn() -> std::process::ExitCode = gamecensus::cli::main;
    let _: (usize, Game) = (multiplayer::MAX_PLAYERS, Game::ZERO);

    let _: fn(&mut Kernel<'s>, &str) -> Result<Game, SyntaxError> = Kernel::parse;
    let _: fn(&mut Kernel<'s>, &[Game], &[Game]) -> Result<Game, Limit> = Kernel::game;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Game, Limit> = Kernel::reduced;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Option<Game>, Limit> = Kernel::atomic_weight;
    let _: fn(&'s Store) -> Kernel<'s> = Kernel::new;
    let _: fn(&Kernel<'s>, Dyadic) -> Result<Game, Limit> = Kernel::number;
    let _: fn(&Kernel<'s>, Dyadic, i64, u64) -> Result<Game, Limit> = Kernel::number_up_star;
    let _: fn(&Kernel<'s>, Game, Player) -> Result<Vec<Game>, Limit> = Kernel::options;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Vec<Game>, Limit> = Kernel::followers;
    let _: fn(&mut Kernel<'s>, Game, &[Player]) -> Result<Vec<Game>, Limit> = Kernel::incentives;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Game, Limit> = Kernel::norton;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Game, Limit> = Kernel::ordinal_sum;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<bool, Limit> = Kernel::le;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Relation, Limit> = Kernel::compare;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Game, Limit> = Kernel::neg;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Game, Limit> = Kernel::add;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Game, Limit> = Kernel::sub;
    let _: fn(&mut Kernel<'s>, i64, Game) -> Result<Game, Limit> = Kernel::times;
    let _: fn(&mut Kernel<'s>, Game, Notation) -> Result<String, Limit> = Kernel::name;
    let _: fn(&mut Kernel<'s>, Game, Dyadic) -> Result<Game, Limit> = Kernel::cool;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Game, Limit> = Kernel::freeze;
    let _: fn(&mut Kernel<'s>, Game, Game) -> Result<Game, Limit> = Kernel::heat;
    let _: fn(&mut Kernel<'s>, Game, Game, Game) -> Result<Game, Limit> = Kernel::overheat;
    let _: fn(&mut Kernel<'s>, Game) -> Result<Thermograph, Limit> = Kernel::thermograph;
    let _: fn(&mut Kernel<'s>, Game, Player, Dyadic) -> Result<Option<Dyadic>, Limit> =
        Kernel::scaffold;

    let _: fn(&Store, Game) -> Outcome = Store::outcome;
    let _: fn() -> Store = Store::new;
    let _: fn(&Store, Game) -> u64 = Store::birthday;
    let _: fn(&Store, Game, Player) -> Dyadic = Store::stop;
    let _: fn(&Store, Game) -> Option<Dyadic> = Store::as_number;
    let _: fn(&Store, Game) -> bool = Store::is_dicotic;

    let _: fn(Player) -> Player = Player::opponent;

    let _: fn(&Thermograph, Player) -> &Wall = Thermograph::wall;
    let _: fn(&Thermograph) -> Temperature = Thermograph::temperature;
    let _: fn(&Thermograph) -> Dyadic = Thermograph::mean;
    let _: fn(&Thermograph, Player) -> Dyadic = Thermograph::stop;
    let _: fn(&[Thermograph], &[Thermograph]) -> Result<Thermograph, Limit> = Thermograph::of_form;

    let _: fn(&Wall) -> &[(Dyadic, Dyadic)] = Wall::corners;
    let _: fn(&Wall, Dyadic) -> Dyadic = Wall::at;

    let _: fn(&mut Forms<'s>, &str) -> Result<Form, SyntaxError> = Forms::parse;
    let _: fn(&mut Forms<'s>, Form, Form) -> Result<Form, Limit> = Forms::add;
    let _: fn(&mut Forms<'s>, Form, &[usize]) -> Result<Form, multiplayer::Error> = Forms::permute;
    let _: fn(&mut Forms<'s>, Form) -> Result<Form, Limit> = Forms::inverse;
    let _: fn(&mut Forms<'s>, usize, Dyadic) -> Result<Form, multiplayer::Error> = Forms::lead;
    let _: fn(&mut Forms<'s>, &Vector) -> Result<Form, multiplayer::Error> = Forms::with_value;
    let _: fn(&'s Store, usize) -> Result<Forms<'s>, multiplayer::Error> = Forms::new;
    let _: fn(&Forms<'s>) -> usize = Forms::players;
    let _: fn(&Forms<'s>) -> Form = Forms::zero;
    let _: fn(&mut Forms<'s>, &[Vec<Form>]) -> Result<Form, multiplayer::Error> = Forms::form;
    let _ = Forms::options;
    let _: fn(&Forms<'s>, Form) -> u32 = Forms::birthday;
    let _: fn(&Forms<'s>, Form) -> Result<Vec<Form>, Limit> = Forms::followers;
    let _: fn(&mut Forms<'s>, Game) -> Result<Form, Limit> = Forms::canonical_form;
    let _: fn(&mut Forms<'s>, &mut Kernel<'_>, Form) -> Result<Game, Limit> = Forms::game;
    let _: fn(&mut Forms<'s>, Form) -> Result<Arc<Verdict>, Limit> = Forms::verdict;
    let _: fn(&Forms<'s>, Form) -> Result<String, Limit> = Forms::expanded;

    let _: fn(PlayerSet, usize) -> bool = PlayerSet::contains;
    let _ = PlayerSet::players;

    let _: fn(&Losers, &[usize]) -> Option<PlayerSet> = Losers::under;
    let _ = Losers::iter;

    let _: fn(&[Rational]) -> Result<Vector, multiplayer::Error> = Vector::new;
    let _: fn(&Vector) -> Vec<Rational> = Vector::coordinates;
    let _: fn(&Vector) -> PlayerSet = Vector::least;
    let _: fn(&Vector, usize, &Vector) -> Result<PlayerSet, Limit> = Vector::anti;

    let _: fn(&Verdict) -> Option<PlayerSet> = Verdict::loser_set;
    let _: fn(&Verdict) -> &Losers = Verdict::losers;
    let _: fn(&Verdict) -> Option<&Vector> = Verdict::value;
    let _: fn(&Verdict) -> Option<&Vector> = Verdict::quasi_value;

    let _: fn(&Arrow) -> &[Form] = Arrow::source;
    let _: fn(&Arrow) -> &[Form] = Arrow::target;
    let _: fn(&Arrow) -> &Strategy = Arrow::strategy;

    let _: fn(&mut Category<'s>, &str) -> Result<Vec<Form>, SyntaxError> = Category::parse;
    let _: fn(&mut Category<'s>, &[Form], &[Form]) -> Result<Option<Arrow>, strategy::Error> =
        Category::arrow;
    let _ = Category::list_arrows;
    let _: fn(&mut Category<'s>, &[Form]) -> Result<Arrow, strategy::Error> = Category::identity;
    let _: fn(&mut Category<'s>, &Arrow, &Arrow) -> Result<Arrow, strategy::Error> =
        Category::compose;
    let _: fn(&mut Category<'s>, &Arrow, &Arrow) -> Result<Arrow, strategy::Error> =
        Category::add_arrows;
    let _: fn(&mut Category<'s>, &Arrow) -> Result<Arrow, strategy::Error> = Category::dual;
    let _: fn(&mut Category<'s>, &Arrow, usize) -> Result<Arrow, strategy::Error> = Category::curry;
    let _: fn(&mut Category<'s>, &Arrow, usize) -> Result<Arrow, strategy::Error> =
        Category::uncurry;
    let _: fn(&'s Store) -> Category<'s> = Category::new;
    let _: for<'a> fn(&'a mut Category<'s>) -> &'a mut Forms<'s> = Category::forms;
    let _: fn(&mut Category<'s>, &[Form], Player) -> Result<BigUint, strategy::Error> =
        Category::count;
    let _: fn(&mut Category<'s>, &[Form], &[Form]) -> Result<BigUint, strategy::Error> =
        Category::count_arrows;
    let _: fn(&Category<'s>, &Strategy) -> Vec<(Move, Strategy)> = Category::branches;
    let _: fn(&Category<'s>, &Strategy) -> Result<bool, strategy::Error> = Category::check;
    let _: fn(&mut Category<'s>, &Strategy, &[usize]) -> Result<Strategy, strategy::Error> =
        Category::permute;
    let _: fn(&mut Category<'s>, &Strategy, &Strategy) -> Result<Strategy, strategy::Error> =
        Category::add;
    let _: fn(&mut Category<'s>, &Strategy, &Strategy) -> Result<Strategy, strategy::Error> =
        Category::residual;
    let _: fn(&mut Category<'s>, &[Form], Player) -> Result<Strategy, strategy::Error> =
        Category::solve;
    let _ = Category::list;

    let _: fn(&Strategy) -> &[Form] = Strategy::components;
    let _: fn(&Strategy) -> Player = Strategy::winner;
    let _: fn(&Strategy) -> Player = Strategy::starter;

    let _: fn(i128, u32) -> Result<Dyadic, Limit> = Dyadic::new;
    let _: fn(Dyadic) -> i128 = Dyadic::numerator;
    let _: fn(Dyadic) -> u32 = Dyadic::exponent;
    let _: fn(Dyadic) -> bool = Dyadic::is_integer;
    let _: fn(Dyadic, Dyadic) -> Result<Dyadic, Limit> = Dyadic::checked_add;
    let _: fn(Dyadic, Dyadic) -> Result<Dyadic, Limit> = Dyadic::checked_sub;
    let _: fn(Dyadic) -> f64 = Dyadic::to_f64;

    let _: fn(i64, i64) -> Option<Rational> = Rational::new;

    let _: fn(&SyntaxError) -> &str = SyntaxError::message;
    let _: fn(&SyntaxError) -> Range<usize> = SyntaxError::span;
}
