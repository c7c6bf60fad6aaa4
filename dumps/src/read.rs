//! Reads a JSON dump as it streams by: its text is larger than what it describes.

use std::{
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};
use sparcwalk_isa::{Hex, Parsed, Reg};
use sparcwalk_walker::{
    json::{self, JsonError},
    require_format,
};

use crate::{
    CrashDump, DUMP_FORMAT, Dump, FrameDump, GenerationDump, ManagedDump, SoftwareDump, StackDump,
    StopDump, ThreadStatus, ViolationDump,
};

/// The most bytes of JSON that are read as one dump.
pub const DUMP_FILE_LIMIT: u64 = 3 << 30;
/// Objects are what takes memory. A plain frame has eight.
const MOST_OBJECTS: usize = 16 << 20;

impl Dump {
    /// Reads a dump from UTF-8 JSON of up to [`DUMP_FILE_LIMIT`] bytes.
    pub fn read(source: impl Read) -> Result<Dump, JsonError> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let mut source =
            BufReader::with_capacity(1 << 16, Limited { source, bytes: 0, objects: 0 });
        let start = source.fill_buf().map_err(JsonError::of_document)?;
        if let Some(error) = str::from_utf8(start).err().filter(|it| it.error_len().is_some()) {
            return Err(JsonError::of_document(format!("not UTF-8 text: {error}")));
        }
        if start.starts_with(BYTE_ORDER_MARK) {
            source.consume(BYTE_ORDER_MARK.len());
        }
        json::read(serde_json::de::IoRead::new(source))
    }
}

struct Limited<R> {
    source: R,
    bytes: u64,
    objects: usize,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes += count as u64;
        self.objects += memchr::memchr_iter(b'{', &buffer[..count]).count();
        let limit = match (self.bytes > DUMP_FILE_LIMIT, self.objects > MOST_OBJECTS) {
            (true, _) => format!("{DUMP_FILE_LIMIT} bytes"),
            (_, true) => format!("{MOST_OBJECTS} objects"),
            _ => return Ok(count),
        };
        Err(io::Error::other(format!("larger than the limit of {limit}")))
    }
}

/// Refuses another version at once, before its fields can be reported as faults.
pub(crate) fn format<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    let format = u32::deserialize(from)?;
    require_format(format, DUMP_FORMAT).map(|()| format).map_err(Error::custom)
}

/// A flattened `Option` would take a damaged managed frame for a native one.
pub(crate) fn managed<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Box<ManagedDump>>, D::Error> {
    let fields = serde_json::Map::deserialize(from)?;
    let is_managed = fields.contains_key("deoptimized") || fields.contains_key("blob");
    is_managed.then(|| serde_json::from_value(fields.into())).transpose().map_err(Error::custom)
}

pub(crate) fn registers<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(Reg, Hex)>, D::Error> {
    struct ByName;

    impl<'de> Visitor<'de> for ByName {
        type Value = Vec<(Reg, Hex)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object with a value for each register")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut values = Vec::new();
            while let Some((Parsed(reg), value)) = map.next_entry()? {
                if values.iter().any(|(known, _)| *known == reg) {
                    return Err(Error::custom(format_args!("duplicate register `{reg}`")));
                }
                values.push((reg, value));
            }
            Ok(values)
        }
    }

    from.deserialize_map(ByName)
}

/// A stop with its stack's fields spelled out. `flatten` would hold a copy of all its frames, and
/// lose the place of a fault in them.
#[derive(Deserialize)]
#[serde(expecting = "a stop")]
struct FlatStop {
    at: String,
    step: u64,
    instruction: Option<String>,
    fault: Option<String>,
    crash: Option<CrashDump>,
    thread: u32,
    name: Option<String>,
    runs_on: Option<u32>,
    missing_tasks: Option<String>,
    status: Option<ThreadStatus>,
    end: String,
    end_message: String,
    frames: Vec<FrameDump>,
    violations: Vec<ViolationDump>,
    software: Option<SoftwareDump>,
    #[serde(default)]
    other_threads: Vec<StackDump>,
    #[serde(default)]
    heap: Vec<GenerationDump>,
}

impl<'de> Deserialize<'de> for StopDump {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<StopDump, D::Error> {
        let stop = FlatStop::deserialize(from)?;
        Ok(StopDump {
            at: stop.at,
            step: stop.step,
            instruction: stop.instruction,
            fault: stop.fault,
            crash: stop.crash,
            stack: StackDump {
                thread: stop.thread,
                name: stop.name,
                runs_on: stop.runs_on,
                suspended: false,
                status: stop.status,
                end: stop.end,
                end_message: stop.end_message,
                frames: stop.frames,
                violations: stop.violations,
                software: stop.software,
            },
            other_threads: stop.other_threads,
            missing_tasks: stop.missing_tasks,
            heap: stop.heap,
        })
    }
}
