//! The inner loops: load the inputs of eight rows, run their program, and store their weights.
//!
//! The highest bit of every weight is clear, so no sum of two can wrap. Every sum is tested for
//! that bit, and one that has it is reported.
//!
//! Nearly all the time of a count is spent here, and checking indices would add half as much again.
//! So the functions that index are `unsafe`, and each says what makes its indices valid. Builds with
//! debug assertions check them all the same, and every test uses those.

use std::array;

use multiversion::multiversion;

use super::program::{Addition, Program};
use super::step::{Address, Pattern};
use super::table::{BlockEntry, LANES, Lane};

/// One word of each of eight weights.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Vector([u64; LANES]);

/// The table that a step reads.
pub(super) struct Source<'a> {
    pub blocks: &'a [BlockEntry],
    pub lanes: &'a [Lane],
    pub slots: &'a [u16],
    pub query_of: &'a [u16],
    pub words: &'a [u64],
    pub is_wide: bool,
    pub pattern: Pattern,
}

/// The look-ups that lead from an address to its weight, as [`super::table`] draws them.
///
/// # Safety
/// For each of them, the arguments must come from the address of a down-set that the table was
/// filled for, and from the earlier look-ups for that address.
impl Source<'_> {
    #[inline(always)]
    unsafe fn block(&self, address: Address) -> BlockEntry {
        // SAFETY: the table has an entry for every key of a block.
        unsafe { at(self.blocks, address.block) }
    }

    #[inline(always)]
    unsafe fn lane(&self, block: BlockEntry, lane: u32) -> Lane {
        // SAFETY: the layout of a filled block has an entry for every value of the lanes.
        unsafe { at(self.lanes, block[1].wrapping_add(lane)) }
    }

    #[inline(always)]
    unsafe fn query(&self, address: Address) -> u32 {
        // SAFETY: the step has an entry for every combination of fresh values.
        unsafe { at(self.query_of, address.fresh) }.into()
    }

    /// `slots` is where the slots of the row's program start.
    #[inline(always)]
    unsafe fn slot(&self, slots: u32, query: u32) -> u32 {
        // SAFETY: a program has an entry for every query that a down-set can ask.
        unsafe { at(self.slots, slots.wrapping_add(query)) }.into()
    }
}

/// Space that the loops reuse.
#[derive(Default)]
pub(super) struct Scratch {
    registers: Vec<Vector>,
    /// The weights read, and not yet reported.
    pub reads: u64,
}

/// The rows of one program within a block.
pub(super) struct Rows<'a> {
    pub program: &'a Program,
    pub block: Address,
    pub lanes: &'a [Address],
}

/// Writes the matrix of `rows`, and up to seven more weights. Returns false if a sum is too large.
///
/// # Safety
/// Each input of each row must have the address of a down-set for which `source` was filled.
pub(super) unsafe fn make(
    source: &Source,
    rows: &Rows,
    scratch: &mut Scratch,
    out: &mut [u64],
    wide: bool,
) -> bool {
    scratch.reads += (rows.program.inputs.len() * rows.lanes.len()) as u64;
    let registers = &mut scratch.registers;
    // SAFETY: the caller's promise is passed on.
    unsafe {
        match (source.is_wide, wide) {
            (false, false) => make_as::<1, 1>(source, rows, registers, out),
            (false, true) => make_as::<1, 2>(source, rows, registers, out),
            (true, _) => make_as::<2, 2>(source, rows, registers, out),
        }
    }
}

/// As [`make`], from weights of `FROM` words to weights of `TO` words.
///
/// # Safety
/// As for [`make`].
unsafe fn make_as<const FROM: usize, const TO: usize>(
    source: &Source,
    rows: &Rows,
    registers: &mut Vec<Vector>,
    out: &mut [u64],
) -> bool {
    let program = rows.program;
    let width = rows.lanes.len();
    if registers.len() < TO * program.registers {
        registers.resize(TO * program.registers, Vector::default());
    }
    let registers = registers.as_chunks_mut::<TO>().0;
    let out = &mut out.as_chunks_mut::<TO>().0[..program.outputs.len() * width + LANES];
    let mut seen = Vector::default();
    // The last vector of a line may spill into the next line. It goes first, to be overwritten.
    for first in (0..width.div_ceil(LANES)).rev().map(|vector| vector * LANES) {
        // Spare lanes repeat the last row.
        let lanes = array::from_fn(|lane| rows.lanes[(width - 1).min(first + lane)]);
        let inputs = &mut registers[..program.inputs.len()];
        // SAFETY: the caller vouches for the addresses. A program names only its own registers.
        unsafe {
            load::<FROM, TO>(source, rows, &lanes, inputs);
            run(program, registers, &mut seen, &mut out[first..], width);
        }
    }
    seen.0.iter().fold(0, |any, word| any | word) >> 63 == 0
}

/// # Safety
/// `index` must be below the length of `items`.
#[inline(always)]
unsafe fn at<T: Copy>(items: &[T], index: u32) -> T {
    debug_assert!((index as usize) < items.len());
    // SAFETY: the caller's promise.
    unsafe { *items.get_unchecked(index as usize) }
}

/// Copies the weight at `position` into one lane of a register, and widens it if need be.
///
/// # Safety
/// `position` must be below the number of `weights`.
#[inline(always)]
unsafe fn copy<const FROM: usize, const TO: usize>(
    weights: &[[u64; FROM]],
    position: u32,
    register: &mut [Vector; TO],
    lane: usize,
) {
    // SAFETY: the caller's promise.
    let weight = unsafe { at(weights, position) };
    (0..TO).for_each(|word| register[word].0[lane] = if word < FROM { weight[word] } else { 0 });
}

/// Fills a register for each input. No position can wrap, for each is that of a weight, and a
/// table is refused unless all its positions fit.
///
/// # Safety
/// As for [`make`], and `lanes` must be among those of `rows`.
#[inline(never)]
unsafe fn load<const FROM: usize, const TO: usize>(
    source: &Source,
    rows: &Rows,
    lanes: &[Address; LANES],
    registers: &mut [[Vector; TO]],
) {
    let weights = source.words.as_chunks::<FROM>().0;
    let position = |block: BlockEntry, lane: Lane, slot: u32| {
        block[0].wrapping_add(lane.offset).wrapping_add(slot.wrapping_mul(lane.width))
    };
    let inputs = rows.program.inputs.iter().map(|&input| rows.block + input).zip(registers);

    // SAFETY: each input of each lane has the address of a down-set that the table was filled for,
    // so its look-ups end at one of the weights. The pattern says which look-ups the lanes share.
    unsafe {
        match source.pattern {
            Pattern::Lanes => inputs.for_each(|(input, register)| {
                let block = source.block(input);
                let width = source.lane(block, lanes[0].lane).width;
                let slot = source.slot(block[2], source.query(input));
                let line = position(block, Lane { width, ..Lane::default() }, slot);
                for (number, own) in lanes.iter().enumerate() {
                    let offset = source.lane(block, own.lane).offset;
                    copy(weights, line.wrapping_add(offset), register, number);
                }
            }),
            Pattern::Queries => {
                let queries = lanes.map(|own| source.query(rows.block + own));
                inputs.for_each(|(input, register)| {
                    let block = source.block(input);
                    let lane = source.lane(block, input.lane);
                    let slots = block[2].wrapping_add(lane.slots);
                    for (number, &query) in queries.iter().enumerate() {
                        let slot = source.slot(slots, query);
                        copy(weights, position(block, lane, slot), register, number);
                    }
                });
            }
            Pattern::OneBlock => inputs.for_each(|(input, register)| {
                let block = source.block(input);
                for (number, &own) in lanes.iter().enumerate() {
                    let lane = source.lane(block, (input + own).lane);
                    let slot =
                        source.slot(block[2].wrapping_add(lane.slots), source.query(input + own));
                    copy(weights, position(block, lane, slot), register, number);
                }
            }),
            Pattern::Any => inputs.for_each(|(input, register)| {
                for (number, &own) in lanes.iter().enumerate() {
                    let block = source.block(input + own);
                    let lane = source.lane(block, (input + own).lane);
                    let slot =
                        source.slot(block[2].wrapping_add(lane.slots), source.query(input + own));
                    copy(weights, position(block, lane, slot), register, number);
                }
            }),
        }
    }
}

/// Runs a program, and writes each output as the start of a line of `width` weights.
/// The highest word of every sum is merged into `seen`.
///
/// # Safety
/// There must be at least `program.registers` registers.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
unsafe fn run<const WORDS: usize>(
    program: &Program,
    registers: &mut [[Vector; WORDS]],
    seen: &mut Vector,
    out: &mut [[u64; WORDS]],
    width: usize,
) {
    let mut highest = *seen;
    for &Addition { sum, a, b } in &program.additions {
        debug_assert!((sum as usize) < registers.len());
        // SAFETY: the caller gives the program all its registers.
        unsafe {
            let total = add(at(registers, a), at(registers, b));
            for lane in 0..LANES {
                highest.0[lane] |= total[WORDS - 1].0[lane];
            }
            *registers.get_unchecked_mut(sum as usize) = total;
        }
    }
    *seen = highest;

    let mut start = 0_usize;
    for &register in &program.outputs {
        // SAFETY: as above.
        let register = unsafe { at(registers, register) };
        let line = out[start..].first_chunk_mut::<LANES>().expect("a table has spare weights");
        for (lane, weight) in line.iter_mut().enumerate() {
            for word in 0..WORDS {
                weight[word] = register[word].0[lane];
            }
        }
        start = start.wrapping_add(width);
    }
}

/// Adds eight pairs of weights of one or two words.
#[inline(always)]
fn add<const WORDS: usize>(a: [Vector; WORDS], b: [Vector; WORDS]) -> [Vector; WORDS] {
    let mut sum = a;
    for lane in 0..LANES {
        sum[0].0[lane] = a[0].0[lane].wrapping_add(b[0].0[lane]);
    }
    for word in 1..WORDS {
        for lane in 0..LANES {
            let carry = u64::from(sum[0].0[lane] < a[0].0[lane]);
            sum[word].0[lane] = a[word].0[lane].wrapping_add(b[word].0[lane]).wrapping_add(carry);
        }
    }
    sum
}
