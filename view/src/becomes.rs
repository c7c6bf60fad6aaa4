//! Notices a become: an object that a VM's own stack held has turned into a forwarder.

use std::{collections::BTreeMap, mem};

use sparcwalk_dumps::SoftwareDump;
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;

/// How a dump describes a forwarder.
const FORWARDED: &str = "forwarded to ";

/// What each object on the stack was, when that was last settled.
#[derive(Default)]
pub(crate) struct Becomes(BTreeMap<Addr, String>);

impl Becomes {
    /// The objects that have been forwarded since, each with what it was and what it has become.
    pub fn update(&mut self, dump: &SoftwareDump, run: &Run<'_>) -> Vec<(Addr, String, String)> {
        let slots = dump.processes.iter().flat_map(|it| &it.frames).flat_map(|it| &it.slots);
        let objects = slots.filter_map(|slot| {
            Some((slot.value.into(), slot.meaning.clone().filter(|it| !it.starts_with(FORWARDED))?))
        });
        let old = mem::replace(&mut self.0, objects.collect());
        let gone = old.into_iter().filter(|(object, _)| !self.0.contains_key(object));
        let forwarded = run.with_software_vm(|vm| {
            let target = |object| Some(vm.meaning(object)?.strip_prefix(FORWARDED)?.to_owned());
            gone.filter_map(|(object, was)| Some((object, was, target(object)?))).collect()
        });
        forwarded.unwrap_or_default()
    }
}
