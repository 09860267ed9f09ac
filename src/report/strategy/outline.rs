//! A strategy written out move by move: as indented text, or as a tree to draw.
//!
//! Its size is counted before anything is written, since a strategy of few nodes can have
//! astronomically many lines of play.

use rustc_hash::FxHashMap;

use super::{Names, title};
use crate::games::humanize::grouped;
use crate::games::limit::{MAX_LENGTH, with_stack};
use crate::games::multiplayer::Form;
use crate::games::strategy::{Category, Error, Node, Strategy, roughly};
use crate::games::{Limit, Notation, Player};
use crate::report::figure::{Edge, Label, MOST_POSITIONS, Tree};
use crate::runtime::{Result, refuse};

const MOST_LINES: u32 = 100_000;

impl Category<'_> {
    /// One sentence on what a strategy proves. `source` is that of its arrow, and otherwise empty.
    pub fn claim(
        &mut self,
        source: &[Form],
        strategy: &Strategy,
        notation: Notation,
    ) -> Result<String> {
        check_source(source, strategy)?;
        let wins =
            format!("{} wins when {} starts", title(strategy.winner), title(strategy.starter()));
        if source.is_empty() {
            return Ok(format!("{wins}."));
        }
        let names = &mut Names::new(notation);
        let target = names.sum(self, &strategy.sum[..strategy.sum.len() - source.len()], None)?;
        let source = names.sum(self, source, None)?;
        let claim = match strategy.winner {
            Player::Left => format!("{source} <= {target}"),
            Player::Right => format!("There is no arrow from {source} to {target}"),
        };
        Ok(format!("{claim}: in the difference, {wins}."))
    }

    /// Refuses a strategy that has too many positions once its shared parts are written out.
    fn limit_size(&self, strategy: &Strategy, verb: &str, limit: u32) -> Result<(), Error> {
        fn size(category: &Category<'_>, known: &mut FxHashMap<Node, f64>, node: Node) -> f64 {
            if let Some(&size) = known.get(&node) {
                return size;
            }
            let exchanges = category.nodes.exchanges(node).iter();
            let below = exchanges.map(|it| 1.0 + with_stack(|| size(category, known, it.next)));
            let size = (1.0 + below.sum::<f64>()).min(1e300);
            known.insert(node, size);
            size
        }
        let size = size(self, &mut FxHashMap::default(), strategy.node)
            + f64::from(u8::from(strategy.opening.is_some()));
        if size > limit.into() {
            return Err(Error::TooLarge(format!(
                "the strategy is too large to {verb}: its tree has {}{} positions, and the limit is {}",
                if size < 1e12 { "" } else { "on the order of " },
                roughly(size.log10()),
                grouped(limit)
            )));
        }
        Ok(())
    }

    /// The tree below a position. `names` spell in Unicode and in LaTeX.
    fn subtree(&mut self, names: &mut [Names; 2], strategy: &Strategy) -> Result<Tree, Limit> {
        let label = Label::name(&names[0].sum(self, &strategy.sum, None)?, || {
            let mut terms = Vec::new();
            for (component, &form) in strategy.sum.iter().enumerate() {
                // Braces keep a star or an arrow from being spaced as an operator.
                terms.push(format!("{{{}}}", names[1].term(self, form, component)?));
            }
            Ok(terms.join(" + "))
        })?;
        let mut children = Vec::new();
        for (_, rest) in names[0].sort_moves(self, self.branches(strategy), |it| it.0)? {
            let edge = Edge { player: strategy.starter() as usize, label: None };
            children.push((edge, self.subtree(names, &rest)?));
        }
        Ok(Tree { node: label.into(), children })
    }
}

pub(crate) fn check_source(source: &[Form], strategy: &Strategy) -> Result<()> {
    if source.len() > strategy.components().len() {
        refuse!("the source has more components than the strategy");
    }
    Ok(())
}

/// The strategy's sum, and then a line for each move, indented by its depth.
pub(crate) fn outline(
    category: &mut Category<'_>,
    notation: Notation,
    strategy: &Strategy,
) -> Result<String, Error> {
    let names = &mut Names::new(notation);
    category.limit_size(strategy, "print", MOST_LINES)?;
    let mut text = names.sum(category, &strategy.sum, None)?;
    add_moves(category, names, strategy, 1, &mut text)?;
    Ok(text)
}

/// Adds a line for each move below a position, whose own line is not yet ended.
fn add_moves(
    category: &mut Category<'_>,
    names: &mut Names,
    strategy: &Strategy,
    depth: usize,
    text: &mut String,
) -> Result<(), Error> {
    let mover = title(strategy.starter());
    let branches = names.sort_moves(category, category.branches(strategy), |branch| branch.0)?;
    if branches.is_empty() {
        *text += &format!("   ({mover} has no move)");
    }
    for (step, rest) in branches {
        let sum = names.sum(category, &rest.sum, Some(step.component))?;
        *text += &format!("\n{}{mover}: {sum}", "  ".repeat(depth));
        if text.len() > MAX_LENGTH {
            return Err(Error::TooLarge(format!(
                "the strategy is too large to print: it passes the limit of {} characters at a depth of {} moves",
                grouped(MAX_LENGTH),
                grouped(depth)
            )));
        }
        with_stack(|| add_moves(category, names, &rest, depth + 1, text))?;
    }
    Ok(())
}

/// The tree of all lines of play, in which each position is labelled with its sum.
pub(crate) fn tree(category: &mut Category<'_>, strategy: &Strategy) -> Result<Tree, Error> {
    category.limit_size(strategy, "draw", MOST_POSITIONS as u32)?;
    Ok(category.subtree(&mut [Notation::Unicode, Notation::Latex].map(Names::new), strategy)?)
}
