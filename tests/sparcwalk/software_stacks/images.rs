use std::fs;

use proptest::{prelude::*, sample::select};
use sparcwalk::{
    Program, Resume, SaveOptions, Session, SessionOptions,
    frames::{Addr, software::image::ByteOrder},
    isa::Arch,
    simulator::BufferConsole,
};

use super::{
    ARCHES, generator::programs, options, output, program, sample, seeded, shipped, start,
};
use crate::project::{Project, Ran};

fn resume(vm: &Program, image: Resume) -> Result<Session<'_>, String> {
    Session::start(vm, &SessionOptions { image: Some(image), ..options() })
        .map_err(|it| it.to_string())
}

/// Saves at the `nth` send as project's `name`, and gives what was printed until then.
fn save(
    mut session: Session<'_>,
    nth: u64,
    project: &Project,
    name: &str,
    how: &SaveOptions,
) -> String {
    let (stop, mut console) = (format!("send#{nth}").parse().unwrap(), BufferConsole::default());
    session.save_image(&stop, &project.path(name), how, &mut console).unwrap();
    String::from_utf8(console.stdout).unwrap()
}

fn count_sends(program: &Program) -> u64 {
    let session = start(program);
    let (send, mut machine) =
        (session.symbols().address_of("send").unwrap(), session.machine().clone());
    let (mut console, mut count) = (BufferConsole::default(), 0);
    while machine.step(&mut console).is_none() {
        count += u64::from(sparcwalk::frames::Target::pc(&machine.thread()) == send);
    }
    count
}

#[test]
fn a_run_saved_at_any_send_and_resumed_elsewhere_prints_the_rest() {
    let vms = ARCHES.map(|arch| sample("resume.s", arch));
    let moments =
        proptest::collection::vec((0.0..1.0, 0..4096u64, 2..12u16, select(vec![0, 3, 64])), 5);
    proptest!(seeded(4), |(body in programs(), moments in moments)| {
        for (arch, vm) in ARCHES.into_iter().zip(&vms) {
            let (program, project) = (program("", &body, arch), Project::new());
            let (whole, sends) = (output(start(&program)), count_sends(&program));
            for (fraction, page, stack_pages, code_kib) in moments.iter().copied() {
                let how = SaveOptions { byte_order: ByteOrder::Little, prefix: Some("#!/bin/false".into()) };
                let first = save(start(&program), 1 + (fraction * sends as f64) as u64, &project, "image", &how);
                let high = if arch == Arch::V9 { 0x123 << 32 } else { 0x9000_0000 };
                let image = Resume {
                    file: project.path("image"),
                    base: Some(Addr(high + page * 8192)),
                    stack_pages: Some(stack_pages),
                    code_kib: Some(code_kib),
                    ..Resume::default()
                };
                prop_assert_eq!(&(first + &output(resume(vm, image).unwrap())), &whole);
            }
        }
    });
}

#[test]
fn a_little_endian_image_has_its_numbers_reversed_and_its_bytes_as_they_were() {
    let (program, project) = (sample("tour.s", Arch::V8), Project::new());
    for (name, byte_order) in [("big", ByteOrder::Big), ("little", ByteOrder::Little)] {
        save(start(&program), 50, &project, name, &SaveOptions { byte_order, prefix: None });
    }
    let [big, little] = ["big", "little"].map(|name| fs::read(project.path(name)).unwrap());
    assert_eq!(
        (&big[..8], &little[..8]),
        (&b"SW\x04\x01\0\0\0\x40"[..], &b"\x01\x04WS\x40\0\0\0"[..])
    );
    // 8 pages and 64 KiB of code; then nil's class, the first word of the heap.
    assert_eq!((&big[36..40], &little[36..40]), (&[0, 8, 0, 64][..], &[8, 0, 64, 0][..]));
    assert!(big[64..68].iter().eq(little[64..68].iter().rev()));
    let text_at = |file: &[u8]| file.windows(7).position(|bytes| bytes == b"auditor").unwrap();
    assert_eq!(text_at(&big), text_at(&little));
}

#[test]
fn a_setting_beats_the_header_and_is_kept_by_the_next_image() {
    let (vm, project) = (sample("resume.s", Arch::V8), Project::new());
    let first = Resume {
        file: shipped("processes-32.image"),
        stack_pages: Some(3),
        code_kib: Some(5),
        ..Resume::default()
    };
    let printed = save(resume(&vm, first).unwrap(), 3, &project, "again", &SaveOptions::default());
    // Pages, code, and the default eden of 64 KiB in place of the first header's 0.
    assert_eq!(fs::read(project.path("again")).unwrap()[36..44], [0, 3, 0, 5, 0, 1, 0, 0]);
    let second = resume(&vm, Resume { file: project.path("again"), ..Resume::default() }).unwrap();
    assert_eq!(second.with_software_vm(|vm| vm.pages().unwrap().len()), Some(3));
    assert_eq!(printed + &output(second), "sleeper\nurgent\nlater\nmain\nlow\n");
}

#[test]
fn a_faulty_image_is_refused_with_its_cause() {
    let (vm, project) = (sample("resume.s", Arch::V8), Project::new());
    let sound = fs::read(shipped("processes-32.image")).unwrap();
    let refusal = |file: &[u8], settings: Resume| {
        project.write("bad.image", file);
        resume(&vm, Resume { file: project.path("bad.image"), ..settings }).err()
    };
    let patched =
        |at: usize, bytes: &[u8]| [&sound[..at], bytes, &sound[at + bytes.len()..]].concat();
    let text = sound.windows(7).position(|bytes| bytes == b"sleeper").unwrap();
    for (file, cause) in [
        (patched(3, &[2]), "this is image version 2, and this sparcwalk reads version 1"),
        (
            fs::read(shipped("processes-64.image")).unwrap(),
            "a 64-bit image, and the program is 32-bit",
        ),
        (Vec::new(), "not an image"),
        ([&[0; 100], &sound[..]].concat(), "not an image"),
        (sound[..20].to_vec(), "cut short: a header has 64 bytes"),
        (sound[..sound.len() - 1].to_vec(), "cut short: its header gives"),
        (patched(4, &[0xff; 4]), "its header's size"),
        (patched(8, &[0xff; 4]), "4294967295 bytes of objects"),
        (patched(16, &[0; 4]), "the special objects are no object"),
        (patched(64, &[0, 0, 0, 4]), "points at no object"),
        (patched(68, &[0xff, 0, 0, 1]), "runs past the end of the heap"),
        (patched(71, &[7]), "has an unknown format"),
        (patched(text, b"x"), "its checksum"),
    ] {
        let message = refusal(&file, Resume::default()).unwrap();
        assert!(message.contains("bad.image: ") && message.contains(cause), "{message}");
    }
    for (settings, cause) in [
        (Resume { heap: Some(70_000), ..Resume::default() }, "less than its objects"),
        (Resume { heap: Some(u64::MAX), ..Resume::default() }, "cannot be allocated"),
        (Resume { heap: Some(3 << 30), ..Resume::default() }, "2 GiB"),
        (Resume { base: Some(Addr(0x10000)), ..Resume::default() }, "in use"),
        (Resume { base: Some(Addr(0x2000_0004)), ..Resume::default() }, "start of a page"),
        (Resume { base: Some(Addr(1 << 32)), ..Resume::default() }, "cannot be allocated"),
    ] {
        let message = refusal(&sound, settings).unwrap();
        assert!(message.contains(cause), "{message}");
    }
    // Bytes 56 to 63 only pad the header.
    let place = prop_oneof![0..56usize, 64..sound.len()];
    proptest!(seeded(300), |(at in place, change in 1..=255u8)| {
        prop_assert!(refusal(&patched(at, &[sound[at] ^ change]), Resume::default()).is_some());
    });
}

#[test]
fn the_command_line_saves_resumes_and_records() {
    let project = Project::new();
    let run = |command: &str, program: &str, rest: &str| {
        let mut command = project.command([command]);
        command.arg(shipped(program)).arg("--code-map").arg(shipped("objects.map.json"));
        Ran::of(
            command.arg("--code-map").arg(shipped("cog.map.json")).args(rest.split_whitespace()),
        )
    };
    let saved = run("save", "tour.s", "--at send#700 -o tour.image --little-endian --prefix #!x")
        .assert(0, &[]);
    let resumed =
        run("run", "resume.s", "--image tour.image --image-base 0x40000000 --image-pages 2")
            .assert(0, &[]);
    assert!(!resumed.stdout.is_empty());
    assert_eq!(saved.stdout + &resumed.stdout, "5150\n5\n5\nClosed\n465\n100\n");

    let before = fs::read(project.path("tour.image")).unwrap();
    run("save", "tour.s", "--at quit -o tour.image")
        .assert(2, &["was asked for an image, but never reached"]);
    assert_eq!(fs::read(project.path("tour.image")).unwrap(), before);

    run("record", "resume.s", "--image tour.image --at send -o scenarios/resumed.json")
        .assert(0, &[]);
    run("record", "resume.s", "--image tour.image --at send --capture -o scenarios/captured.json")
        .assert(0, &[]);
    for name in ["resumed", "captured"] {
        assert!(
            project
                .read(&format!("snapshots/{name}.snap"))
                .contains("frame Object>>start: context")
        );
    }
    Ran::of(project.command(["test", "--allow"]).arg(shipped(""))).assert(0, &["2 passed"]);
}
