//! Runs the program in a real window, on its own X server.

use super::Workspace;
use glam::DVec3;
use image::RgbImage;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Terminates its process when dropped.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    /// SIGTERM lets Xvfb remove its socket.
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            send_signal(&self.0, "TERM");
            self.0.wait().unwrap();
        }
    }
}

pub fn send_signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

pub struct Desktop {
    sward: ChildGuard,
    _server: ChildGuard,
    framebuffer_directory: tempfile::TempDir,
    size: [u32; 2],
    display: String,
    #[allow(dead_code, reason = "for the benchmarks")]
    pub start_time: Instant,
    window_id: String,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

/// The window's camera and simulation time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub forward: DVec3,
    pub seconds: f64,
}

fn spawn_line_reader(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    receiver
}

/// Calls `poll` until it returns a value.
#[track_caller]
pub fn wait_until<T>(description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    while start.elapsed() < TIMEOUT {
        if let Some(value) = poll() {
            return value;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("timed out waiting for {description}");
}

impl Desktop {
    /// Disables adaptive quality, so that the image does not depend on the machine's load.
    pub fn open(workspace: &Workspace, arguments: &str) -> Self {
        Self::open_with_environment(
            workspace,
            &format!("{arguments} --size 640x400 --set window.adapt=false"),
            [640, 400],
            &[],
        )
    }

    /// `size` is that of the screen.
    pub fn open_with_environment(
        workspace: &Workspace,
        arguments: &str,
        size: [u32; 2],
        environment: &[(&str, &str)],
    ) -> Self {
        let framebuffer_directory = tempfile::tempdir().unwrap();
        let options =
            format!("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 {}x{}x24 -fbdir", size[0], size[1]);
        let mut server = Command::new("Xvfb");
        server.args(options.split(' ')).arg(framebuffer_directory.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = ChildGuard(server.spawn().expect("these tests need Xvfb"));
        let display = format!(":{}", spawn_line_reader(server.0.stdout.take().unwrap()).recv_timeout(TIMEOUT).unwrap());

        let start_time = Instant::now();
        let mut sward = workspace.create_command(arguments);
        sward.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").envs(environment.iter().copied());
        let mut sward = ChildGuard(sward.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let stdout = spawn_line_reader(sward.0.stdout.take().unwrap());
        let stderr = spawn_line_reader(sward.0.stderr.take().unwrap());
        let mut desktop = Self {
            sward,
            _server: server,
            framebuffer_directory,
            size,
            display,
            start_time,
            window_id: String::new(),
            stdout,
            stderr,
        };
        let find_window =
            || Some(desktop.run_xdotool("search --onlyvisible --name ^sward")).filter(|id| !id.is_empty());
        desktop.window_id = wait_until("the window", find_window);
        desktop.run_window_command("windowfocus --sync", "");
        desktop.wait_for_frame("a first frame", |screen| screen.pixels().any(|pixel| pixel.0 != [0; 3]));
        desktop
    }

    pub fn run_xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split_whitespace()).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("these tests need xdotool").stdout).unwrap().trim().into()
    }

    pub fn run_window_command(&self, command: &str, arguments: &str) {
        self.run_xdotool(&format!("{command} {} {arguments}", self.window_id));
    }

    pub fn press_keys(&self, keys: &str) {
        self.run_xdotool(&format!("key {keys}"));
    }

    /// Returns the next line of stderr that contains `expected`.
    #[track_caller]
    pub fn wait_for_stderr(&self, expected: &str) -> String {
        let mut skipped = String::new();
        while let Ok(line) = self.stderr.recv_timeout(TIMEOUT) {
            if line.contains(expected) {
                return line;
            }
            assert!(!line.contains("OpenGL reported"), "{line}");
            skipped += &(line + "\n");
        }
        panic!("expected `{expected}` on stderr, and found:\n{skipped}");
    }

    /// Returns the view after all earlier key presses have taken effect.
    pub fn query_view(&self) -> View {
        let print_camera = || {
            self.press_keys("c");
            let text: String = (0..4).map(|_| self.stdout.recv_timeout(TIMEOUT).unwrap() + "\n").collect();
            let camera = super::parse_scene(&text).unwrap().camera;
            let seconds = text.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
            let eye = camera.eye.unwrap();
            View { eye, forward: (camera.target.unwrap() - eye).normalize(), seconds }
        };
        // A key moves the camera in the next frame, and a frame passes between two queries.
        print_camera();
        print_camera()
    }

    /// Xvfb keeps the screen in a file whose last bytes are the pixels, as BGRX.
    pub fn read_screen(&self) -> RgbImage {
        let bytes = std::fs::read(self.framebuffer_directory.path().join("Xvfb_screen0")).unwrap();
        let [width, height] = self.size;
        let pixels =
            bytes[bytes.len() - (4 * width * height) as usize..].chunks(4).flat_map(|bgr| [bgr[2], bgr[1], bgr[0]]);
        RgbImage::from_vec(width, height, pixels.collect()).unwrap()
    }

    #[track_caller]
    pub fn wait_for_frame(&self, description: &str, predicate: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_until(description, || Some(self.read_screen()).filter(&predicate))
    }

    /// Reads a field of `/proc/PID/status`, such as `VmRSS`.
    #[allow(dead_code, reason = "for the benchmarks")]
    pub fn read_memory_mb(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.sward.0.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1e3
    }

    /// Sends the signal `name`, and waits for the program to end. Returns its exit code, unless the signal has ended it.
    pub fn kill_program(mut self, name: &str) -> Option<i32> {
        send_signal(&self.sward.0, name);
        wait_until("the program to exit", || self.sward.0.try_wait().unwrap()).code()
    }

    /// Returns the summary that the program prints at exit.
    pub fn quit_program(mut self) -> String {
        self.press_keys("Escape");
        assert!(wait_until("the program to exit", || self.sward.0.try_wait().unwrap()).success());
        self.wait_for_stderr("drew")
    }
}
