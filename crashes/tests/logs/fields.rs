//! What each sample says.

use sparcwalk_crashes::*;
use sparcwalk_isa::{Addr, Arch};

use crate::{only, sample};

fn crash(producer: Producer, line: usize, arch: Arch, cause: Cause, thread: Thread) -> Crash {
    let (memory, names, files, backtrace) = Default::default();
    Crash { producer, line, arch, cause, threads: vec![thread], memory, names, files, backtrace }
}

fn trap(trap: u16, is_error_mode: bool) -> Cause {
    Cause { trap: Some(trap), is_error_mode, ..Cause::default() }
}

fn message(text: &str) -> Cause {
    Cause { message: Some(text.into()), ..Cause::default() }
}

/// The written samples count up from one value for the first eight registers and another for the rest.
fn counting(low: u64, high: u64, last: [u64; 2]) -> [Option<u64>; 16] {
    std::array::from_fn(|index| {
        Some(match index {
            0..8 => low + index as u64,
            8..14 => high + index as u64 - 8,
            _ => last[index - 14],
        })
    })
}

fn thread(pc: u64, [sp, o7, fp, i7]: [u64; 4]) -> Thread {
    let mut globals_and_outs = counting(0x10, 0x20, [sp, o7]);
    globals_and_outs[0] = Some(0);
    let windows = vec![counting(0x30, 0x40, [fp, i7])];
    Thread {
        pc: Addr(pc),
        npc: Some(Addr(pc + 4)),
        globals_and_outs,
        windows,
        older: Older::Live(0),
        ..Thread::default()
    }
}

fn words(address: u64, words: &[u32]) -> Bytes {
    Bytes {
        address: Addr(address),
        bytes: words.iter().flat_map(|word| word.to_be_bytes()).collect(),
    }
}

fn names(names: &[(&str, u64, u64)]) -> Vec<Name> {
    names
        .iter()
        .map(|&(name, start, size)| Name {
            name: name.into(),
            code: Addr(start)..Addr(start + size),
        })
        .collect()
}

fn files(files: &[(&str, u64)]) -> Vec<MappedFile> {
    files.iter().map(|&(path, base)| MappedFile { path: path.into(), base: Addr(base) }).collect()
}

/// Zero and the empty text stand for unknown.
fn frames(frames: &[(u64, &str)]) -> Vec<ReportedFrame> {
    let frame = |&(pc, text): &(u64, &str)| ReportedFrame {
        pc: (pc != 0).then_some(Addr(pc)),
        text: (!text.is_empty()).then(|| text.into()),
    };
    frames.iter().map(frame).collect()
}

#[test]
fn rtems_7() {
    let text = sample("rtems-7");
    let value = |key: String| {
        let digits =
            text.lines().find_map(|line| line.strip_prefix(&format!("{key} = 0x"))).unwrap();
        u64::from_str_radix(digits, 16).ok()
    };
    let window = |depth| {
        std::array::from_fn(|n| value(format!("{}{}[CWP - {depth}]", ["l", "i"][n / 8], n % 8)))
    };
    let thread = Thread {
        name: Some("PARS".into()),
        pc: Addr(0x400010e8),
        npc: Some(Addr(0x400010fc)),
        globals_and_outs: std::array::from_fn(|n| {
            value(if n < 8 { format!("g{n}") } else { format!("o{}[CWP - 0]", n - 8) })
        }),
        windows: (0..7).map(window).collect(),
        cwp: Some(7),
        window_count: Some(8),
        older: Older::Wim(2),
        ccr: Some(4),
        y: Some(0xae),
        fsr: Some(0),
        floats: (0..32).map(|number| (number, 0)).collect(),
        ..Thread::default()
    };
    assert_eq!(only(&text), crash(Producer::Rtems, 6, Arch::V8, trap(7, false), thread));
}

#[test]
fn rtems_5() {
    let thread = Thread { name: Some("TLM1".into()), pc: Addr(0x40001a2c), ..Thread::default() };
    assert_eq!(
        only(&sample("rtems-5")),
        crash(Producer::Rtems, 4, Arch::V8, trap(9, false), thread)
    );
}

#[test]
fn qemu_7() {
    // The program set these registers two calls deep, and then took 1 from %g0.
    let thread = |pc: u64, minus_one, sp: u64, y| {
        let (mut globals_and_outs, mut window) = ([Some(0); 16], [Some(0); 16]);
        [globals_and_outs[1], globals_and_outs[2], globals_and_outs[14]] =
            [0x66, minus_one, sp].map(Some);
        [window[3], window[9], window[14], window[15]] = [0x55, 0x44, sp + 192, pc - 24].map(Some);
        let npc = Some(Addr(pc + 4));
        Thread {
            pc: Addr(pc),
            npc,
            globals_and_outs,
            windows: vec![window],
            y,
            fsr: Some(0),
            ..Thread::default()
        }
    };
    let v8 = |pc, sp, wim| Thread {
        cwp: Some(6),
        older: Older::Wim(wim),
        ccr: Some(9),
        ..thread(pc, 0xffff_ffff, sp, Some(0))
    };
    let v9 = |pc, sp| Thread {
        cwp: Some(1),
        window_count: Some(8),
        older: Older::Live(2),
        ccr: Some(0x99),
        ..thread(pc, u64::MAX, sp, Some(0))
    };
    let user = |arch, tt, thread| crash(Producer::QemuUser, 1, arch, trap(tt, false), thread);
    assert_eq!(only(&sample("qemu-user-v8")), user(Arch::V8, 0xb5, v8(0x10080, 0x408005e0, 1)));
    assert_eq!(
        only(&sample("qemu-user-v8plus")),
        user(Arch::V8Plus, 0x135, v9(0x10080, 0x408015d0))
    );
    assert_eq!(only(&sample("qemu-user-v9")), user(Arch::V9, 0x135, v9(0x1000a4, 0x4000800c41)));
    let halted = Thread {
        has_traps_off: true,
        floats: (0..32).map(|n| (n, 0)).collect(),
        ..v8(0x40000034, 0x400ffe80, 2)
    };
    assert_eq!(
        only(&sample("qemu-error-mode")),
        crash(Producer::QemuSystem, 1, Arch::V8, trap(7, true), halted)
    );
}

#[test]
fn qemu_at_reset_says_nothing_of_its_windows() {
    let crash = only(&sample("qemu-monitor-v9"));
    let thread = &crash.threads[0];
    assert_eq!(
        (crash.arch, &crash.cause, thread.pc),
        (Arch::V9, &Cause::default(), Addr(0x1fff0000020))
    );
    assert_eq!(
        (thread.older, thread.window_count, thread.floats.len()),
        (Older::Unknown, None, 64)
    );
}

#[test]
fn old_qemu() {
    let thread = Thread {
        cwp: Some(3),
        older: Older::Wim(0x20),
        has_traps_off: true,
        ccr: Some(4),
        fsr: Some(0x80000),
        ..thread(0xf0004a10, [0xf0100f00, 0xf0004000, 0xf0100f60, 0xf0003000])
    };
    assert_eq!(
        only(&sample("qemu-old")),
        crash(Producer::QemuSystem, 1, Arch::V8, trap(9, true), thread)
    );
}

#[test]
fn zephyr() {
    let cause = |tt| Cause { trap: Some(tt), ..message("CPU exception") };
    let mut old = Thread {
        pc: Addr(0x40001310),
        npc: Some(Addr(0x40001314)),
        cwp: Some(3),
        ccr: Some(4),
        y: Some(5),
        ..Thread::default()
    };
    old.globals_and_outs[14] = Some(0x4000b2a0);
    assert_eq!(only(&sample("zephyr-2.5")), crash(Producer::Zephyr, 1, Arch::V8, cause(7), old));

    let new = Thread {
        name: Some("sensor_poll".into()),
        cwp: Some(5),
        ccr: Some(8),
        y: Some(3),
        ..thread(0x40001120, [0x4000c100, 0x40001108, 0x4000c160, 0x40002220])
    };
    let expected = Crash {
        memory: vec![
            words(0x4000c138, &[0x4000c160, 0x40002220]),
            words(0x4000c198, &[0x4000c1d0, 0x40003330]),
            words(0x4000c208, &[0, 0x40004440]),
        ],
        backtrace: frames(&[
            (0x40001120, ""),
            (0x40002220, ""),
            (0x40003330, ""),
            (0x40004440, ""),
        ]),
        ..crash(Producer::Zephyr, 2, Arch::V8, cause(0x2a), new)
    };
    assert_eq!(only(&sample("zephyr-4")), expected);
}

#[test]
fn grmon() {
    let mut thread = Thread {
        cwp: Some(6),
        older: Older::Wim(1),
        supervisor: Some([0xf34000e6, 1, 0x40000070]),
        ccr: Some(4),
        y: Some(9),
        fsr: Some(0x800),
        floats: vec![(0, 1.5f32.to_bits()), (1, 2.5f32.to_bits())],
        ..thread(0x40001248, [0x400ffe00, 0x40001238, 0x400ffe60, 0x40001310])
    };
    thread.windows.push(counting(0x130, 0x140, [0x400ffed0, 0x40001420]));
    let expected = Crash {
        memory: vec![
            words(0x40001230, &[0x9de3bfa0, 0x82100018]),
            words(0x40001248, &[0xc2006001]),
            words(0x40020000, &[1, 2, 3, 4, 0x61626364, 6, 7, 8]),
            words(0x400fff08, &[0x400fff40, 0x40001060]),
        ],
        names: names(&[
            ("_start", 0x40001000, 0x68),
            ("read_header", 0x40001230, 0x1c),
            ("decode_frame", 0x400012e0, 0x38),
            ("main", 0x40001400, 0x28),
        ]),
        backtrace: frames(&[
            (0x40001248, "read_header+0x18"),
            (0x40001310, "decode_frame+0x38"),
            (0x40001420, "main+0x28"),
            (0x40001060, "_start+0x68"),
        ]),
        ..crash(Producer::Gaisler, 2, Arch::V8, trap(7, false), thread)
    };
    assert_eq!(only(&sample("grmon")), expected);
}

#[test]
fn tsim() {
    let thread = Thread {
        cwp: Some(3),
        older: Older::Wim(0x10),
        has_traps_off: true,
        supervisor: Some([0xf30000c3, 0x10, 0x40000020]),
        ccr: Some(0),
        y: Some(0),
        ..thread(0x40001500, [0x400ffe00, 0x400014f0, 0x400ffe60, 0x40001610])
    };
    let expected = Crash {
        memory: vec![
            words(0x40001500, &[0, 0x01000000]),
            words(0x400ffe98, &[0x400ffec0, 0x40001720]),
        ],
        names: names(&[
            ("handler", 0x400014e0, 0x24),
            ("dispatch", 0x40001600, 0x14),
            ("main", 0x40001700, 0x24),
        ]),
        backtrace: frames(&[
            (0x40001500, "handler+0x20"),
            (0x40001610, "dispatch+0x10"),
            (0x40001720, "main+0x20"),
        ]),
        ..crash(Producer::Gaisler, 3, Arch::V8, trap(2, true), thread)
    };
    assert_eq!(only(&sample("tsim")), expected);
}

#[test]
fn oopses() {
    let code = |pc: u64, load, branch| {
        vec![words(
            pc - 12,
            &[
                0x01000000, 0x82100018, 0x84102008, load, 0x80a06000, branch, 0x01000000,
                0x81c7e008, 0x81e80000,
            ],
        )]
    };
    let wide = Thread {
        name: Some("ringctl".into()),
        cwp: Some(3),
        ccr: Some(0x44),
        y: Some(7),
        ..thread(0x601024, [0xfffff80001233001, 0x601010, 0xfffff800012330b1, 0x602048])
    };
    let expected = Crash {
        memory: code(0x601024, 0xc2586010, 0x02600004),
        names: names(&[
            ("linux_sparc_syscall", 0x406140, 0x44),
            ("ring_pop", 0x601000, 0x80),
            ("ring_ioctl", 0x602000, 0x1a0),
        ]),
        backtrace: frames(&[
            (0x601024, "ring_pop+0x24/0x80"),
            (0x602048, "ring_ioctl+0x48/0x1a0"),
            (0x406174, "linux_sparc_syscall+0x34/0x44"),
            (0x100a10, ""),
        ]),
        ..crash(
            Producer::Oops,
            1,
            Arch::V9,
            message("kernel paging request in the page at 0x12346000"),
            wide,
        )
    };
    assert_eq!(only(&sample("oops-64")), expected);

    let narrow = Thread {
        name: Some("uartd".into()),
        cwp: Some(3),
        ccr: Some(9),
        y: Some(2),
        ..thread(0xf0101018, [0xf0a01d00, 0xf0101008, 0xf0a01d60, 0xf0102030])
    };
    let expected = Crash {
        memory: code(0xf0101018, 0xc2006010, 0x02800004),
        names: names(&[("fifo_put", 0xf0101000, 0x60), ("uart_send", 0xf0102000, 0xc0)]),
        backtrace: frames(&[
            (0xf0101018, "fifo_put+0x18/0x60"),
            (0xf0102030, "uart_send+0x30/0xc0"),
            (0x10a00, ""),
        ]),
        ..crash(Producer::Oops, 1, Arch::V8, message("kernel NULL pointer dereference"), narrow)
    };
    assert_eq!(only(&sample("oops-32")), expected);

    let task = Thread {
        cwp: Some(5),
        ccr: Some(0),
        y: Some(0),
        ..thread(0x10500, [0xffd01200, 0x104f0, 0xffd01260, 0x10600])
    };
    assert_eq!(
        only(&sample("oops-compat")),
        crash(Producer::Oops, 1, Arch::V8Plus, message("soft lockup"), task)
    );
}

#[test]
fn an_oops_that_names_addresses_8_bytes_on_is_put_right() {
    let clean = sample("oops-32");
    let skewed = clean
        .replace("+0x18/", "+0x20/")
        .replace("+0x8/", "+0x10/")
        .replace("+0x30/", "+0x38/")
        .replace("0x10a00", "0x10a08");
    assert_eq!(only(&skewed), only(&clean));
}

#[test]
fn hotspot() {
    let cause = |signal: &str, code, address| Cause {
        signal: Some(signal.into()),
        address: Some(Addr(address)),
        ..message(code)
    };
    let thread = |name: &str, pc, links, y, stack: [u64; 2]| {
        let mut thread = Thread {
            name: Some(name.into()),
            y: Some(y),
            stack: Some(Addr(stack[0])..Addr(stack[1])),
            ..thread(pc, links)
        };
        thread.globals_and_outs[0] = None;
        thread
    };
    let high = |low: u64| 0xffffffff_00000000 | low;
    let links = [0x7b0fe001, 0x7a201228, 0x7b0fe0b1, 0x7a402040].map(high);
    let wide =
        thread("frame reader", high(0x7a201234), links, 6, [0x7b000000, 0x7b100000].map(high));
    let helper = "void JavaCalls::call_helper(JavaValue*,methodHandle*)";
    let expected = Crash {
        memory: vec![
            words(
                high(0x7a201224),
                &[
                    0x01000000, 0x40000010, 0x01000000, 0x82100018, 0xc2004000, 0xb0100001,
                    0x81c7e008, 0x81e80000,
                ],
            ),
            words(high(0x7b0fe800), &[0, 0x30, 0, 0x31, 0, 0x32, 0, 0x33]),
        ],
        names: names(&[
            ("read_word", high(0x7a201220), 0x18),
            ("Java_Codec_read", high(0x7a402000), 0x48),
            (helper, high(0x7c601000), 0xac),
        ]),
        files: files(&[
            ("/opt/jdk/bin/sparcv9/java", 0x100000000),
            ("/opt/app/libcodec.so", high(0x7a200000)),
            ("libglue.so", high(0x7a400000)),
            ("/opt/jdk/jre/lib/sparcv9/server/libjvm.so", high(0x7c000000)),
        ]),
        backtrace: frames(&[
            (high(0x7a201234), "read_word+0x14"),
            (high(0x7a402040), "Java_Codec_read+0x48"),
            (0, "Codec.read([BI)J+0"),
            (
                high(0x6c001100),
                "41 C2 Codec.next()J (12 bytes) @ 0xffffffff6c001108 [0xffffffff6c001100+0x8]",
            ),
            (0, "~StubRoutines::call_stub"),
            (high(0x7c6010a4), &format!("{helper}+0xac")),
            (0, "[libother.so+0x500]"),
        ]),
        ..crash(Producer::HotSpot, 2, Arch::V9, cause("SIGBUS", "BUS_ADRALN", 0x100200003), wide)
    };
    assert_eq!(only(&sample("hotspot-solaris-64")), expected);

    let narrow = thread(
        "VMThread",
        0xf7401110,
        [0xf507f000, 0xf7401100, 0xf507f060, 0xf7402200],
        0,
        [0xf5000000, 0xf5080000],
    );
    let expected = Crash {
        memory: vec![
            words(0xf507f000, &narrow.windows[0].map(|word| word.unwrap() as u32)),
            words(0xf7401110, &[0xc2006008, 0x80a06000, 0x02800004, 0x01000000]),
        ],
        files: files(&[
            ("/usr/lib/jvm/libjvm.so", 0xf7000000),
            ("/lib/libpthread.so.0", 0xf7e00000),
        ]),
        backtrace: frames(&[
            (0xf7401110, "[libjvm.so+0x401110]"),
            (0xf7402200, "[libjvm.so+0x402208]"),
            (0xf7e06100, "[libpthread.so.0+0x6108]"),
        ]),
        ..crash(Producer::HotSpot, 2, Arch::V8Plus, cause("SIGSEGV", "SEGV_MAPERR", 8), narrow)
    };
    assert_eq!(only(&sample("hotspot-linux-32")), expected);
}

#[test]
fn the_head_of_an_hs_err_is_a_crash() {
    let text = sample("hotspot-solaris-64");
    let head = only(text.split("-----").next().unwrap());
    assert_eq!(head.backtrace, frames(&[(0xffffffff7a201234, "read_word+0x14")]));
    assert_eq!(head.files, files(&[("libcodec.so", 0xffffffff7a200000)]));
    assert_eq!(head.threads[0].globals_and_outs, [None; 16]);
}

#[test]
fn other_processors_are_named_and_not_read() {
    for (text, name) in [
        (
            "BUG: soft lockup\nCPU: 0 PID: 1 Comm: a Not tainted\nRIP: 0010:f+0x8/0x10\nCall Trace:\n",
            Some("x86-64"),
        ),
        (
            "#  SIGSEGV (0xb) at pc=0x00007f0000001000, pid=1\n# Java VM: VM (25 mixed mode linux-amd64 )\nIt works on solaris-sparc.\n",
            Some("x86-64"),
        ),
        (
            "Unable to handle kernel NULL pointer dereference\nPC is at f+0x8/0x10\nLR is at g+0x4/0x20\npc : [<c0001000>] psr: 60000013\n",
            Some("ARM"),
        ),
        (
            "E:  xpsr:  0x21000000\nE: >>> ZEPHYR FATAL ERROR 0: CPU exception on CPU 0\n",
            Some("ARM"),
        ),
        (
            "E:  mcause: 4, Load address misaligned\nE: >>> ZEPHYR FATAL ERROR 0: CPU exception on CPU 0\n",
            Some("RISC-V"),
        ),
        ("step pc=0x80000000 npc=0x80000004\n", None),
        ("", None),
    ] {
        assert_eq!((read_log(text), foreign_architecture(text)), (vec![], name), "{text}");
    }
}

#[test]
fn a_backtrace_gives_its_links_at_any_sp_and_a_listing_only_whole_words() {
    let log = |sp: &str| {
        format!(
            "grmon2> run\n  IU in error mode (tt = 0x2B, data store error)\ngrmon2> bt\n\
             %pc %sp\n #0 0x40001000 {sp} <inner+0x10>\n #1 0x40002008 0x40100100 <outer+0x8>\n"
        )
    };
    assert_eq!(only(&log("0x40100000")).memory.len(), 1);
    assert_eq!(only(&log("0x40100001")).memory[0].address.0, 0x4010_0001 + 56);
    let listed = |row: &str| only(&(log("0x40100000") + row)).memory.len();
    assert_eq!(listed("0x40200000 00000001 00000002 00000003 00000004\n"), 2);
    assert_eq!(listed("0x40200001 00000001 00000002 00000003 00000004\n"), 1);
}
