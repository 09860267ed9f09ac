//! The definitions, word for word, on strategies that are written out as whole trees.

use std::collections::HashMap;

use gamecensus::Player;
use gamecensus::multiplayer::{Form, Forms};
use gamecensus::strategy::{Category, Move, Strategy};
use itertools::Itertools;
use num_bigint::BigUint;

/// Each move that a strategy allows for, and what follows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree(HashMap<Move, Tree>);

pub fn unfold(category: &Category<'_>, strategy: &Strategy) -> Tree {
    let branches = category.branches(strategy).into_iter();
    Tree(branches.map(|(step, rest)| (step, unfold(category, &rest))).collect())
}

fn moves(forms: &Forms<'_>, sum: &[Form], player: Player) -> Vec<(Move, Vec<Form>)> {
    let mut moves = Vec::new();
    for (component, &form) in sum.iter().enumerate() {
        for to in forms.options(form, player as usize) {
            let mut next = sum.to_vec();
            next[component] = to;
            moves.push((Move { component, to }, next));
        }
    }
    moves
}

pub fn count(forms: &Forms<'_>, sum: &[Form], starter: Player) -> BigUint {
    let options = moves(forms, sum, starter).into_iter();
    let counts = options.map(|(_, next)| count(forms, &next, starter.opponent()));
    if starter == Player::Left { counts.sum() } else { counts.product() }
}

pub fn list(forms: &Forms<'_>, sum: &[Form], starter: Player) -> Vec<Tree> {
    let choices = moves(forms, sum, starter).into_iter().map(|(step, next)| {
        list(forms, &next, starter.opponent()).into_iter().map(|tree| (step, tree)).collect_vec()
    });
    match starter {
        Player::Left => choices.flatten().map(|branch| Tree([branch].into())).collect(),
        Player::Right => {
            choices.multi_cartesian_product().map(|all| Tree(all.into_iter().collect())).collect()
        }
    }
}

pub fn wins(forms: &Forms<'_>, tree: &Tree, sum: &[Form], winner: Player, mover: Player) -> bool {
    let legal = moves(forms, sum, mover);
    let needed = if mover == winner { 1 } else { legal.len() };
    let won = legal.iter().filter(|(step, next)| {
        tree.0.get(step).is_some_and(|rest| wins(forms, rest, next, winner, mover.opponent()))
    });
    tree.0.len() == needed && won.count() == needed
}

impl Tree {
    fn only(&self) -> (Move, &Self) {
        self.0.iter().map(|(&step, rest)| (step, rest)).exactly_one().ok().unwrap()
    }
}

/// The sum of two strategies for the second player. The first has `width` components.
pub fn add(a: &Tree, b: &Tree, width: usize) -> Tree {
    let shift = |step: Move| Move { component: step.component + width, ..step };
    let in_a = a.0.iter().map(|(&attack, answer)| {
        let (reply, a) = answer.only();
        (attack, Tree([(reply, add(a, b, width))].into()))
    });
    let in_b = b.0.iter().map(|(&attack, answer)| {
        let (reply, b) = answer.only();
        (shift(attack), Tree([(shift(reply), add(a, b, width))].into()))
    });
    Tree(in_a.chain(in_b).collect())
}

/// The strategy in `B`, which has `width` components, from `u` in `A` and `t` in `B - A`.
pub fn residual(forms: &mut Forms<'_>, u: &Tree, t: &Tree, width: usize) -> Tree {
    let mut branches = HashMap::new();
    for (&attack, answer) in t.0.iter().filter(|(attack, _)| attack.component < width) {
        let (mut u, (mut reply, mut t)) = (u, answer.only());
        while reply.component >= width {
            let to = forms.inverse(reply.to).unwrap();
            let (back, rest) = u.0[&Move { component: reply.component - width, to }].only();
            let to = forms.inverse(back.to).unwrap();
            (u, (reply, t)) = (rest, t.0[&Move { component: back.component + width, to }].only());
        }
        branches.insert(attack, Tree([(reply, residual(forms, u, t, width))].into()));
    }
    Tree(branches)
}
