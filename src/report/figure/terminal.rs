//! A thermograph in plain characters.
//!
//! The drawing has the right shape but only roughly the right scale: each temperature at which a
//! wall bends has a line of its own, with the exact values of the walls beside them.

use indexmap::IndexSet;
use itertools::Itertools;

use super::geometry::gap;
use super::thermograph::mast_foot;
use crate::games::{Dyadic, Player, Thermograph};

/// The most lines from the first marked temperature to the last.
const STEPS: usize = 11;
/// A number with more characters than this is shown as a letter, and given in full below.
const LONGEST: usize = 14;

/// One line of the drawing.
struct Row {
    t: Option<Dyadic>,
    /// For each wall: how many columns it is from the mast, its character, and its value if shown.
    walls: [(usize, char, Option<Dyadic>); 2],
}

/// Draws a thermograph for a terminal. Every line ends in a newline.
pub(crate) fn thermograph_text(graph: &Thermograph) -> String {
    let rows = rows(graph);
    let mut long = IndexSet::new();
    let mut spell = |number: Option<Dyadic>| match number.map(|number| number.to_string()) {
        Some(text) if text.len() > LONGEST => letter(long.insert_full(text).0).into(),
        text => text.unwrap_or_default(),
    };
    let texts = rows.iter().map(|row| [row.t, row.walls[0].2, row.walls[1].2].map(&mut spell));
    let texts = texts.collect_vec();
    let widest = |width: &dyn Fn(&Row, &[String; 3]) -> usize| {
        rows.iter().zip(&texts).map(|(row, texts)| width(row, texts)).max().unwrap_or(0)
    };
    let margin = widest(&|_, texts| texts[0].len());
    let mast = widest(&|row, texts| row.walls[0].0 + texts[1].len()) + 4;
    let width = mast + widest(&|row, texts| row.walls[1].0 + texts[2].len()) + 5;

    let mut drawing = String::new();
    for (row, [t, left_value, right_value]) in rows.iter().zip(&texts) {
        let [(left, left_mark, _), (right, right_mark, _)] = row.walls;
        let mut line = vec![if row.t == Some(Dyadic::ZERO) { '-' } else { ' ' }; width];
        let starts = [mast - left - left_value.len() - 2, mast + right + 1];
        for (start, text) in starts.into_iter().zip([left_value, right_value]) {
            if !text.is_empty() {
                line.splice(start..start + text.len() + 2, format!(" {text} ").chars());
            }
        }
        line[mast - left] = left_mark;
        line[mast + right] = right_mark;
        let name = if t.is_empty() { "   " } else { "t =" };
        drawing += format!("{name} {t:>margin$}  {}", String::from_iter(line)).trim_end();
        drawing += "\n";
    }
    for (index, number) in long.iter().enumerate() {
        drawing += &format!("{} = {number}\n", letter(index));
    }
    drawing
}

fn letter(index: usize) -> char {
    ('A'..='Z').chain('a'..='z').nth(index).unwrap_or('?')
}

/// The lines from the tip of the mast down to `t = -1`.
fn rows(graph: &Thermograph) -> Vec<Row> {
    let walls = Player::BOTH.map(|player| graph.wall(player));
    let corners = walls.iter().flat_map(|wall| wall.corners()).map(|corner| corner.0);
    let all = corners.chain([Dyadic::ZERO]).sorted().rev().dedup().collect_vec();
    // If there are too many corners, the hottest are kept, and dots stand for the rest.
    let is_kept = |index, t| index < STEPS - 4 || t == Dyadic::ZERO || t == Dyadic::MINUS_ONE;
    let kept = (0..all.len()).filter(|&index| all.len() <= STEPS || is_kept(index, all[index]));
    let kept = kept.collect_vec();
    let heights = heights(&kept.iter().map(|&index| all[index]).collect_vec());

    let marked = |t: Dyadic, offsets: [usize; 2], marks: [char; 2]| Row {
        t: Some(t),
        walls: [0, 1].map(|side| {
            let is_bend = walls[side].corners().iter().any(|corner| corner.0 == t);
            if t != Dyadic::ZERO && !is_bend {
                return (offsets[side], marks[side], None);
            }
            // On the mast, one value serves both walls.
            (offsets[side], '+', (side == 1 || t < mast_foot(graph)).then(|| walls[side].at(t)))
        }),
    };
    let mut rows = Vec::from(['^', '|'].map(|mark| Row { t: None, walls: [(0, mark, None); 2] }));
    let mut offsets = [0, 0];
    rows.push(marked(all[0], offsets, ['|'; 2]));
    for ((&above, &below), height) in kept.iter().tuple_windows().zip(heights) {
        let is_cut = below > above + 1;
        let slopes = walls.map(|wall| wall.at(all[above]) != wall.at(all[below]));
        let marks = [0, 1].map(|side| if slopes[side] { ['/', '\\'][side] } else { '|' });
        let filling = if is_cut { [':'; 2] } else { marks };
        let height = if is_cut { 2 } else { height };
        for step in 1..=height {
            offsets = [0, 1].map(|side| offsets[side] + usize::from(slopes[side]));
            if step < height {
                let walls = [0, 1].map(|side| (offsets[side], filling[side], None));
                rows.push(Row { t: None, walls });
            }
        }
        rows.push(marked(all[below], offsets, marks));
    }
    rows
}

/// How many lines to go down from each of the falling `temperatures` to the next.
fn heights(temperatures: &[Dyadic]) -> Vec<usize> {
    let gaps = temperatures.iter().tuple_windows().map(|(&a, &b)| gap(a, b)).collect_vec();
    let least = if 2 * gaps.len() <= STEPS { 2 } else { 1 };
    let mut unit = 4.0 / gaps.iter().sum::<f64>().clamp(1.0, f64::MAX).sqrt();
    loop {
        let heights = gaps.iter().map(|gap| (gap * unit).round().min(99.0) as usize);
        let heights = heights.map(|height| height.max(least)).collect_vec();
        if heights.iter().sum::<usize>() <= STEPS.max(gaps.len()) {
            return heights;
        }
        unit *= 0.9;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Game, Kernel, Store};
    use crate::report::figure::tests::{day_two, number, threat};

    #[test]
    fn each_corner_has_its_exact_values() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let game = threat(&mut kernel, 2);
        let expected = r"
                     ^
                     |
t = 5/4              + 3/4
                    / \
t = 1/2            /   + 0
                  /    |
t =   0  ----- 2 +-----+ 0 --
                /      |
               /       |
t =  -1     3 +        + 0
";
        assert_eq!(thermograph_text(&kernel.thermograph(game).unwrap()), expected[1..]);
    }

    #[test]
    fn extreme_games_fit_the_screen() {
        let store = Store::new();
        let mut kernel = Kernel::new(&store);
        let mut games = day_two(&mut kernel);
        games.extend([threat(&mut kernel, 1_000_000_000), number(&kernel, 1, 31)]);
        games.extend([number(&kernel, 1, 60), number(&kernel, 1 << 60, 0)]);
        let mut stairs = Game::ZERO;
        for power in 1..10 {
            let high = number(&kernel, 4_i128.pow(power), 0);
            let lower = kernel.neg(stairs).unwrap();
            stairs = kernel.game(&[high], &[lower]).unwrap();
            games.push(stairs);
        }
        for game in games {
            let graph = kernel.thermograph(game).unwrap();
            let text = thermograph_text(&graph);
            assert!(text.lines().count() <= 14, "{text}");
            assert!(text.lines().all(|line| line.len() <= 72), "{text}");
            assert!(text.contains(&graph.mean().to_string()), "{text}");
        }
    }
}
