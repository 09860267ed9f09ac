//! Parquet's encodings of whole numbers, as the format's specification gives them.
//!
//! The `parquet` crate keeps its encoders private, behind a writer that takes a value for every row
//! and hashes it. Our rows are already dictionary-coded, so their codes are written directly.

/// Appends a number in base 128, least digit first.
fn varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends a signed number, with its sign moved to the lowest bit.
fn zigzag(out: &mut Vec<u8>, number: i64) {
    varint(out, ((number << 1) ^ (number >> 63)) as u64);
}

/// The bits that a number needs.
pub(super) fn bit_width(largest: u64) -> u32 {
    u64::BITS - largest.leading_zeros()
}

/// Appends numbers of `width` bits each, lowest bit first, and then zeros up to `count` numbers.
fn pack(out: &mut Vec<u8>, numbers: impl Iterator<Item = u64>, width: u32, count: usize) {
    let end = out.len() + (count * width as usize).div_ceil(8);
    let mut pending = 0_u64;
    let mut bits = 0;
    for number in numbers {
        pending |= number << bits;
        bits += width;
        if bits >= 64 {
            out.extend_from_slice(&pending.to_le_bytes());
            bits -= 64;
            pending = number.unbounded_shr(width - bits);
        }
    }
    out.extend_from_slice(&pending.to_le_bytes());
    out.resize(end, 0);
}

/// One code so many times over, in the hybrid encoding.
pub(super) fn run(out: &mut Vec<u8>, code: u32, length: usize, width: u32) {
    varint(out, (length as u64) << 1);
    out.extend(&code.to_le_bytes()[..width.div_ceil(8) as usize]);
}

/// The hybrid encoding: runs of one code, and between them groups of eight codes, packed.
pub(super) fn runs(out: &mut Vec<u8>, mut codes: &[u32], width: u32) {
    /// Shorter runs cost more in headers than they save.
    const SHORTEST_RUN: usize = 32;
    let starts_a_run = |codes: &[u32]| {
        codes.len() >= SHORTEST_RUN && codes[..SHORTEST_RUN - 1] == codes[1..SHORTEST_RUN]
    };
    while let Some(&first) = codes.first() {
        let length;
        if starts_a_run(codes) {
            let is_same =
                |piece: &&[u32]| piece.iter().fold(0, |all, code| all | (code ^ first)) == 0;
            // The end of a run is found only roughly, which lets whole pieces be compared at once.
            length = codes.chunks(8).take_while(is_same).map(<[u32]>::len).sum();
            run(out, first, length, width);
        } else {
            let mut starts = (0..codes.len()).step_by(SHORTEST_RUN);
            length = starts.find(|&start| starts_a_run(&codes[start..])).unwrap_or(codes.len());
            let groups = length.div_ceil(8);
            varint(out, (groups as u64) << 1 | 1);
            pack(out, codes[..length].iter().map(|&code| code.into()), width, 8 * groups);
        }
        codes = &codes[length..];
    }
}

/// `DELTA_BINARY_PACKED`: the first number, and then the differences, in blocks.
pub(super) fn differences(out: &mut Vec<u8>, numbers: &[i64]) {
    const BLOCK: usize = 128;
    const MINIBLOCKS: usize = 4;
    const MINIBLOCK: usize = BLOCK / MINIBLOCKS;
    [BLOCK, MINIBLOCKS, numbers.len()].into_iter().for_each(|size| varint(out, size as u64));
    zigzag(out, numbers.first().copied().unwrap_or(0));
    // The format has differences wrap, and readers undo that.
    let steps: Vec<i64> = numbers.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
    for block in steps.chunks(BLOCK) {
        let least = block.iter().copied().fold(i64::MAX, i64::min);
        let excess = |step: &i64| step.wrapping_sub(least) as u64;
        let mut widths = [0; MINIBLOCKS];
        for (width, miniblock) in widths.iter_mut().zip(block.chunks(MINIBLOCK)) {
            *width = bit_width(miniblock.iter().map(excess).fold(0, |all, bits| all | bits)) as u8;
        }
        zigzag(out, least);
        out.extend(widths);
        for (width, miniblock) in widths.into_iter().zip(block.chunks(MINIBLOCK)) {
            if width > 0 {
                pack(out, miniblock.iter().map(excess), width.into(), MINIBLOCK);
            }
        }
    }
}
