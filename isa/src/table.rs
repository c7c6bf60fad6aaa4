//! The instruction table: V8 manual, appendix F; V9 manual, appendix E; VIS; and LEON's
//! `umac` and `smac`.

use crate::Field::{self, *};
use crate::Precision::{Double as D, Quad as Q, Single as S};
use crate::row::{
    Row, Suffix, Version, arith, fmovcc, format1, format2, fpop1, fpop2, memory, vis,
};

const ALU: &[Field] = &[Rs1, Source(13), Rd];
const REGISTERS: &[Field] = &[Rs1, Rs2, Rd];

macro_rules! instructions {
    (@suffix) => { Suffix::None };
    (@suffix $suffix:ident) => { Suffix::$suffix };
    ($($op:ident $mnemonic:literal $(+ $suffix:ident)?, $version:ident, $opcode:expr, $fields:expr;)*) => {
        /// An operation: one row of the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = concat!("`", $mnemonic, "`")] $op,)*
        }

        /// Every instruction, in the order of [`Op`]. The first row that matches a word wins.
        pub static TABLE: &[Row] = &[$(Row {
            op: Op::$op,
            mnemonic: $mnemonic,
            suffix: instructions!(@suffix $($suffix)?),
            version: Version::$version,
            bits: $opcode.bits,
            mask: $opcode.mask,
            fields: $fields,
        },)*];
    };
}

instructions! {
    // Control transfer
    Call "call", Both, format1(), &[Displacement(30)];
    Bicc "b" + Int, Both, format2(2), &[Displacement(22)];
    Bpcc "b" + Int, V9, format2(1).with(20, 1, 0), &[Codes, Displacement(19)];
    Bpr "br" + Register, V9, format2(3).with(28, 1, 0), &[Rs1, Displacement(16)];
    Fbfcc "fb" + Float, Both, format2(6), &[Displacement(22)];
    Fbpfcc "fb" + Float, V9, format2(5), &[Codes, Displacement(19)];
    Cbccc "cb" + Coprocessor, V8, format2(7), &[Displacement(22)];
    Jmpl "jmpl", Both, arith(0x38), &[Address, Rd];
    Rett "rett", V8, arith(0x39), &[Address];
    Return "return", V9, arith(0x39), &[Address];
    Ticc "t" + Int, V8, arith(0x3a), &[TrapNumber];
    Tcc "t" + Int, V9, arith(0x3a).with(11, 1, 0), &[Codes, TrapNumber];
    Unimp "unimp", Both, format2(0), &[Unsigned(22)];
    Done "done", V9, arith(0x3e).rd(0), &[];
    Retry "retry", V9, arith(0x3e).rd(1), &[];

    // Windows
    Save "save", Both, arith(0x3c), ALU;
    Restore "restore", Both, arith(0x3d), ALU;
    Flushw "flushw", V9, arith(0x2b).with(13, 1, 0), &[];
    Saved "saved", V9, arith(0x31).rd(0), &[];
    Restored "restored", V9, arith(0x31).rd(1), &[];

    // Integer arithmetic
    Sethi "sethi", Both, format2(4), &[Unsigned(22), Rd];
    Add "add", Both, arith(0x00), ALU;
    And "and", Both, arith(0x01), ALU;
    Or "or", Both, arith(0x02), ALU;
    Xor "xor", Both, arith(0x03), ALU;
    Sub "sub", Both, arith(0x04), ALU;
    Andn "andn", Both, arith(0x05), ALU;
    Orn "orn", Both, arith(0x06), ALU;
    Xnor "xnor", Both, arith(0x07), ALU;
    Addx "addx", Both, arith(0x08), ALU;
    Mulx "mulx", V9, arith(0x09), ALU;
    Umul "umul", Both, arith(0x0a), ALU;
    Smul "smul", Both, arith(0x0b), ALU;
    Subx "subx", Both, arith(0x0c), ALU;
    Udivx "udivx", V9, arith(0x0d), ALU;
    Udiv "udiv", Both, arith(0x0e), ALU;
    Sdiv "sdiv", Both, arith(0x0f), ALU;
    Addcc "addcc", Both, arith(0x10), ALU;
    Andcc "andcc", Both, arith(0x11), ALU;
    Orcc "orcc", Both, arith(0x12), ALU;
    Xorcc "xorcc", Both, arith(0x13), ALU;
    Subcc "subcc", Both, arith(0x14), ALU;
    Andncc "andncc", Both, arith(0x15), ALU;
    Orncc "orncc", Both, arith(0x16), ALU;
    Xnorcc "xnorcc", Both, arith(0x17), ALU;
    Addxcc "addxcc", Both, arith(0x18), ALU;
    Umulcc "umulcc", Both, arith(0x1a), ALU;
    Smulcc "smulcc", Both, arith(0x1b), ALU;
    Subxcc "subxcc", Both, arith(0x1c), ALU;
    Udivcc "udivcc", Both, arith(0x1e), ALU;
    Sdivcc "sdivcc", Both, arith(0x1f), ALU;
    Taddcc "taddcc", Both, arith(0x20), ALU;
    Tsubcc "tsubcc", Both, arith(0x21), ALU;
    Taddcctv "taddcctv", Both, arith(0x22), ALU;
    Tsubcctv "tsubcctv", Both, arith(0x23), ALU;
    Mulscc "mulscc", Both, arith(0x24), ALU;
    Umac "umac", V8, arith(0x3e), ALU;
    Smac "smac", V8, arith(0x3f), ALU;
    Sdivx "sdivx", V9, arith(0x2d), ALU;
    Sllx "sllx", V9, arith(0x25).with(12, 1, 1), &[Rs1, ShiftCount(6), Rd];
    Srlx "srlx", V9, arith(0x26).with(12, 1, 1), &[Rs1, ShiftCount(6), Rd];
    Srax "srax", V9, arith(0x27).with(12, 1, 1), &[Rs1, ShiftCount(6), Rd];
    Sll "sll", Both, arith(0x25), &[Rs1, ShiftCount(5), Rd];
    Srl "srl", Both, arith(0x26), &[Rs1, ShiftCount(5), Rd];
    Sra "sra", Both, arith(0x27), &[Rs1, ShiftCount(5), Rd];
    Popc "popc", V9, arith(0x2e).rs1(0), &[Source(13), Rd];
    Movicc "mov" + Int, V9, arith(0x2c).with(18, 1, 1).with(11, 1, 0), &[Codes, Source(11), Rd];
    Movfcc "mov" + Float, V9, arith(0x2c).with(18, 1, 0), &[Codes, Source(11), Rd];
    Movr "movr" + Register, V9, arith(0x2f), &[Rs1, Source(10), Rd];

    // State registers and barriers
    Stbar "stbar", Both, arith(0x28).rs1(15).rd(0).with(13, 1, 0), &[];
    Membar "membar", V9, arith(0x28).rs1(15).rd(0).with(13, 1, 1), &[Unsigned(7)];
    Rdasr "rd", Both, arith(0x28), &[StateRs1, Rd];
    Wrasr "wr", Both, arith(0x30), &[Rs1, Source(13), StateRd];
    Rdpsr "rd", V8, arith(0x29), &[Implied("%psr"), Rd];
    Wrpsr "wr", V8, arith(0x31), &[Rs1, Source(13), Implied("%psr")];
    Rdwim "rd", V8, arith(0x2a), &[Implied("%wim"), Rd];
    Wrwim "wr", V8, arith(0x32), &[Rs1, Source(13), Implied("%wim")];
    Rdtbr "rd", V8, arith(0x2b), &[Implied("%tbr"), Rd];
    Wrtbr "wr", V8, arith(0x33), &[Rs1, Source(13), Implied("%tbr")];
    Rdpr "rdpr", V9, arith(0x2a), &[PrivilegedRs1, Rd];
    Wrpr "wrpr", V9, arith(0x32), &[Rs1, Source(13), PrivilegedRd];
    Flush "flush", Both, arith(0x3b), &[Address];

    // Integer loads and stores
    Ld "ld", Both, memory(0x00), &[Memory, Rd];
    Lda "lda", Both, memory(0x10), &[AlternateMemory, Rd];
    Ldub "ldub", Both, memory(0x01), &[Memory, Rd];
    Lduba "lduba", Both, memory(0x11), &[AlternateMemory, Rd];
    Lduh "lduh", Both, memory(0x02), &[Memory, Rd];
    Lduha "lduha", Both, memory(0x12), &[AlternateMemory, Rd];
    Ldd "ldd", Both, memory(0x03), &[Memory, Rd];
    Ldda "ldda", Both, memory(0x13), &[AlternateMemory, Rd];
    St "st", Both, memory(0x04), &[Rd, Memory];
    Sta "sta", Both, memory(0x14), &[Rd, AlternateMemory];
    Stb "stb", Both, memory(0x05), &[Rd, Memory];
    Stba "stba", Both, memory(0x15), &[Rd, AlternateMemory];
    Sth "sth", Both, memory(0x06), &[Rd, Memory];
    Stha "stha", Both, memory(0x16), &[Rd, AlternateMemory];
    Std "std", Both, memory(0x07), &[Rd, Memory];
    Stda "stda", Both, memory(0x17), &[Rd, AlternateMemory];
    Ldsw "ldsw", V9, memory(0x08), &[Memory, Rd];
    Ldswa "ldswa", V9, memory(0x18), &[AlternateMemory, Rd];
    Ldsb "ldsb", Both, memory(0x09), &[Memory, Rd];
    Ldsba "ldsba", Both, memory(0x19), &[AlternateMemory, Rd];
    Ldsh "ldsh", Both, memory(0x0a), &[Memory, Rd];
    Ldsha "ldsha", Both, memory(0x1a), &[AlternateMemory, Rd];
    Ldx "ldx", V9, memory(0x0b), &[Memory, Rd];
    Ldxa "ldxa", V9, memory(0x1b), &[AlternateMemory, Rd];
    Ldstub "ldstub", Both, memory(0x0d), &[Memory, Rd];
    Ldstuba "ldstuba", Both, memory(0x1d), &[AlternateMemory, Rd];
    Stx "stx", V9, memory(0x0e), &[Rd, Memory];
    Stxa "stxa", V9, memory(0x1e), &[Rd, AlternateMemory];
    Swap "swap", Both, memory(0x0f), &[Memory, Rd];
    Swapa "swapa", Both, memory(0x1f), &[AlternateMemory, Rd];
    Casa "casa", Both, memory(0x3c), &[SwapMemory, Rs2, Rd];
    Casxa "casxa", V9, memory(0x3e), &[SwapMemory, Rs2, Rd];
    Prefetch "prefetch", V9, memory(0x2d), &[Memory, PrefetchFunction];
    Prefetcha "prefetcha", V9, memory(0x3d), &[AlternateMemory, PrefetchFunction];

    // Floating-point loads and stores
    Ldf "ld", Both, memory(0x20), &[Memory, Fd(S)];
    Ldfa "lda", V9, memory(0x30), &[AlternateMemory, Fd(S)];
    Lddf "ldd", Both, memory(0x23), &[Memory, Fd(D)];
    Lddfa "ldda", V9, memory(0x33), &[AlternateMemory, Fd(D)];
    Ldqf "ldq", V9, memory(0x22), &[Memory, Fd(Q)];
    Ldqfa "ldqa", V9, memory(0x32), &[AlternateMemory, Fd(Q)];
    Stf "st", Both, memory(0x24), &[Fd(S), Memory];
    Stfa "sta", V9, memory(0x34), &[Fd(S), AlternateMemory];
    Stdf "std", Both, memory(0x27), &[Fd(D), Memory];
    Stdfa "stda", V9, memory(0x37), &[Fd(D), AlternateMemory];
    Stqf "stq", V9, memory(0x26), &[Fd(Q), Memory];
    Stqfa "stqa", V9, memory(0x36), &[Fd(Q), AlternateMemory];
    Ldfsr "ld", Both, memory(0x21).rd(0), &[Memory, Implied("%fsr")];
    Ldxfsr "ldx", V9, memory(0x21).rd(1), &[Memory, Implied("%fsr")];
    Stfsr "st", Both, memory(0x25).rd(0), &[Implied("%fsr"), Memory];
    Stxfsr "stx", V9, memory(0x25).rd(1), &[Implied("%fsr"), Memory];
    Stdfq "std", V8, memory(0x26), &[Implied("%fq"), Memory];

    // The V8 coprocessor
    Ldc "ld", V8, memory(0x30), &[Memory, CoprocessorRd];
    Ldcsr "ld", V8, memory(0x31), &[Memory, Implied("%csr")];
    Lddc "ldd", V8, memory(0x33), &[Memory, CoprocessorRd];
    Stc "st", V8, memory(0x34), &[CoprocessorRd, Memory];
    Stcsr "st", V8, memory(0x35), &[Implied("%csr"), Memory];
    Stdcq "std", V8, memory(0x36), &[Implied("%cq"), Memory];
    Stdc "std", V8, memory(0x37), &[CoprocessorRd, Memory];
    Cpop1 "cpop1", V8, arith(0x36), &[CoprocessorSources, Rd];
    Cpop2 "cpop2", V8, arith(0x37), &[CoprocessorSources, Rd];

    // Floating-point arithmetic
    Fmovs "fmovs", Both, fpop1(0x001), &[Fs2(S), Fd(S)];
    Fmovd "fmovd", V9, fpop1(0x002), &[Fs2(D), Fd(D)];
    Fmovq "fmovq", V9, fpop1(0x003), &[Fs2(Q), Fd(Q)];
    Fnegs "fnegs", Both, fpop1(0x005), &[Fs2(S), Fd(S)];
    Fnegd "fnegd", V9, fpop1(0x006), &[Fs2(D), Fd(D)];
    Fnegq "fnegq", V9, fpop1(0x007), &[Fs2(Q), Fd(Q)];
    Fabss "fabss", Both, fpop1(0x009), &[Fs2(S), Fd(S)];
    Fabsd "fabsd", V9, fpop1(0x00a), &[Fs2(D), Fd(D)];
    Fabsq "fabsq", V9, fpop1(0x00b), &[Fs2(Q), Fd(Q)];
    Fsqrts "fsqrts", Both, fpop1(0x029), &[Fs2(S), Fd(S)];
    Fsqrtd "fsqrtd", Both, fpop1(0x02a), &[Fs2(D), Fd(D)];
    Fsqrtq "fsqrtq", Both, fpop1(0x02b), &[Fs2(Q), Fd(Q)];
    Fadds "fadds", Both, fpop1(0x041), &[Fs1(S), Fs2(S), Fd(S)];
    Faddd "faddd", Both, fpop1(0x042), &[Fs1(D), Fs2(D), Fd(D)];
    Faddq "faddq", Both, fpop1(0x043), &[Fs1(Q), Fs2(Q), Fd(Q)];
    Fsubs "fsubs", Both, fpop1(0x045), &[Fs1(S), Fs2(S), Fd(S)];
    Fsubd "fsubd", Both, fpop1(0x046), &[Fs1(D), Fs2(D), Fd(D)];
    Fsubq "fsubq", Both, fpop1(0x047), &[Fs1(Q), Fs2(Q), Fd(Q)];
    Fmuls "fmuls", Both, fpop1(0x049), &[Fs1(S), Fs2(S), Fd(S)];
    Fmuld "fmuld", Both, fpop1(0x04a), &[Fs1(D), Fs2(D), Fd(D)];
    Fmulq "fmulq", Both, fpop1(0x04b), &[Fs1(Q), Fs2(Q), Fd(Q)];
    Fdivs "fdivs", Both, fpop1(0x04d), &[Fs1(S), Fs2(S), Fd(S)];
    Fdivd "fdivd", Both, fpop1(0x04e), &[Fs1(D), Fs2(D), Fd(D)];
    Fdivq "fdivq", Both, fpop1(0x04f), &[Fs1(Q), Fs2(Q), Fd(Q)];
    Fsmuld "fsmuld", Both, fpop1(0x069), &[Fs1(S), Fs2(S), Fd(D)];
    Fdmulq "fdmulq", Both, fpop1(0x06e), &[Fs1(D), Fs2(D), Fd(Q)];
    Fstox "fstox", V9, fpop1(0x081), &[Fs2(S), Fd(D)];
    Fdtox "fdtox", V9, fpop1(0x082), &[Fs2(D), Fd(D)];
    Fqtox "fqtox", V9, fpop1(0x083), &[Fs2(Q), Fd(D)];
    Fxtos "fxtos", V9, fpop1(0x084), &[Fs2(D), Fd(S)];
    Fxtod "fxtod", V9, fpop1(0x088), &[Fs2(D), Fd(D)];
    Fxtoq "fxtoq", V9, fpop1(0x08c), &[Fs2(D), Fd(Q)];
    Fitos "fitos", Both, fpop1(0x0c4), &[Fs2(S), Fd(S)];
    Fdtos "fdtos", Both, fpop1(0x0c6), &[Fs2(D), Fd(S)];
    Fqtos "fqtos", Both, fpop1(0x0c7), &[Fs2(Q), Fd(S)];
    Fitod "fitod", Both, fpop1(0x0c8), &[Fs2(S), Fd(D)];
    Fstod "fstod", Both, fpop1(0x0c9), &[Fs2(S), Fd(D)];
    Fqtod "fqtod", Both, fpop1(0x0cb), &[Fs2(Q), Fd(D)];
    Fitoq "fitoq", Both, fpop1(0x0cc), &[Fs2(S), Fd(Q)];
    Fstoq "fstoq", Both, fpop1(0x0cd), &[Fs2(S), Fd(Q)];
    Fdtoq "fdtoq", Both, fpop1(0x0ce), &[Fs2(D), Fd(Q)];
    Fstoi "fstoi", Both, fpop1(0x0d1), &[Fs2(S), Fd(S)];
    Fdtoi "fdtoi", Both, fpop1(0x0d2), &[Fs2(D), Fd(S)];
    Fqtoi "fqtoi", Both, fpop1(0x0d3), &[Fs2(Q), Fd(S)];
    Fcmps "fcmps", Both, fpop2(0x051), &[Codes, Fs1(S), Fs2(S)];
    Fcmpd "fcmpd", Both, fpop2(0x052), &[Codes, Fs1(D), Fs2(D)];
    Fcmpq "fcmpq", Both, fpop2(0x053), &[Codes, Fs1(Q), Fs2(Q)];
    Fcmpes "fcmpes", Both, fpop2(0x055), &[Codes, Fs1(S), Fs2(S)];
    Fcmped "fcmped", Both, fpop2(0x056), &[Codes, Fs1(D), Fs2(D)];
    Fcmpeq "fcmpeq", Both, fpop2(0x057), &[Codes, Fs1(Q), Fs2(Q)];
    Fmovsicc "fmovs" + Int, V9, fmovcc(1).with(13, 1, 1).with(11, 1, 0), &[Codes, Fs2(S), Fd(S)];
    Fmovsfcc "fmovs" + Float, V9, fmovcc(1).with(13, 1, 0), &[Codes, Fs2(S), Fd(S)];
    Fmovrs "fmovrs" + Register, V9, arith(0x35).with(13, 1, 0).with(5, 5, 5), &[Rs1, Fs2(S), Fd(S)];
    Fmovdicc "fmovd" + Int, V9, fmovcc(2).with(13, 1, 1).with(11, 1, 0), &[Codes, Fs2(D), Fd(D)];
    Fmovdfcc "fmovd" + Float, V9, fmovcc(2).with(13, 1, 0), &[Codes, Fs2(D), Fd(D)];
    Fmovrd "fmovrd" + Register, V9, arith(0x35).with(13, 1, 0).with(5, 5, 6), &[Rs1, Fs2(D), Fd(D)];
    Fmovqicc "fmovq" + Int, V9, fmovcc(3).with(13, 1, 1).with(11, 1, 0), &[Codes, Fs2(Q), Fd(Q)];
    Fmovqfcc "fmovq" + Float, V9, fmovcc(3).with(13, 1, 0), &[Codes, Fs2(Q), Fd(Q)];
    Fmovrq "fmovrq" + Register, V9, arith(0x35).with(13, 1, 0).with(5, 5, 7), &[Rs1, Fs2(Q), Fd(Q)];

    // VIS 1 and 2
    Edge8 "edge8", V9, vis(0x000), REGISTERS;
    Edge8n "edge8n", V9, vis(0x001), REGISTERS;
    Edge8l "edge8l", V9, vis(0x002), REGISTERS;
    Edge8ln "edge8ln", V9, vis(0x003), REGISTERS;
    Edge16 "edge16", V9, vis(0x004), REGISTERS;
    Edge16n "edge16n", V9, vis(0x005), REGISTERS;
    Edge16l "edge16l", V9, vis(0x006), REGISTERS;
    Edge16ln "edge16ln", V9, vis(0x007), REGISTERS;
    Edge32 "edge32", V9, vis(0x008), REGISTERS;
    Edge32n "edge32n", V9, vis(0x009), REGISTERS;
    Edge32l "edge32l", V9, vis(0x00a), REGISTERS;
    Edge32ln "edge32ln", V9, vis(0x00b), REGISTERS;
    Array8 "array8", V9, vis(0x010), REGISTERS;
    Array16 "array16", V9, vis(0x012), REGISTERS;
    Array32 "array32", V9, vis(0x014), REGISTERS;
    Alignaddr "alignaddr", V9, vis(0x018), REGISTERS;
    Bmask "bmask", V9, vis(0x019), REGISTERS;
    Alignaddrl "alignaddrl", V9, vis(0x01a), REGISTERS;
    Fcmple16 "fcmple16", V9, vis(0x020), &[Fs1(D), Fs2(D), Rd];
    Fcmpne16 "fcmpne16", V9, vis(0x022), &[Fs1(D), Fs2(D), Rd];
    Fcmple32 "fcmple32", V9, vis(0x024), &[Fs1(D), Fs2(D), Rd];
    Fcmpne32 "fcmpne32", V9, vis(0x026), &[Fs1(D), Fs2(D), Rd];
    Fcmpgt16 "fcmpgt16", V9, vis(0x028), &[Fs1(D), Fs2(D), Rd];
    Fcmpeq16 "fcmpeq16", V9, vis(0x02a), &[Fs1(D), Fs2(D), Rd];
    Fcmpgt32 "fcmpgt32", V9, vis(0x02c), &[Fs1(D), Fs2(D), Rd];
    Fcmpeq32 "fcmpeq32", V9, vis(0x02e), &[Fs1(D), Fs2(D), Rd];
    Fmul8x16 "fmul8x16", V9, vis(0x031), &[Fs1(S), Fs2(D), Fd(D)];
    Fmul8x16au "fmul8x16au", V9, vis(0x033), &[Fs1(S), Fs2(S), Fd(D)];
    Fmul8x16al "fmul8x16al", V9, vis(0x035), &[Fs1(S), Fs2(S), Fd(D)];
    Fmul8sux16 "fmul8sux16", V9, vis(0x036), &[Fs1(D), Fs2(D), Fd(D)];
    Fmul8ulx16 "fmul8ulx16", V9, vis(0x037), &[Fs1(D), Fs2(D), Fd(D)];
    Fmuld8sux16 "fmuld8sux16", V9, vis(0x038), &[Fs1(S), Fs2(S), Fd(D)];
    Fmuld8ulx16 "fmuld8ulx16", V9, vis(0x039), &[Fs1(S), Fs2(S), Fd(D)];
    Fpack32 "fpack32", V9, vis(0x03a), &[Fs1(D), Fs2(D), Fd(D)];
    Fpack16 "fpack16", V9, vis(0x03b), &[Fs2(D), Fd(S)];
    Fpackfix "fpackfix", V9, vis(0x03d), &[Fs2(D), Fd(S)];
    Pdist "pdist", V9, vis(0x03e), &[Fs1(D), Fs2(D), Fd(D)];
    Faligndata "faligndata", V9, vis(0x048), &[Fs1(D), Fs2(D), Fd(D)];
    Fpmerge "fpmerge", V9, vis(0x04b), &[Fs1(S), Fs2(S), Fd(D)];
    Bshuffle "bshuffle", V9, vis(0x04c), &[Fs1(D), Fs2(D), Fd(D)];
    Fexpand "fexpand", V9, vis(0x04d), &[Fs2(S), Fd(D)];
    Fpadd16 "fpadd16", V9, vis(0x050), &[Fs1(D), Fs2(D), Fd(D)];
    Fpadd16s "fpadd16s", V9, vis(0x051), &[Fs1(S), Fs2(S), Fd(S)];
    Fpadd32 "fpadd32", V9, vis(0x052), &[Fs1(D), Fs2(D), Fd(D)];
    Fpadd32s "fpadd32s", V9, vis(0x053), &[Fs1(S), Fs2(S), Fd(S)];
    Fpsub16 "fpsub16", V9, vis(0x054), &[Fs1(D), Fs2(D), Fd(D)];
    Fpsub16s "fpsub16s", V9, vis(0x055), &[Fs1(S), Fs2(S), Fd(S)];
    Fpsub32 "fpsub32", V9, vis(0x056), &[Fs1(D), Fs2(D), Fd(D)];
    Fpsub32s "fpsub32s", V9, vis(0x057), &[Fs1(S), Fs2(S), Fd(S)];
    Fzero "fzero", V9, vis(0x060), &[Fd(D)];
    Fzeros "fzeros", V9, vis(0x061), &[Fd(S)];
    Fnor "fnor", V9, vis(0x062), &[Fs1(D), Fs2(D), Fd(D)];
    Fnors "fnors", V9, vis(0x063), &[Fs1(S), Fs2(S), Fd(S)];
    Fandnot2 "fandnot2", V9, vis(0x064), &[Fs1(D), Fs2(D), Fd(D)];
    Fandnot2s "fandnot2s", V9, vis(0x065), &[Fs1(S), Fs2(S), Fd(S)];
    Fnot2 "fnot2", V9, vis(0x066), &[Fs2(D), Fd(D)];
    Fnot2s "fnot2s", V9, vis(0x067), &[Fs2(S), Fd(S)];
    Fandnot1 "fandnot1", V9, vis(0x068), &[Fs1(D), Fs2(D), Fd(D)];
    Fandnot1s "fandnot1s", V9, vis(0x069), &[Fs1(S), Fs2(S), Fd(S)];
    Fnot1 "fnot1", V9, vis(0x06a), &[Fs1(D), Fd(D)];
    Fnot1s "fnot1s", V9, vis(0x06b), &[Fs1(S), Fd(S)];
    Fxor "fxor", V9, vis(0x06c), &[Fs1(D), Fs2(D), Fd(D)];
    Fxors "fxors", V9, vis(0x06d), &[Fs1(S), Fs2(S), Fd(S)];
    Fnand "fnand", V9, vis(0x06e), &[Fs1(D), Fs2(D), Fd(D)];
    Fnands "fnands", V9, vis(0x06f), &[Fs1(S), Fs2(S), Fd(S)];
    Fand "fand", V9, vis(0x070), &[Fs1(D), Fs2(D), Fd(D)];
    Fands "fands", V9, vis(0x071), &[Fs1(S), Fs2(S), Fd(S)];
    Fxnor "fxnor", V9, vis(0x072), &[Fs1(D), Fs2(D), Fd(D)];
    Fxnors "fxnors", V9, vis(0x073), &[Fs1(S), Fs2(S), Fd(S)];
    Fsrc1 "fsrc1", V9, vis(0x074), &[Fs1(D), Fd(D)];
    Fsrc1s "fsrc1s", V9, vis(0x075), &[Fs1(S), Fd(S)];
    Fornot2 "fornot2", V9, vis(0x076), &[Fs1(D), Fs2(D), Fd(D)];
    Fornot2s "fornot2s", V9, vis(0x077), &[Fs1(S), Fs2(S), Fd(S)];
    Fsrc2 "fsrc2", V9, vis(0x078), &[Fs2(D), Fd(D)];
    Fsrc2s "fsrc2s", V9, vis(0x079), &[Fs2(S), Fd(S)];
    Fornot1 "fornot1", V9, vis(0x07a), &[Fs1(D), Fs2(D), Fd(D)];
    Fornot1s "fornot1s", V9, vis(0x07b), &[Fs1(S), Fs2(S), Fd(S)];
    For "for", V9, vis(0x07c), &[Fs1(D), Fs2(D), Fd(D)];
    Fors "fors", V9, vis(0x07d), &[Fs1(S), Fs2(S), Fd(S)];
    Fone "fone", V9, vis(0x07e), &[Fd(D)];
    Fones "fones", V9, vis(0x07f), &[Fd(S)];
    Siam "siam", V9, vis(0x081), &[Unsigned(3)];
}
