//! The helper threads of each calling thread.

use std::cell::RefCell;
use std::rc::Rc;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool, and the process whose threads it holds.
struct OwnedPool {
    process: u32,
    pool: Option<Rc<ThreadPool>>,
}

impl OwnedPool {
    fn start(helpers: usize) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(helpers).build();
        Self { process: std::process::id(), pool: pool.ok().map(Rc::new) }
    }

    fn has(&self, helpers: usize) -> bool {
        let is_ours = self.process == std::process::id();
        is_ours && self.pool.as_ref().is_some_and(|pool| pool.current_num_threads() == helpers)
    }
}

impl Drop for OwnedPool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // In a forked child the threads are gone and their locks may be held for ever.
            std::mem::forget(self.pool.take());
        }
    }
}

/// The calling thread's pool of helpers, or `None` if the system will start no threads.
///
/// Each calling thread keeps its own, so no lock is shared that a fork could catch held.
pub(super) fn pool(helpers: usize) -> Option<Rc<ThreadPool>> {
    thread_local! {
        static POOL: RefCell<OwnedPool> = const { RefCell::new(OwnedPool { process: 0, pool: None }) };
    }
    POOL.with_borrow_mut(|owned| {
        if !owned.has(helpers) {
            *owned = OwnedPool::start(helpers);
        }
        owned.pool.clone()
    })
}
