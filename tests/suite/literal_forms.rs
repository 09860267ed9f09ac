//! The slow twin of the n-player library: the paper's definitions, with each form's result kept.

use itertools::Itertools;

/// Leads are whole multiples of one over this.
pub const UNIT: i64 = 1 << 16;

/// What the definitions say of one form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Judged {
    pub loser_set: Option<u8>,
    /// For each order of play.
    pub losers: Vec<u8>,
    /// Each player's lead over player 0.
    pub quasi_value: Option<Vec<i64>>,
    pub number_game: bool,
}

pub struct Definitions {
    players: usize,
    /// The first player of each order, and the order in which that player has gone last.
    orders: Vec<(usize, usize)>,
}

fn simplest(low: Option<i64>, high: Option<i64>) -> Option<i64> {
    let (low, high) = (low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX));
    let (mut x, mut step, mut turned) = (0, UNIT, false);
    // Walk the tree of numbers: whole steps until the first turn, and then ever smaller ones.
    while low < high && !(low < x && x < high) {
        let sign = if x <= low { 1 } else { -1 };
        turned |= x * sign < 0;
        step /= if turned { 2 } else { 1 };
        x += sign * step;
    }
    (low < high).then_some(x)
}

impl Definitions {
    pub fn new(players: usize) -> Self {
        let orders = (0..players).permutations(players).collect_vec();
        let rotate = |order: &Vec<usize>| {
            (
                order[0],
                orders
                    .iter()
                    .position(|other| *other == [&order[1..], &order[..1]].concat())
                    .unwrap(),
            )
        };
        Self { players, orders: orders.iter().map(rotate).collect() }
    }

    /// Judges a form from the results for each player's options.
    pub fn judge(&self, options: &[&[&Judged]]) -> Judged {
        let quasi_value = self.quasi_value(options);
        let all_numbers = options.iter().copied().flatten().all(|option| option.number_game);
        let pairs = || (0..self.players).tuple_combinations::<(_, _)>();
        let survives_filter = |v: &Vec<i64>| {
            pairs().all(|(i, j)| Self::lead(options, i, j, Some(v)) == Some(v[i] - v[j]))
        };
        let sets = (1..1 << self.players).filter(|&set| self.is_loser_set(options, set));
        Judged {
            loser_set: sets.at_most_one().expect("Lemma 1: a form has at most one loser set"),
            losers: self
                .orders
                .iter()
                .map(|&(first, rotated)| self.losers(options[first], first, rotated))
                .collect(),
            number_game: all_numbers && quasi_value.as_ref().is_some_and(survives_filter),
            quasi_value,
        }
    }

    fn is_loser_set(&self, options: &[&[&Judged]], set: u8) -> bool {
        let (inside, outside) = (
            (0..self.players).filter(|i| set >> i & 1 == 1),
            (0..self.players).filter(|j| set >> j & 1 == 0),
        );
        inside.into_iter().all(|i| {
            let keeps_losing = |j: usize, option: &Judged| {
                option.loser_set.is_some_and(|u| u >> i & 1 == 1 && u & !(set | 1 << j) == 0)
            };
            options[i].iter().all(|option| option.loser_set == Some(1 << i))
                && outside.clone().all(|j| options[j].iter().any(|option| keeps_losing(j, option)))
        })
    }

    fn losers(&self, options: &[&Judged], first: usize, rotated: usize) -> u8 {
        let loses = |&player: &usize| {
            let mut losing = options.iter().map(|option| option.losers[rotated] >> player & 1 == 1);
            if player == first { losing.all(|loses| loses) } else { losing.any(|loses| loses) }
        };
        (0..self.players).filter(loses).map(|player| 1 << player).sum()
    }

    fn quasi_value(&self, options: &[&[&Judged]]) -> Option<Vec<i64>> {
        if options.iter().copied().flatten().any(|option| option.quasi_value.is_none()) {
            return None;
        }
        let v: Vec<i64> = (0..self.players)
            .map(|i| if i == 0 { Some(0) } else { Self::lead(options, i, 0, None) })
            .collect::<Option<_>>()?;
        (0..self.players)
            .tuple_combinations()
            .all(|(i, j)| Self::lead(options, i, j, None) == Some(v[i] - v[j]))
            .then_some(v)
    }

    /// The simplest lead of `i` over `j`: from all options, or from those that are anti for `v`.
    fn lead(options: &[&[&Judged]], i: usize, j: usize, v: Option<&Vec<i64>>) -> Option<i64> {
        let leads = |mover: usize, rival: usize| {
            let is_anti = move |w: &&Vec<i64>| {
                v.is_none_or(|v| {
                    (0..v.len()).all(|k| k == mover || w[rival] - v[rival] <= w[k] - v[k])
                })
            };
            options[mover]
                .iter()
                .filter_map(|option| option.quasi_value.as_ref())
                .filter(is_anti)
                .map(|w| w[i] - w[j])
        };
        simplest(leads(i, j).max(), leads(j, i).min())
    }
}
