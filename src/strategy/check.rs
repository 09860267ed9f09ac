//! The checker. It follows every line of play by the rules alone, and trusts no value or count.

use rustc_hash::FxHashSet;

use super::category::Memo;
use super::count::explain;
use super::sum::Sum;
use super::{Category, Error, Exchange, Move, Plan, Strategy, after, moves};
use crate::limit::{Budget, Budgeted};
use crate::multiplayer::{Form, Forms};
use crate::{Limit, Player};

/// What is wrong at the end of a line of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// There is no reply to the opponent's last move.
    Unanswered,
    /// There is more than one reply to the opponent's last move.
    Repeated,
    /// The player whose turn it is has no such move.
    Illegal(Move),
    /// The plan to go on with does not exist.
    Dangling(Plan),
}

/// The legal moves that lead from the start to a flaw.
#[derive(Debug)]
pub(crate) struct Breach {
    pub line: Vec<Move>,
    pub flaw: Flaw,
}

struct Checker<'a> {
    forms: &'a Forms<'a>,
    plans: &'a dyn Fn(Plan) -> Option<&'a [Exchange]>,
    winner: Player,
    budget: Budget,
    passed: FxHashSet<(Sum, Plan)>,
    line: Vec<Move>,
}

impl Budgeted for Checker<'_> {
    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }
}

impl Checker<'_> {
    fn moving_first(
        &mut self,
        sum: &[Form],
        step: Move,
        next: Plan,
    ) -> Result<Option<Flaw>, Limit> {
        let Some(&form) = sum.get(step.component) else { return Ok(Some(Flaw::Illegal(step))) };
        let mut options = self.forms.options(form, self.winner as usize);
        self.budget.spend(sum.len() + options.len() / 16)?;
        if !options.any(|option| option == step.to) {
            return Ok(Some(Flaw::Illegal(step)));
        }
        self.follow(step, |checker| checker.moving_second(after(sum, step), next))
    }

    fn moving_second(&mut self, sum: Sum, plan: Plan) -> Result<Option<Flaw>, Limit> {
        let Some(exchanges) = (self.plans)(plan) else { return Ok(Some(Flaw::Dangling(plan))) };
        // A flaw ends the check, so a pair that is met again has passed.
        if !self.passed.insert((sum.clone(), plan)) {
            return Ok(None);
        }
        // A short file can describe a sum with billions of moves, so they are paid for first.
        let opponent = self.winner.opponent();
        let widths = sum.iter().map(|&form| self.forms.options(form, opponent as usize).len());
        self.budget.spend(64 + 16 * widths.sum::<usize>())?;
        let attacks = moves(self.forms, &sum, opponent);
        let mut open: FxHashSet<Move> = attacks.iter().copied().collect();
        for &Exchange { attack, reply, next } in exchanges {
            let flaw = if open.remove(&attack) {
                self.follow(attack, |it| it.moving_first(&after(&sum, attack), reply, next))?
            } else if attacks.contains(&attack) {
                self.follow(attack, |_| Ok(Some(Flaw::Repeated)))?
            } else {
                Some(Flaw::Illegal(attack))
            };
            if flaw.is_some() {
                return Ok(flaw);
            }
        }
        match attacks.into_iter().find(|attack| open.contains(attack)) {
            Some(attack) => self.follow(attack, |_| Ok(Some(Flaw::Unanswered))),
            None => Ok(None),
        }
    }

    /// Checks what comes after a move, and leaves the move in the line if there is a flaw.
    fn follow(
        &mut self,
        step: Move,
        check: impl FnOnce(&mut Self) -> Result<Option<Flaw>, Limit>,
    ) -> Result<Option<Flaw>, Limit> {
        self.line.push(step);
        let flaw = self.descend(check)?;
        if flaw.is_none() {
            self.line.pop();
        }
        Ok(flaw)
    }
}

fn find_breach<'a>(
    forms: &'a Forms<'a>,
    strategy: &Strategy,
    plans: &'a dyn Fn(Plan) -> Option<&'a [Exchange]>,
) -> Result<Option<Breach>, Error> {
    let Strategy { ref sum, winner, opening, plan } = *strategy;
    let (budget, passed, line) = Default::default();
    let mut checker = Checker { forms, plans, winner, budget, passed, line };
    let flaw = checker.descend(|checker| match opening {
        Some(opening) => checker.moving_first(sum, opening, plan),
        None => checker.moving_second(sum.clone(), plan),
    });
    let flaw = flaw.map_err(|limit| explain(limit.into(), forms, sum))?;
    Ok(flaw.map(|flaw| Breach { line: checker.line, flaw }))
}

impl Category<'_> {
    /// Whether a strategy has a legal reply in every line of play, and so wins. The check shares
    /// nothing but the rules with the code that makes strategies.
    pub fn check(&self, strategy: &Strategy) -> Result<bool, Error> {
        Ok(find_breach(&self.forms, strategy, &|plan| self.plans.get(plan))?.is_none())
    }

    /// Takes in a strategy whose plans are places in `table`, if it wins.
    pub(crate) fn adopt(
        &mut self,
        claim: &Strategy,
        table: &[Vec<Exchange>],
    ) -> Result<Result<Strategy, Breach>, Error> {
        let plans = |plan: Plan| table.get(plan.0).map(Vec::as_slice);
        if let Some(breach) = find_breach(&self.forms, claim, &plans)? {
            return Ok(Err(breach));
        }
        // Every line is legal and so it ends: the table has no cycle that play can reach.
        let plan =
            self.operate(&claim.sum, |it| it.copy(&mut Memo::default(), table, claim.plan))?;
        Ok(Ok(Strategy { plan, ..claim.clone() }))
    }

    fn copy(
        &mut self,
        memo: &mut Memo<Plan>,
        table: &[Vec<Exchange>],
        plan: Plan,
    ) -> Result<Plan, Error> {
        self.remember(memo, plan, |category, memo| {
            let copy = |&exchange: &Exchange| {
                Ok(Exchange { next: category.copy(memo, table, exchange.next)?, ..exchange })
            };
            table[plan.0].iter().map(copy).collect()
        })
    }
}
