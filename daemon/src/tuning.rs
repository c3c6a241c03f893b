//! Settings of the whole process, which have to be made before it has a second thread.
#![allow(unsafe_code)]

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn apply() {}

/// Left to itself, glibc raises these limits each time a large block is freed. Every commit of the keyword index then
/// leaves its buffers in another thread's arena, and a few hundred writes double the daemon's memory. It also
/// makes eight arenas for each core, and what one of them has free is of no use to the others.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn apply() {
    let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 64) as i32);
    let limits = [(libc::M_MMAP_THRESHOLD, 1 << 20), (libc::M_TRIM_THRESHOLD, 8 << 20), (libc::M_ARENA_MAX, cores)];
    for (setting, value) in limits {
        // SAFETY: it takes no pointer, and there is no other thread yet to be allocating.
        unsafe { libc::mallopt(setting, value) };
    }
}
