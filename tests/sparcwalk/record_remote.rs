//! `record --remote`, against QEMU's stubs. The simulator's own run says what the frames are.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener},
    os::unix::{fs::PermissionsExt, net::UnixStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::Value;
use sparcwalk::isa::Arch;
use sparcwalk_oracles::{qemu_board, qemu_with_windows};

use crate::{
    captures::{FREESTANDING, firmware},
    project::{Project, Ran, each},
};

/// Serves one connection on the loopback address, and gives that address.
fn serve(talk: impl FnOnce(std::net::TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || talk(listener.accept().unwrap().0));
    address
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // `timeout` passes this signal on to its command, as it cannot SIGKILL.
        Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
        self.0.wait().unwrap();
    }
}

/// Given a port, QEMU's user mode listens on every interface. So it gets the socket file `stub`,
/// and a relay stands in front.
pub fn record_from(project: &Project, qemu: &mut Command, options: &str) -> Ran {
    let socket = project.path("stub");
    let _ = fs::remove_file(&socket);
    fs::set_permissions(project.path("program"), fs::Permissions::from_mode(0o755)).unwrap();
    qemu.current_dir(project.path("")).stdin(Stdio::null()).stdout(Stdio::null());
    let _server = Server(qemu.stderr(Stdio::null()).spawn().unwrap());
    let address = serve(move |client| {
        let connect = |_| {
            thread::sleep(Duration::from_millis(20));
            UnixStream::connect(&socket).ok()
        };
        let stub = (0..1000).find_map(connect).unwrap();
        client.set_nodelay(true).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| (io::copy(&mut &stub, &mut &client), client.shutdown(Shutdown::Both)));
            let _ = (io::copy(&mut &client, &mut &stub), stub.shutdown(Shutdown::Both));
        });
    });
    project.sparcwalk(&format!(
        "record program --remote {address} --timeout 60 -o scenarios/q.json --format json {options}"
    ))
}

fn user_mode(arch: Arch, windows: u8) -> Command {
    let mut qemu = qemu_with_windows(arch, windows);
    qemu.args(["-g", "stub", "program"]);
    qemu
}

/// Each stop's frames, as far as they do not depend on where the stack lies.
fn stacks(ran: &Ran) -> Vec<Vec<[Value; 3]>> {
    let frame = |frame: &Value| ["function", "pc", "size"].map(|field| frame[field].clone());
    let stack = |frames: &Value| frames.as_array().unwrap().iter().map(frame).collect();
    each(&ran.json()["stops"], "frames").iter().map(stack).collect()
}

fn simulated(project: &Project, options: &str) -> Ran {
    project.sparcwalk(&format!("dump program --format json {options}")).assert(0, &[])
}

#[test]
fn every_frame_comes_from_the_v8_and_v9_stubs_going_down_and_coming_back() {
    for (arch, windows) in [(Arch::V8, 6), (Arch::V9, 8), (Arch::V9, 4)] {
        let project = Project::new();
        project.build("freestanding.c", arch, &FREESTANDING);
        // Every instruction of `recurse`, delay slots included, on its way down and back.
        let dump = simulated(&project, "--at recurse leave").json();
        let [first, last] = [0, 1].map(|stop| dump["stops"][stop]["step"].as_u64().unwrap());
        let steps: Vec<String> = (first..last).map(|step| format!("step:{step}")).collect();
        let trace = simulated(&project, &format!("--at step:0 {}", steps.join(" "))).json();
        let mut arrivals = std::collections::BTreeMap::<String, u32>::new();
        let mut stops = Vec::new();
        for frames in each(&trace["stops"], "frames") {
            if frames[0]["function"] == "recurse" {
                let place = format!("recurse+{}", frames[0]["offset"]);
                let count = arrivals.entry(place.clone()).or_default();
                *count += 1;
                stops.push(format!("{place}#{count}"));
            }
        }
        let stops: Vec<String> = stops.into_iter().step_by(5).collect();
        assert!(stops.len() > 20);
        let options = format!("--windows {windows} --at {} apply", stops.join(" "));
        let ran = record_from(&project, &mut user_mode(arch, windows), &options).assert(0, &[]);
        assert_eq!(stacks(&ran), stacks(&simulated(&project, &options)), "{arch}, {windows}");
        assert_eq!(ran.stderr, "");
        fs::remove_file(project.path("program")).unwrap();
        project.sparcwalk("test --check").assert(0, &[]);
    }
}

#[test]
fn the_v8plus_stub_gives_the_frames_up_to_the_window_that_it_lacks() {
    let project = Project::new();
    project.build("shapes.c", Arch::V8Plus, &["-O2", "-g", "-static"]);
    let ran = record_from(&project, &mut user_mode(Arch::V8Plus, 8), "--at bottom")
        .assert(0, &["could not give the window of frame 2 (recurse)"]);
    let (found, mut truth) = (stacks(&ran), stacks(&simulated(&project, "--at bottom")));
    truth[0][2][2] = Value::Null;
    assert_eq!(found[0], truth[0][..3]);
    let stop = &ran.json()["stops"][0];
    assert_eq!(stop["end"], "window-missing");
    assert_eq!(stop["frames"][2]["window"]["state"], "missing");
    project.sparcwalk("test --check").assert(0, &[]);
}

#[test]
fn a_board_gives_its_frames_in_trap_handlers_too() {
    let project = Project::new();
    project.write("program", fs::read(&firmware().path).unwrap());
    let options = "--env bare --at window_overflow#2 window_underflow#2 frames_below#30";
    let mut qemu = qemu_board(8);
    qemu.args(["-icount", "5", "-kernel", "program", "-S"]);
    qemu.args(["-gdb", "unix:stub,server=on,wait=off"]);
    let ran = record_from(&project, &mut qemu, options).assert(0, &[]);
    assert_eq!(stacks(&ran), stacks(&simulated(&project, options)));
    project.sparcwalk("test --check").assert(0, &[]);
}

#[test]
fn a_stub_whose_memory_mirrors_its_windows_gives_every_frame() {
    let project = Project::new();
    project.build("shapes.c", Arch::V8Plus, &["-O2", "-g", "-static"]);
    let mut debug = project.command(["debug", "program", "--port", "0"]);
    let mut server = Server(debug.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut greeting = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let port = |line: String| {
        let digits = line.split_once("127.0.0.1:")?.1.chars().take_while(char::is_ascii_digit);
        Some(digits.collect::<String>())
    };
    let port = greeting.find_map(port).unwrap();
    let line =
        format!("record program --remote 127.0.0.1:{port} --at bottom -o q.json --format json");
    let ran = project.sparcwalk(&line).assert(0, &[]);
    assert_eq!(stacks(&ran), stacks(&simulated(&project, "--at bottom")));
}

#[test]
fn a_fault_is_a_stop_and_a_wrong_setting_is_an_error() {
    let project = Project::new();
    project.build("debuggee.c", Arch::V9, &["-O1", "-w", "-static"]);
    let ran = record_from(&project, user_mode(Arch::V9, 8).arg("s"), "--at fault").assert(0, &[]);
    assert_eq!(stacks(&ran), stacks(&simulated(&project, "--at fault -- s")));
    record_from(&project, user_mode(Arch::V9, 8).arg("o"), "--at bump")
        .assert(2, &["never reached `bump`", "exited with status 7"]);
    record_from(&project, user_mode(Arch::V9, 8).arg("o"), "--at inner --windows 12")
        .assert(2, &["--windows"]);
}

#[test]
fn a_silent_or_senseless_stub_is_an_error() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "r.s");
    for (reply, cause) in [
        ("", "did not answer in 1 s"),
        ("HTTP/1.1 400 Bad Request\r\n", "did not answer"),
        ("+$W03#ba", "exited with status 3"),
        ("+$S05#b8+$00#60", "not those of v8"),
    ] {
        let address = serve(move |mut client| {
            let _ = client.write_all(reply.as_bytes()).and(client.read_to_end(&mut Vec::new()));
        });
        let line = format!("record r.s --remote {address} --timeout 1 -o x.json");
        project.sparcwalk(&line).assert(2, &[&address, cause]);
    }
    let line = format!("record r.s --remote {} -o x.json", serve(drop));
    project.sparcwalk(&line).assert(2, &["connection to the stub failed"]);
    assert!(!project.path("x.json").exists());
}

#[test]
fn windows_left_over_from_a_non_local_jump_make_no_false_frame() {
    let project = Project::new();
    project.build("nonlocal.cc", Arch::V9, &["-O1", "-static"]);
    let options = "--at printf puts#1 puts#3 puts#4";
    let ran = record_from(&project, &mut user_mode(Arch::V9, 8), options).assert(0, &[]);
    let ends = each(&ran.json()["stops"], "end");
    for ((found, truth), end) in
        stacks(&ran).iter().zip(stacks(&simulated(&project, options))).zip(ends)
    {
        assert!(found.len() >= 2 && found.iter().zip(&truth).all(|(a, b)| a[..2] == b[..2]));
        assert_eq!(end, if found.len() == truth.len() { "root" } else { "window-missing" });
    }
}
