//! Hackenbush: cut an edge of one's own, or a green one. What loses the ground goes.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::games::Player;
use crate::rules::Symbol::{G, Left, Right};
use crate::rules::typed::TypedGame;
use crate::rules::{AnyRules, Description, Picture, Position, Result, Ruleset, Shape};

pub(super) fn rules() -> AnyRules {
    Hackenbush.into_rules(Description {
        // Left is bLue, and Right is Red.
        other_letters: vec![('B', Left), ('b', Left), ('L', Left), ('R', Right), ('r', Right)],
        moves_need_empty_cells: false,
        ..Description::new("hackenbush", Shape::Picture, &[Left, Right, G])
    })
}

#[derive(Clone)]
struct Hackenbush;

impl Ruleset for Hackenbush {
    type Position = Picture;

    fn moves(&self, picture: &Picture, player: Player, moves: &mut Vec<Picture>) {
        let enemy = player.orient(Left, Right).1;
        for (index, _) in picture.edges.iter().enumerate().filter(|it| it.1.colour != enemy) {
            let mut edges = picture.edges.clone();
            edges.remove(index);
            moves.push(Picture::standing(edges));
        }
    }

    /// The summands are what would be connected if the ground were taken away.
    fn split(&self, picture: &Picture, summands: &mut Vec<Picture>) {
        let mut rest = picture.edges.clone();
        while !rest.is_empty() {
            let mut edges = vec![rest.remove(0)];
            let mut next = 0;
            while let Some(ends) = edges.get(next).map(|edge| edge.ends) {
                let is_shared = |end: &u32| *end != Picture::GROUND && ends.contains(end);
                edges.extend(rest.extract_if(.., |edge| edge.ends.iter().any(is_shared)));
                next += 1;
            }
            summands.push(Picture { edges });
        }
    }

    /// The vertices are numbered in the order in which the edges name them.
    fn representative(&self, mut summand: Picture) -> (Picture, bool) {
        let mut numbers = IndexSet::<u32, FxBuildHasher>::from_iter([Picture::GROUND]);
        for edge in &mut summand.edges {
            edge.ends = edge.ends.map(|end| numbers.insert_full(end).0 as u32);
        }
        (summand, false)
    }

    fn heap_bytes(&self, picture: &Picture) -> usize {
        2 * size_of_val(&picture.edges[..]) + 64
    }
}

impl TypedGame for Hackenbush {
    fn read(&self, position: &Position, most_positions: usize) -> Result<Picture> {
        let Position::Picture(picture) = position else { unreachable!("it reads only pictures") };
        // The options alone have about this many edges.
        if picture.edges.len().pow(2) / 8 > most_positions {
            return Err(crate::games::Limit::Memory.into());
        }
        Ok(picture.clone())
    }

    fn write(&self, picture: &Picture) -> Position {
        Position::Picture(picture.clone())
    }
}
