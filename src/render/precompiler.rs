//! Compiles programs before they are needed, without holding up a frame.
//!
//! Most drivers compile on threads of their own, and are only polled. The others compile in the call that links, or in
//! the first draw. For those, a second context on a worker thread makes the same calls first, which puts the code in the
//! driver's disk cache.

use super::validator::to_probe_pipeline;
use crate::gl::{DeviceProfile, Gl, PendingProgram, PipelineState, create_headless_context};
use crate::shaders::{LinkRequest, LinkedProgram, MissingProgram, ProgramCache, ProgramText};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::task::Poll;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// No further step starts in a frame after this time.
const FRAME_BUDGET: Duration = Duration::from_millis(8);

/// The part of a job that the worker does.
struct WorkItem {
    /// The program, followed by its loop probes.
    texts: Vec<ProgramText>,
    /// The draw calls that will use the program.
    pipelines: Vec<PipelineState>,
    /// Set by the thread that starts it.
    is_claimed: AtomicBool,
    is_finished: AtomicBool,
}

struct Job {
    request: Rc<LinkRequest>,
    item: Arc<WorkItem>,
    /// Set when it is linked in the window's context, and has yet to be drawn there.
    linked: Option<Rc<LinkedProgram>>,
}

struct Worker {
    sender: Sender<Weak<WorkItem>>,
    thread: JoinHandle<()>,
}

/// The programs that are being compiled, in order.
#[derive(Default)]
pub(crate) struct Precompiler {
    jobs: VecDeque<Job>,
    worker: Option<Worker>,
}

/// Returns when the sender is dropped, or at once if no second context of the same renderer is available.
fn run_worker(renderer_name: &str, receiver: Receiver<Weak<WorkItem>>) {
    let Some(gl) = create_headless_context().ok().filter(|gl| gl.get_renderer_name() == renderer_name) else { return };
    let items = receiver.into_iter().filter_map(|item| item.upgrade());
    for item in items.filter(|item| !item.is_claimed.swap(true, Ordering::Relaxed)) {
        for text in &item.texts {
            // The window's context meets any error again, and reports it.
            let Ok(program) = PendingProgram::start_link(&gl, "", &text.list_stages(), &text.varyings).finish_link()
            else {
                break;
            };
            for pipeline in &item.pipelines {
                to_probe_pipeline(pipeline, text.probed_stage).draw_once(&gl, &program).ok();
            }
        }
        item.is_finished.store(true, Ordering::Release);
    }
}

impl Precompiler {
    /// Starts the worker if the driver needs one. Creating its context takes a while, so call this early.
    pub(crate) fn start_worker(&mut self, gl: &Gl, profile: &DeviceProfile) {
        if self.worker.is_none() && (profile.compiles_at_first_draw || !gl.has_parallel_compilation()) {
            let (sender, receiver) = channel();
            let renderer_name = gl.get_renderer_name();
            self.worker =
                Some(Worker { sender, thread: std::thread::spawn(move || run_worker(&renderer_name, receiver)) });
        }
    }

    /// Cancels the unfinished jobs, and starts one for each request.
    pub(super) fn replace_jobs(&mut self, requests: Vec<(MissingProgram, Vec<PipelineState>)>) {
        self.jobs.clear();
        for (MissingProgram { request, needs_link }, pipelines) in requests {
            let item = WorkItem {
                texts: if needs_link { request.texts.clone() } else { Vec::new() },
                pipelines: if needs_link { pipelines } else { Vec::new() },
                is_claimed: (!needs_link).into(),
                is_finished: (!needs_link).into(),
            };
            let job = self.jobs.push_back_mut(Job { request, item: item.into(), linked: None });
            if let Some(worker) = &self.worker {
                worker.sender.send(Arc::downgrade(&job.item)).ok();
            }
        }
    }

    fn has_running_worker(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| !worker.thread.is_finished())
    }

    /// Does a frame's share of the work. Returns true when every job is finished.
    pub(crate) fn poll_jobs(&mut self, gl: &Gl, programs: &mut ProgramCache) -> bool {
        let deadline = Instant::now() + FRAME_BUDGET;
        let has_worker = self.has_running_worker();
        self.jobs.retain_mut(|job| {
            let is_available = !has_worker || job.item.is_finished.load(Ordering::Acquire);
            while is_available && Instant::now() < deadline {
                match job.run_step(gl, programs) {
                    Poll::Ready(is_finished) if is_finished => return false,
                    Poll::Ready(_) => {}
                    Poll::Pending => break,
                }
            }
            true
        });
        self.jobs.is_empty()
    }

    /// Blocks until every job is finished. This thread takes them from the end, while the worker takes them from the start.
    pub(crate) fn finish_jobs(&mut self, gl: &Gl, programs: &mut ProgramCache) {
        while self.has_running_worker()
            && let Some(mut job) = self.jobs.pop_back_if(|job| !job.item.is_claimed.swap(true, Ordering::Relaxed))
        {
            while job.run_step(gl, programs) != Poll::Ready(true) {}
        }
        while !self.poll_jobs(gl, programs) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Job {
    /// Links the program, or else draws with it. The result is true if the job is finished.
    fn run_step(&mut self, gl: &Gl, programs: &mut ProgramCache) -> Poll<bool> {
        let Some(linked) = self.linked.take() else {
            return programs.poll_request(&self.request).map(|linked| {
                self.linked = linked;
                self.linked.is_none()
            });
        };
        let probes = linked.loop_probes.iter().map(|probe| (&probe.program, Some(probe.stage)));
        for (program, probed_stage) in [(&linked.program, None)].into_iter().chain(probes) {
            for pipeline in &self.item.pipelines {
                to_probe_pipeline(pipeline, probed_stage).draw_once(gl, program).ok();
            }
        }
        Poll::Ready(true)
    }
}

impl Drop for Precompiler {
    /// A driver must not be compiling when the process exits.
    fn drop(&mut self) {
        self.jobs.clear();
        if let Some(Worker { sender, thread }) = self.worker.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}
