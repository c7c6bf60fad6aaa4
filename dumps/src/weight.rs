//! The memory that a dump is reckoned to take. The reckoning is the same on every host.

use crate::{FrameDump, SoftwareFrameDump, StackDump, StopDump, VariableDump};

/// The most bytes that one dump may weigh: about one and a half million plain frames.
pub const DUMP_WEIGHT_LIMIT: u64 = 1536 << 20;

const FRAME: u64 = 1024;
/// A variable, root, slot or inlined scope.
const PART: u64 = 256;

fn length(text: &Option<String>) -> u64 {
    text.as_ref().map_or(0, |text| text.len() as u64)
}

fn of_part(name: &str) -> u64 {
    PART + name.len() as u64
}

fn of_variables(variables: &[VariableDump]) -> u64 {
    let texts = |it: &VariableDump| {
        let texts = [&it.place, &it.found, &it.home, &it.value, &it.raw];
        it.type_name.len() as u64 + texts.into_iter().map(length).sum::<u64>()
    };
    variables.iter().map(|it| of_part(&it.name) + texts(it)).sum()
}

impl FrameDump {
    pub(crate) fn weight(&self) -> u64 {
        let inlined = (self.inlined.iter())
            .map(|it| of_part(&it.function) + length(&it.source) + of_variables(&it.variables));
        let managed = self.managed.iter().flat_map(|managed| {
            let roots = managed.roots.iter().flatten().map(|root| PART + length(&root.generation));
            roots.chain([of_part(&managed.blob)])
        });
        let slots = self.slots.iter().map(|slot| of_part(&slot.name));
        let places: u64 = self.places.iter().map(|it| of_part(&it.place)).sum();
        let own =
            length(&self.function) + length(&self.source) + of_variables(&self.variables) + places;
        FRAME + own + inlined.chain(managed).chain(slots).sum::<u64>()
    }
}

impl SoftwareFrameDump {
    pub(crate) fn weight(&self) -> u64 {
        let slots = self.slots.iter().map(|slot| PART + length(&slot.meaning));
        of_part(&self.kind) + length(&self.function) + slots.sum::<u64>()
    }
}

impl StackDump {
    pub(crate) fn weight(&self) -> u64 {
        let processes = self.software.iter().flat_map(|software| &software.processes);
        let software = processes.flat_map(|it| &it.frames).map(SoftwareFrameDump::weight);
        self.frames.iter().map(FrameDump::weight).chain(software).sum()
    }
}

impl StopDump {
    /// Its share of [`DUMP_WEIGHT_LIMIT`]. It is over that if a stack was cut for its weight.
    pub fn weight(&self) -> u64 {
        let heap = self.heap.iter().map(|it| FRAME + it.name.len() as u64);
        self.other_threads.iter().chain([&self.stack]).map(StackDump::weight).chain(heap).sum()
    }
}
