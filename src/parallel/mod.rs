//! Threads, cancellation and progress.

mod crew;
mod pool;
mod watch;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use self::crew::{Crew, Step};
use self::pool::pool;
pub(crate) use self::watch::{Cancelled, Watch};
use crate::error::Message;
use crate::{Error, Result, SimdLevel};

const MAX_THREADS: usize = 1024;
/// A job estimated below this many nanoseconds costs less than waking another thread for it.
const TINY_JOB: f64 = 100_000.0;
/// A job estimated below this many nanoseconds ends too soon to be worth cancelling in its last tasks.
const SHORT_JOB: f64 = 5e6;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How far a long call has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Cases finished. A fit goes on to solve for its head after the last one.
    pub done: usize,
    /// Cases in all, or 0 while that is not yet known.
    pub total: usize,
}

/// What a long call runs with: threads, an instruction set, and a monitor that can stop it.
///
/// Results never depend on the number of threads. A context can be sent to another thread, and serves one
/// call at a time: clone it for calls that run at once.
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
#[derive(Clone)]
pub struct Context<'a> {
    threads: usize,
    /// The most tasks in flight.
    limit: Cell<usize>,
    simd: SimdLevel,
    monitor: Option<&'a (dyn Fn(Progress) -> bool + Sync)>,
    progress: Cell<Progress>,
    polled: Cell<Option<Instant>>,
    warnings: RefCell<Vec<Message>>,
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Context")
            .field("threads", &self.threads)
            .field("simd", &self.simd.name())
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}

/// The positive number of threads that an environment variable starts with.
fn thread_cap(variable: &str) -> Option<usize> {
    let value = std::env::var(variable).ok()?;
    let first = value.split(',').next()?;
    let threads: usize = first.trim().parse().ok()?;
    (threads > 0).then_some(threads)
}

impl Default for Context<'_> {
    /// Uses the cores that the process may use, capped by `RAYON_NUM_THREADS` or `OMP_NUM_THREADS` as they
    /// stood at the first call.
    fn default() -> Self {
        static THREADS: LazyLock<usize> = LazyLock::new(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let cap = thread_cap("RAYON_NUM_THREADS").or_else(|| thread_cap("OMP_NUM_THREADS"));
            cores.min(cap.unwrap_or(cores))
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
            warnings: RefCell::default(),
        }
    }

    /// Calls `monitor` on the calling thread, up to twenty times a second. When it returns false, the call
    /// ends with [`Error::Cancelled`].
    pub fn with_monitor(self, monitor: &'a (dyn Fn(Progress) -> bool + Sync)) -> Self {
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

    /// What the latest fit or prediction found odd in its input, and what it did about that.
    pub fn warnings(&self) -> Vec<Message> {
        self.warnings.borrow().clone()
    }

    pub(crate) fn warn(&self, warning: Message) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Makes each warning one about the case that `number` makes of its case.
    pub(crate) fn renumber_warnings(&self, number: impl Fn(usize) -> usize) {
        for mut warning in self.warnings.take() {
            warning.case = warning.case.map(&number);
            self.warn(warning);
        }
    }

    pub(crate) fn simd(&self) -> SimdLevel {
        self.simd
    }

    pub(crate) fn level(&self) -> fearless_simd::Level {
        self.simd.level
    }

    /// Starts a call on `total` cases.
    pub(crate) fn begin(&self, total: usize) {
        self.warnings.borrow_mut().clear();
        self.progress.set(Progress { done: 0, total });
    }

    /// Runs `job` without counting its cases as progress.
    pub(crate) fn aside<T>(&self, job: impl FnOnce() -> T) -> T {
        let progress = self.progress.get();
        let result = job();
        self.progress.set(progress);
        result
    }

    pub(crate) fn advance(&self, cases: usize) {
        let Progress { done, total } = self.progress.get();
        self.progress.set(Progress { done: done + cases, total });
    }

    /// Runs `job` with at most `tasks` tasks in flight, which bounds their memory on any machine.
    pub(crate) fn limited<T>(&self, tasks: usize, job: impl FnOnce() -> T) -> T {
        let before = self.limit.replace(tasks);
        let result = job();
        self.limit.set(before);
        result
    }

    /// Asks the monitor whether to go on, if it is time to.
    pub(crate) fn poll(&self) -> Result<()> {
        let Some(monitor) = self.monitor else { return Ok(()) };
        let now = Instant::now();
        let Some(last) = self.polled.get() else {
            self.polled.set(Some(now));
            return Ok(());
        };
        if now - last < POLL_INTERVAL {
            return Ok(());
        }
        if !monitor(self.progress.get()) {
            return Err(Error::Cancelled);
        }
        self.polled.set(Some(now));
        Ok(())
    }

    /// Runs `work` on every task. `cost` is a rough total in nanoseconds.
    ///
    /// The calling thread takes tasks like any other and polls the monitor between them, so a task should
    /// last well under a second; if it may not, use [`Self::run_watched`]. Of several errors, the earliest
    /// task's is returned.
    pub(crate) fn run<T>(
        &self,
        cost: f64,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.run_watched(cost, tasks, |task, _| work(task))
    }

    /// As [`Self::run`], for tasks of any length. Each must check its [`Watch`] as it goes.
    pub(crate) fn run_watched<T>(
        &self,
        cost: f64,
        tasks: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(T, Watch) -> Result<()> + Sync,
    ) -> Result<()> {
        let tasks = tasks.into_iter();
        let most_tasks = tasks.size_hint().1.unwrap_or(usize::MAX);
        let threads = if cost < TINY_JOB { 1 } else { self.threads.min(most_tasks).min(self.limit.get()) };
        let queue = Mutex::new(tasks.enumerate());
        self.drain(threads, cost, &|watch| {
            let (number, task) = queue.lock().expect("no task panicked").next()?;
            Some((number, work(task, watch)))
        })
    }

    /// As [`Self::run`], with each task's result, in order.
    pub(crate) fn map<T, R: Send>(
        &self,
        cost: f64,
        tasks: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let tasks = tasks.into_iter();
        let mut results: Vec<Option<R>> = (0..tasks.len()).map(|_| None).collect();
        self.run(cost, tasks.zip(&mut results), |(task, result)| {
            *result = Some(work(task)?);
            Ok(())
        })?;
        Ok(results.into_iter().map(|result| result.expect("every task was done")).collect())
    }

    fn drain(&self, threads: usize, cost: f64, step: &Step) -> Result<()> {
        let crew = Crew::new(step);
        let helpers = if threads > 1 { pool(self.threads - 1) } else { None };
        match helpers {
            None => crew.lead(self),
            Some(helpers) => {
                let is_long = cost >= SHORT_JOB && self.monitor.is_some();
                crew.lead_helpers(&helpers, threads - 1, is_long, self);
            }
        }
        crew.outcome()
    }
}

/// `0..total` cut into ranges of `size`; the last may be shorter.
pub(crate) fn ranges(total: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    (0..total).step_by(size).map(move |start| start..total.min(start + size))
}

/// All of `0..total`, or `most` of them in order: one from each of that many equal stretches, the first being 0.
/// Where each lies in its stretch varies, or cases whose classes take turns could all be of one class.
pub(crate) fn evenly_spread(total: usize, most: usize) -> Vec<usize> {
    let count = total.min(most);
    let from_stretch = |stretch: usize| {
        let start = stretch * total / count;
        let width = (stretch + 1) * total / count - start;
        start + ((stretch as f64 * std::f64::consts::SQRT_2).fract() * width as f64) as usize
    };
    (0..count).map(from_stretch).collect()
}
