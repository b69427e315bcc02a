//! Threads, cancellation and progress.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result, SimdLevel};

const MAX_THREADS: usize = 1024;
/// A job estimated below this many nanoseconds costs less than waking another thread for it.
const TINY_JOB: f64 = 100_000.0;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How far a long call has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Cases finished. A fit goes on to solve for its head after the last one.
    pub done: usize,
    /// Cases in all, or 0 while that is not yet known.
    pub total: usize,
}

/// What a long call runs with: threads, an instruction set, and a monitor that can stop it.
///
/// Results never depend on the number of threads.
///
/// ```
/// use sprocket_ts::{Context, Progress};
///
/// let report = |progress: Progress| {
///     eprintln!("{} of {}", progress.done, progress.total);
///     true // false cancels
/// };
/// let context = Context::new(4).with_monitor(&report);
/// assert_eq!(context.threads(), 4);
/// ```
pub struct Context<'a> {
    threads: usize,
    /// The most tasks in flight.
    limit: Cell<usize>,
    simd: SimdLevel,
    monitor: Option<&'a dyn Fn(Progress) -> bool>,
    progress: Cell<Progress>,
    polled: Cell<Option<Instant>>,
}

impl Default for Context<'_> {
    /// Uses the cores that the process may use, capped by `RAYON_NUM_THREADS` or `OMP_NUM_THREADS` as they
    /// stood at the first call.
    fn default() -> Self {
        static THREADS: LazyLock<usize> = LazyLock::new(|| {
            let cap =
                |name| std::env::var(name).ok()?.split(',').next()?.trim().parse().ok().filter(|&n| n > 0);
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            cap("RAYON_NUM_THREADS").or_else(|| cap("OMP_NUM_THREADS")).map_or(cores, |cap| cores.min(cap))
        });
        Self::new(*THREADS)
    }
}

impl<'a> Context<'a> {
    /// A context with this many threads, the calling one among them.
    pub fn new(threads: usize) -> Self {
        Self {
            threads: threads.clamp(1, MAX_THREADS),
            limit: Cell::new(usize::MAX),
            simd: SimdLevel::best(),
            monitor: None,
            progress: Cell::default(),
            polled: Cell::new(None),
        }
    }

    /// Calls `monitor` on the calling thread, up to twenty times a second. When it returns false, the call
    /// ends with [`Error::Cancelled`].
    pub fn with_monitor(self, monitor: &'a dyn Fn(Progress) -> bool) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// Uses another instruction set than the best, to test or time it.
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The progress of the current or latest call.
    pub fn progress(&self) -> Progress {
        self.progress.get()
    }

    pub(crate) fn level(&self) -> fearless_simd::Level {
        self.simd.level
    }

    pub(crate) fn begin(&self, total: usize) {
        self.progress.set(Progress { done: 0, total });
    }

    pub(crate) fn advance(&self, cases: usize) {
        let Progress { done, total } = self.progress.get();
        self.progress.set(Progress { done: done + cases, total });
    }

    /// Runs `job` with at most `tasks` tasks in flight, which bounds their memory on any machine.
    pub(crate) fn limited<T>(&self, tasks: usize, job: impl FnOnce() -> T) -> T {
        let (before, result) = (self.limit.replace(tasks), job());
        self.limit.set(before);
        result
    }

    fn poll(&self) -> Result<()> {
        let Some(monitor) = self.monitor else { return Ok(()) };
        let now = Instant::now();
        match self.polled.get() {
            Some(last) if now - last < POLL_INTERVAL => return Ok(()),
            Some(_) if !monitor(self.progress.get()) => return Err(Error::Cancelled),
            _ => self.polled.set(Some(now)),
        }
        Ok(())
    }

    /// Runs `work` on every task. `cost` is a rough total in nanoseconds.
    ///
    /// The calling thread takes tasks like any other and polls the monitor between them, so a task should
    /// last well under a second. Of several errors, the earliest task's is returned.
    pub(crate) fn run<T>(
        &self,
        cost: f64,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let tasks = tasks.into_iter();
        let threads = tasks.size_hint().1.unwrap_or(usize::MAX).min(self.threads).min(self.limit.get());
        let queue = Mutex::new(tasks.enumerate());
        self.drain(if cost < TINY_JOB { 1 } else { threads }, &|| {
            let (number, task) = queue.lock().expect("no task panicked").next()?;
            Some((number, work(task)))
        })
    }

    fn drain(&self, threads: usize, step: &(dyn Fn() -> Option<(usize, Result<()>)> + Sync)) -> Result<()> {
        let (stop, failures) = (AtomicBool::new(false), Mutex::new(Vec::new()));
        let take_tasks = |poll: &dyn Fn() -> Result<()>| {
            while !stop.load(Relaxed) {
                let Some((number, outcome)) = step() else { break };
                if let Err(error) = outcome.and_then(|()| poll()) {
                    stop.store(true, Relaxed);
                    failures.lock().expect("no task panicked").push((number, error));
                }
            }
        };
        match (threads > 1).then(|| pool(self.threads - 1)).flatten() {
            None => take_tasks(&|| self.poll()),
            Some(pool) => pool.in_place_scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| take_tasks(&|| Ok(()))));
                take_tasks(&|| self.poll());
            }),
        }
        let failures = failures.into_inner().expect("no task panicked");
        failures.into_iter().min_by_key(|failure| failure.0).map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// A pool, and the process whose threads it holds.
struct OwnedPool(u32, Option<Rc<ThreadPool>>);

impl Drop for OwnedPool {
    fn drop(&mut self) {
        if self.0 != std::process::id() {
            // In a forked child the threads are gone and their locks may be held for ever.
            std::mem::forget(self.1.take());
        }
    }
}

/// The calling thread's pool of helpers, or `None` if the system will start no threads.
///
/// Each calling thread keeps its own, so no lock is shared that a fork could catch held.
fn pool(helpers: usize) -> Option<Rc<ThreadPool>> {
    thread_local!(static POOL: RefCell<OwnedPool> = const { RefCell::new(OwnedPool(0, None)) });
    POOL.with_borrow_mut(|owned| {
        let process = std::process::id();
        if owned.0 != process || owned.1.as_ref().is_none_or(|pool| pool.current_num_threads() != helpers) {
            *owned =
                OwnedPool(process, ThreadPoolBuilder::new().num_threads(helpers).build().ok().map(Rc::new));
        }
        owned.1.clone()
    })
}

/// `0..total` cut into ranges of `size`; the last may be shorter.
pub(crate) fn ranges(
    total: usize,
    size: usize,
) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> + Clone {
    (0..total).step_by(size).map(move |start| start..total.min(start + size))
}
