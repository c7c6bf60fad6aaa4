//! The objects that a software stack refers to. Offsets are in words from an object's address.

use super::{
    BitField, Bytecode, NamedAddress, Operand, Setting, Zone,
    error::{Checked, require},
};
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

/// A heap of objects that lie end to end, each a header and then a body.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ObjectMemory {
    /// The part that holds objects.
    pub(crate) heap: Zone,
    /// A value with any of this many low bits set is an integer, held in the bits above them.
    pub(crate) tag_bits: u8,
    /// The length of a header.
    pub(crate) header_words: u8,
    /// The header's word with the class.
    pub(crate) class: i16,
    /// The header's field with the body's length in bytes. It is padded to whole words.
    pub(crate) bytes: BitField,
    /// The header's field that says what the body holds.
    pub(crate) format: BitField,
    /// The values of that field.
    pub(crate) formats: Formats,
    /// A forwarder's word with the object that it stands for.
    pub(crate) forward_to: i16,
    /// A class's word with its superclass.
    pub(crate) superclass: i16,
    /// A class's word with its name.
    pub(crate) class_name: i16,
    /// The object from which the VM finds all others.
    pub(crate) special_objects: Operand,
    /// Its word with nil.
    pub(crate) nil: i16,
    /// Methods.
    pub(crate) methods: MethodFormat,
    /// Frames that have become objects.
    pub(crate) contexts: Option<ContextFormat>,
    /// Processes and their scheduler. They need `contexts`.
    pub(crate) processes: Option<ProcessFormat>,
    /// How the heap is saved and resumed.
    pub(crate) image: Option<ImageFormat>,
}

/// What a body may hold.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct Formats {
    /// Objects and integers.
    pub(crate) pointers: u64,
    /// Bytes.
    pub(crate) bytes: u64,
    /// A method header, literals and bytecodes.
    pub(crate) method: u64,
    /// Nothing any more: the object has become another.
    pub(crate) forwarder: u64,
}

/// The fields of a method's header, which is the first word of its body. Its last literal is its
/// class, and the one before is its selector.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct MethodFormat {
    /// How many literals follow the header.
    pub(crate) literals: BitField,
    /// How many temporaries it has, besides its arguments.
    pub(crate) temps: BitField,
    /// Whether its first bytecode calls a primitive.
    pub(crate) has_primitive: BitField,
    /// Fetching adds 1 to the ip first, so the ip is one short of the next bytecode.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) pre_increment: bool,
    /// The instruction set. With it, the depth of each frame's stack is checked.
    #[cfg_attr(feature = "formats", serde(default))]
    pub(crate) bytecodes: Vec<Bytecode>,
}

/// The words of a context.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct ContextFormat {
    /// The word of the special objects with the class of contexts.
    pub(crate) class: i16,
    /// Its caller's context or, while it has a frame, that frame's fp with tag bits set.
    pub(crate) sender: i16,
    /// Its bytecode pc, as an integer.
    pub(crate) pc: i16,
    /// Its method.
    pub(crate) method: i16,
    /// Its receiver.
    pub(crate) receiver: i16,
    /// Whether it runs a block.
    pub(crate) is_block: Option<BitField>,
}

/// The words of the scheduler, of a process and of a list of processes.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct ProcessFormat {
    /// The word of the special objects with the active process.
    pub(crate) active: i16,
    /// Their word with an array of lists of runnable processes, by rising priority.
    pub(crate) runnable: i16,
    /// A list's first process.
    pub(crate) first: i16,
    /// A process's successor in its list.
    pub(crate) next: i16,
    /// Its top context, while it is not running.
    pub(crate) context: i16,
    /// Its priority.
    pub(crate) priority: i16,
    /// The list that it waits on.
    pub(crate) list: i16,
    /// Its name.
    pub(crate) name: Option<i16>,
}

/// What a VM does to be saved, and the variables that it is resumed through.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub struct ImageFormat {
    /// A word that is set to 1 to ask the VM to put all its state in the heap.
    pub request: NamedAddress,
    /// The instruction that it reaches when it has.
    pub ready: NamedAddress,
    /// The variable for the start of the code zone, which ends where the heap starts.
    pub(crate) code_zone: NamedAddress,
    /// The variable for the end of eden, which starts where the objects end.
    pub(crate) eden_end: NamedAddress,
    /// The variable for the first free chunk. A chunk begins with the next one and its own size.
    pub(crate) free_list: NamedAddress,
    /// The variable for the bytes in all free chunks.
    pub(crate) free_bytes: NamedAddress,
    /// The variable for the start of the stack pages.
    pub(crate) pages: NamedAddress,
    /// The variable for their number.
    pub(crate) page_count: NamedAddress,
    /// The variable for the last identity hash, if the VM gives any.
    pub(crate) last_hash: Option<NamedAddress>,
    /// The room that a page takes.
    pub(crate) page_words: u32,
    /// The sizes to use where neither the user nor the image gives one.
    pub(crate) defaults: ImageDefaults,
}

/// A VM's own choice of sizes.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
pub(crate) struct ImageDefaults {
    /// The number of stack pages.
    pub(crate) stack_pages: u16,
    /// The code zone, in KiB.
    pub(crate) code_kib: u16,
    /// Eden, in bytes.
    pub(crate) eden: u32,
    /// Free old space, in bytes.
    pub(crate) extra_memory: u32,
}

impl ObjectMemory {
    /// Resolves its names, and checks that it makes sense.
    pub(super) fn prepare(&mut self, setting: Setting<'_>) -> Checked {
        for operand in [&mut self.heap.start, &mut self.heap.end, &mut self.special_objects] {
            operand.resolve(setting.symbols)?;
            require(
                self.image.is_none() || matches!(operand, Operand::Word(_)),
                "with an `image`, `heap` and `special_objects` must be variables",
            )?;
        }
        if let Some(image) = &mut self.image {
            let ImageFormat { request, ready, code_zone, eden_end, free_list, .. } = image;
            [request, ready, code_zone, eden_end, free_list]
                .into_iter()
                .chain([&mut image.free_bytes, &mut image.pages, &mut image.page_count])
                .chain(&mut image.last_hash)
                .try_for_each(|name| name.resolve(setting.symbols))?;
        }
        let MethodFormat { literals, temps, has_primitive, .. } = self.methods;
        [self.bytes, self.format, literals, temps, has_primitive]
            .into_iter()
            .chain(self.contexts.iter().flat_map(|contexts| contexts.is_block))
            .try_for_each(|field| field.check(setting.abi))?;
        require((1..=3).contains(&self.tag_bits), "`tag_bits` is not from 1 to 3")?;
        let in_header = |word: &i16| (0..self.header_words.into()).contains(word);
        require(
            [self.class, self.bytes.word, self.format.word].iter().all(in_header),
            "`class`, `bytes` and `format` must lie in the header",
        )?;
        require(
            self.processes.is_none() || self.contexts.is_some(),
            "`processes` needs `contexts`",
        )?;
        Bytecode::check_set(&self.methods.bytecodes)
    }
}
