//! Every FPop and VIS instruction, in every rounding mode, against QEMU.

use sparcwalk_isa::{Arch, Field, Instruction, Op, Row, Suffix, TABLE};

use crate::{
    case::{State, encode, is_vis, precisions, width},
    guest::run_under_qemu,
    operands::Random,
    qemu_faults::{detour, fault},
};

const STATES_PER_ROW: usize = 4096;
/// `rd`, `fcc0`, `aexc` and `cexc`.
const FSR_FIELDS: u64 = 0xc000_0fff;
const OTHER_FCCS: u64 = 0x3f << 32;
/// `mask`, `scale` and `align`.
pub const GSR_FIELDS: u64 = 0xffff_ffff_0000_00ff;

/// The rows of the table that the unit runs.
pub fn rows(arch: Arch) -> impl Iterator<Item = &'static Row> {
    TABLE[Op::Fmovs as usize..].iter().filter(move |row| row.version.runs_on(arch))
}

/// Random bits for the conditions and codes of a row.
pub fn free_bits(row: &Row, arch: Arch, random: &mut Random) -> u32 {
    random.u64() as u32
        & match row.suffix {
            Suffix::Int | Suffix::Float => 15 << 14 | 3 << 11,
            Suffix::Register => 7 << 10,
            _ if row.fields.contains(&Field::Codes) && arch.has_v9_cpu() => 3 << 25,
            _ => 0,
        }
}

fn random_state(insn: Instruction, arch: Arch, random: &mut Random) -> State {
    let rs1 = random.pattern(64) as u64;
    let others = [random.u64(), random.below(6).into(), rs1 ^ random.u64() & 15, rs1 ^ 1 << 40];
    let mut state = State {
        quads: [(); 3].map(|()| u128::from(random.lanes()) << 64 | u128::from(random.lanes())),
        fsr: random.u64() & (FSR_FIELDS | if arch.has_v9_cpu() { OTHER_FCCS } else { 0 }),
        gsr: random.u64() & GSR_FIELDS,
        rs1,
        rs2: random.pick(&others),
        rd: random.u64(),
        ccr: random.below(256).into(),
    };
    let row = insn.op().row();
    if row.mnemonic.starts_with("array") {
        // Larger sizes are undefined.
        state.rs2 %= 6;
    }
    if let (false, Some(precision)) = (is_vis(row), precisions(insn)[1]) {
        let first = random.float(precision);
        let second = match precisions(insn)[0] {
            Some(_) => random.partner(precision, first),
            None if matches!(&row.mnemonic[..2], "fi" | "fx") => random.pattern(width(precision)),
            None => first,
        };
        state.set_operand(insn, 0, first);
        state.set_operand(insn, 1, second);
    }
    state
}

fn agrees_with_qemu(arch: Arch) {
    let mut random = Random::new(arch as u8);
    let mut batches = Vec::new();
    for row in rows(arch).filter(|row| row.op != Op::Siam) {
        let variants = if row.suffix == Suffix::None { 16 } else { 256 };
        for _ in 0..variants {
            if let Some(insn) = encode(row, arch, free_bits(row, arch, &mut random)) {
                let states =
                    (0..STATES_PER_ROW / variants).map(|_| random_state(insn, arch, &mut random));
                batches.push((insn, states.collect::<Vec<_>>()));
            }
        }
    }
    let for_qemu = |(insn, states): &(Instruction, Vec<State>)| {
        (*insn, states.iter().map(|state| detour(*insn, *state).unwrap_or(*state)).collect())
    };
    let results = run_under_qemu(arch, &batches.iter().map(for_qemu).collect::<Vec<_>>());
    let cases =
        batches.iter().flat_map(|(insn, states)| states.iter().map(|state| (*insn, *state)));
    let mut whole = 0;
    for ((insn, before), mut theirs) in cases.zip(results.iter().copied()) {
        let (mut ours, trap) = before.after(insn, arch);
        if detour(insn, before).is_some() {
            theirs.quads[..2].copy_from_slice(&before.quads[..2]);
            theirs.gsr = before.gsr;
        }
        match fault(insn, &before, ours.operand(insn, 2)) {
            Some(fault) => {
                [&mut ours, &mut theirs].into_iter().for_each(|state| fault.hide(insn, state))
            }
            None => whole += 1,
        }
        assert!(
            trap.is_none() && ours == theirs,
            "{insn:x?} {trap:?}\nfrom {before:x?}\nours {ours:x?}\nQEMU {theirs:x?}"
        );
    }
    println!("{arch}: {} cases, {whole} compared in full", results.len());
    assert!(whole > results.len() * 4 / 5);
}

#[test]
fn v8_agrees_with_qemu() {
    agrees_with_qemu(Arch::V8);
}

#[test]
fn v9_agrees_with_qemu() {
    agrees_with_qemu(Arch::V9);
}

#[test]
fn v8plus_agrees_with_qemu() {
    agrees_with_qemu(Arch::V8Plus);
}
