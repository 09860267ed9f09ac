//! Hasse diagrams: games, with a line up from each to those that cover it.
//!
//! `H` covers `G` if `G < H` and no game of the set lies between them. The diagram depends on the set
//! of values alone, and not on the order in which they are given. Negation reverses the order, so
//! a set that holds the negative of each of its games is drawn symmetric about a horizontal line.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::diagram::{Diagram, Link, MOST_LABELS};
use super::geometry::Pen;
use super::svg::printable;
use super::{Figure, FigureError, Label, Page, TooLarge};
use crate::games::{Game, Kernel};

/// The covering relation of a set of games.
#[derive(Debug)]
pub(crate) struct Hasse {
    games: Vec<Game>,
    labels: Vec<Label>,
    /// A game is on a higher level than those that it covers.
    levels: Vec<isize>,
    /// Pairs of a game and one that covers it, each pair after all those that lead up to it.
    covers: Vec<(usize, usize)>,
    /// Where each game's negative is, if all of them are here.
    negatives: Option<Vec<usize>>,
}

impl Hasse {
    /// Every pair is compared, and Graphviz must lay the result out.
    pub(crate) const MOST_GAMES: usize = 2000;

    /// Compares the games. Their order does not matter, nor do repeats.
    pub(crate) fn new(kernel: &mut Kernel<'_>, games: &[Game]) -> Result<Self, FigureError> {
        let games = games.iter().copied().unique().collect_vec();
        TooLarge::check(games.len(), Self::MOST_GAMES, "games")?;
        let named =
            games.into_iter().map(|game| Label::game(kernel, game).map(|name| (name, game)));
        let mut named: Vec<_> = named.try_collect()?;
        named.sort_by(|a, b| a.0.plain.cmp(&b.0.plain));
        let (labels, games): (Vec<_>, Vec<_>) = named.into_iter().unzip();

        let mut above = vec![vec![false; games.len()]; games.len()];
        for (low, high) in (0..games.len()).cartesian_product(0..games.len()) {
            above[low][high] = low != high && kernel.le(games[low], games[high])?;
        }
        // A game has more above it than any greater game has, so this order extends theirs.
        let mut rising = (0..games.len()).collect_vec();
        rising.sort_by_cached_key(|&game| above[game].iter().filter(|&&is| !is).count());
        let mut levels = vec![0; games.len()];
        let mut covers = Vec::new();
        for &low in &rising {
            let first = covers.len();
            for &high in rising.iter().filter(|&&high| above[low][high]) {
                if !covers[first..].iter().any(|&(_, cover): &(usize, usize)| above[cover][high]) {
                    covers.push((low, high));
                    levels[high] = levels[high].max(levels[low] + 1);
                }
            }
        }
        let index_of: FxHashMap<Game, usize> = games.iter().copied().zip(0..).collect();
        let negatives = games.iter().map(|&game| kernel.neg(game));
        let negatives: Option<Vec<usize>> =
            negatives.process_results(|all| all.map(|it| index_of.get(&it).copied()).collect())?;
        if let Some(negatives) = &negatives {
            levels = symmetric_levels(&levels, negatives);
        }
        Ok(Self { games, labels, levels, covers, negatives })
    }

    /// The diagram in layers, with greater games higher.
    pub(crate) fn figure(&self, page: Page) -> Result<Figure, FigureError> {
        TooLarge::check(self.labels.len(), MOST_LABELS, "games")?;
        let link = |&(low, high): &(usize, usize)| Link { low, high, pen: Pen::THIN, label: None };
        let diagram = Diagram {
            labels: &self.labels,
            levels: &self.levels,
            edges: self.covers.iter().map(link).collect(),
            mirror: self.negatives.as_deref(),
            legend: Vec::new(),
        };
        diagram.figure(page)
    }

    /// The diagram as source for Graphviz. `rows` are the games' ids in a database, if they are
    /// from one. A node is then named by the least id that has its value, and lists all of them.
    pub(crate) fn dot(&self, rows: &[(Game, u64)]) -> String {
        let ids = rows.iter().copied().sorted_by_key(|row| row.1).into_group_map();
        let name = |node: usize| ids.get(&self.games[node]).map_or(node as u64, |ids| ids[0]);
        let mut source = String::from("graph hasse {\n  rankdir=BT;\n  splines=line;\n");
        if self.labels.len() > MOST_LABELS {
            // Wide layers need more height between them, or their edges lie almost flat.
            source += "  ranksep=2;\n";
        }
        source += "  node [shape=plaintext, height=0.3, width=0.3];\n";
        for (node, label) in self.labels.iter().enumerate() {
            let label = printable(&label.plain).replace('\\', "\\\\").replace('"', "\\\"");
            source += &format!("  {} [label=\"{label}\"", name(node));
            if let Some(ids) = ids.get(&self.games[node]) {
                source += &format!(", id=\"{}\"", ids.iter().format(","));
            }
            source += "];\n";
        }
        for &(low, high) in &self.covers {
            source += &format!("  {} -- {}", name(low), name(high));
            // Graphviz makes edges as short as they may be, and so keeps these levels.
            let length = self.levels[high] - self.levels[low];
            if length > 1 && self.negatives.is_some() {
                source += &format!(" [minlen={length}]");
            }
            source += ";\n";
        }
        source + "}\n"
    }
}

/// Levels on which each game is opposite its negative, given the longest chain below each game.
/// Level 0 holds just the games that are their own negatives.
fn symmetric_levels(heights: &[isize], negatives: &[usize]) -> Vec<isize> {
    let level = |(game, &negative): (usize, &usize)| {
        // The chains above a game are those below its negative. So along a cover this grows by 2
        // or more, and it still grows when it is halved and rounded away from zero.
        let lead = heights[game] - heights[negative];
        match lead {
            // Two games that would meet on the line go just above it and just below it.
            0 => game.cmp(&negative) as isize,
            _ => lead.signum() * ((lead.abs() + 1) / 2 + 1),
        }
    };
    let levels = negatives.iter().enumerate().map(level).collect_vec();
    let used = levels.iter().map(|level| level.abs()).chain([0]).sorted().dedup().collect_vec();
    let close_up =
        |level: isize| level.signum() * used.partition_point(|&it| it < level.abs()) as isize;
    levels.into_iter().map(close_up).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Store;
    use crate::report::figure::geometry::{Point, Shape, rounded};
    use crate::report::figure::tests::{day_two, legible_texts, number};

    #[test]
    fn day_two_has_22_games_and_36_covers_in_any_order() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let mut games = day_two(&mut kernel);
        let hasse = Hasse::new(&mut kernel, &games).unwrap();
        assert_eq!(legible_texts(&hasse.figure(Page::default()).unwrap()).len(), 22);
        assert_eq!(hasse.dot(&[]).matches(" -- ").count(), 36);
        let top = hasse.levels.iter().position_max().unwrap();
        assert_eq!((&*hasse.labels[top].plain, hasse.levels[top]), ("2", 4));
        games.reverse();
        games.push(Game::ZERO);
        assert_eq!(Hasse::new(&mut kernel, &games).unwrap().dot(&[]), hasse.dot(&[]));
    }

    #[test]
    fn a_set_with_all_its_negatives_is_drawn_symmetric() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let day_two = day_two(&mut kernel);
        for (first, step) in (0..6).cartesian_product(3..8) {
            let mut games = Vec::new();
            for (a, b) in day_two.iter().tuple_combinations().skip(first).step_by(3 * step) {
                let game = kernel.game(&[*a], &[*b]).unwrap();
                games.extend([game, kernel.neg(game).unwrap()]);
            }
            let hasse = Hasse::new(&mut kernel, &games).unwrap();
            assert!(hasse.covers.iter().all(|&(a, b)| hasse.levels[a] < hasse.levels[b]));
            let figure = hasse.figure(Page::default()).unwrap();
            assert_eq!(legible_texts(&figure).len(), hasse.games.len());
            let points = |flip: bool| {
                let of_shape = |shape: &Shape| match shape {
                    Shape::Line(points, _) => points.clone(),
                    Shape::Text(text) => vec![text.at],
                    _ => Vec::new(),
                };
                let spell = |(x, y): Point| {
                    let y = (y - figure.size.1 / 2.0) * if flip { -1.0 } else { 1.0 };
                    format!("{x:.3} {}", rounded(y))
                };
                figure.shapes.iter().flat_map(of_shape).map(spell).sorted().collect_vec()
            };
            assert!(points(false) == points(true), "{first} {step}");
        }
    }

    #[test]
    fn dot_takes_more_games_than_a_figure() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let chain = (0..200).map(|n| number(&kernel, n, 0)).collect_vec();
        let hasse = Hasse::new(&mut kernel, &chain).unwrap();
        assert_eq!(hasse.dot(&[]).matches(" -- ").count(), 199);
        assert!(
            hasse
                .figure(Page::default())
                .unwrap_err()
                .to_string()
                .ends_with("200 games, and the limit is 150")
        );
        assert!(Hasse::new(&mut kernel, &[]).unwrap().figure(Page::default()).is_ok());
    }
}
