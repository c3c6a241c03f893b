//! How the process uses glibc's allocator.
#![allow(unsafe_code)]

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn apply() {}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_free_memory() {}

/// Left to itself, glibc raises these limits each time a large block is freed. Every commit of the keyword index then
/// leaves its buffers in another thread's arena, and a few hundred writes double the daemon's memory. It also
/// makes eight arenas for each core, and what one of them has free is of no use to the others.
///
/// Call it before the process has a second thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn apply() {
    let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 64) as i32);
    let limits = [(libc::M_MMAP_THRESHOLD, 1 << 20), (libc::M_TRIM_THRESHOLD, 8 << 20), (libc::M_ARENA_MAX, cores)];
    for (setting, value) in limits {
        // SAFETY: it takes no pointer, and there is no other thread yet to be allocating.
        unsafe { libc::mallopt(setting, value) };
    }
}

/// By itself, glibc gives the system only what is free at the end of an arena.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn return_free_memory() {
    // SAFETY: it takes no pointer, and locks each arena in turn.
    unsafe { libc::malloc_trim(0) };
}
