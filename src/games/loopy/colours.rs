//! Colour refinement, which tells the vertices of a graph apart by their arcs alone.

use itertools::Itertools;

use super::Kernel;
use crate::games::Limit;

impl Kernel<'_> {
    /// A colour for each vertex, counted from 0, that does not depend on how the vertices are numbered.
    ///
    /// All vertices begin with one colour. Each is then recoloured by its own colour and by what `options`
    /// makes of its options' colours, until that tells no more apart. Shards number their vertices by
    /// these colours, so their order is part of the format.
    pub(crate) fn colours<Vertex, Options: Ord>(
        &mut self,
        vertices: &[Vertex],
        options: impl Fn(&Vertex, &[u32]) -> Options,
    ) -> Result<Vec<u32>, Limit> {
        let mut colours = vec![0; vertices.len()];
        loop {
            self.loopfree.poll(16 * vertices.len())?;
            let shade = |(&own, vertex)| (own, options(vertex, &colours));
            let shades = colours.iter().zip(vertices).map(shade).collect_vec();
            let ranked = shades.iter().sorted_unstable().dedup().collect_vec();
            let rank = |shade| ranked.partition_point(|&lower| lower < shade) as u32;
            let next = shades.iter().map(rank).collect();
            if next == colours {
                return Ok(colours);
            }
            colours = next;
        }
    }
}
