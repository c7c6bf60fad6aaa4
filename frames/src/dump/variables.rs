//! Reads source variables out of a frame.

use sparcwalk_isa::{FloatReg, Reg, RegisterGroup};

use super::{VariableDump, layout};
use crate::{
    Abi, Addr, Frame, FramePc, FrameValues, Location, RegisterMap, Target, ValueKind, Variable,
    VariablePlace, printable,
};

/// An aggregate shows this many of its bytes.
const MOST_SHOWN_BYTES: u64 = 16;

pub(super) struct FrameReader<'a> {
    pub frame: &'a Frame,
    pub registers: &'a RegisterMap,
    pub target: &'a dyn Target,
}

impl FrameValues for FrameReader<'_> {
    fn register(&self, reg: Reg) -> Option<u64> {
        match reg {
            Reg::SP => Some(crate::BiasedSp::of(self.frame.sp, self.abi()).0),
            _ => self.locate(reg)?.read(self.target),
        }
    }

    fn caller_sp(&self) -> Option<Addr> {
        self.frame.caller_sp
    }

    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        self.target.read(address, bytes)
    }
}

impl FrameReader<'_> {
    fn abi(&self) -> Abi {
        Abi::of(self.target.arch())
    }

    /// A callee is free to change the outs, so they no longer hold a caller's variables.
    fn locate(&self, reg: Reg) -> Option<Location> {
        let calling = matches!(self.frame.pc, FramePc::Call { .. });
        self.registers.locate(reg).filter(|_| !(calling && reg.group() == RegisterGroup::Out))
    }

    pub fn variable(&self, variable: &Variable) -> VariableDump {
        let size = variable.size.unwrap_or(0);
        let bytes = self.bytes(&variable.place, size.min(MOST_SHOWN_BYTES));
        VariableDump {
            name: printable(&variable.name),
            type_name: printable(&variable.type_name),
            size: variable.size,
            place: self.place(&variable.place),
            home: self.home(&variable.place),
            value: bytes.filter(|_| size > 0).map(|bytes| value(variable.kind, &bytes, size)),
        }
    }

    fn place(&self, place: &VariablePlace) -> Option<String> {
        match place {
            VariablePlace::Memory(address) => {
                let near = |sp: Addr| address.since(sp).unsigned_abs() < 1 << 16;
                let within = self
                    .frame
                    .caller_sp
                    .is_some_and(|fp| (self.frame.sp..fp).contains(address) || near(fp));
                Some(if within || near(self.frame.sp) {
                    layout::place(self.frame, self.abi(), *address)
                } else {
                    "memory".to_owned()
                })
            }
            VariablePlace::Register(reg) => Some(reg.to_string()),
            VariablePlace::Float(reg) => Some(reg.to_string()),
            VariablePlace::Computed(_) => Some("computed".to_owned()),
            VariablePlace::Pieces(pieces) => join(pieces, |piece| self.place(piece)),
            VariablePlace::Unavailable => None,
        }
    }

    fn home(&self, place: &VariablePlace) -> Option<String> {
        match place {
            VariablePlace::Memory(address) => Some(address.to_string()),
            VariablePlace::Register(reg) => self.locate(*reg).map(|at| at.to_string()),
            VariablePlace::Float(reg) => self.registers.locate_float(*reg).map(|at| at.to_string()),
            VariablePlace::Pieces(pieces) => join(pieces, |piece| self.home(piece)),
            VariablePlace::Computed(_) | VariablePlace::Unavailable => None,
        }
    }

    /// The first `size` bytes of a value, most significant first.
    fn bytes(&self, place: &VariablePlace, size: u64) -> Option<Vec<u8>> {
        let size = size.min(MOST_SHOWN_BYTES) as usize;
        let low_bytes =
            |value: u64| Some(value.to_be_bytes()[8usize.checked_sub(size)?..].to_vec());
        match place {
            VariablePlace::Memory(address) => {
                let mut bytes = vec![0; size];
                self.target.read(*address, &mut bytes).then_some(bytes)
            }
            VariablePlace::Register(reg) => low_bytes(self.register(*reg)?),
            VariablePlace::Computed(value) => low_bytes(*value),
            VariablePlace::Float(first) => {
                let mut bytes = Vec::new();
                for index in 0..size.div_ceil(4) {
                    let reg = FloatReg::new((first.number() + index) as u8);
                    bytes.extend(self.registers.read_float(reg, self.target)?.to_be_bytes());
                }
                Some(bytes.split_off(bytes.len() - size))
            }
            VariablePlace::Pieces(pieces) => {
                let parts = pieces.iter().map(|(piece, size)| self.bytes(piece, *size));
                Some(parts.collect::<Option<Vec<_>>>()?.concat().get(..size)?.to_vec())
            }
            VariablePlace::Unavailable => None,
        }
    }
}

fn join(
    pieces: &[(VariablePlace, u64)],
    name: impl Fn(&VariablePlace) -> Option<String>,
) -> Option<String> {
    let names: Vec<Option<String>> = pieces.iter().map(|(piece, _)| name(piece)).collect();
    let shown: Vec<&str> = names.iter().map(|name| name.as_deref().unwrap_or("?")).collect();
    names.iter().any(Option::is_some).then(|| shown.join(" and "))
}

fn value(kind: ValueKind, bytes: &[u8], size: u64) -> String {
    let bits = bytes.iter().fold(0u128, |bits, byte| bits << 8 | u128::from(*byte));
    let unused = 128 - 8 * bytes.len();
    match (kind, size) {
        (ValueKind::Signed, ..=16) => ((bits << unused) as i128 >> unused).to_string(),
        (ValueKind::Unsigned, ..=16) => bits.to_string(),
        (ValueKind::Pointer, ..=8) => format!("{bits:#x}"),
        (ValueKind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
        (ValueKind::Float, 8) => format!("{:?}", f64::from_bits(bits as u64)),
        _ => {
            let hex =
                |word: &[u8]| word.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let words: Vec<String> = bytes.chunks(4).map(hex).collect();
            format!("{{{}{}}}", words.join(" "), if size > MOST_SHOWN_BYTES { " ..." } else { "" })
        }
    }
}
