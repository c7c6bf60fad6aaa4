//! From one calling convention to the other. An adapter moves its caller's sp, and owns no frame.

use sparcwalk_classes::Signature;
use sparcwalk_isa::Addr;
use sparcwalk_walker::code_map::BlobKind;

use super::Generated;
use crate::emit::{ArgumentWord, Assembler, Side, argument_words, reg::*};

fn even(words: usize) -> i64 {
    words.next_multiple_of(2) as i64
}

fn name(direction: &str, signature: &Signature) -> String {
    let kinds = signature.parameters.iter().map(|parameter| format!("{:?}", parameter.kind()));
    format!("{direction}({})", kinds.collect::<Vec<_>>().join(", ").to_lowercase())
}

/// From an interpreted caller, which will take its sp back from `Llast_SP`.
pub fn i2c(mut asm: Assembler, signature: &Signature) -> Generated {
    let words = argument_words(&signature.parameters, asm.abi);
    let on_stack = words.len().saturating_sub(ArgumentWord::IN_REGISTERS);
    if on_stack > 0 {
        asm.sub(SP, even(on_stack) * asm.word(), SP);
    }
    for word in words {
        let from = word.pushed(GARGS, signature.slots(), asm.abi);
        asm.copy_argument(word, from, word.passed(Side::Caller(SP), asm.abi));
    }
    asm.enter_compiled();
    Generated::new(name("i2c", signature), BlobKind::Adapter, asm)
}

/// From a compiled caller. It leads straight into the interpreter, and never to an i2c adapter.
pub fn c2i(mut asm: Assembler, signature: &Signature, interpreter: Addr) -> Generated {
    let fixed_area = asm.abi.fixed_area_size() as i64;
    let above_save_area = (fixed_area / asm.word() - 16) as usize;
    let lowering = even(signature.slots() + above_save_area) * asm.word();
    asm.mov(SP, G3);
    asm.sub(SP, lowering, SP);
    asm.add(SP, asm.bias() + fixed_area, GARGS);
    for word in argument_words(&signature.parameters, asm.abi) {
        let to = word.pushed(GARGS, signature.slots(), asm.abi);
        asm.copy_argument(word, word.passed(Side::Caller(G3), asm.abi), to);
    }
    asm.mov(G3, O5_SAVED_SP);
    asm.jump_to(interpreter);
    asm.nop();
    Generated::new(name("c2i", signature), BlobKind::Adapter, asm)
}

/// Where a deopt handler goes once it has popped its frame: on to the interpreter's unpacker.
pub fn deopt_blob(mut asm: Assembler, unpacker: Addr) -> Generated {
    asm.jump_to(unpacker);
    asm.mov(SP, O5_SAVED_SP);
    Generated::new("deopt_blob", BlobKind::Adapter, asm)
}
