//! Reads source variables out of a frame.

use sparcwalk_isa::{Abi, Addr, FloatReg, Reg, RegisterGroup};
use sparcwalk_walker::{Frame, FramePc, Location, RegisterMap, Target, printable};

use crate::{
    FrameValues, Shape, Unknown, Variable, VariableDump, VariablePlace, layout,
    value::{MOST_RAW_BYTES, Speller, raw},
};

pub(crate) struct FrameReader<'a> {
    pub frame: &'a Frame,
    pub registers: &'a RegisterMap,
    pub target: &'a dyn Target,
}

impl FrameValues for FrameReader<'_> {
    fn register(&self, reg: Reg) -> Option<u64> {
        match reg {
            Reg::SP => Some(sparcwalk_isa::BiasedSp::of(self.frame.sp, self.abi()).0),
            _ => self.locate(reg)?.read(self.target),
        }
    }

    fn caller_sp(&self) -> Option<Addr> {
        self.frame.caller_sp
    }

    fn thread_pointer(&self) -> Option<u64> {
        Location::Cpu(Reg::global(7)).read(self.target)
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
        let found = variable.found.as_ref().unwrap_or(&variable.place);
        let read = |offset, length| self.bytes(found, size, offset, length);
        let plain = Shape::Plain(variable.kind, size);
        let shape = variable.shape.as_ref().unwrap_or(&plain);
        let value = match variable.unknown {
            None => Speller::spell(shape, &read, &variable.unset_bits, self.target),
            Some(_) => None,
        };
        let has_bits = size > 0 && variable.unknown != Some(Unknown::NotSet);
        let bits = read(0, size.min(MOST_RAW_BYTES)).filter(|_| has_bits);
        let raw = bits.map(|bytes| raw(variable.kind, &bytes, size));
        let is_unset = value.is_none() && !variable.unset_bits.is_empty();
        VariableDump {
            name: printable(&variable.name),
            type_name: printable(&variable.type_name),
            size: variable.size,
            place: self.place(&variable.place),
            found: variable.found.as_ref().and_then(|found| self.place(found)),
            home: self.home(found),
            unknown: variable.unknown.or(is_unset.then_some(Unknown::PerhapsNotSet)),
            raw: raw.filter(|raw| Some(raw) != value.as_ref()),
            value,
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
            VariablePlace::Register(reg) | VariablePlace::Within(reg, _) => Some(reg.to_string()),
            VariablePlace::Float(reg) => Some(reg.to_string()),
            VariablePlace::Computed(_) => Some("computed".to_owned()),
            VariablePlace::Pieces(pieces) => join(pieces, |piece| self.place(piece)),
            VariablePlace::Unavailable => None,
        }
    }

    fn home(&self, place: &VariablePlace) -> Option<String> {
        match place {
            VariablePlace::Memory(address) => Some(address.to_string()),
            VariablePlace::Register(reg) | VariablePlace::Within(reg, _) => {
                self.locate(*reg).map(|at| at.to_string())
            }
            VariablePlace::Float(reg) => self.registers.locate_float(*reg).map(|at| at.to_string()),
            VariablePlace::Pieces(pieces) => join(pieces, |piece| self.home(piece)),
            VariablePlace::Computed(_) | VariablePlace::Unavailable => None,
        }
    }

    /// `length` bytes from `offset` on, of a value that has `size` in all.
    fn bytes(&self, place: &VariablePlace, size: u64, offset: u64, length: u64) -> Option<Vec<u8>> {
        let end = offset.checked_add(length).filter(|end| *end <= size)?;
        let of_word = |value: u64, skip: u64| {
            let word = value.to_be_bytes();
            Some(word.get(skip as usize..)?.get(offset as usize..end as usize)?.to_vec())
        };
        match place {
            VariablePlace::Memory(address) => {
                let mut bytes = vec![0; length as usize];
                self.target.read(address.plus(offset), &mut bytes).then_some(bytes)
            }
            VariablePlace::Register(reg) => of_word(
                self.register(*reg)?,
                self.abi().word().checked_sub(size).map(|_| 8 - size)?,
            ),
            VariablePlace::Within(reg, skip) => of_word(self.register(*reg)?, (*skip).into()),
            VariablePlace::Computed(value) => of_word(*value, 8u64.checked_sub(size)?),
            VariablePlace::Float(first) => {
                let padding = size.checked_next_multiple_of(4).filter(|all| *all <= 256)? - size;
                let byte = |at: u64| {
                    let number = Some(first.number() as u64 + at / 4).filter(|it| *it < 64)?;
                    let word =
                        self.registers.read_float(FloatReg::new(number as u8), self.target)?;
                    Some(word.to_be_bytes()[at as usize % 4])
                };
                (padding + offset..padding + end).map(byte).collect()
            }
            VariablePlace::Pieces(pieces) => {
                let (mut bytes, mut start) = (Vec::new(), 0u64);
                for (piece, size) in pieces {
                    let (from, to) = (offset.max(start), end.min(start.checked_add(*size)?));
                    if from < to {
                        bytes.extend(self.bytes(piece, *size, from - start, to - from)?);
                    }
                    start += size;
                }
                (bytes.len() as u64 == length).then_some(bytes)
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
