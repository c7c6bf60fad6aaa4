//! A VM's software stacks, written out.

use serde::{Deserialize, Serialize};
use sparcwalk_isa::{Addr, Hex};
use sparcwalk_walker::{
    SymbolTable,
    software::{Activation, NamedSlot, ProcessStack, ProcessState, SoftwareVm, Stuck},
};

use crate::{Extent, ViolationDump};

/// The frames that a VM keeps on stack pages of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct SoftwareDump {
    /// The VM is at a point where its stack is meant to be whole. If not, no rule is applied.
    pub settled: bool,
    /// The active process, the runnable by falling priority, the blocked, and then detached pages.
    pub processes: Vec<ProcessDump>,
    /// Why there may be others.
    pub shortfall: Option<String>,
    /// The fewest bytes that any page has never used.
    pub unused_headroom: Option<u64>,
}

/// The stack of one of a VM's processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ProcessDump {
    /// Its own name, or else its place in the list.
    pub name: String,
    /// What it is doing.
    pub state: ProcessState,
    /// Its priority.
    pub priority: Option<i64>,
    /// What a blocked process waits on.
    pub waits_on: Option<String>,
    /// Why the walk ended: `root` if the stack is whole.
    pub end: String,
    /// The same as a sentence, if it is not.
    pub end_message: Option<String>,
    /// Its frames, youngest first.
    pub frames: Vec<SoftwareFrameDump>,
    /// The rules that they break.
    pub violations: Vec<ViolationDump>,
}

/// A frame on a stack page, or a context that has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct SoftwareFrameDump {
    /// Its method; `[] in METHOD` for a block.
    pub function: Option<String>,
    /// The code map's name for its kind, or `context`.
    pub kind: String,
    /// The number of its page, from 0.
    pub page: Option<usize>,
    /// Its fp, or the context's address.
    pub address: Hex,
    /// The bytes from its last operand through its first argument.
    pub size: Option<u64>,
    /// Where it goes on: in bytecodes or in machine code.
    pub ip: Option<Hex>,
    /// The bytes from its method's first bytecode to the one where it goes on.
    pub bci: Option<u64>,
    /// Its words, by rising address.
    pub slots: Vec<SoftwareSlot>,
}

/// One word of a software frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct SoftwareSlot {
    /// What it is for.
    pub name: String,
    /// Its distance from the fp, in words; `null` in a context.
    pub word: Option<i64>,
    /// What it holds.
    pub value: Hex,
    /// The object or integer that this is.
    pub meaning: Option<String>,
}

impl SoftwareDump {
    pub(crate) fn of(
        vm: &SoftwareVm<'_>,
        symbols: &SymbolTable,
        mut extent: Extent,
    ) -> SoftwareDump {
        let (all, settled) = (vm.all_stacks(), vm.is_settled());
        let writer = Writer { vm, symbols, settled };
        SoftwareDump {
            settled,
            processes: (1..)
                .zip(&all.stacks)
                .map(|(nth, stack)| writer.process(nth, stack, &mut extent))
                .collect(),
            shortfall: all.shortfall.map(|why| why.to_string()),
            unused_headroom: vm.minimum_unused_headroom().ok().flatten(),
        }
    }

    /// The rules that are broken, process by process.
    pub fn violations(&self) -> impl Iterator<Item = &ViolationDump> {
        self.processes.iter().flat_map(|process| &process.violations)
    }
}

struct Writer<'v, 'a> {
    vm: &'v SoftwareVm<'a>,
    symbols: &'v SymbolTable,
    settled: bool,
}

impl Writer<'_, '_> {
    fn process(&self, nth: usize, stack: &ProcessStack<'_>, extent: &mut Extent) -> ProcessDump {
        let mut frames = Vec::new();
        for activation in &stack.activations {
            if extent.is_full(frames.len()) {
                break;
            }
            let frame = self.activation(activation);
            extent.spend(frame.weight());
            frames.push(frame);
        }
        let mut broken = Vec::new();
        if self.settled {
            for (frame, activation) in stack.activations.iter().take(frames.len()).enumerate() {
                broken.extend(self.vm.violations(activation).into_iter().map(|rule| (frame, rule)));
            }
            if let Some(Stuck::Broken(rule)) = stack.stuck {
                broken.push((stack.activations.len().saturating_sub(1), rule));
            }
        }
        broken.dedup();
        let is_cut = stack.activations.len() > frames.len();
        let end = if is_cut { "cut" } else { stack.stuck.map_or("root", Stuck::name) };
        let facts = self.vm.process_facts(stack).unwrap_or_default();
        ProcessDump {
            name: facts.name.unwrap_or(nth.to_string()),
            state: stack.state,
            priority: facts.priority,
            waits_on: facts.waits_on,
            end: end.to_owned(),
            end_message: stack.stuck.map(|stuck| stuck.to_string()),
            frames,
            violations: (broken.into_iter())
                .map(|(frame, rule)| ViolationDump { rule, frame, message: rule.meaning().into() })
                .collect(),
        }
    }

    fn activation(&self, activation: &Activation<'_>) -> SoftwareFrameDump {
        match activation {
            Activation::Frame(frame) => {
                let size = self.vm.stacked_receiver(frame).since(frame.sp);
                let slot = |NamedSlot { name, word, value, meaning }| SoftwareSlot {
                    name,
                    word: Some(word),
                    value: value.into(),
                    meaning,
                };
                SoftwareFrameDump {
                    function: self.function(frame.method, frame.is_block),
                    kind: frame.kind(),
                    page: Some(frame.page),
                    address: frame.fp.into(),
                    size: size.try_into().ok(),
                    ip: Some(frame.ip.into()),
                    bci: self.vm.bci(frame.method, self.vm.bytecode_pc(frame).ok()),
                    slots: self.vm.slots(frame).into_iter().map(slot).collect(),
                }
            }
            Activation::Context(context) => SoftwareFrameDump {
                function: self.function(context.method, context.is_block),
                kind: "context".to_owned(),
                page: None,
                address: context.address.into(),
                size: None,
                ip: None,
                bci: self.vm.bci(context.method, context.pc),
                slots: vec![SoftwareSlot {
                    name: "receiver".to_owned(),
                    word: None,
                    value: context.receiver.into(),
                    meaning: self.vm.meaning(context.receiver),
                }],
            },
        }
    }

    fn function(&self, method: Addr, is_block: bool) -> Option<String> {
        let name = self.vm.method_name(method, self.symbols)?;
        Some(if is_block { format!("[] in {name}") } else { name })
    }
}
