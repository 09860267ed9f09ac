//! Checking that a strategy wins.
//!
//! The checker follows every line of play by the rules alone. It uses no value and no count, so it
//! is independent of the code that finds strategies, and also serves for those read from files.

use derive_more::From;
use rustc_hash::FxHashSet;

use super::category::Memo;
use super::count::with_size_of_sum;
use super::sum::Sum;
use super::{Category, Error, Exchange, Move, Node, Strategy, after, moves};
use crate::games::limit::{CountsSteps, StepCounter};
use crate::games::multiplayer::{Form, Forms};
use crate::games::{Limit, Player};

/// What is wrong at the end of a line of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// There is no reply to the opponent's last move.
    Unanswered,
    /// There is more than one reply to the opponent's last move.
    Repeated,
    /// The player whose turn it is has no such move.
    Illegal(Move),
    /// The node to go on with does not exist.
    Dangling(Node),
}

/// The legal moves that lead from the start to a flaw.
#[derive(Debug)]
pub(crate) struct LosingLine {
    pub line: Vec<Move>,
    pub flaw: Flaw,
}

/// Why a check ends early.
#[derive(From)]
enum Stop {
    Flaw(Flaw),
    Limit(Limit),
}

type Checked = Result<(), Stop>;

struct Checker<'a> {
    forms: &'a Forms<'a>,
    nodes: &'a dyn Fn(Node) -> Option<&'a [Exchange]>,
    winner: Player,
    step_counter: StepCounter,
    passed: FxHashSet<(Sum, Node)>,
    line: Vec<Move>,
}

impl CountsSteps for Checker<'_> {
    fn step_counter(&mut self) -> &mut StepCounter {
        &mut self.step_counter
    }
}

impl Checker<'_> {
    fn moving_first(&mut self, sum: &[Form], step: Move, next: Node) -> Checked {
        let form = *sum.get(step.component).ok_or(Flaw::Illegal(step))?;
        let mut options = self.forms.options(form, self.winner as usize);
        self.step_counter.spend(sum.len() + options.len() / 16)?;
        if !options.any(|option| option == step.to) {
            return Err(Flaw::Illegal(step).into());
        }
        self.follow(step, |checker| checker.moving_second(after(sum, step), next))
    }

    fn moving_second(&mut self, sum: Sum, node: Node) -> Checked {
        let exchanges = (self.nodes)(node).ok_or(Flaw::Dangling(node))?;
        // A flaw ends the check, so a pair that is met again has passed.
        if !self.passed.insert((sum.clone(), node)) {
            return Ok(());
        }
        // A short file can describe a sum with billions of moves, so count the steps first.
        let opponent = self.winner.opponent();
        let widths = sum.iter().map(|&form| self.forms.options(form, opponent as usize).len());
        self.step_counter.spend(64 + 16 * widths.sum::<usize>())?;
        let attacks = moves(self.forms, &sum, opponent);
        let mut open: FxHashSet<Move> = attacks.iter().copied().collect();
        for &Exchange { attack, reply, next } in exchanges {
            if open.remove(&attack) {
                self.follow(attack, |it| it.moving_first(&after(&sum, attack), reply, next))?;
            } else if attacks.contains(&attack) {
                return self.follow(attack, |_| Err(Flaw::Repeated.into()));
            } else {
                return Err(Flaw::Illegal(attack).into());
            }
        }
        match attacks.into_iter().find(|attack| open.contains(attack)) {
            Some(attack) => self.follow(attack, |_| Err(Flaw::Unanswered.into())),
            None => Ok(()),
        }
    }

    /// Checks what comes after a move, and leaves the move in the line if there is a flaw.
    fn follow(&mut self, step: Move, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        self.line.push(step);
        self.descend(check)?;
        self.line.pop();
        Ok(())
    }
}

fn find_losing_line<'a>(
    forms: &'a Forms<'a>,
    strategy: &Strategy,
    nodes: &'a dyn Fn(Node) -> Option<&'a [Exchange]>,
) -> Result<Option<LosingLine>, Error> {
    let Strategy { ref sum, winner, opening, node } = *strategy;
    let mut checker = Checker {
        forms,
        nodes,
        winner,
        step_counter: StepCounter::default(),
        passed: FxHashSet::default(),
        line: Vec::new(),
    };
    let checked = checker.descend(|checker| match opening {
        Some(opening) => checker.moving_first(sum, opening, node),
        None => checker.moving_second(sum.clone(), node),
    });
    match checked {
        Ok(()) => Ok(None),
        Err(Stop::Flaw(flaw)) => Ok(Some(LosingLine { line: checker.line, flaw })),
        Err(Stop::Limit(limit)) => Err(with_size_of_sum(limit.into(), forms, sum)),
    }
}

impl Category<'_> {
    /// Whether a strategy has a legal reply in every line of play, and so wins. The check shares
    /// nothing but the rules with the code that makes strategies.
    pub fn check(&self, strategy: &Strategy) -> Result<bool, Error> {
        Ok(find_losing_line(&self.forms, strategy, &|node| self.nodes.get(node))?.is_none())
    }

    /// A line of play that beats `claim`, whose nodes are indices in `table`, if there is one.
    pub(crate) fn losing_line(
        &self,
        claim: &Strategy,
        table: &[Vec<Exchange>],
    ) -> Result<Option<LosingLine>, Error> {
        find_losing_line(&self.forms, claim, &|node| table.get(node.0).map(Vec::as_slice))
    }

    /// Copies `claim` from `table` into this category. It must have no [`Self::losing_line`]: then
    /// every line is legal and so ends, and the table has no cycle that play can reach.
    pub(crate) fn adopt(
        &mut self,
        claim: Strategy,
        table: &[Vec<Exchange>],
    ) -> Result<Strategy, Error> {
        let node =
            self.run_on(&claim.sum, |it| it.copy(&mut Memo::default(), table, claim.node))?;
        Ok(Strategy { node, ..claim })
    }

    fn copy(
        &mut self,
        memo: &mut Memo<Node>,
        table: &[Vec<Exchange>],
        node: Node,
    ) -> Result<Node, Error> {
        self.remember(memo, node, |category, memo| {
            let copy = |&exchange: &Exchange| {
                Ok(Exchange { next: category.copy(memo, table, exchange.next)?, ..exchange })
            };
            table[node.0].iter().map(copy).collect()
        })
    }
}
