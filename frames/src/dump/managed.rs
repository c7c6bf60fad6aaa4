//! What a code map adds to the dump of a frame.

use super::{
    FrameDump, InlinedScope, ManagedDump, RootDump, VariableDump,
    layout::{self, Occupant},
};
use crate::{
    Abi, Addr, DeoptState, Frame, RegisterMap, Rule,
    code_map::{FrameState, Kind, Method, StateValue},
    managed::{InterpretedFrame, Runtime},
    printable,
};

pub(super) struct ManagedReader<'a> {
    pub runtime: &'a Runtime<'a>,
    pub frame: &'a Frame,
    pub registers: &'a RegisterMap,
    pub abi: Abi,
}

fn source_of(method: &Method, bci: i32) -> Option<String> {
    Some(format!("{}:{}", printable(method.source.as_ref()?), method.line(bci.try_into().ok()?)?))
}

fn local_name(method: Option<&Method>, slot: usize) -> String {
    method
        .and_then(|method| method.local(slot))
        .map_or(format!("local {slot}"), |local| printable(&local.name))
}

impl ManagedReader<'_> {
    /// Gives the values that are in memory, and the rule that the frame breaks, if any.
    pub fn describe(&self, dump: &mut FrameDump) -> (Vec<Occupant>, Option<Rule>) {
        let (runtime, frame) = (self.runtime, self.frame);
        let (Some(managed), Some(blob)) = (frame.managed, runtime.blob(frame)) else {
            return Default::default();
        };
        let method = runtime.method(frame);
        let mut broken = runtime.check_frame(frame).err();
        let mut occupants = Vec::new();
        let mut bci = None;

        dump.offset = frame
            .pc
            .address()
            .0
            .checked_sub(blob.code().start.0)
            .filter(|_| runtime.interpreted(frame).is_none());
        if let Some(interpreted) = runtime.interpreted(frame).filter(|_| broken.is_none()) {
            bci = interpreted.bci().and_then(|bci| bci.try_into().ok());
            dump.layout = layout::interpreted_regions(frame, &interpreted, self.abi);
            dump.variables = self.interpreted_values(&interpreted, &mut occupants);
        } else if let Some(state) = runtime.safepoint(frame).and_then(|point| point.state.as_ref())
        {
            dump.inlined = state.chain().map(|state| self.scope(state, &mut occupants)).collect();
            if let Some(physical) = dump.inlined.pop() {
                (bci, dump.variables) = (physical.bci, physical.variables);
            }
        } else if let Some(count) = runtime.entry_argument_count(frame) {
            let slots = (0..count)
                .filter_map(|n| Some((n, runtime.entry_frame_argument_at(frame, count - 1 - n)?)));
            dump.variables = slots
                .map(|(n, at)| self.slot(format!("argument {n}"), None, at, &mut occupants))
                .collect();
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
        let root = |root: crate::managed::Root| RootDump {
            place: root.place,
            home: root.location.to_string(),
            value: root.reference.into(),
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
        (occupants, broken)
    }

    /// A value in the stack, or the whole slot if its kind is unknown.
    fn slot(
        &self,
        name: String,
        kind: Option<Kind>,
        address: Addr,
        occupants: &mut Vec<Occupant>,
    ) -> VariableDump {
        let read_as = kind.unwrap_or(Kind::Illegal);
        let size = read_as.size(self.abi.word());
        occupants.push(Occupant { name: name.clone(), address, size });
        VariableDump {
            name,
            type_name: kind.map_or("word".to_owned(), |kind| kind.to_string()),
            size: Some(size),
            place: Some(layout::place(self.frame, self.abi, address)),
            home: Some(address.to_string()),
            value: self.runtime.value_at(read_as, address).map(|value| value.to_string()),
        }
    }

    fn interpreted_values(
        &self,
        frame: &InterpretedFrame<'_>,
        occupants: &mut Vec<Occupant>,
    ) -> Vec<VariableDump> {
        let mut values = Vec::new();
        let mut slot = 0;
        while slot < frame.method.map_or(0, |method| method.max_locals.into()) {
            let kind = frame.method.and_then(|method| method.local(slot)).map(|local| local.kind);
            let address = frame.local_at(slot, kind.unwrap_or(Kind::Illegal));
            values.push(self.slot(local_name(frame.method, slot), kind, address, occupants));
            slot += kind.map_or(1, Kind::slots);
        }
        for index in 0..frame.stack_depth().unwrap_or(0) {
            values.push(self.slot(
                format!("stack {index}"),
                None,
                frame.stack_at(index),
                occupants,
            ));
        }
        for index in 0..frame.monitor_count().unwrap_or(0) {
            values.push(self.slot(
                format!("monitor {index}"),
                Some(Kind::Lock),
                frame.monitor_object_at(index),
                occupants,
            ));
        }
        values
    }

    fn scope(&self, state: &FrameState, occupants: &mut Vec<Occupant>) -> InlinedScope {
        let method = self.runtime.code_map().method(&state.method);
        let locals = state
            .locals()
            .iter()
            .enumerate()
            .map(|(slot, value)| (local_name(method, slot), value));
        let stack =
            state.stack().iter().enumerate().map(|(slot, value)| (format!("stack {slot}"), value));
        let locks = state
            .locks()
            .iter()
            .enumerate()
            .map(|(slot, value)| (format!("monitor {slot}"), value));
        let live =
            locals.chain(stack).chain(locks).filter(|(_, value)| value.kind != Kind::Illegal);
        InlinedScope {
            function: printable(&state.method),
            source: method.and_then(|method| source_of(method, state.bci)),
            bci: Some(state.bci),
            variables: live.map(|(name, value)| self.state_value(name, value, occupants)).collect(),
        }
    }

    fn state_value(
        &self,
        name: String,
        value: &StateValue,
        occupants: &mut Vec<Occupant>,
    ) -> VariableDump {
        let fetched = self.runtime.fetch(self.frame, self.registers, value);
        let (location, size) =
            (fetched.and_then(|fetched| fetched.location), value.kind.size(self.abi.word()));
        occupants.extend(location.and_then(|at| at.address()).map(|address| Occupant {
            name: name.clone(),
            address,
            size,
        }));
        VariableDump {
            name,
            type_name: value.kind.to_string(),
            size: Some(size),
            place: Some(value.at.map_or("constant".to_owned(), |place| place.0.to_string())),
            home: location.map(|location| location.to_string()),
            value: fetched.map(|fetched| fetched.value.to_string()),
        }
    }
}
