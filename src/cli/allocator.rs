//! Tuning the C library's allocator for work that takes and frees large buffers again and again.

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
