//! What the VM says of its own machine code.

use sparcwalk::{
    frames::{Abi, Addr, Location, Target, managed::Edit},
    isa::Arch,
};
use sparcwalk_oracles::{binutil, qemu, stdout_of};

use super::{ARCHES, output, run_to, sample, shipped, start};
use crate::project::Project;

fn numbers(line: &str) -> Vec<u64> {
    line.split(['(', ' ', ')']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn inline_caches_and_pc_maps_are_reported() {
    for arch in ARCHES {
        let (program, word) = (sample("reports.s", arch), Abi::of(arch).word());
        let printed = output(start(&program));
        let lines: Vec<&str> = printed.lines().collect();
        // `visit` has a header, six literals, a selector and a class; and 18 bytecodes.
        let pc = |bytecode: u64| 9 * word + 4 * bytecode;
        let sites = format!(
            "(({} A first) ({} A first B first) ({} 4 1) ({} UndefinedObject first) ({} Closure value_with))",
            pc(1),
            pc(4),
            pc(9),
            pc(12),
            pc(15)
        );
        // There is nothing on a method that is not compiled, and no cache in a frameless one.
        assert_eq!(lines[..5], ["0", &sites, "0", "0", "0"]);
        assert_eq!(numbers(lines[5]), [8 * word, 8 * word + 12]);
        assert_eq!(numbers(lines[6]).len(), 1);

        let (map, constituents) = (numbers(lines[7]), numbers(lines[8]));
        assert!(map.iter().step_by(2).copied().eq((0..18).map(pc)));
        assert!(map.iter().skip(1).step_by(2).is_sorted_by(|a, b| a < b));
        let pairs = map.chunks(2).flat_map(|pair| [constituents[0] + pair[1], pair[0]]);
        assert!(pairs.eq(constituents[1..].iter().copied()));

        let mut session = start(&program);
        let headroom = run_to(&mut session, "quit").unused_headroom;
        assert_eq!(lines[9].parse().ok(), headroom);
    }
}

#[test]
fn a_report_that_finds_no_memory_is_minus_one() {
    let program = sample("reports.s", Arch::V8);
    let mut session = start(&program);
    run_to(&mut session, "primitive_pause");
    let [heap_end, eden_end]: [Addr; 2] =
        ["heap_end", "eden_end"].map(|it| session.symbols().address_of(it).unwrap());
    let value = session.machine().thread().read_word(heap_end).unwrap();
    session.apply(&[Edit::Write { location: Location::Memory(eden_end), size: 4, value }]).unwrap();
    assert!(output(session).starts_with("0\n0\n-1\n-1\n-1\n-1\n"));
}

#[test]
fn the_vm_also_runs_when_gnu_as_builds_it_for_qemu() {
    let project = Project::new();
    for (arch, bits, emulation) in
        [(Arch::V8, "-32", "elf32_sparc"), (Arch::V9, "-64", "elf64_sparc")]
    {
        for name in ["tour.s", "become.s", "barriers.s", "convert.s", "processes.s"] {
            let (object, executable) = (project.path("vm.o"), project.path("vm"));
            stdout_of(
                binutil("as")
                    .current_dir(shipped(""))
                    .args([bits, "-Ivm", name, "-o"])
                    .arg(&object),
            );
            let flags = ["-m", emulation, "-z", "max-page-size=0x2000", "-o"];
            stdout_of(binutil("ld").args(flags).arg(&executable).arg(&object));
            let program =
                sparcwalk::Program::load(std::slice::from_ref(&executable), None).unwrap();
            assert_eq!(stdout_of(qemu(arch).arg(&executable)), output(start(&program)), "{name}");
        }
    }
}
