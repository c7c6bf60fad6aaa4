//! Walks a stack that was captured somewhere else, with `sparcwalk-frames` and no simulator.
//!
//! ```sh
//! cargo run --example captured_stack
//! ```

use std::{collections::BTreeMap, error::Error, sync::Arc};

use sparcwalk_frames::{
    Abi, Addr, Code, CodeSection, Stack, StackWalker, SymbolTable, Target, WindowId,
    code_map::CodeMapFile,
    dump::{Detail, capture_stack},
};
use sparcwalk_isa::{Arch, FloatReg, Reg};

const CODE_START: u64 = 0x1000;
const CODE: [u32; 11] = [
    0x4000_0003, // 0x1000  call 0x100c          the entry code
    0x0100_0000, //          nop
    0x91d0_2010, //         ta 0x10
    0x9de3_bf90, // 0x100c  save %sp, -112, %sp  a compiled method
    0x4000_0004, // 0x1010  call 0x1020
    0x0100_0000, //          nop
    0x81c7_e008, // 0x1018  ret
    0x81e8_0000, //          restore
    0x9de3_bfa0, // 0x1020  save %sp, -96, %sp   a C function
    0x81c7_e008, // 0x1024  ret
    0x81e8_0000, //          restore
];

const CODE_MAP: &str = r#"{
  "format": 1,
  "methods": [{ "name": "List.size", "address": "0x5000" }],
  "blobs": [{
    "name": "size nmethod", "kind": "compiled", "method": "List.size",
    "start": "0x100c", "frame_complete": "0x1010", "end": "0x1020", "frame_size": 112,
    "safepoints": [{ "pc": "0x1018", "references": ["%l0"] }]
  }]
}"#;

/// A V8 thread whose older windows were flushed before the capture.
struct Capture {
    registers: BTreeMap<Reg, u32>,
    /// The stack's words that are not zero.
    stack: BTreeMap<u64, u32>,
}

impl Target for Capture {
    fn arch(&self) -> Arch {
        Arch::V8
    }

    fn pc(&self) -> Addr {
        Addr(0x1024)
    }

    fn npc(&self) -> Addr {
        self.pc().plus(4)
    }

    fn register(&self, reg: Reg) -> u64 {
        self.registers.get(&reg).copied().unwrap_or(0).into()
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
        let word_at = |at: u64| match self.stack().range.contains(&Addr(at)) {
            true => Some(self.stack.get(&at).copied().unwrap_or(0)),
            false => CODE.get(at.checked_sub(CODE_START)? as usize / 4).copied(),
        };
        (address.0..).zip(bytes).all(|(at, byte)| {
            word_at(at & !3).map(|word| *byte = word.to_be_bytes()[at as usize % 4]).is_some()
        })
    }

    fn code_at(&self, address: Addr) -> Option<Code> {
        (CODE_START..CODE_START + 4 * CODE.len() as u64).contains(&address.0).then_some(Code::Fixed)
    }

    fn code_version(&self) -> u64 {
        0
    }

    fn stack(&self) -> Stack {
        Stack { range: Addr(0x8000)..Addr(0x9000), origin: None }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let capture = Capture {
        registers: [(Reg::SP, 0x8e30), (Reg::FP, 0x8e90), (Reg::I7, 0x1010)].into(),
        // The compiled method's saved %l0, %fp and %i7.
        stack: [(0x8e90, 0xcafe0), (0x8e90 + 56, 0x8f00), (0x8e90 + 60, 0x1000)].into(),
    };

    let bytes: Vec<u8> = CODE.iter().flat_map(|word| word.to_be_bytes()).collect();
    let code = CodeSection { address: Addr(CODE_START), bytes: &bytes };
    let mut walker =
        StackWalker::new(Arc::new(SymbolTable::new(Vec::new(), &[code.address], &[code])));
    let file = CodeMapFile::parse(CODE_MAP)?;
    walker.edit_code_map(Abi::Bits32, |map, setting| map.add(file, setting))?;

    let runtime = walker.runtime(&capture);
    let mut walk = walker.walk(&capture);
    while let Some(frame) = walk.next() {
        println!("{} frame at {}, sp {}", frame.kind, frame.pc.address(), frame.sp);
        for root in runtime.roots(&frame, walk.registers())?.unwrap_or_default() {
            println!("  root {} = {}, in {}", root.place, root.reference, root.location);
        }
    }
    println!("{}", walk.finish());

    anstream::print!("{}", capture_stack(&mut walker, &capture, 1, None, Detail::Compact));
    Ok(())
}
