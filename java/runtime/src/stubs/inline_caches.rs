//! What a compiled virtual call is patched to. The receiver is in `%o0`, and is not null.

use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::BlobKind;

use super::Generated;
use crate::{
    emit::{Assembler, Condition, Width, reg::*},
    layout::{class, object},
    link::{ClassId, Classes, Dispatch, MethodId},
};

/// What a call site has seen. Sites that have seen the same share one stub.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CacheState {
    /// No class, one, or a few, each with its method.
    Classes(Vec<(ClassId, MethodId)>),
    /// Too many, so the method is looked up each time.
    Many(Dispatch),
}

pub fn inline_cache(
    mut asm: Assembler,
    state: &CacheState,
    classes: &Classes,
    miss: Addr,
) -> Generated {
    let name = format!("inline cache {}", asm.here());
    match state {
        CacheState::Classes(seen) => {
            asm.load_int(O0, object::CLASS, G4);
            for (class, method) in seen {
                let other = asm.label();
                asm.set_address(classes[*class].address, G1);
                asm.branch_if((G4, Condition::NOT_EQUAL, G1), Width::Int, other);
                asm.set_address(classes[*method].address, METHOD);
                asm.enter_compiled();
                asm.bind(other);
            }
        }
        CacheState::Many(Dispatch::Virtual(index)) => {
            asm.load_int(O0, object::CLASS, G4);
            asm.set(class::VTABLE + 4 * i64::from(*index), G1);
            asm.load_int(G4, G1, METHOD);
            asm.enter_compiled();
        }
        CacheState::Many(Dispatch::Interface(selector)) => {
            let missing = asm.label();
            asm.set((*selector).into(), G3);
            asm.find_interface_method(O0, G3, missing);
            asm.enter_compiled();
            asm.bind(missing);
        }
        CacheState::Many(Dispatch::Direct) => {}
    }
    asm.jump_to(miss);
    asm.nop();
    let mut stub = Generated::new(name, BlobKind::Stub, asm);
    // HotSpot keeps such stubs in a buffer blob.
    stub.blob.runtime_stub = Some(false);
    stub
}
