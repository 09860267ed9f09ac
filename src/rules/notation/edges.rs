//! Graphs as people write them out: by their edges, as in `0-1,1-2`, or by name, as in `cycle(5)`.

use itertools::Itertools;

use super::{Graph, ParseError, within};
use crate::games::humanize::closest;

const NAMES: [&str; 6] = ["path", "cycle", "star", "complete", "bipartite", "wheel"];
const EXAMPLES: &str = "the graphs with names are path(n), cycle(n), star(n), complete(n), bipartite(m,n) and wheel(n); write any other by its edges, as in 0-1,1-2";

/// The name of a graph and the rest of the text, for `cycle(5)`, `C5` or `C_5`.
fn name_and_rest(text: &str) -> Option<(String, &str)> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let numbers = rest.trim_start_matches(['_', '{', '(']);
    let name = match &text[..text.len() - rest.len()] {
        name if name.len() > 1 && rest.starts_with('(') => {
            return Some((name.to_lowercase(), rest));
        }
        _ if !numbers.starts_with(|first: char| first.is_ascii_digit()) => return None,
        "P" => "path",
        "C" => "cycle",
        "K" if rest.contains(',') => "bipartite",
        "K" => "complete",
        _ => return None,
    };
    Some((name.into(), rest))
}

/// Whether a text is meant as a list of edges or as a name. Graph6 has no digit and no bracket.
pub(crate) fn is_written_out(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(['-', '–'])
        || name_and_rest(text).is_some()
}

/// Reads a graph up to any `:` that follows it, and says where it ends.
pub(super) fn parse(whole: &str) -> Result<(Graph, usize), ParseError> {
    let text = whole.split(':').next().unwrap_or_default();
    let graph = match name_and_rest(text) {
        Some((name, rest)) => named(&name, rest)
            .map_err(|problem| ParseError::new(0..text.len(), problem).help(EXAMPLES))?,
        None => listed(text)?,
    };
    Ok((graph, text.len()))
}

/// The numbers of the vertices in an item such as `0-1`.
pub(super) fn ends(item: &str) -> Result<Vec<u32>, ParseError> {
    let numbers = item.split(['-', '–']).map(|end| end.trim().parse()).try_collect();
    numbers.map_err(|_| {
        let problem = "an edge is the numbers of two vertices, with - between them";
        ParseError::new(0..item.len(), problem).help("write, for example, 0-1,1-2")
    })
}

/// An item is a lone vertex, an edge, or a walk such as `0-1-2`. The vertices are just those that
/// are named, in the order of their numbers.
fn listed(text: &str) -> Result<Graph, ParseError> {
    let wrong = |problem| ParseError::new(0..text.len(), problem);
    let walks: Vec<_> = text.split(',').map(|item| within(text, item, ends)).try_collect()?;
    let vertices = walks.iter().flatten().sorted().dedup().collect_vec();
    let place = |vertex: &u32| vertices.partition_point(|&other| other < vertex);
    let mut edges = Vec::new();
    for (from, to) in walks.iter().flat_map(|walk| walk.iter().tuple_windows()) {
        if from == to {
            return Err(wrong(format!("the graph has a loop at vertex {from}, and may have none")));
        }
        edges.push((place(from), place(to)));
    }
    Graph::check_size(vertices.len()).map_err(wrong)?;
    Ok(Graph::of_edges(vertices.len(), edges))
}

/// The centre of a star or a wheel is vertex 0.
fn named(name: &str, arguments: &str) -> Result<Graph, String> {
    let numbers = arguments.trim_matches(['_', '{', '}', '(', ')', ' ']).split(',');
    let numbers: Vec<u32> = numbers.map(|it| it.trim().parse()).try_collect().unwrap_or_default();
    let numbers = numbers.into_iter().map(|number| number as usize).collect_vec();
    let has_centre = matches!(name, "star" | "wheel");
    let vertices = numbers.iter().sum::<usize>() + usize::from(has_centre);
    Graph::check_size(vertices)?;
    let spokes = (1..vertices).map(|end| (0, end));
    Ok(match (name, &numbers[..]) {
        ("path", [_]) => Graph::of_edges(vertices, (0..vertices).tuple_windows()),
        ("cycle", [(3..)]) => Graph::of_edges(vertices, (0..vertices).circular_tuple_windows()),
        ("star", [_]) => Graph::of_edges(vertices, spokes),
        ("complete", [_]) => Graph::of_edges(vertices, (0..vertices).tuple_combinations()),
        ("bipartite", &[first, _]) => {
            Graph::of_edges(vertices, (0..first).cartesian_product(first..vertices))
        }
        ("wheel", [(3..)]) => {
            Graph::of_edges(vertices, spokes.chain((1..vertices).circular_tuple_windows()))
        }
        ("cycle" | "wheel", _) => return Err(format!("{name} takes a whole number, of 3 or more")),
        ("bipartite", _) => return Err("bipartite takes two whole numbers".into()),
        _ if NAMES.contains(&name) => return Err(format!("{name} takes one whole number")),
        _ => {
            let guess = closest(name, NAMES.into_iter()).map(|it| format!(": did you mean {it}?"));
            return Err(format!("there is no graph `{name}`{}", guess.unwrap_or_default()));
        }
    })
}
