//! A guest program that runs instructions over a table of states.

use std::fs::{self, File};

use sparcwalk_isa::{Arch, Instruction};
use sparcwalk_oracles::{assemble, output_of, qemu};

use crate::case::State;

const RECORD_SIZE: usize = 96;
/// `FSR.ver`, which names the processor model.
pub const FSR_VERSION: u64 = 7 << 17;

/// Runs each instruction under QEMU on each of its states, and gives the states that result.
pub fn run_under_qemu(arch: Arch, batches: &[(Instruction, Vec<State>)]) -> Vec<State> {
    let table: Vec<u8> = batches.iter().flat_map(|(_, states)| states).flat_map(record).collect();
    let executable = assemble(&source(arch, batches, table.len()), arch);
    let input = executable.beside("table");
    fs::write(&input, &table).unwrap();
    let output = output_of(qemu(arch).arg(&executable.path).stdin(File::open(input).unwrap()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.stdout.len(), table.len());
    output.stdout.chunks(RECORD_SIZE).map(state).collect()
}

fn record(state: &State) -> Vec<u8> {
    let rest = [state.fsr, state.gsr, state.rs1, state.rs2, state.rd, state.ccr];
    [state.quads.map(u128::to_be_bytes).concat(), rest.map(u64::to_be_bytes).concat()].concat()
}

fn state(record: &[u8]) -> State {
    let quads = [0, 16, 32].map(|at| u128::from_be_bytes(record[at..at + 16].try_into().unwrap()));
    let [fsr, gsr, rs1, rs2, rd, ccr] = [48, 56, 64, 72, 80, 88]
        .map(|at| u64::from_be_bytes(record[at..at + 8].try_into().unwrap()));
    State { quads, fsr: fsr & !FSR_VERSION, gsr, rs1, rs2, rd, ccr }
}

fn source(arch: Arch, batches: &[(Instruction, Vec<State>)], size: usize) -> String {
    let (load_rest, store_rest) = if arch.has_v9_cpu() {
        (
            "ldx [%l0+48], %fsr; ldx [%l0+56], %g1; wr %g1, 0, %gsr; ldx [%l0+64], %o1
             ldx [%l0+72], %o2; ldx [%l0+80], %o3; ldx [%l0+88], %g1; wr %g1, 0, %ccr",
            "stx %fsr, [%l0+48]; rd %gsr, %g1; stx %g1, [%l0+56]
             stx %o3, [%l0+80]; rd %ccr, %g1; stx %g1, [%l0+88]",
        )
    } else {
        ("ld [%l0+52], %fsr; nop; nop; nop", "st %fsr, [%l0+52]")
    };
    let loads: String = (0..6).map(|n| format!("ldd [%l0+{}], %f{}\n", 8 * n, 2 * n)).collect();
    let stores: String = (0..6).map(|n| format!("std %f{}, [%l0+{}]\n", 2 * n, 8 * n)).collect();
    let run_batch = |(insn, states): &(Instruction, Vec<State>)| {
        format!(
            "set {}, %l1
             1: call load; nop; .word {}; call store; nop
             deccc %l1; bne 1b; add %l0, {RECORD_SIZE}, %l0\n",
            states.len(),
            insn.word()
        )
    };
    let runs: String = batches.iter().map(run_batch).collect();
    let trap = if arch.is_64_bit() { "ta 0x6d" } else { "ta 0x10" };
    format!(
        ".global _start
         _start: mov 0, %o0; set table, %o1; set {size}, %o2; mov 3, %g1; {trap}
         set table, %l0
         {runs}
         mov 1, %o0; set table, %o1; set {size}, %o2; mov 4, %g1; {trap}
         mov 0, %o0; mov 1, %g1; {trap}
         ! QEMU carries the flags of a widening conversion over to the next FPop.
         load: fcmps %f12, %f12; {loads} {load_rest}; retl; nop
         store: {stores} {store_rest}; retl; nop
         .section \".bss\"; .align 16
         table: .skip {size}\n"
    )
}
