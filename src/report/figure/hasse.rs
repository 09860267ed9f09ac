//! Hasse diagrams: games, with a line up from each to those that cover it.
//!
//! `H` covers `G` if `G < H` and no game of the set lies between them. The diagram depends on the set
//! of values alone, and not on the order in which they are given.

use itertools::Itertools;

use super::geometry::{Align, Canvas, LINE, Pen};
use super::layers::Layers;
use super::svg::printable;
use super::{Figure, FigureError, Label, TooLarge};
use crate::{Game, Kernel};

/// Every pair is compared, and Graphviz must lay the result out.
const MOST_GAMES: usize = 2000;
/// Past these, a figure is no longer legible.
const MOST_DRAWN: usize = 150;
const MOST_SEGMENTS: usize = 2000;

/// The covering relation of a set of games.
#[derive(Debug)]
pub(crate) struct Hasse {
    labels: Vec<Label>,
    /// The length of the longest chain below each game.
    levels: Vec<usize>,
    /// Pairs of a game and one that covers it.
    covers: Vec<(usize, usize)>,
}

impl Hasse {
    /// Compares the games. Their order does not matter, nor do repeats.
    pub(crate) fn new(kernel: &mut Kernel<'_>, games: &[Game]) -> Result<Self, FigureError> {
        let games = games.iter().copied().unique().collect_vec();
        TooLarge::check(games.len(), MOST_GAMES, "games")?;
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
        let (mut levels, mut covers) = (vec![0; games.len()], Vec::new());
        for &low in &rising {
            let first = covers.len();
            for &high in rising.iter().filter(|&&high| above[low][high]) {
                if !covers[first..].iter().any(|&(_, cover): &(usize, usize)| above[cover][high]) {
                    covers.push((low, high));
                    levels[high] = levels[high].max(levels[low] + 1);
                }
            }
        }
        Ok(Self { labels, levels, covers })
    }

    /// The diagram in layers, with greater games higher.
    pub(crate) fn figure(&self) -> Result<Figure, FigureError> {
        TooLarge::check(self.labels.len(), MOST_DRAWN, "games")?;
        // An edge passes through a node of its own on each level that it crosses.
        let mut levels = self.levels.clone();
        let mut paths = Vec::new();
        for &(low, high) in &self.covers {
            let first = levels.len();
            levels.extend(self.levels[low] + 1..self.levels[high]);
            paths.push([low].into_iter().chain(first..levels.len()).chain([high]).collect_vec());
        }
        let segments = || paths.iter().flat_map(|path| path.iter().copied().tuple_windows());
        TooLarge::check(segments().count(), MOST_SEGMENTS, "line segments")?;
        let mut widths =
            self.labels.iter().map(|label| label.width().max(30.0) + 12.0).collect_vec();
        widths.resize(levels.len(), 8.0);
        let centres = Layers::new(&levels, segments()).centres(&widths);

        let longest = segments().map(|(a, b)| (centres[a] - centres[b]).abs()).fold(0.0, f64::max);
        let (rise, clearance) = ((longest / 5.0).clamp(20.0, 70.0), LINE / 2.0 + 2.0);
        let point = |node: usize, side: f64| {
            (centres[node], levels[node] as f64 * (rise + 2.0 * clearance) + side * clearance)
        };
        let mut canvas = Canvas::default();
        for path in &paths {
            let points =
                path.windows(2).flat_map(|ends| [point(ends[0], 1.0), point(ends[1], -1.0)]);
            canvas.line(points, Pen::THIN);
        }
        for (node, label) in self.labels.iter().enumerate() {
            canvas.text(label.clone(), point(node, 0.0), Align::Middle);
        }
        canvas.finish()
    }

    /// The diagram as source for Graphviz.
    pub(crate) fn dot(&self) -> String {
        let mut source = String::from("graph hasse {\n  rankdir=BT;\n  splines=line;\n");
        if self.labels.len() > MOST_DRAWN {
            // Wide layers need more height between them, or their edges lie almost flat.
            source += "  ranksep=2;\n";
        }
        source += "  node [shape=plaintext, height=0.3, width=0.3];\n";
        for (node, label) in self.labels.iter().enumerate() {
            let label = printable(&label.plain).replace('\\', "\\\\").replace('"', "\\\"");
            source += &format!("  {node} [label=\"{label}\"];\n");
        }
        for (low, high) in &self.covers {
            source += &format!("  {low} -- {high};\n");
        }
        source + "}\n"
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{day_two, legible_texts, number};
    use super::*;
    use crate::Store;

    #[test]
    fn day_two_has_22_games_and_36_covers_in_any_order() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let mut games = day_two(&mut kernel);
        let hasse = Hasse::new(&mut kernel, &games).unwrap();
        assert_eq!(legible_texts(&hasse.figure().unwrap()).len(), 22);
        assert_eq!(hasse.dot().matches(" -- ").count(), 36);
        let top = hasse.levels.iter().position_max().unwrap();
        assert_eq!((&*hasse.labels[top].plain, hasse.levels[top]), ("2", 8));
        games.reverse();
        games.push(Game::ZERO);
        assert_eq!(Hasse::new(&mut kernel, &games).unwrap().dot(), hasse.dot());
    }

    #[test]
    fn dot_takes_more_games_than_a_figure() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let chain = (0..200).map(|n| number(&kernel, n, 0)).collect_vec();
        let hasse = Hasse::new(&mut kernel, &chain).unwrap();
        assert_eq!(hasse.dot().matches(" -- ").count(), 199);
        assert!(
            hasse.figure().unwrap_err().to_string().ends_with("200 games, and the limit is 150")
        );
        assert!(Hasse::new(&mut kernel, &[]).unwrap().figure().is_ok());
    }
}
