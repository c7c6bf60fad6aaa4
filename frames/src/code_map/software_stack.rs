//! Frames that a VM keeps on stack pages of its own. Every offset is in words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    BitField, NamedAddress, Operand, Setting, Zone,
    validate::{Flaw, require},
};

/// A stack that grows down through pages, with frames linked by their fps.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SoftwareStack {
    /// The thread that runs the VM: 1 by default.
    pub thread: Option<u32>,
    /// The address of the last word pushed on the active page.
    pub sp: Operand,
    /// The top frame of the active page.
    pub fp: Operand,
    /// That frame's ip, unless the processor is in its machine code.
    pub ip: Operand,
    /// The method that the interpreter is running.
    pub method: Option<Operand>,
    /// The method that a send has found.
    pub new_method: Option<Operand>,
    /// The pages.
    pub pages: Pages,
    /// The slot with the caller's fp, which is 0 in a page's base frame.
    pub caller_fp: i16,
    /// The slot with the caller's ip.
    pub caller_ip: i16,
    /// The slot with the last argument. Above the first lies the stacked receiver or closure.
    pub last_argument: i16,
    /// The kinds of frame. A frame is of the first whose `when` holds.
    pub kinds: Vec<FrameLayout>,
    /// An ip that is one of these stands for the frame's `saved_ip`.
    #[serde(default)]
    pub return_trampolines: Vec<NamedAddress>,
    /// The header of a piece of machine code.
    pub machine_code: Option<MachineCode>,
    /// Where the interpreter fetches its next bytecode.
    pub interpreter: Option<NamedAddress>,
    /// Where the stack is whole, besides at mapped machine code. With none, it always is.
    #[serde(default)]
    pub settled: Vec<Settled>,
}

/// A table with an entry for each page.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pages {
    /// The first entry.
    pub table: Operand,
    /// How many entries there are.
    pub count: Operand,
    /// The distance from one entry to the next.
    pub stride: u32,
    /// The entry of the page in use.
    pub active: Operand,
    /// The entry's word with the page's lowest address.
    pub low: i16,
    /// Its word with the address just past the page.
    pub high: i16,
    /// Its word with an inactive page's sp, at which lies the top frame's ip.
    pub sp: i16,
    /// Its word with an inactive page's top frame; 0 if the page is free.
    pub fp: i16,
    /// The slot, counted from `high`, with the context that the base frame returns to.
    pub caller_context: Option<i16>,
    /// The slot, counted from `high`, with the base frame's own context.
    pub base_context: Option<i16>,
}

/// The slots of one kind of frame, counted from its fp.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrameLayout {
    /// What dumps call the kind.
    pub name: String,
    /// What tells it from the kinds after it.
    pub when: Option<KindTest>,
    /// Its method, or its machine code's header.
    pub method: i16,
    /// `method` points to machine code, and the ip is a machine pc.
    #[serde(default)]
    pub machine_code: bool,
    /// Its context.
    pub context: Option<i16>,
    /// Its receiver. A kind with none has no stacked receiver either.
    pub receiver: Option<i16>,
    /// Where it parks its ip while it calls machine code.
    pub saved_ip: Option<i16>,
    /// Its first temporary. The others, and then the operands, lie below.
    pub first_temp: i16,
    /// How many arguments it has, unless its machine code says.
    pub arguments: Option<BitField>,
    /// Whether `context` holds one. Without this it always does.
    pub has_context: Option<BitField>,
    /// Whether it runs a block.
    pub is_block: Option<BitField>,
}

/// A test of one of a frame's slots.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum KindTest {
    /// The slot points into a zone.
    PointsInto {
        /// The slot.
        word: i16,
        /// The zone.
        zone: Zone,
    },
    /// Some of its bits have a value.
    Equals {
        /// The bits.
        field: BitField,
        /// The value.
        value: u64,
    },
}

/// The words of the header of a compiled method. An embedded block has the first three.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MachineCode {
    /// The header of the method that holds it, or its own.
    pub home: i16,
    /// The bytecode pc at which it starts.
    pub start_pc: i16,
    /// How many arguments it takes.
    pub arguments: i16,
    /// The method that it was compiled from.
    pub method: i16,
    /// That method's header, whose own slot points here.
    pub method_header: i16,
    /// The address just past the code.
    pub end: i16,
    /// How many pairs the pc map has.
    pub map_length: i16,
    /// Where the pc map begins: pairs of a bytecode pc and a machine pc, in rising order.
    pub map: i16,
}

/// An instruction before which the stack is whole.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settled {
    /// Its address.
    pub pc: NamedAddress,
    /// In a send, how many arguments are still on the stack.
    pub arguments: Option<Operand>,
}

impl FrameLayout {
    /// The fields that are packed into its words.
    pub(crate) fn fields(&self) -> impl Iterator<Item = BitField> {
        [self.arguments, self.has_context, self.is_block].into_iter().flatten()
    }

    fn prepare(&mut self, has_machine_code: bool, setting: Setting<'_>) -> Result<(), Flaw> {
        self.fields().try_for_each(|field| field.check(setting.abi))?;
        match &mut self.when {
            Some(KindTest::PointsInto { zone, .. }) => {
                zone.start.resolve(setting.symbols)?;
                zone.end.resolve(setting.symbols)?;
            }
            Some(KindTest::Equals { field, .. }) => field.check(setting.abi)?,
            None => {}
        }
        require(has_machine_code || !self.machine_code, "`machine_code` is not described")?;
        let mut slots = [Some(self.method), self.context, self.receiver, self.saved_ip];
        slots.sort();
        let slots: Vec<i16> = slots.into_iter().flatten().collect();
        require(slots.windows(2).all(|pair| pair[0] < pair[1]), "two slots are at one offset")?;
        require(self.first_temp < slots[0].min(0), "`first_temp` is not below the other slots")
    }
}

impl SoftwareStack {
    /// Resolves its names, and checks that it makes sense.
    pub(super) fn prepare(&mut self, setting: Setting<'_>) -> Result<(), Flaw> {
        let Pages { table, count, active, .. } = &mut self.pages;
        [&mut self.sp, &mut self.fp, &mut self.ip, table, count, active]
            .into_iter()
            .chain(self.method.iter_mut().chain(&mut self.new_method))
            .chain(self.settled.iter_mut().flat_map(|settled| &mut settled.arguments))
            .try_for_each(|operand| operand.resolve(setting.symbols))?;
        (self.return_trampolines.iter_mut().chain(&mut self.interpreter))
            .chain(self.settled.iter_mut().map(|settled| &mut settled.pc))
            .try_for_each(|name| name.resolve(setting.symbols))?;
        require(self.pages.stride > 0, "the pages' `stride` is 0")?;
        require(
            self.last_argument > self.caller_fp.max(self.caller_ip).max(0),
            "`last_argument` is not above the fp and the links to the caller",
        )?;
        let (_, tested) = self.kinds.split_last().ok_or("`kinds` is empty".to_owned())?;
        require(
            tested.iter().all(|kind| kind.when.is_some()),
            "only the last kind may lack `when`",
        )?;
        self.kinds.iter_mut().try_for_each(|kind| {
            let prepared = kind.prepare(self.machine_code.is_some(), setting);
            prepared.map_err(|flaw| format!("kind `{}`: {}", kind.name, flaw.cause).into())
        })
    }
}
