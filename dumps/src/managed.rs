//! What a code map adds to the dump of a frame.

use sparcwalk_isa::{Abi, Addr};
use sparcwalk_walker::{
    DeoptState, Frame, FramePc, RegisterMap, Rule,
    code_map::{Blob, FrameState, Kind, Method, StateValue},
    managed::{InterpretedFrame, Runtime},
    printable,
};

use crate::{
    FrameDump, InlinedScope, ManagedDump, RootDump, VariableDump,
    layout::{self, Occupant},
};

pub(crate) struct ManagedReader<'a> {
    pub runtime: &'a Runtime<'a>,
    pub frame: &'a Frame,
    pub registers: &'a RegisterMap,
    pub abi: Abi,
    /// The values that are in memory are added to these.
    pub occupants: &'a mut Vec<Occupant>,
}

fn source_of(method: &Method, bci: i32) -> Option<String> {
    Some(format!("{}:{}", printable(method.source.as_ref()?), method.line(bci.try_into().ok()?)?))
}

fn local_name(method: Option<&Method>, slot: usize, bci: u32) -> String {
    method
        .and_then(|method| method.local_at(slot, bci))
        .map_or(format!("local {slot}"), |local| printable(&local.name))
}

/// A frame state holds every narrow integer as an int. The method knows which it is.
fn as_declared(method: Option<&Method>, slot: usize, bci: u32, value: &StateValue) -> StateValue {
    let declared = method.and_then(|method| method.local_at(slot, bci)).map(|local| local.kind);
    let kind = match (value.kind, declared) {
        (Kind::Int, Some(kind @ (Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short))) => kind,
        (kind, _) => kind,
    };
    StateValue { kind, ..value.clone() }
}

impl ManagedReader<'_> {
    /// Gives the rule that the frame breaks, if any.
    pub fn describe(&mut self, dump: &mut FrameDump) -> Option<Rule> {
        let (runtime, frame) = (self.runtime, self.frame);
        let (managed, blob) = frame.managed.zip(runtime.blob(frame))?;
        let method = runtime.method(frame);
        let mut broken = runtime.check_frame(frame).err();
        let mut bci = None;

        let (pc, interpreted) = (frame.pc.address(), runtime.interpreted(frame));
        dump.offset = pc.0.checked_sub(blob.code().start.0).filter(|_| interpreted.is_none());
        if let Some(interpreted) = interpreted.filter(|_| broken.is_none()) {
            bci = interpreted.bci().and_then(|bci| bci.try_into().ok());
            dump.layout = layout::interpreted_regions(frame, &interpreted, self.abi);
            dump.variables = self.interpreted_values(&interpreted);
        } else if let Some((state, has_values)) = self.state(blob) {
            dump.inlined = state.chain().map(|state| self.scope(state, has_values)).collect();
            if let Some(physical) = dump.inlined.pop() {
                (bci, dump.variables) = (physical.bci, physical.variables);
            }
        } else if let Some(count) = runtime.entry_argument_count(frame) {
            let slots = (0..count)
                .filter_map(|n| Some((n, runtime.entry_frame_argument_at(frame, count - 1 - n)?)));
            dump.variables =
                slots.map(|(n, at)| self.slot(format!("argument {n}"), None, at)).collect();
        }
        if let Some(source) = method.zip(bci).and_then(|(method, bci)| source_of(method, bci)) {
            dump.source = Some(source);
        }
        let roots = runtime.roots(frame, self.registers).unwrap_or_else(|rule| {
            broken = broken.or(Some(rule));
            None
        });
        broken = broken.or(roots.iter().flatten().find_map(|root| runtime.check_root(root).err()));
        let (deopt_handler, original_pc) = match managed.deopt {
            DeoptState::Deoptimized { handler, original } => {
                (Some(handler.into()), Some(original.into()))
            }
            DeoptState::Unknown | DeoptState::NotDeoptimized => (None, None),
        };
        let root = |root: sparcwalk_walker::managed::Root| RootDump {
            place: root.place,
            home: root.location.to_string(),
            value: root.reference.into(),
            generation: (runtime.code_map().generations())
                .find(|generation| generation.range.get().contains(&root.reference))
                .map(|generation| printable(&generation.name)),
        };
        dump.managed = Some(Box::new(ManagedDump {
            deoptimized: deopt_handler.is_some(),
            blob: printable(&blob.name),
            complete: managed.complete,
            native: method.is_some_and(Method::is_native),
            unextended_sp: frame.unextended_sp.into(),
            bci,
            deopt_handler,
            original_pc,
            roots: roots.map(|roots| roots.into_iter().map(root).collect()),
        }));
        broken
    }

    /// The innermost scope of a compiled frame, and whether its values hold where the frame stands.
    fn state<'b>(&self, blob: &'b Blob) -> Option<(&'b FrameState, bool)> {
        let (pc, is_live) =
            (self.frame.managed_pc(), matches!(self.frame.pc, FramePc::Live { .. }));
        let position =
            blob.position(pc).filter(|_| self.frame.managed.is_some_and(|it| it.complete));
        let begun = position.filter(|position| is_live && position.pc.get() == pc);
        let exact = begun
            .map(|position| &position.state)
            .or(blob.safepoint(pc).and_then(|it| it.state.as_ref()));
        exact.map(|state| (state, true)).or(position.map(|position| (&position.state, false)))
    }

    /// A value in the stack, or the whole slot if its kind is unknown.
    fn slot(&mut self, name: String, kind: Option<Kind>, address: Addr) -> VariableDump {
        let read_as = kind.unwrap_or(Kind::Illegal);
        let size = read_as.size(self.abi.word());
        self.occupants.push(Occupant { name: name.clone(), address, size });
        VariableDump {
            name,
            type_name: kind.map_or("word".to_owned(), |kind| kind.to_string()),
            size: Some(size),
            place: Some(layout::place(self.frame, self.abi, address)),
            home: Some(address.to_string()),
            value: self.runtime.value_at(read_as, address).map(|value| value.to_string()),
            ..VariableDump::default()
        }
    }

    fn interpreted_values(&mut self, frame: &InterpretedFrame<'_>) -> Vec<VariableDump> {
        let mut values = Vec::new();
        let (mut slot, bci) = (0, frame.bci().unwrap_or(0));
        let knows_lifetimes =
            frame.method.is_some_and(|method| method.locals.iter().any(|it| it.bcis.is_some()));
        while slot < frame.method.map_or(0, |method| method.max_locals.into()) {
            let local = frame.method.and_then(|method| method.local_at(slot, bci));
            let kind = local.map(|local| local.kind);
            let address = frame.local_at(slot, kind.unwrap_or(Kind::Illegal));
            if local.is_some() || !knows_lifetimes {
                values.push(self.slot(local_name(frame.method, slot, bci), kind, address));
            }
            slot += kind.map_or(1, Kind::slots);
        }
        for index in 0..frame.stack_depth().unwrap_or(0) {
            values.push(self.slot(format!("stack {index}"), None, frame.stack_at(index)));
        }
        for index in 0..frame.monitor_count().unwrap_or(0) {
            let object = frame.monitor_object_at(index);
            values.push(self.slot(format!("monitor {index}"), Some(Kind::Lock), object));
        }
        values
    }

    fn scope(&mut self, state: &FrameState, has_values: bool) -> InlinedScope {
        let method = self.runtime.code_map().method(&state.method);
        let bci = state.bci.max(0) as u32;
        let locals = state.locals().iter().enumerate().map(|(slot, value)| {
            (local_name(method, slot, bci), as_declared(method, slot, bci, value))
        });
        let others = [("stack", state.stack()), ("monitor", state.locks())].into_iter().flat_map(
            |(sort, values)| {
                values
                    .iter()
                    .enumerate()
                    .map(move |(slot, it)| (format!("{sort} {slot}"), it.clone()))
            },
        );
        let live = locals.chain(others).filter(|(_, it)| has_values && it.kind != Kind::Illegal);
        InlinedScope {
            function: printable(method.map_or(&state.method, Method::title)),
            source: method.and_then(|method| source_of(method, state.bci)),
            bci: Some(state.bci),
            variables: live.map(|(name, value)| self.state_value(name, &value)).collect(),
        }
    }

    fn state_value(&mut self, name: String, value: &StateValue) -> VariableDump {
        let fetched = self.runtime.fetch(self.frame, self.registers, value);
        let (location, size) =
            (fetched.and_then(|fetched| fetched.location), value.kind.size(self.abi.word()));
        if let Some(address) = location.and_then(|at| at.address()) {
            self.occupants.push(Occupant { name: name.clone(), address, size });
        }
        VariableDump {
            name,
            type_name: value.kind.to_string(),
            size: Some(size),
            place: Some(value.at.map_or("constant".to_owned(), |place| place.0.to_string())),
            home: location.map(|location| location.to_string()),
            value: fetched.map(|fetched| fetched.value.to_string()),
            ..VariableDump::default()
        }
    }
}
