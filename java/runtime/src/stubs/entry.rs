//! The runtime's own native code, and the call stub by which that calls Java.
//!
//! Rust cannot wait for Java code to return. So a service may instead answer "call this method
//! first": `vm_service` makes the call, and then asks again.

use sparcwalk_executable::{Image, Permissions, Segment};
use sparcwalk_isa::{Abi, Addr, Arch, Reg};
use sparcwalk_walker::{Symbol, SymbolKind, code_map::BlobKind};

use super::Generated;
use crate::{
    Result,
    emit::{Assembler, Condition, Width, reg::*},
    layout::{self, method, trap},
    services::RUN_THREAD,
};

/// The executable with which a run begins.
pub struct BootImage {
    pub image: Image,
    pub vm_service: Addr,
}

impl BootImage {
    /// The call stub must be the first code in the code cache.
    pub fn new(arch: Arch) -> Result<BootImage> {
        let mut asm = Assembler::new(Abi::of(arch), layout::BOOT);
        let vm_service = asm.here();
        emit_vm_service(&mut asm);
        let start = asm.here();
        asm.call(vm_service);
        asm.mov(RUN_THREAD, O0);
        asm.trap(trap::UNREACHABLE);
        let function = |name: &str, address: Addr, end: Addr| Symbol {
            name: name.to_owned(),
            address,
            size: end.0 - address.0,
            kind: SymbolKind::Function,
            global: true,
        };
        let symbols =
            vec![function("vm_service", vm_service, start), function("_start", start, asm.here())];
        let bytes = asm.finish("vm_service")?;
        let permissions = Permissions { read: true, write: false, execute: true };
        let text = Segment { address: layout::BOOT, size: bytes.len() as u64, bytes, permissions };
        let image = Image { arch, entry: start, segments: vec![text], symbols, elf: None };
        Ok(BootImage { image, vm_service })
    }
}

/// Takes the service in `%i0`. Rust puts its result in `%i0` and `%i1`, or else a method in `%o1`
/// with its arguments in `%o2` and `%o3` and their number in `%o4`.
fn emit_vm_service(asm: &mut Assembler) {
    let word = asm.word();
    let wrapper = asm.bias() - 4 * word;
    let (sp, pc, flags) = (0, word, 2 * word);
    asm.save(asm.frame_size(layout::first_cell(asm.abi, 4)));
    let (again, upcall) = (asm.label_here(), asm.label());
    asm.trap(trap::SERVICE);
    asm.branch_if((O1, Condition::NOT_EQUAL, 0), Width::Int, upcall);
    asm.ret();

    // The call wrapper keeps the anchor meanwhile. Its sp is cleared first and published last.
    asm.bind(upcall);
    for field in [sp, pc] {
        asm.load_word(THREAD, field, G1);
        asm.store_word(G1, FP, wrapper + field);
    }
    asm.store_int(G0, FP, wrapper + flags);
    asm.store_word(G0, THREAD, sp);
    asm.store_word(G0, THREAD, pc);
    asm.call(layout::CODE.start);
    asm.add(FP, wrapper, O0);
    for field in [pc, sp] {
        asm.load_word(FP, wrapper + field, G1);
        asm.store_word(G1, THREAD, field);
    }
    asm.goto(again);
}

/// Takes the call wrapper, then what Rust gave `vm_service`.
pub fn call_stub(mut asm: Assembler) -> Generated {
    const MOST_ARGUMENTS: u8 = 2;
    let (word, count, pushed) = (asm.word(), Reg::input(4), asm.label());
    asm.save(asm.frame_size(layout::first_cell(asm.abi, MOST_ARGUMENTS.into())));
    asm.add(FP, asm.bias() - word, LESP);
    for nth in 0..MOST_ARGUMENTS {
        asm.branch_if((count, Condition::EQUAL, i64::from(nth)), Width::Int, pushed);
        asm.store_word(Reg::input(2 + nth), LESP, 0);
        asm.sub(LESP, word, LESP);
    }
    asm.bind(pushed);
    let complete = asm.here();
    asm.mov(I1, METHOD);
    asm.add(LESP, word, GARGS);
    asm.load_int(METHOD, method::FROM_INTERPRETED, G3);
    asm.call_interpreted();
    asm.ret();
    let mut stub = Generated::new("call_stub", BlobKind::CallStub, asm);
    stub.blob.frame_complete = Some(complete.into());
    stub
}
