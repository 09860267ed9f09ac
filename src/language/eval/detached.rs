//! Values that have left their store.
//!
//! A query computes in many short-lived stores, and a handle means nothing outside its own. So a
//! value that must reach the library's caller is copied out as a list of its positions, each after
//! its options, and is later built again in the caller's store.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::games::facts::Sides;
use crate::games::limit::with_stack;
use crate::games::multiplayer::{Form, Forms};
use crate::games::normal::Compact;
use crate::games::{Game, Kernel, Limit, Player, Store, misere};
use crate::language::{Cell, Machine, Value};

/// A cell and the value that it spells. It compares and sorts as the cell does.
#[derive(Debug)]
pub(crate) struct Held {
    pub printed: Cell,
    pub value: Detached,
    /// For a list or a set, the value with each of its games as text.
    pub members: Option<Box<Value>>,
}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        self.printed == other.printed
    }
}

impl Eq for Held {}

impl PartialOrd for Held {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Held {
    fn cmp(&self, other: &Self) -> Ordering {
        self.printed.cmp(&other.printed)
    }
}

impl Hash for Held {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.printed.hash(state);
    }
}

/// A value that holds no handle. In a list of positions, the last is the game itself.
#[derive(Debug)]
pub(crate) enum Detached {
    Game(Vec<Position>),
    Form(Vec<Position>),
    Misere(misere::Universe, Vec<Position>),
    List(Vec<Detached>),
    Plain(Value),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    Compact(Compact),
    /// The options, as places earlier in the list.
    Options(Sides),
}

impl Position {
    /// An upper bound on the heap that its lists of options take.
    pub(crate) fn heap_bytes(&self) -> u64 {
        let Self::Options(sides) = self else { return 0 };
        let members = sides.iter().filter(|side| side.spilled());
        let players = if sides.spilled() { 2 * size_of_val(&sides[..]) } else { 0 };
        (players + members.map(|side| 16 + 4 * side.capacity()).sum::<usize>()) as u64
    }
}

/// Lists a game's positions that are not yet in `places`, and returns the game's own place.
fn list(
    machine: &Machine<'_>,
    game: &Value,
    places: &mut FxHashMap<Value, u32>,
    positions: &mut Vec<Position>,
) -> Result<u32, Limit> {
    if let Some(&place) = places.get(game) {
        return Ok(place);
    }
    let position = match game.game().ok().and_then(|game| machine.kernel.store.as_compact(game)) {
        Some(compact) => Position::Compact(compact),
        None => {
            let side = |player| {
                let place = |option| with_stack(|| list(machine, option, places, positions));
                machine.options(game, player)?.iter().map(place).collect()
            };
            Position::Options((0..machine.forms.players()).map(side).collect::<Result<_, _>>()?)
        }
    };
    places.insert(game.clone(), positions.len() as u32);
    positions.push(position);
    Ok(positions.len() as u32 - 1)
}

impl Machine<'_> {
    /// One player's options in a game or a form. Any other value has none.
    pub(crate) fn options(&self, game: &Value, player: usize) -> Result<Vec<Value>, Limit> {
        Ok(match *game {
            Value::Game(game) => {
                self.kernel.store.options(game, Player::BOTH[player])?.map(Value::from).collect()
            }
            Value::Form(form) => self.forms.options(form, player).map(Value::from).collect(),
            Value::Misere(game) => {
                self.misere.options(game, Player::BOTH[player]).map(Value::from).collect()
            }
            _ => Vec::new(),
        })
    }
}

impl Detached {
    pub(crate) fn new(machine: &Machine<'_>, value: &Value) -> Result<Self, Limit> {
        let positions = || {
            let mut positions = Vec::new();
            list(machine, value, &mut FxHashMap::default(), &mut positions).map(|_| positions)
        };
        Ok(match value {
            Value::Game(_) => Self::Game(positions()?),
            Value::Form(_) => Self::Form(positions()?),
            Value::Misere(_) => Self::Misere(machine.misere.universe(), positions()?),
            Value::List(items) => {
                let items = items.iter().map(|item| Self::new(machine, item));
                Self::List(items.collect::<Result<_, _>>()?)
            }
            plain => Self::Plain(plain.clone()),
        })
    }

    /// An upper bound on the heap that it takes, beyond what its printed cell does.
    pub(crate) fn heap_bytes(&self) -> u64 {
        match self {
            Self::Game(positions) | Self::Form(positions) | Self::Misere(_, positions) => {
                (positions.capacity() * size_of::<Position>()) as u64
                    + positions.iter().map(Position::heap_bytes).sum::<u64>()
            }
            Self::List(items) => {
                items.iter().map(|item| 2 * size_of::<Self>() as u64 + item.heap_bytes()).sum()
            }
            Self::Plain(_) => 0,
        }
    }

    /// The same value, with its games in `store`.
    pub(crate) fn attach(&self, store: &Store) -> Result<Value, Limit> {
        match self {
            Self::Plain(value) => Ok(value.clone()),
            Self::List(items) => items.iter().map(|item| item.attach(store)).collect(),
            Self::Game(positions) => {
                let mut kernel = Kernel::new(store);
                let mut games = Vec::<Game>::new();
                for position in positions {
                    games.push(match position {
                        Position::Compact(compact) => store.insert_compact(*compact)?,
                        Position::Options(sides) => kernel.adopt([0, 1].map(|player| {
                            sides[player].iter().map(|&place| games[place as usize]).collect()
                        }))?,
                    });
                }
                Ok(games.pop().into())
            }
            Self::Misere(universe, positions) => {
                let mut kernel = misere::Kernel::new(store, *universe);
                let mut built = Vec::new();
                for position in positions {
                    let Position::Options(sides) = position else { continue };
                    built.push(kernel.adopt([0, 1].map(|player| {
                        sides[player].iter().map(|&place| built[place as usize]).collect()
                    }))?);
                }
                Ok(built.pop().into())
            }
            Self::Form(positions) => {
                let mut built = Vec::<Form>::new();
                for position in positions {
                    let Position::Options(sides) = position else { continue };
                    let mut forms = Forms::new(store, sides.len()).expect("it came from a form");
                    built.push(forms.build(|_, player, side| -> Result<(), Limit> {
                        side.extend(sides[player].iter().map(|&place| built[place as usize]));
                        Ok(())
                    })?);
                }
                Ok(built.pop().into())
            }
        }
    }
}
