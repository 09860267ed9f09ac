//! The sieve for misère play: which pairs of antichains are canonical forms, with no game built.
//!
//! As in normal play, a reply that could reverse a move is *old*: born two days ago or earlier. How
//! a form compares with an old game depends on each side only through a set of *marks*, and the
//! marks of a side are the union of those of its members. [`super::misere_order`] has the rule.
//!
//! ```text
//! marks:  | flags | old games that it reaches | those that it leaves unguarded | replies to it |
//! ```
//!
//! One Left side is tried against 64 Right sides at a time, one in each bit of a word.

use smallvec::SmallVec;

use super::misere_order::MisereOrder;
use super::model::{FamilyRules, PackedKeys, PlayerSides};
use super::sets::antichains;
use super::{Automaton, AutomatonBuilder, Base, Bounds, Model, SideList};
use crate::games::bits::{self};
use crate::games::facts::Facts;
use crate::games::{Limit, Outcome, Player};
use crate::runtime::{Engine, Result};

type Marks = SmallVec<[u64; 2]>;

const OCCUPIED: usize = 0;
/// A member was born yesterday.
const FRESH: usize = 1;
/// The rest are only for dicots: a member is `*`, another is not, and such another is a winning move.
const STAR: usize = 2;
const OTHER: usize = 3;
const OTHER_WINS: usize = 4;
const FLAGS: usize = 5;

/// What a side gives to the outcome of a misère game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Moves {
    None,
    AllLose,
    SomeWins,
}

impl Moves {
    /// The facts keys of a player's sides.
    pub(crate) fn automaton(
        builder: AutomatonBuilder<'_>,
        base: &Base,
        player: Player,
    ) -> Result<(Automaton, Vec<Self>)> {
        let wins = |game: usize| base.facts(game).of_misere().wins_second(player);
        let single = |game| Ok(if wins(game) { Self::SomeWins } else { Self::AllLose });
        builder.build(Self::None, 0, single, |a, b| Ok(*a.max(b)))
    }

    pub(crate) fn outcome(left: Self, right: Self) -> Outcome {
        Outcome::new(left != Self::AllLose, right != Self::AllLose)
    }
}

#[derive(Default)]
struct Sieve {
    day: u32,
    is_dicotic: bool,
    old: usize,
    /// For each player, the options of the old games, and whether the player has a claim on each.
    options: [SideList; 2],
    claims: [Vec<bool>; 2],
    marks: Vec<Vec<Marks>>,
    moves: Vec<Vec<Moves>>,
}

/// One Left side against one word of Right sides. Each answer is the set of those that it holds for.
struct Word<'a> {
    sieve: &'a Sieve,
    left: &'a [u64],
    /// For each mark, the Right sides that have it.
    right: &'a [u64],
}

impl Word<'_> {
    #[inline]
    fn has(&self, player: Player, mark: usize) -> u64 {
        match player {
            Player::Left => u64::from(bits::get(self.left, mark)).wrapping_neg(),
            Player::Right => self.right[mark],
        }
    }

    fn has_claim(&self, player: Player) -> u64 {
        // A move to `*` wins. These two marks are never set among all games.
        !self.has(player, OCCUPIED) | self.has(player, STAR) | self.has(player, OTHER_WINS)
    }

    /// Those of the `open` sides with which `player` likes the form at least as much as `old`.
    fn is_as_good(&self, player: Player, old: usize, mut open: u64) -> u64 {
        let Sieve { options, claims, .. } = self.sieve;
        let opponent = player.opponent();
        if claims[player as usize][old] {
            open &= self.has_claim(player);
        }
        if !claims[opponent as usize][old] {
            open &= !self.has_claim(opponent);
        }
        open &= !self.has(opponent, self.sieve.unguarded(old));
        for &option in options[player as usize].get(old) {
            let mut unanswered = open & !self.has(player, self.sieve.reaches(option as usize));
            for &reply in options[opponent as usize].get(option as usize) {
                if unanswered != 0 {
                    unanswered &= !self.is_as_good(player, reply as usize, unanswered);
                }
            }
            open &= !unanswered;
        }
        open
    }

    /// Those of the `open` sides that make a dicot and pass two rules: `{*|*}` is 0, and a `*` that
    /// reverses stays as an option unless another move wins.
    fn make_dicots(&self, mut open: u64) -> u64 {
        open &= self.has(Player::Left, OTHER) | self.has(Player::Right, OTHER);
        for player in Player::BOTH {
            open &= self.has(player, OCCUPIED);
            let is_needless = self.has(player, STAR) & self.has(player, OTHER_WINS);
            open &= !self.is_as_good(player, 0, open & is_needless);
        }
        open
    }
}

impl FamilyRules for Sieve {
    fn pack(&self, admission_keys: Vec<u32>) -> PackedKeys {
        let marks = |key: u32| &self.marks[1][key as usize][..];
        let replies = |key: u32| self.replies(marks(key));
        PackedKeys::with_marks(admission_keys, self.words(), marks, replies)
    }

    fn admitted(&self, head: &[u32], packed: &PackedKeys) -> Vec<u64> {
        let left = &self.marks[0][head[0] as usize];
        let left_replies: SmallVec<[u32; 16]> = self.replies(left).collect();
        let mut admitted = bits::full(packed.admission_keys.len());
        let words = packed.marked.chunks(64 * self.words()).zip(&packed.replies);
        for (open, (right, right_replies)) in admitted.iter_mut().zip(words) {
            let word = Word { sieve: self, left, right };
            *open &= word.has(Player::Left, FRESH) | word.has(Player::Right, FRESH);
            // On day 1 the one dicot is `*`, and no game is old.
            if self.is_dicotic && self.old == 0 {
                *open &= word.has(Player::Left, OCCUPIED) & word.has(Player::Right, OCCUPIED);
            } else if self.is_dicotic {
                *open = word.make_dicots(*open);
            }
            for &reply in &left_replies {
                *open &= !word.is_as_good(Player::Left, reply as usize, *open);
            }
            for &(reply, having) in right_replies {
                *open &= !word.is_as_good(Player::Right, reply as usize, *open & having);
            }
        }
        admitted
    }

    fn facts(&self, facts_keys: &[u32]) -> Result<Facts, Limit> {
        let [left, right] = [0, 1].map(|player| self.moves[player][facts_keys[player] as usize]);
        Ok(Facts::misere(self.day, Moves::outcome(left, right)))
    }
}

impl Sieve {
    /// The mark that the side's player likes some member at least as much as this game.
    fn reaches(&self, game: usize) -> usize {
        FLAGS + game
    }

    /// The mark that some member does not guard this game for the opponent.
    fn unguarded(&self, game: usize) -> usize {
        FLAGS + self.old + game
    }

    /// The mark that the opponent can move from some member to this game.
    fn reply(&self, game: usize) -> usize {
        FLAGS + 2 * self.old + game
    }

    fn words(&self) -> usize {
        bits::words(FLAGS + 3 * self.old)
    }

    /// The old games that are marked as replies, ascending.
    fn replies(&self, marks: &[u64]) -> impl Iterator<Item = u32> {
        let first = bits::next(marks, self.reply(0));
        let replies = std::iter::successors(first, |mark| bits::next(marks, mark + 1));
        replies.map(move |mark| (mark - self.reply(0)) as u32)
    }

    /// The marks of one game of the base, as an option of the player's.
    fn marks_of(&self, base: &Base, order: &MisereOrder<'_>, game: usize, player: Player) -> Marks {
        let opponent = player.opponent();
        let facts = base.facts(game);
        let mut marks = Marks::from_elem(0, self.words());
        let mut mark = |mark: usize, holds: bool| holds.then(|| bits::put(&mut marks, mark));
        let is_star = self.is_dicotic && facts.birthday == 1;
        mark(OCCUPIED, true);
        mark(FRESH, game >= self.old);
        mark(STAR, is_star);
        mark(OTHER, self.is_dicotic && !is_star);
        mark(OTHER_WINS, self.is_dicotic && !is_star && facts.of_misere().wins_second(player));
        let reached = order.no_better(game, player);
        let guarded = order.guarded(game, opponent, &order.no_better(game, opponent));
        // Only an option of an old game is ever asked about, and leaving out the rest merges keys.
        let older = base.born_before(self.day.saturating_sub(2));
        for old in 0..self.old {
            mark(self.reaches(old), old < older && bits::get(&reached, old));
            mark(self.unguarded(old), !bits::get(&guarded, old));
        }
        for &reply in base.options(game, opponent as usize) {
            // Among all games no move reverses through an end.
            let is_end = !self.is_dicotic && self.claims[player as usize][reply as usize];
            mark(self.reply(reply as usize), !is_star && !is_end);
        }
        marks
    }
}

/// The model of the canonical forms that are born on the last day of `bounds`.
pub(crate) fn model(bounds: &Bounds, base: &Base, engine: &Engine) -> Result<Model> {
    let old = base.born_before(bounds.day - 1);
    let is_dicotic = base.is_misere_dicotic();
    let options = base.sides_of_first(old);
    let claims = Player::BOTH.map(|player| (0..old).map(|it| base.has_claim(it, player)).collect());
    let mut sieve = Sieve { day: bounds.day, is_dicotic, old, options, claims, ..Sieve::default() };
    // Right's marks are held once more in packed form.
    let marks_bytes = 8 * (sieve.words() * base.len()) as u64;
    let (sets, memory) = antichains(bounds, base.len(), marks_bytes, engine, |later| {
        let order = MisereOrder::new(base, old, base.len());
        for game in 0..base.len() {
            engine.check_cancelled()?;
            for player in Player::BOTH {
                bits::remove(later.row_mut(game), &order.no_better(game, player));
            }
        }
        Ok(())
    })?;

    let order = MisereOrder::new(base, old, old);
    let mut players = Vec::new();
    for (player, set) in Player::BOTH.into_iter().zip(sets) {
        engine.check_cancelled()?;
        let builder = AutomatonBuilder { games: base.len(), limit: set.limit, engine };
        let empty = Marks::from_elem(0, sieve.words());
        let single = |game| Ok(sieve.marks_of(base, &order, game, player));
        let join = |a: &Marks, b: &Marks| Ok(a.iter().zip(b).map(|(a, b)| a | b).collect());
        let (admission_keys, marks) = builder.build(empty, 16 * sieve.words(), single, join)?;
        let (facts_keys, moves) = Moves::automaton(builder, base, player)?;
        sieve.marks.push(marks);
        sieve.moves.push(moves);
        players.push(PlayerSides { set, admission_keys, facts_keys });
    }
    Ok(Model::new(players, sieve, memory))
}
