//! Resolves the names in an entry, and checks that it makes sense.

use sparcwalk_isa::{Abi, Addr};

use super::{
    Blob, BlobKind, FrameState, Kind, Method, Methods, NamedAddress, Place, Position, Safepoint,
    StateValue,
    error::{Checked, CodeMapError, Entry, Fault, MOST_SEARCHED, at_most, ensure, require},
};
use crate::{RegisterMap, Rules, SymbolTable};

/// What a code map is checked against.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The names that it may use.
    pub symbols: &'a SymbolTable,
    /// The program's ABI.
    pub abi: Abi,
    /// The rules in force.
    pub rules: Rules,
}

impl Setting<'_> {
    fn resolve<'n>(&self, names: impl IntoIterator<Item = &'n mut NamedAddress>) -> Checked {
        names.into_iter().try_for_each(|name| name.resolve(self.symbols))
    }

    pub(super) fn method(&self, method: &mut Method) -> Checked {
        self.resolve(
            method.bytecodes.iter_mut().chain(&mut method.cache_slot).chain([&mut method.address]),
        )?;
        require(
            method.is_native() == (method.code_length == 0),
            "give both `bytecodes` and `code_length`, or neither",
        )?;
        require(method.parameters <= method.max_locals, "`parameters` exceeds `max_locals`")?;
        require(
            !matches!(method.result, Some(Kind::Lock | Kind::Illegal)),
            "`result` is not a type",
        )?;
        let fits =
            |slot: u16, kind: Kind| usize::from(slot) + kind.slots() <= method.max_locals.into();
        require(
            method.locals.iter().all(|local| fits(local.slot, local.kind)),
            "a local lies past `max_locals`",
        )?;
        method.locals.sort_by_key(|local| local.slot);
        method.lines.sort_by_key(|start| start.bci);
        method.references.sort_by_key(|map| map.bci);
        for map in &method.references {
            let within = map.locals.iter().all(|slot| *slot < method.max_locals)
                && map.stack.iter().chain(&map.arguments).all(|slot| *slot < method.max_stack);
            ensure(within, Fault::ReferencesOutsideFrame { bci: map.bci })?;
        }
        Ok(())
    }

    pub(super) fn blob(&self, blob: &mut Blob, methods: &Methods) -> Checked {
        self.resolve([&mut blob.start, &mut blob.end].into_iter().chain(&mut blob.code_start))?;
        at_most(MOST_SEARCHED, "`method_entries`", blob.method_entries.len())?;
        at_most(MOST_SEARCHED, "`bytecode_entries`", blob.bytecode_entries.len())?;
        let code = blob.code();
        require(
            blob.start.get() <= code.start && !code.is_empty(),
            "`start`, `code_start` and `end` are out of order",
        )?;
        require(code.start.is_aligned(4), "its code does not start at a multiple of 4")?;
        let entries = blob.method_entries.iter_mut();
        let entries = entries.flat_map(|entry| [&mut entry.start, &mut entry.frame_complete]);
        let resumes = blob.resume_points.iter_mut().flat_map(|it| {
            [&mut it.return_point, &mut it.continue_after_call, &mut it.throw, &mut it.reexecute]
        });
        let safepoints = blob.safepoints.iter_mut().map(|point| &mut point.pc);
        for pc in entries
            .chain(resumes)
            .chain(safepoints)
            .chain(blob.positions.iter_mut().map(|position| &mut position.pc))
            .chain(&mut blob.bytecode_entries)
            .chain(&mut blob.frame_complete)
            .chain(&mut blob.deopt_handler)
        {
            pc.resolve(self.symbols)?;
            let inside = code.contains(&pc.get()) && pc.get().is_aligned(4);
            ensure(inside, Fault::OutsideCode { pc: pc.get(), code: code.clone() })?;
        }
        check_fields_of_kind(blob)?;
        self.check_frame(blob)?;
        if let Some(name) = &blob.method {
            find_method(methods, name)?;
        }
        blob.safepoints.sort_by_key(|point| point.pc.get());
        let distinct = blob.safepoints.windows(2).all(|pair| pair[0].pc.get() != pair[1].pc.get());
        require(distinct, "two safepoints have the same pc")?;
        let within = |part: &'static str, pc: Addr| {
            move |error: CodeMapError| {
                error.within(Entry::At(part, self.symbols.name_or_address(pc)))
            }
        };
        let method = blob.method.as_deref();
        for point in &mut blob.safepoints {
            self.safepoint(point, method, methods).map_err(within("safepoint", point.pc.get()))?;
        }
        blob.positions.sort_by_key(|position| position.pc.get());
        for Position { pc, state, .. } in &mut blob.positions {
            self.scopes(state, method, methods).map_err(within("position", pc.get()))?;
        }
        Ok(())
    }

    fn check_frame(&self, blob: &Blob) -> Checked {
        let size = u64::from(blob.frame_size);
        let sound = size == 0
            || size >= self.abi.save_area_size() && size.is_multiple_of(self.abi.stack_alignment());
        require(sound, "`frame_size` is in bytes, a multiple of two words and at least 16 words")?;
        let paired = blob.deopt_handler.is_some() == blob.original_pc_offset.is_some();
        require(paired, "give both `deopt_handler` and `original_pc_offset`, or neither")?;
        let in_frame = blob.original_pc_offset.map(u64::from).is_none_or(|offset| {
            (self.abi.save_area_size()..size).contains(&offset)
                && offset.is_multiple_of(self.abi.word())
        });
        require(in_frame, "`original_pc_offset` is not a word of the frame above its save area")
    }

    fn safepoint(&self, point: &mut Safepoint, method: Option<&str>, methods: &Methods) -> Checked {
        for place in point.references.iter().chain(&point.arguments) {
            self.check_place(place.0, Kind::Object)?;
        }
        for (saved, slot) in &point.saved {
            let sound = matches!(
                (saved.0, slot.0),
                (Place::Register(_) | Place::Single(_) | Place::Double(_), Place::Stack(_))
            );
            require(sound, "`saved` maps a register to `sp+N`")?;
            self.check_registers(saved.0)?;
            self.check_place(slot.0, Kind::Int)?;
        }
        point.state.iter_mut().try_for_each(|state| self.scopes(state, method, methods))
    }

    fn scopes(
        &self,
        innermost: &mut FrameState,
        method: Option<&str>,
        methods: &Methods,
    ) -> Checked {
        let outermost = innermost.chain().last();
        require(
            outermost.is_none_or(|state| Some(&*state.method) == method),
            "the outermost frame state is not of the blob's method",
        )?;
        let mut scope = Some(innermost);
        while let Some(state) = scope {
            self.state(state, methods).map_err(|error| {
                error.within(Entry::FrameState { method: state.method.clone(), bci: state.bci })
            })?;
            scope = state.caller.as_deref_mut();
        }
        Ok(())
    }

    fn state(&self, state: &mut FrameState, methods: &Methods) -> Checked {
        let method = find_method(methods, &state.method)?;
        state.check(method, self.rules).map_err(Fault::Broken)?;
        let fits = state.num_locals <= method.max_locals && state.num_stack <= method.max_stack;
        require(fits, "it has more values than `max_locals` or `max_stack`")?;
        if let Some(caller) = &state.caller {
            require(caller.during_call, "its caller is not `during_call`")?;
            let room = find_method(methods, &caller.method)?.max_stack;
            require(
                caller.num_stack.saturating_add(method.parameters) <= room,
                "its arguments do not fit its caller's `max_stack`",
            )?;
        }
        state.values.iter_mut().try_for_each(|value| self.value(value))
    }

    fn value(&self, value: &mut StateValue) -> Checked {
        self.resolve(&mut value.constant)?;
        let given = usize::from(value.at.is_some()) + usize::from(value.constant.is_some());
        require(
            given == usize::from(value.kind != Kind::Illegal),
            "a value has `at` or `constant`, and an illegal one neither",
        )?;
        require(value.header.is_none() || value.kind == Kind::Lock, "only a lock has a `header`")?;
        let mut places = value.at.iter().chain(&value.header);
        places.try_for_each(|place| self.check_place(place.0, value.kind))
    }

    fn check_registers(&self, place: Place) -> Checked {
        let check = |reg| RegisterMap::check_location_valid(reg, self.rules);
        Ok(place.registers().try_for_each(check).map_err(Fault::Broken)?)
    }

    fn check_place(&self, place: Place, kind: Kind) -> Checked {
        self.check_registers(place)?;
        let (size, word) = (kind.size(self.abi.word()), self.abi.word());
        let holds = match place {
            Place::Register(_) => size <= word,
            Place::Pair(..) => size == 2 * word,
            Place::Single(_) => size == 4,
            Place::Double(_) => size == 8,
            Place::Stack(offset) => {
                u64::from(offset) >= self.abi.save_area_size()
                    && u64::from(offset).is_multiple_of(size.min(word))
            }
        };
        ensure(holds, Fault::CannotHold(place, kind))
    }
}

fn find_method<'a>(methods: &'a Methods, name: &str) -> Checked<&'a Method> {
    Ok(methods.get(name).ok_or_else(|| Fault::UnknownMethod(name.to_owned()))?)
}

fn check_fields_of_kind(blob: &Blob) -> Checked {
    use BlobKind::{Adapter, CallStub, Compiled, Interpreter, Stub};
    let kind = blob.kind;
    require(blob.method.is_some() || !kind.is_nmethod(), "it needs a `method`")?;
    require(kind != Interpreter || !blob.method_entries.is_empty(), "it needs `method_entries`")?;
    let misplaced = [
        ("method", blob.method.is_some() && !kind.is_nmethod()),
        ("frame_complete", blob.frame_complete.is_some() && matches!(kind, Adapter | Interpreter)),
        ("frame_size", blob.frame_size != 0 && matches!(kind, Adapter | Interpreter | CallStub)),
        ("deopt_handler", blob.deopt_handler.is_some() && kind != Compiled),
        ("marked", blob.marked && kind != Compiled),
        ("caller_must_gc_arguments", blob.caller_must_gc_arguments && kind != Stub),
        ("wrapper_anchor_offset", blob.wrapper_anchor_offset != 0 && kind != CallStub),
        ("method_entries", !blob.method_entries.is_empty() && kind != Interpreter),
        ("bytecode_entries", !blob.bytecode_entries.is_empty() && kind != Interpreter),
        ("positions", !blob.positions.is_empty() && kind != Compiled),
        ("resume_points", blob.resume_points.is_some() && kind != Interpreter),
    ];
    misplaced
        .into_iter()
        .try_for_each(|(field, given)| ensure(!given, Fault::MisplacedField(field)))
}
