//! Partizan subtraction games: take from one heap an amount that is on one's own list.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::games::Player;
use crate::rules::heaps::HeapGame;
use crate::rules::{AnyRules, Description, Shape};

pub(super) fn rules() -> AnyRules {
    Subtraction([vec![1, 3], vec![2, 3]]).into_rules()
}

/// Left's amounts and Right's, each positive and in ascending order. There is at least one.
#[derive(Clone)]
struct Subtraction([Vec<u32>; 2]);

fn parse_amounts(list: &str) -> Option<Vec<u32>> {
    if list.trim().is_empty() {
        return Some(Vec::new());
    }
    let amounts: Vec<u32> = list.split(',').map(|it| it.trim().parse()).try_collect().ok()?;
    (!amounts.contains(&0)).then(|| amounts.into_iter().sorted().dedup().collect())
}

impl HeapGame for Subtraction {
    /// With no `|`, both players have the same amounts.
    fn parse(arguments: &str) -> Option<Self> {
        let (left, right) = arguments.split_once('|').unwrap_or((arguments, arguments));
        let lists = [parse_amounts(left)?, parse_amounts(right)?];
        lists.iter().any(|list| !list.is_empty()).then_some(Self(lists))
    }

    fn description(&self) -> Description {
        let [left, right] = self.0.each_ref().map(|amounts| amounts.iter().join(","));
        Description {
            arguments: "Left's positive amounts, then `|` and Right's",
            ..Description::new(format!("subtraction({left}|{right})"), Shape::Heaps, &[])
        }
    }

    #[inline]
    fn moves(&self, heap: u32, player: Player, mut leave: impl FnMut(&[u32])) {
        for rest in self.0[player as usize].iter().map_while(|&take| heap.checked_sub(take)) {
            leave(&[rest]);
        }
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
