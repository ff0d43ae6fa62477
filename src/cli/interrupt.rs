//! Puts off Ctrl-C and its kin for the moment in which a file is being replaced.

/// Runs `work`, and only then lets any signal that came meanwhile end the process.
#[cfg(unix)]
pub(super) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::{flag, low_level};

    static FLAGS: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let (is_idle, pending) = (Arc::new(AtomicBool::new(false)), Arc::default());
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            // Without the handlers, a signal only does what it always did.
            let _ = flag::register_conditional_default(signal, Arc::clone(&is_idle));
            let _ = flag::register_usize(signal, Arc::clone(&pending), signal as usize);
        }
        (is_idle, pending)
    });
    let (is_idle, pending) = &*FLAGS;
    is_idle.store(false, SeqCst);
    let result = work();
    is_idle.store(true, SeqCst);
    if let signal @ 1.. = pending.load(SeqCst) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
    result
}

#[cfg(not(unix))]
pub(super) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    work()
}
