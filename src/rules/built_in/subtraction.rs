//! Partizan subtraction games: take from one heap an amount that is on one's own list.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::games::Player;
use crate::rules::heaps::{Cut, HeapGame};
use crate::rules::{AnyRules, Description, Recurrence, Shape};

pub(super) const ARGUMENTS: &str = "Left's positive amounts, then `|` and Right's";

/// With no `|`, both players have the same amounts.
pub(super) fn rules(arguments: &str) -> Option<AnyRules> {
    let (left, right) = arguments.split_once('|').unwrap_or((arguments, arguments));
    let game = Subtraction([parse_amounts(left)?, parse_amounts(right)?]);
    let most_taken = *game.0.iter().flatten().max()?;
    let [left, right] = game.0.each_ref().map(|amounts| amounts.iter().join(","));
    Some(game.into_rules(Description {
        recurrence: Some(Recurrence { most_taken, splits: false }),
        ..Description::new(format!("subtraction({left}|{right})"), Shape::Heaps, &[])
    }))
}

/// Left's amounts and Right's, each positive and in ascending order. There is at least one.
#[derive(Clone)]
struct Subtraction([Vec<u32>; 2]);

/// Reads `1,3` or `{1,3}`.
fn parse_amounts(list: &str) -> Option<Vec<u32>> {
    let list = list.trim().strip_prefix('{').map_or(Some(list), |rest| rest.strip_suffix('}'))?;
    if list.trim().is_empty() {
        return Some(Vec::new());
    }
    let amounts: Vec<u32> = list.split(',').map(|it| it.trim().parse()).try_collect().ok()?;
    (!amounts.contains(&0)).then(|| amounts.into_iter().sorted().dedup().collect())
}

impl HeapGame for Subtraction {
    #[inline]
    fn cuts(&self, heap: u64, player: Player, visit: impl FnMut(Cut)) {
        let amounts = self.0[player as usize].iter();
        amounts.map_while(|&take| heap.checked_sub(take.into())).map(Cut::Leave).for_each(visit);
    }

    fn is_impartial(&self) -> bool {
        self.0[0] == self.0[1]
    }

    fn amounts(&self) -> RangeInclusive<u32> {
        let ends = self.0.iter().flatten().minmax().into_option();
        let (&least, &most) = ends.expect("there is an amount");
        least..=most
    }
}
