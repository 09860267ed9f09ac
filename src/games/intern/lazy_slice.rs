//! A slice that is allocated by whichever thread needs it first, without a lock.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::platform::AtomicPtr;

/// Invariant: `start` is null, or owns a `Box<[T]>` of `len` items until the slice is dropped.
pub(super) struct LazySlice<T> {
    start: AtomicPtr<T>,
    len: usize,
    owns: PhantomData<Box<[T]>>,
}

impl<T: Send + Sync> LazySlice<T> {
    pub(super) fn new(len: usize) -> Self {
        Self { start: AtomicPtr::new(ptr::null_mut()), len, owns: PhantomData }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self) -> Option<&[T]> {
        // Acquire pairs with the swap in `get_or_allocate`, so the items are initialized.
        let start = self.start.load(Acquire);
        // SAFETY: by the invariant, a pointer that is not null is to `len` items that outlive
        // `&self`, and only shared references to them are ever made.
        (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, self.len) })
    }

    /// The items, which are allocated when first asked for. `None` if `may_allocate` refuses their bytes.
    ///
    /// Threads that race here each allocate. One slice is kept, and the others are freed.
    #[inline]
    pub(super) fn get_or_allocate(
        &self,
        allocate: impl Fn(usize) -> Box<[T]>,
        may_allocate: &impl Fn(usize) -> bool,
    ) -> Option<&[T]> {
        loop {
            if let Some(items) = self.get() {
                return Some(items);
            } else if !may_allocate(self.len * size_of::<T>()) {
                return self.get();
            }
            let items = allocate(self.len);
            assert_eq!(items.len(), self.len);
            let items = Box::into_raw(items);
            // Release publishes the items; Acquire on failure sees the winner's.
            let swap = self.start.compare_exchange(ptr::null_mut(), items.cast(), AcqRel, Acquire);
            if swap.is_err() {
                // SAFETY: `items` came from `Box::into_raw` above, and was never shared.
                drop(unsafe { Box::from_raw(items) });
            }
        }
    }
}

impl<T> Drop for LazySlice<T> {
    fn drop(&mut self) {
        let start = self.start.load(Acquire);
        if !start.is_null() {
            // SAFETY: by the invariant this is the owned box, and `&mut self` ends all borrows.
            drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(start, self.len)) });
        }
    }
}
