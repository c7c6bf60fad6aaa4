use std::fs;

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;
use sparcwalk::{
    Session,
    frames::{
        Abi, Location, Rules, Target,
        code_map::{CodeMap, CodeMapFile, Setting},
        managed::Edit,
        software::SoftwareVm,
    },
    isa::Arch,
    simulator::BufferConsole,
    sweep::{BuiltIn, SweepOptions},
};

use super::{ARCHES, options, run_to, sample, seeded, shipped, start};
use crate::project::{Project, Ran, each};

fn code_map(session: &Session<'_>, abi: Abi) -> CodeMap {
    let (mut map, setting) =
        (CodeMap::default(), Setting { symbols: session.symbols(), abi, rules: Rules::default() });
    for path in options().code_maps {
        map.add(CodeMapFile::parse(&fs::read_to_string(path).unwrap()).unwrap(), setting).unwrap();
    }
    map
}

#[test]
fn a_sound_vm_breaks_no_rule_wherever_it_is_settled() {
    for (name, arch) in [
        ("layouts.s", Arch::V9),
        ("barriers.s", Arch::V8),
        ("convert.s", Arch::V9),
        ("processes.s", Arch::V8),
    ] {
        let program = sample(name, arch);
        let session = start(&program);
        let (map, mut machine) = (code_map(&session, Abi::of(arch)), session.machine().clone());
        let mut judged = 0;
        while machine.step(&mut BufferConsole::default()).is_none() {
            let thread = machine.thread();
            let vm = SoftwareVm::new(&thread, &map, Rules::default()).unwrap();
            for stack in vm.is_settled().then(|| vm.all_stacks().stacks).into_iter().flatten() {
                assert_eq!(stack.stuck, None, "{name} at {}", thread.pc());
                for activation in &stack.activations {
                    assert_eq!(vm.violations(activation), [], "{name} at {}", thread.pc());
                    judged += 1;
                }
            }
        }
        assert!(judged > 100, "{name}: {judged}");
    }
}

#[test]
fn damaged_pages_and_objects_give_a_dump_that_says_why_each_walk_ends() {
    let programs = ARCHES.map(|arch| sample("layouts.s", arch));
    let zones = || {
        select(vec![
            "variables",
            "first_page",
            "first_code",
            "the_special_objects",
            "first_free",
            "Point.inner",
        ])
    };
    let place = || (zones(), prop_oneof![0..16u64, 70..128u64]);
    let damage = vec(
        (place(), place(), prop::option::of(prop_oneof![0..9u64, Just(u64::MAX), any::<u64>()])),
        1..6,
    );
    proptest!(seeded(300), |(which in 0..2usize, damage in damage)| {
        let mut session = start(&programs[which]);
        run_to(&mut session, "answer_home#2");
        let size = Abi::of(ARCHES[which]).word();
        for (at, target, value) in damage {
            let [at, target] = [at, target].map(|(name, word)| session.symbols().address_of(name).unwrap().plus(word * size));
            session.apply(&[Edit::Write { location: Location::Memory(at), size, value: value.unwrap_or(target.0) }]).unwrap();
        }
        session.with_software_vm(|vm| (vm.follow_forwarders(), vm.convert_to_interpreter_frame(4)));
        let dump = session.dump(String::new(), Default::default()).stack.software.unwrap();
        prop_assert!(!dump.processes.is_empty() || dump.shortfall.is_some());
        for process in &dump.processes {
            prop_assert!(process.frames.len() < 128);
            prop_assert!(process.end == "root" || dump.to_string().contains("The walk ends early"));
        }
    });
}

/// One conversion is the guest's assembly, and the other is worked out from the code map.
#[test]
fn the_library_converts_a_frame_as_the_vm_does() {
    for program in ARCHES.map(|arch| sample("convert.s", arch)) {
        for stop in ["convert#1", "convert#2"] {
            let (mut by_vm, mut by_library) = (start(&program), start(&program));
            let before = run_to(&mut by_vm, stop);
            run_to(&mut by_library, stop);
            let edits = by_library.with_software_vm(|vm| vm.convert_to_interpreter_frame(4));
            by_library.apply(&edits.unwrap().unwrap()).unwrap();
            let converted = run_to(&mut by_library, "interpret");
            assert_eq!(converted, run_to(&mut by_vm, "interpret"));
            assert_ne!(converted, before);
        }
    }
}

/// Two kinds of frame that a tag tells apart, with no receivers, no objects and other links.
const FOREIGN_VM: &str = "
_start: ta      1
square: nop
sum:    nop
        .data
low:    .word   0, 0
top:    .word   7, square, 0x101                ! a temp, the routine, and tag 1 with 1 argument
inner:  .word   sum+4, outer, 5                 ! the caller's ip and fp, and the argument
        .word   sum, 0x002
outer:  .word   0, 0
high:
page:   .word   0, 0, high, low
";

fn foreign_map() -> serde_json::Value {
    let tag =
        |value: u8| json!({ "equals": { "field": { "word": -1, "bits": 8 }, "value": value } });
    json!({ "format": 1, "software_stack": {
        "sp": "top", "fp": "inner", "ip": "square",
        "pages": { "table": "page", "count": "1", "stride": 4, "active": "page", "sp": 0, "fp": 1, "high": 2, "low": 3 },
        "caller_ip": 0, "caller_fp": 1, "last_argument": 2,
        "kinds": [
            { "name": "word", "when": tag(1), "method": -2, "first_temp": -3, "arguments": { "word": -1, "shift": 8 } },
            { "name": "root", "when": tag(2), "method": -2, "first_temp": -3 },
        ],
    }})
}

#[test]
fn a_vm_that_is_nothing_like_cog_is_walked_from_its_code_map() {
    let project = Project::new();
    project.write("vm.s", FOREIGN_VM).write("vm.map.json", foreign_map().to_string());
    let dump = project
        .sparcwalk("dump vm.s --code-map vm.map.json --at _start --format json")
        .assert(0, &[])
        .json();
    let software = &dump["stops"][0]["software"];
    let frames = &software["processes"][0]["frames"];
    assert_eq!(each(frames, "function"), ["square", "sum"]);
    assert_eq!(each(frames, "kind"), ["word", "root"]);
    assert_eq!(each(frames, "size"), [24, 16]);
    assert_eq!(each(&frames[0]["slots"], "value")[0], "0x7");
    assert_eq!(
        (&software["processes"][0]["end"], &software["unused_headroom"]),
        (&json!("root"), &json!(8))
    );
}

#[test]
fn a_faulty_description_is_refused_with_the_entry_at_fault() {
    for (field, value, cause) in [
        ("/sp", json!("[tpo]"), "did you mean `top`"),
        ("/fp", json!("%q9"), "software_stack.fp"),
        ("/kinds", json!([]), "`kinds` is empty"),
        ("/kinds/0/when", json!(null), "only the last kind"),
        ("/kinds/0/arguments/shift", json!(32), "kind `word`: 1 bits from bit 32"),
        ("/kinds/1/first_temp", json!(-2), "kind `root`: `first_temp`"),
        ("/kinds", json!(vec![&foreign_map()["software_stack"]["kinds"][0]; 65]), "limit of 64"),
        ("/last_argument", json!(1), "`last_argument`"),
    ] {
        let (project, mut map) = (Project::new(), foreign_map());
        *map["software_stack"].pointer_mut(field).unwrap() = value;
        project.write("vm.s", FOREIGN_VM).write("vm.map.json", map.to_string());
        project
            .sparcwalk("dump vm.s --code-map vm.map.json --at _start")
            .assert(2, &["vm.map.json", cause]);
    }
}

#[test]
fn dump_and_diff_name_a_software_frame_that_goes_wrong() {
    let project = Project::new();
    let dump = |program: &str, format: &str| {
        let mut command = project.command(["dump", "--at", "become_done", "--format", format]);
        for map in options().code_maps {
            command.arg("--code-map").arg(map);
        }
        Ran::of(command.arg(shipped(program)))
    };
    project.write("right.json", dump("become.s", "json").assert(0, &[]).stdout);
    project.write("wrong.json", dump("wrong-receiver-slot.s", "json").assert(1, &[]).stdout);
    let parts = [
        "Process main, active, priority 2",
        "#1 Node>>relay, bci 12  (machine code",
        "receiver-forwarded:",
    ];
    dump("wrong-receiver-slot.s", "text").assert(1, &parts);
    project
        .sparcwalk("diff right.json wrong.json")
        .assert(1, &["Node>>relay", "violation receiver-forwarded is new"]);
}

#[test]
fn the_native_walk_is_whole_in_the_vms_machine_code() {
    for arch in ARCHES {
        let program = sample("layouts.s", arch);
        let (make, console) = (|| BuiltIn::Default.make(), &mut BufferConsole::default());
        let report = start(&program).sweep(&make, &SweepOptions::default(), console).unwrap();
        assert_eq!(report.exact, report.points, "{report}");
    }
}
