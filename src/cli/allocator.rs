//! The command's allocator, which counts the heap and is the last line of defence for `--memory`.
//!
//! The engine's accountant plans for the budget, and refuses in good time what will not fit. If the
//! heap is about to pass the budget all the same, the command ends here with a message, as it would
//! on a signal. That is better than being killed by Slurm or the system, with no word of why.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use gamecensus::humanize::bytes;

/// A thread takes bytes from the shared count this many at a time, and serves small requests from
/// them. So the count is never below the true heap, and is seldom touched.
const STEP: usize = 16 << 10;
/// Reading flags and printing a message must always be possible.
const LEAST_LIMIT: usize = 4 << 20;

// Relaxed order is enough throughout, as none of these publishes other data.
static TAKEN: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// The message is written out beforehand, since the allocator cannot format one.
static LAST_WORDS: OnceLock<String> = OnceLock::new();

thread_local! {
    /// Bytes that this thread has taken and not used. It has no destructor, so it is always there.
    static SPARE: Cell<usize> = const { Cell::new(0) };
}

/// The system's allocator, counted. Only the binary and Python's extension, which both hold the
/// command, install it. It limits nothing until the command starts.
pub struct CountingAllocator;

#[inline]
fn charge(size: usize) {
    match SPARE.get().checked_sub(size) {
        Some(spare) => SPARE.set(spare),
        None => take(size),
    }
}

#[cold]
fn take(size: usize) {
    let more = (size - SPARE.replace(STEP)).saturating_add(STEP);
    let taken = TAKEN.fetch_add(more, Relaxed).saturating_add(more);
    if taken > LIMIT.load(Relaxed) {
        end_over_budget();
    }
    PEAK.fetch_max(taken, Relaxed);
}

#[inline]
fn refund(size: usize) {
    let spare = SPARE.get() + size;
    if spare > 2 * STEP {
        TAKEN.fetch_sub(spare - STEP, Relaxed);
    }
    SPARE.set(if spare > 2 * STEP { STEP } else { spare });
}

/// Ends the process. This thread may hold any lock, so it waits for none and runs no exit handler.
/// A call that is not the first returns, and so grants its request in the moment that is left.
fn end_over_budget() {
    if IS_ENDING.swap(true, Relaxed) {
        return;
    }
    // Any draft that this misses is harmless, as it is hidden and nothing reads it.
    gamecensus::try_abandon_drafts();
    let message = LAST_WORDS.get().map_or("", String::as_str);
    // SAFETY: the pointer and the length are those of one string, and `_exit` has no conditions.
    unsafe {
        libc::write(2, message.as_ptr().cast(), message.len() as _);
        libc::_exit(2)
    }
}

// SAFETY: each call is passed on to the system's allocator unchanged, and counting never unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above, since `System` made every block that comes back here.
        unsafe { System.dealloc(pointer, layout) };
        refund(layout.size());
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size.saturating_sub(layout.size()));
        // SAFETY: as above.
        let moved = unsafe { System.realloc(pointer, layout, size) };
        refund(layout.size().saturating_sub(size));
        moved
    }
}

pub(super) fn limit_heap(budget: u64) {
    let limit = usize::try_from(budget).unwrap_or(usize::MAX).max(LEAST_LIMIT);
    let erase_bar = if std::io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
    LAST_WORDS.get_or_init(|| {
        format!(
            "{erase_bar}error: stopped, as the heap was about to pass the memory budget of {}\n\
             help: raise --memory, or lower --threads; any finished work is kept\n",
            bytes(limit as u64)
        )
    });
    LIMIT.store(limit, Relaxed);
}

/// The most heap that the process has held so far. It is 0 under another allocator.
pub(super) fn peak_heap() -> u64 {
    PEAK.load(Relaxed) as u64
}

/// By default glibc hands each large buffer back to the kernel, and every new one is then paid for
/// in page faults, which cost a third of a scan.
pub(super) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` only sets two numbers in the allocator, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}
