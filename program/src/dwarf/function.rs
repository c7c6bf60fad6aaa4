//! What is worked out once for a function: where its arguments arrive, and its flow.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use gimli::Operation;
use rangemap::RangeSet;
use sparcwalk_isa::{Abi, Part, Passing, REGISTER_WORDS, TypeClass};

use super::{
    block_variables::{self, BlockVariable},
    contents::{Contents, bits},
    declarations::parameters_of,
    entry::{Entry, EntryId},
    flow::Flow,
    prototype::{Passed, Prototype},
    types::Types,
};

/// Past this many instructions of all functions together, they are forgotten and traced anew.
const MOST_KEPT_POINTS: usize = 200_000;

#[derive(Default)]
pub(super) struct Functions {
    known: BTreeMap<EntryId, Arc<Function>>,
    points: usize,
}

pub(super) struct Function {
    pub entry: u64,
    pub is_optimised: bool,
    pub is_llvm_optimised: bool,
    /// Each of its own parameters, with its arrival where that is known.
    pub parameters: BTreeMap<EntryId, Option<Passing>>,
    /// The registers that are the one place of several variables.
    pub shared_registers: u32,
    pub block_variables: Vec<BlockVariable>,
    pub flow: Option<Flow>,
}

impl Functions {
    pub fn get(&mut self, function: &Entry<'_>, code: &[Range<u64>]) -> Arc<Function> {
        if self.points > MOST_KEPT_POINTS {
            *self = Functions::default();
        }
        let read = || {
            let read = Function::read(function, code);
            self.points += read.flow.as_ref().map_or(1, Flow::points);
            Arc::new(read)
        };
        self.known.entry(function.id()).or_insert_with(read).clone()
    }
}

impl Function {
    fn read(function: &Entry<'_>, code: &[Range<u64>]) -> Function {
        let (unit, info) = (function.unit, function.unit.info);
        let (abi, entry) = (Abi::of(info.arch), code.first().map_or(0, |range| range.start));
        let inside = || function.descendants(|it| it.tag() != gimli::DW_TAG_subprogram);
        let is_listed = |it: Entry<'_>| {
            it.own(gimli::DW_AT_location).is_some_and(|it| it.exprloc_value().is_none())
        };

        let producer = unit.producer();
        let level = producer.split(' ').rfind(|word| word.starts_with("-O"));
        let is_optimised = level.is_some_and(|level| level != "-O0")
            || unit.is_from_llvm() && function.lists_calls()
            || level.is_none() && !producer.contains(" -") && inside().any(is_listed);

        // LLVM passes nothing for a parameter that is unused.
        let is_llvm_optimised = is_optimised && unit.is_from_llvm();
        let parameters = parameters_of(function);
        let prototype =
            Prototype::read(function, entry, &parameters).filter(|_| !is_llvm_optimised);
        let arguments = prototype.map_or(Vec::new(), |it| it.arguments);
        let known: Vec<_> = arguments.into_iter().zip(&parameters).map_while(arrival).collect();
        let on_entry = Contents::on_entry(abi, passed_in_memory(&known, parameters.len(), abi));

        let (mut named, mut shared_registers) = (0u32, 0);
        for variable in inside() {
            if let Some(Operation::Register { register }) =
                variable.sole_operation(gimli::DW_AT_location)
            {
                let bit = 1u32.checked_shl(register.0.into()).unwrap_or(0);
                shared_registers |= named & bit;
                named |= bit;
            }
        }
        let block_variables = block_variables::of(function, is_optimised, abi);
        let flow = Flow::trace(info, code, on_entry, &block_variables);
        let mut known = known.into_iter();
        let parameters = parameters.iter().map(|it| (it.id(), known.next())).collect();
        Function {
            entry,
            is_optimised,
            is_llvm_optimised,
            parameters,
            shared_registers,
            block_variables,
            flow,
        }
    }
}

/// Where the value of a parameter is on entry, as far as that is sure.
fn arrival((passed, parameter): (Passed, &Entry<'_>)) -> Option<Passing> {
    let Passed { layout, passing, .. } = passed;
    // Compilers disagree on these.
    let is_empty = layout.size == 0 && matches!(passing, Passing::Parts(_));
    if layout.class == TypeClass::ComplexInteger || is_empty {
        return None;
    }
    // With no prototype a `float` arrives as a `double`, which is not its value.
    let is_promoted =
        layout.class == TypeClass::Float && Types::fixed().size_of(parameter) != Some(layout.size);
    Some(if is_promoted { Passing::Parts(Vec::new()) } else { passing })
}

/// The bits of its frame that the caller has set.
fn passed_in_memory(arrivals: &[Passing], parameters: usize, abi: Abi) -> RangeSet<i64> {
    let mut set = RangeSet::new();
    let mut add = |index: u64, skip: u64, size: u64| {
        let start = (abi.argument_offset(index) + skip) as i64;
        set.extend((index >= REGISTER_WORDS).then(|| bits(&(start..start + size as i64))));
    };
    for arrival in arrivals {
        match arrival {
            Passing::Reference(index) => add(*index, 0, abi.word()),
            Passing::StructPointer => {}
            Passing::Parts(parts) => {
                for (part, size) in parts {
                    if let Part::Word { index, skip } = part {
                        add(*index, *skip, *size);
                    }
                }
            }
        }
    }
    if arrivals.len() < parameters {
        add(REGISTER_WORDS, 0, u32::MAX.into());
    }
    if let Some(offset) = abi.struct_pointer_offset() {
        set.insert(bits(&(offset as i64..offset as i64 + 4)));
    }
    set
}
