//! The threads that share one queue of tasks, until it is empty, a task fails or the call is cancelled.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};

use rayon::ThreadPool;

use super::{Cancelled, Context, POLL_INTERVAL, Watch};
use crate::{Error, Result};

/// Takes the next task and does it. It gives the task's number and outcome, or `None` if none is left.
pub(super) type Step<'a> = dyn Fn(Watch) -> Option<(usize, Result<()>)> + Sync + 'a;

pub(super) struct Crew<'a> {
    step: &'a Step<'a>,
    /// A failure stops new tasks, but not those under way, one of which may have an earlier error.
    has_failed: AtomicBool,
    is_cancelled: AtomicBool,
    failures: Mutex<Vec<(usize, Error)>>,
}

impl<'a> Crew<'a> {
    pub(super) fn new(step: &'a Step<'a>) -> Self {
        Self { step, has_failed: false.into(), is_cancelled: false.into(), failures: Mutex::default() }
    }

    /// Takes tasks on the calling thread, which alone may ask the monitor.
    pub(super) fn lead(&self, context: &Context) {
        self.take_tasks(Watch(&|| self.ask_monitor(context)));
    }

    /// Takes tasks on the calling thread and on `helpers` threads of `pool`.
    ///
    /// If the job `is_long`, the calling thread goes on asking the monitor while it waits for the others.
    pub(super) fn lead_helpers(&self, pool: &ThreadPool, helpers: usize, is_long: bool, context: &Context) {
        pool.in_place_scope(|scope| {
            // Nothing is sent. The channel closes once every helper has dropped its sender.
            let (at_work, all_done) = is_long.then(mpsc::channel::<()>).unzip();
            for _ in 0..helpers {
                let at_work = at_work.clone();
                scope.spawn(move |_| {
                    self.take_tasks(Watch(&|| self.check_cancelled()));
                    drop(at_work);
                });
            }
            drop(at_work);
            self.lead(context);
            let Some(all_done) = all_done else { return };
            while all_done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if self.ask_monitor(context).is_err() {
                    break;
                }
            }
        });
    }

    /// The earliest task's error, unless the call was cancelled.
    pub(super) fn outcome(self) -> Result<()> {
        self.check_cancelled()?;
        let failures = self.failures.into_inner().expect("no task panicked");
        match failures.into_iter().min_by_key(|(number, _)| *number) {
            Some((_, error)) => Err(error),
            None => Ok(()),
        }
    }

    fn take_tasks(&self, watch: Watch) {
        while !self.has_failed.load(Relaxed) {
            let Some((number, outcome)) = (self.step)(watch) else { break };
            if let Err(error) = outcome {
                self.has_failed.store(true, Relaxed);
                self.failures.lock().expect("no task panicked").push((number, error));
            }
            if watch.check().is_err() {
                break;
            }
        }
    }

    fn check_cancelled(&self) -> std::result::Result<(), Cancelled> {
        if self.is_cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    fn ask_monitor(&self, context: &Context) -> std::result::Result<(), Cancelled> {
        self.check_cancelled()?;
        if context.poll().is_err() {
            self.is_cancelled.store(true, Relaxed);
        }
        self.check_cancelled()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn a_helper_stops_after_the_calling_thread_has_run_out_of_tasks() {
        let caller = thread::current().id();
        let both_have_a_task = Barrier::new(2);
        let context = Context::new(2).with_monitor(&|_| false);
        let outcome = context.run_watched(1e12, 0..2, |_, watch| {
            both_have_a_task.wait();
            while thread::current().id() != caller {
                watch.check()?;
                thread::yield_now();
            }
            Ok(())
        });
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}
