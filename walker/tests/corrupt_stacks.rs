//! Whatever the registers, the stack and the code hold, a walk ends with a reason.

use std::sync::Arc;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use sparcwalk_dumps::{Detail, Extent, capture_part, capture_stack};
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_walker::{
    Code, CodeSection, End, Rule, Rules, Stack, StackWalker, Symbol, SymbolKind, SymbolTable,
    Target, WindowId, next_younger_sp_or_null,
};

const CODE: u64 = 0x1000;
const STACK: u64 = 0x8000;
const FRAME: u64 = 192;
const FRAMES: usize = 12;

/// `_start` calls `recurse`, which calls itself. Assembled by GNU as.
const RECURSION: [u32; 8] = [
    0x4000_0003, // _start:  call recurse
    0x0100_0000, //           nop
    0x91d0_2010, //          ta 0x10
    0x9de3_bf40, // recurse: save %sp, -192, %sp
    0x7fff_ffff, //          call recurse
    0x0100_0000, //           nop
    0x81c7_e008, //          ret
    0x81e8_0000, //           restore
];

#[derive(Clone, Debug)]
struct Capture {
    arch: Arch,
    pc: u64,
    registers: [u64; 32],
    code: Vec<u8>,
    stack: Vec<u8>,
}

impl Capture {
    /// `recurse` about to call again, with every older window spilled.
    fn sound(arch: Arch) -> Capture {
        let code = RECURSION.iter().flat_map(|word| word.to_be_bytes()).collect();
        let stack = vec![0; FRAME as usize * FRAMES];
        let mut capture = Capture { arch, pc: CODE + 16, registers: [0; 32], code, stack };
        let sp = |frame: usize| BiasedSp::of(Addr(STACK + FRAME * frame as u64), Abi::of(arch)).0;
        capture.registers[Reg::SP.number()] = sp(0);
        for frame in 0..FRAMES - 1 {
            capture.set(frame, Reg::FP, sp(frame + 1));
            capture.set(frame, Reg::I7, if frame == FRAMES - 2 { CODE } else { CODE + 16 });
        }
        capture
    }

    fn set(&mut self, frame: usize, reg: Reg, value: u64) {
        let word = self.arch.word_size() as usize;
        let at = frame * FRAME as usize + reg.number() % 16 * word;
        match frame {
            0 => self.registers[reg.number()] = value,
            _ => self.stack[at..at + word].copy_from_slice(&value.to_be_bytes()[8 - word..]),
        }
    }

    fn walker(&self, named: bool) -> StackWalker {
        let symbol = |(name, offset): (&str, u64)| Symbol {
            name: name.into(),
            address: Addr(CODE + offset),
            size: 0,
            kind: SymbolKind::Function,
            global: true,
        };
        let symbols = [("_start", 0), ("recurse", 12)].map(symbol).into_iter().filter(|_| named);
        let code = CodeSection { address: Addr(CODE), bytes: &self.code };
        StackWalker::new(Arc::new(SymbolTable::new(symbols.collect(), &[Addr(CODE)], &[code])))
    }
}

impl Target for Capture {
    fn arch(&self) -> Arch {
        self.arch
    }
    fn pc(&self) -> Addr {
        Addr(self.pc)
    }
    fn npc(&self) -> Addr {
        self.pc().plus(4)
    }
    fn register(&self, reg: Reg) -> u64 {
        self.registers[reg.number()]
    }
    fn float_register(&self, _: FloatReg) -> Option<u32> {
        None
    }
    fn live_window(&self, depth: usize) -> Option<WindowId> {
        (depth == 0).then_some(WindowId(0))
    }
    fn window_register(&self, _: WindowId, reg: Reg) -> u64 {
        self.register(reg)
    }
    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        let source =
            [(CODE, &self.code), (STACK, &self.stack)].into_iter().find_map(|(base, all)| {
                all.get(usize::try_from(address.0.checked_sub(base)?).ok()?..)?.get(..bytes.len())
            });
        source.map(|source| bytes.copy_from_slice(source)).is_some()
    }
    fn code_at(&self, address: Addr) -> Option<Code> {
        (CODE..CODE + self.code.len() as u64).contains(&address.0).then_some(Code::Fixed)
    }
    fn code_version(&self) -> u64 {
        0
    }
    fn stack(&self) -> Stack {
        Stack { range: Addr(STACK)..Addr(STACK + self.stack.len() as u64), origin: None }
    }
}

/// Mostly values that come close to passing for an sp or a pc.
fn damage() -> impl Strategy<Value = u64> {
    prop_oneof![
        (0..FRAMES as u64 + 2, any::<bool>())
            .prop_map(|(n, bias)| STACK + n * FRAME - 2047 * u64::from(bias)),
        (STACK - 2100..STACK + 2400),
        (0..64u64).prop_map(|n| CODE + 4 * n),
        (0..4096u64).prop_map(u64::wrapping_neg),
        any::<u64>(),
        Just(0),
    ]
}

/// Mostly instructions that move windows, links and control.
fn instruction() -> impl Strategy<Value = u32> {
    let near = |opcode: u32, bits: u32| {
        (-12..12i32).prop_map(move |by| opcode | by as u32 & ((1 << bits) - 1))
    };
    prop_oneof![
        proptest::sample::select(RECURSION.to_vec()),
        // retl; mov %o7,%g1; mov %g1,%o7; jmp %g1; add %sp,96,%sp; st and ld %o7 at %sp+60
        proptest::sample::select(vec![
            0x81c3_e008,
            0x8210_000f,
            0x9e10_0001,
            0x81c0_4000,
            0x9c03_a060,
            0xde23_a03c,
            0xde03_a03c
        ]),
        near(0x4000_0000, 30),
        near(0x1280_0000, 22),
        near(0x3080_0000, 22),
        any::<u32>(),
    ]
}

fn arch() -> impl Strategy<Value = Arch> {
    proptest::sample::select(Arch::ALL.to_vec())
}

#[test]
fn the_undamaged_stack_is_whole() {
    for capture in Arch::ALL.map(Capture::sound) {
        let mut walker = capture.walker(true);
        assert_eq!(walker.walk(&capture).count(), FRAMES);
        assert_eq!(walker.walk(&capture).finish(), End::Root);
    }
}

#[test]
fn stacks_that_share_a_dump_are_cut_when_its_weight_is_spent() {
    let capture = Capture::sound(Arch::V8);
    let mut walker = capture.walker(true);
    let mut dump = |extent| capture_part(&mut walker, &capture, 1, None, Detail::Compact, extent);
    // A plain frame weighs 1 KiB and its name.
    let extent = Extent { weight: 15 << 10, ..Extent::WHOLE };
    let first = dump(extent);
    let second = dump(extent.after(&first));
    assert_eq!((first.frames.len(), &*first.end), (FRAMES, "root"));
    assert_eq!((second.frames.len(), &*second.end), (15 - FRAMES, "cut"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_fp_gives_the_frames_below_it_and_a_reason(arch in arch(), frame in 0..FRAMES - 1, value in damage()) {
        let sound = Capture::sound(arch);
        let mut damaged = sound.clone();
        damaged.set(frame, Reg::FP, arch.truncate(value));
        let mut walker = sound.walker(true);
        let places = |walker: &mut StackWalker, capture| walker.walk(capture).map(|f| (f.pc, f.sp)).collect::<Vec<_>>();
        if (&damaged.stack, damaged.registers) != (&sound.stack, sound.registers) {
            prop_assert_eq!(places(&mut walker, &damaged), &places(&mut walker, &sound)[..=frame]);
            prop_assert!(matches!(walker.walk(&damaged).finish(), End::Broken(_)));
        }
    }

    #[test]
    fn any_state_ends_under_any_rules(
        arch in arch(),
        named in any::<bool>(),
        links in vec((0..FRAMES, 0..32u8, damage()), 0..40),
        code in vec(instruction(), 0..56),
        pc in damage(),
        off in proptest::sample::subsequence(Rule::ALL, 0..Rule::ALL.len()),
    ) {
        let mut capture = Capture::sound(arch);
        capture.code.extend(code.iter().flat_map(|word| word.to_be_bytes()));
        capture.pc = if pc % 3 == 0 { pc } else { CODE + pc % 64 * 4 };
        for (frame, reg, value) in links {
            capture.set(frame, Reg::new(reg), value);
            capture.set(frame, if reg % 2 == 0 { Reg::FP } else { Reg::I7 }, value);
        }
        let rules = off.into_iter().fold(Rules::default(), Rules::without);
        let mut walker = capture.walker(named);
        walker.set_rules(rules);

        prop_assert!(walker.walk(&capture).take(10_000).count() < 10_000);
        let dump = capture_stack(&mut walker, &capture, 1, None, Detail::Slots);
        prop_assert!(dump.to_string().starts_with("\n#0 "));
        let start = Addr(STACK);
        let younger = next_younger_sp_or_null(&capture, Rules::default(), Addr(pc), start);
        prop_assert!(younger.is_none_or(|sp| start <= sp && sp <= Addr(pc)));
    }
}
