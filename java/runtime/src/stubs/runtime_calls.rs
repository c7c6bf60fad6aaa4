//! The frames from which the runtime is called: its stubs, and the wrappers of native methods.
//!
//! Each keeps its arguments in cells, where a collection updates them and Rust reads them.

use sparcwalk_classes::{Type, ValueKind};
use sparcwalk_isa::{Addr, Reg};
use sparcwalk_walker::code_map::{BlobKind, Place};

use super::{Generated, oop_map};
use crate::{
    emit::{Assembler, Home, Side, argument_words, reg::*},
    layout::{CELL, first_cell, method},
    services::Service,
};

/// What the code map needs to know of such a frame.
struct RuntimeCall {
    size: i64,
    complete: Addr,
    resume: Addr,
    references: Vec<Place>,
}

impl RuntimeCall {
    /// Builds the frame, in which `keep` stores what is to be kept, and calls with the anchor set.
    fn emit(
        asm: &mut Assembler,
        (number, vm_service): (i64, Addr),
        parameters: &[Type],
        keep: impl FnOnce(&mut Assembler),
    ) -> RuntimeCall {
        let (cells, words) = (first_cell(asm.abi, 0), argument_words(parameters, asm.abi));
        let slots: usize = parameters.iter().map(|parameter| parameter.kind().slots()).sum();
        let size = asm.frame_size(cells + CELL * slots as i64);
        asm.save(size);
        keep(asm);
        let complete = asm.here();
        asm.set(number, O0);
        // Five instructions set the anchor, and two more call.
        let resume = asm.here().plus(4 * 7);
        let low = asm.set_base(resume, G1);
        asm.add(G1, low, G1);
        asm.store_word(G1, THREAD, asm.word());
        asm.add(SP, asm.bias(), G1);
        asm.store_word(G1, THREAD, 0);
        asm.call_stub(vm_service);
        debug_assert_eq!(asm.here(), resume);
        asm.store_word(G0, THREAD, 0);
        asm.store_word(G0, THREAD, asm.word());
        let references = words.iter().filter(|word| word.kind == ValueKind::Reference);
        let references = references.map(|it| Place::Stack((cells + CELL * it.slot as i64) as u32));
        RuntimeCall { size, complete, resume, references: references.collect() }
    }

    /// One that takes its arguments as a compiled method does, and returns Rust's result.
    fn returning(asm: &mut Assembler, service: (i64, Addr), parameters: &[Type]) -> RuntimeCall {
        let call = RuntimeCall::emit(asm, service, parameters, |asm| {
            for word in argument_words(parameters, asm.abi) {
                let cell = asm.bias() + first_cell(asm.abi, 0) + CELL * word.slot as i64;
                let to = word.within(Home::Memory(SP, cell));
                asm.copy_argument(word, word.passed(Side::Callee, asm.abi), to);
            }
        });
        asm.mov(O0, I0);
        asm.mov(O1, I1);
        asm.ret();
        call
    }

    /// One that keeps a call's arguments in its ins, and goes on to the method that Rust gives.
    fn forwarding(asm: &mut Assembler, service: (i64, Addr), entry: i64) -> RuntimeCall {
        let (arguments, failed) = (Reg::local(0), asm.label());
        let call = RuntimeCall::emit(asm, service, &[Type::Int], |asm| {
            asm.store_int(METHOD, SP, asm.bias() + first_cell(asm.abi, 0));
            asm.mov(GARGS, arguments);
        });
        asm.branch_if_pending(failed);
        asm.mov(O0, METHOD);
        asm.mov(arguments, GARGS);
        asm.load_int(METHOD, entry, G3);
        asm.jump(G3);
        asm.restore();
        asm.bind(failed);
        asm.ret();
        call
    }

    fn describe(self, name: String, kind: BlobKind, asm: Assembler) -> Generated {
        let mut code = Generated::new(name, kind, asm);
        code.blob.frame_complete = Some(self.complete.into());
        code.blob.frame_size = self.size as u32;
        code.blob.safepoints = vec![oop_map(self.resume, self.references)];
        code
    }
}

pub fn service_stub(mut asm: Assembler, service: Service, vm_service: Addr) -> Generated {
    let target = (service as i64, vm_service);
    let call = match service {
        Service::LinkFromInterpreter => {
            RuntimeCall::forwarding(&mut asm, target, method::FROM_INTERPRETED)
        }
        Service::LinkFromCompiled | Service::InlineCacheMiss => {
            RuntimeCall::forwarding(&mut asm, target, method::FROM_COMPILED)
        }
        _ => RuntimeCall::returning(&mut asm, target, service.parameters()),
    };
    let mut stub = call.describe(service.name().to_owned(), BlobKind::Stub, asm);
    // A caller that is about to make a call still owns that call's arguments.
    stub.blob.caller_must_gc_arguments = true;
    stub.blob.runtime_stub = Some(!matches!(service, Service::Poll | Service::UncommonTrap));
    stub
}

pub fn native_wrapper(
    mut asm: Assembler,
    method: &crate::link::Method,
    vm_service: Addr,
) -> Generated {
    let parameters = &method.info().signature.parameters;
    let call = RuntimeCall::returning(&mut asm, (method.address.0 as i64, vm_service), parameters);
    let mut wrapper =
        call.describe(format!("{} wrapper", method.name), BlobKind::NativeWrapper, asm);
    wrapper.blob.method = Some(method.name.clone());
    wrapper
}
