//! Each byte that GCC passes or returns is where the prototype's places say.

use std::ops::Range;

use sparcwalk::{
    Program, Session,
    frames::{Target, dump::Detail},
    isa::{
        Abi, Addr, Arch, BiasedSp, Part, Passing, Placer, REGISTER_WORDS, Reg, TypeClass,
        TypeLayout,
    },
    simulator::BufferConsole,
};

use crate::{
    generator::{Call, generate},
    toolchain::{Build, Compiler, choosing},
};

/// A program that stands where control has just crossed between a caller and its callee.
struct Crossing<'a> {
    program: &'a Program,
    session: Session<'a>,
    abi: Abi,
}

impl Crossing<'_> {
    fn run_to(&mut self, stop: String) {
        let (stops, mut console) = ([stop.parse().unwrap()], BufferConsole::default());
        assert!(self.session.dump_at(&stops, Detail::Compact, &mut console).unwrap().1.is_none());
    }

    fn symbol(&self, name: &str) -> Addr {
        self.program.image.symbols.iter().find(|it| it.name == name).unwrap().address
    }

    fn memory(&self, address: Addr, size: u64) -> Vec<u8> {
        let mut bytes = vec![0; size as usize];
        self.session.machine().thread().read(address, &mut bytes);
        bytes
    }

    fn register(&self, reg: Reg) -> u64 {
        self.session.machine().thread().register(reg)
    }

    fn slot(&self, offset: u64) -> Vec<u8> {
        self.memory(
            BiasedSp(self.register(Reg::SP)).address(self.abi).plus(offset),
            self.abi.word(),
        )
    }

    fn word(&self, index: u64) -> Vec<u8> {
        match index < REGISTER_WORDS {
            true => self.register(Reg::out(index as u8)).to_be_bytes()
                [8 - self.abi.word() as usize..]
                .to_vec(),
            false => self.slot(self.abi.argument_offset(index)),
        }
    }

    fn address(&self, passing: &Passing) -> Option<Addr> {
        let bytes = match passing {
            Passing::Parts(_) => return None,
            Passing::Reference(index) => self.word(*index),
            Passing::StructPointer => self.slot(64),
        };
        Some(Addr(bytes.iter().fold(0, |all, byte| all << 8 | u64::from(*byte))))
    }

    /// Whether the value of a global is in its places. Its padding is zero, and is not compared.
    fn holds(
        &self,
        global: &str,
        layout: &TypeLayout,
        passing: &Passing,
        address: Option<Addr>,
    ) -> bool {
        let part = |&(part, size): &(Part, u64)| match part {
            Part::Word { index, skip } => {
                self.word(index)[skip as usize..][..size as usize].to_vec()
            }
            Part::Float(reg) => {
                self.session.machine().thread().float_register(reg).unwrap().to_be_bytes().to_vec()
            }
        };
        let found = match passing {
            Passing::Parts(parts) => parts.iter().flat_map(part).collect(),
            _ => self.memory(address.unwrap(), layout.size),
        };
        let expected = self.memory(self.symbol(global), layout.size);
        // Bit-fields share their bytes with padding.
        let is_record = matches!(layout.class, TypeClass::Struct | TypeClass::Union);
        let agrees =
            |(want, got): (&u8, &u8)| if is_record { got & want == *want } else { got == want };
        found.len() == expected.len() && expected.iter().zip(&found).all(agrees)
    }
}

/// The values of one call that are not in their places.
fn misplaced(program: &Program, abi: Abi, number: usize, call: &Call) -> Vec<String> {
    let session = Session::start(program, &choosing(number)).unwrap();
    let mut at = Crossing { program, session, abi };
    let prototype = |name| {
        program.debug_info().unwrap().prototype(at.symbol(&format!("{name}{number}"))).unwrap()
    };
    let (own, named) = (prototype("f"), prototype("named"));
    assert_eq!((own.arguments.len(), own.result.is_some()), (call.named, call.has_result));
    assert_eq!(own.is_variadic, call.named < call.arguments);

    let mut placer = Placer::new(abi, true);
    own.result.iter().for_each(|it| drop(placer.result(&it.layout)));
    own.arguments.iter().for_each(|it| drop(placer.argument(&it.layout)));
    let variable = named.arguments[call.named..]
        .iter()
        .map(|it| (it.layout, placer.variable_argument(&it.layout)));
    let arguments = own.arguments.iter().map(|it| (it.layout, it.passing.clone())).chain(variable);

    at.run_to(format!("f{number}"));
    let mut wrong = Vec::new();
    for (index, (layout, passing)) in arguments.enumerate() {
        if !at.holds(&format!("a{number}_{index}"), &layout, &passing, at.address(&passing)) {
            wrong.push(format!("p{index} is not in {}", passing.describe(&layout, abi)));
        }
    }
    if let Some(result) = own.result {
        let address = at.address(&result.passing);
        let skip =
            if result.passing == Passing::StructPointer && result.layout.size > 0 { 12 } else { 8 };
        at.run_to(format!("{:#x}", abi.address(at.register(Reg::O7)).0 + skip));
        if !at.holds(&format!("r{number}"), &result.layout, &result.passing, address) {
            wrong.push(format!(
                "the result is not in {}",
                result.passing.describe(&result.layout, abi)
            ));
        }
    }
    wrong
}

/// `tolerated` in 1,000 prototypes may have a struct whose alignment DWARF hides.
fn hold(seeds: Range<u64>, calls: usize, tolerated: usize) {
    let (mut wrong, mut values, mut prototypes) = (Vec::new(), 0, 0);
    for (seed, arch) in seeds.flat_map(|seed| [(seed, Arch::V8Plus), (seed, Arch::V9)]) {
        let generated = generate(seed, arch, calls, false);
        let build = Build::of(&generated, arch);
        let flags = [
            ["-O0", "-O1", "-O2"][seed as usize % 3],
            ["-gdwarf-5", "-gdwarf-4"][seed as usize % 2],
        ];
        let [caller, callee] =
            ["caller", "callee"].map(|it| build.object(it, Compiler::Gcc, &flags));
        let program = build.link(&caller, &callee, &[]);
        for (number, call) in generated.calls.iter().enumerate() {
            (values, prototypes) =
                (values + call.arguments + usize::from(call.has_result), prototypes + 1);
            let found = misplaced(&program, Abi::of(arch), number, call);
            let is_used = |line: &&str| {
                line.split_once('{').is_some_and(|(name, _)| call.prototype.contains(name))
            };
            let types: String = generated.header.lines().filter(is_used).collect();
            wrong.extend(
                found
                    .first()
                    .map(|it| format!("seed {seed} {arch}: {it}: {types} {}", call.prototype)),
            );
        }
    }
    println!("{values} values of {prototypes} prototypes, of which {} misplace one", wrong.len());
    wrong.iter().for_each(|line| println!("{line}"));
    assert!(wrong.len() * 1000 <= tolerated * prototypes);
}

#[test]
fn values_are_where_gcc_puts_them() {
    hold(1..2, 40, 0);
}

#[test]
#[ignore = "takes minutes"]
fn many_places() {
    hold(crate::many_seeds(), 150, 5);
}
