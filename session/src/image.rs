//! Saves the heap of a VM that a code map describes, and resumes one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sparcwalk_files::read_file;
use sparcwalk_isa::{Abi, Addr};
use sparcwalk_simulator::Console;
use sparcwalk_walker::{
    Location,
    code_map::{CodeMap, ObjectMemory},
    managed::Edit,
    software::image::{ByteOrder, HeapImage, ImageSizes, PREFIX_BYTES},
};

use crate::{Error, Run, StopAt, Unreached, write_atomically};

/// An image to resume, and the sizes that beat those in its header.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Resume {
    /// The image.
    pub file: PathBuf,
    /// Where the code zone starts, with the heap above it: a multiple of 8 KiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Addr>,
    /// The number of stack pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_pages: Option<u16>,
    /// The code zone, in KiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_kib: Option<u16>,
    /// Eden, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eden: Option<u32>,
    /// The objects, eden and free space together, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heap: Option<u64>,
}

/// How an image is written.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// The order of the bytes in its numbers.
    pub byte_order: ByteOrder,
    /// A line to put before it, padded to 512 bytes.
    pub prefix: Option<String>,
}

/// What the run cannot do for an image. The walker has errors of its own for what is in one.
#[derive(Debug, thiserror::Error)]
enum ImageRunError {
    #[error("an image needs a code map with an `object_memory`")]
    NoObjectMemory,
    #[error("{0} bytes of memory cannot be allocated at {1}: {2}")]
    NoRoom(i64, Addr, Box<dyn std::error::Error>),
    #[error("a prefix has under {PREFIX_BYTES} bytes")]
    LongPrefix,
    #[error("the VM was asked for an image, but {0}")]
    NotReady(Box<Unreached>),
}

fn object_memory(map: &CodeMap) -> Result<&ObjectMemory, ImageRunError> {
    map.object_memory().ok_or(ImageRunError::NoObjectMemory)
}

/// Gives an image to a VM that has not started.
pub(crate) fn load_image(run: &mut Run<'_>, resume: &Resume) -> Result<(), Error> {
    place_image(run, resume).map_err(|cause| Error::in_file(&resume.file, cause))
}

fn place_image(run: &mut Run<'_>, resume: &Resume) -> Result<(), Box<dyn std::error::Error>> {
    let Resume { ref file, base, stack_pages, code_kib, eden, heap } = *resume;
    // In 64-bit code it lies above 4 GiB, so that truncation shows.
    let base = base.unwrap_or(match run.abi() {
        Abi::Bits32 => Addr(0x2000_0000),
        Abi::Bits64 => Addr(0x20_0000_0000),
    });
    let memory = object_memory(run.walker.code_map())?;
    let image = HeapImage::parse(&read_file(file)?, memory, run.abi())?;
    let placed = image.place(base, ImageSizes { stack_pages, code_kib, eden, heap })?;
    let bytes = placed.memory.end.since(base);
    run.machine
        .allocate(placed.memory)
        .map_err(|it| ImageRunError::NoRoom(bytes, base, it.into()))?;
    run.machine.write_memory(placed.heap_start, &placed.objects);
    run.image_header = placed.header;
    Ok(run.apply(&placed.edits)?)
}

/// Runs to `stop`, asks the VM to put all its state in its heap, and writes that to `path`
/// once it has. The file is replaced whole or not at all, and the run can go on.
pub fn save_image(
    run: &mut Run<'_>,
    stop: &StopAt,
    path: &Path,
    options: &SaveOptions,
    console: &mut dyn Console,
) -> Result<(), Error> {
    let mut file = Vec::new();
    if let Some(line) = &options.prefix {
        if line.len() >= PREFIX_BYTES {
            return Err(Error::in_file(path, ImageRunError::LongPrefix));
        }
        file.extend(line.bytes().chain([b'\n']));
        file.resize(PREFIX_BYTES, 0);
    }
    let name = &run.program().name;
    let image = take_image(run, stop, options.byte_order, console);
    file.extend(image.map_err(|cause| Error::in_file(name, cause))?);
    write_atomically(path, &file)
}

fn take_image(
    run: &mut Run<'_>,
    stop: &StopAt,
    order: ByteOrder,
    console: &mut dyn Console,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let format = object_memory(run.walker.code_map())?.image_format()?;
    let (request, ready) = (format.request.get(), format.ready.get().to_string().parse()?);
    run_until(run, stop, console)?;
    let location = Location::Memory(request);
    run.apply(&[Edit::Write { location, size: run.abi().word(), value: 1 }])?;
    run_until(run, &ready, console).map_err(|it| ImageRunError::NotReady(it.into()))?;
    let memory = object_memory(run.walker.code_map())?;
    Ok(HeapImage::of(&run.machine.thread(), memory, run.image_header)?.to_bytes(order))
}

fn run_until(run: &mut Run<'_>, stop: &StopAt, console: &mut dyn Console) -> Result<(), Unreached> {
    run.watch_for(0, stop)?;
    run.advance_toward(stop, &mut (), console).map(drop)
}
