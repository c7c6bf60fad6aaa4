use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use sparcwalk_isa::{
    Arch, EncodeError, Op, Operand, Parts, Problem, Reg, TABLE, decode, disassemble,
};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn encoding_undoes_decoding(row in 0..TABLE.len(), free: u32, arch in select(&Arch::ALL)) {
        let word = TABLE[row].bits | free & !TABLE[row].mask;
        let Some(instruction) = decode(word, arch).filter(|found| found.op() == TABLE[row].op) else { return Ok(()) };
        let parts = instruction.parts();
        match parts.encode(arch).map_err(|error| error.problem) {
            Ok(encoded) => {
                prop_assert_eq!(encoded & !word, 0, "encoding may only clear unused bits");
                prop_assert_eq!(decode(encoded, arch).map(|again| again.parts()), Some(parts));
            }
            // The decoder leaves misaligned quad registers and V9-only operands to the processor.
            Err(Problem::FloatRegister(reg, _)) => prop_assert_eq!(reg.number() % 4, 2),
            Err(problem) => prop_assert_eq!(problem, Problem::NotOn(Arch::V8)),
        }
    }

    #[test]
    fn only_undecodable_words_are_unknown(word: u32, pc: u64, arch in select(&Arch::ALL)) {
        prop_assert_eq!(disassemble(word, pc, arch) == "unknown", decode(word, arch).is_none());
    }
}

#[test]
fn an_immediate_out_of_range_gives_the_range() {
    let save = |size| {
        let sp = Operand::Register(Reg::SP);
        let operands = vec![sp, Operand::Immediate(size), sp];
        Parts { op: Op::Save, condition: 0, annul: false, unlikely: false, operands }
    };
    assert_eq!(save(-4096).encode(Arch::V8), Ok(0x9de3_b000));
    let problem = Problem::OutOfRange { value: -4097, range: -4096..=4095 };
    assert_eq!(save(-4097).encode(Arch::V8), Err(EncodeError { operand: Some(1), problem }));
}
