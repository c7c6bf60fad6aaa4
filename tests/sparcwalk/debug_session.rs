//! `sparcwalk debug` with a real `gdb-multiarch` on the other end.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    process::{Child, ChildStderr, Command, Stdio},
};

use crate::project::Project;

pub struct Debugging<'a> {
    project: &'a Project,
    server: Child,
    remarks: BufReader<ChildStderr>,
    gdb: Child,
}

/// What each side printed.
pub struct Transcript {
    pub gdb: String,
    pub guest: String,
    pub server: String,
}

impl Project {
    /// Starts `sparcwalk debug program OPTIONS`, and a GDB with a command on each line of `script`.
    pub fn start_debugging(&self, options: &str, script: &str) -> Debugging<'_> {
        let line = format!("debug program --port 0 {options}");
        let mut server = self.command(line.split_whitespace());
        if let Ok(input) = File::open(self.path("input")) {
            server.stdin(input);
        }
        server.stdout(File::create(self.path("output")).unwrap()).stderr(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let (mut remarks, mut first) =
            (BufReader::new(server.stderr.take().unwrap()), String::new());
        // The sentence on a crash comes first.
        for _ in 0..1 + usize::from(options.contains("--crash")) {
            first.clear();
            remarks.read_line(&mut first).unwrap();
        }
        let connect = first.trim().strip_prefix("Waiting for GDB: ").expect(&first);
        assert!(connect.starts_with("target remote 127.0.0.1:"), "{connect}");

        let log = File::create(self.path("gdb.log")).unwrap();
        // In the foreground, `timeout` hands a signal to GDB once, and not to its group too.
        let mut gdb = Command::new("timeout");
        gdb.args([
            "--foreground",
            "-s",
            "KILL",
            "120",
            "gdb-multiarch",
            "-nx",
            "-batch",
            "program",
        ]);
        for command in [connect].into_iter().chain(script.lines().map(str::trim)) {
            gdb.args(["-ex", command]);
        }
        gdb.current_dir(self.path("")).env_remove("DEBUGINFOD_URLS").stdin(Stdio::null());
        let gdb = gdb.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Debugging { project: self, server, remarks, gdb }
    }

    pub fn debug(&self, options: &str, script: &str) -> Transcript {
        self.start_debugging(options, script).finish()
    }
}

impl Debugging<'_> {
    /// Presses Ctrl-C in GDB once the guest has written a line to standard error.
    pub fn interrupt_after_a_line(mut self) -> Self {
        self.remarks.read_line(&mut String::new()).unwrap();
        let kill = format!("kill -INT {}", self.gdb.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    pub fn finish(mut self) -> Transcript {
        let status = self.gdb.wait().unwrap();
        let gdb = self.project.read("gdb.log");
        assert!(status.success(), "GDB, which scripts/test installs, ended with {status}:\n{gdb}");
        let mut server = String::new();
        self.remarks.read_to_string(&mut server).unwrap();
        assert!(self.server.wait().unwrap().success(), "{server}\n{gdb}");
        Transcript { gdb, guest: self.project.read("output"), server }
    }
}

/// A failed test leaves no server behind.
impl Drop for Debugging<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Transcript {
    /// Checks that GDB printed all of `parts`, in this order.
    #[track_caller]
    pub fn shows(self, parts: &[&str]) -> Transcript {
        let mut rest = self.gdb.as_str();
        for part in parts {
            let found = rest.split_once(part);
            rest = found.unwrap_or_else(|| panic!("no `{part}` in its place:\n{}", self.gdb)).1;
        }
        self
    }
}
