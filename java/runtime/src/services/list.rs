//! What generated code can ask of the runtime.

use sparcwalk_classes::Type::{self, Int, Reference};

macro_rules! services {
    ($($(#[$doc:meta])* $service:ident $name:literal ($($parameter:ident),*),)*) => {
        /// Classes, methods and bytecode pointers are passed as ints.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Service {
            $($(#[$doc])* $service,)*
        }

        impl Service {
            pub const ALL: &[Service] = &[$(Service::$service,)*];

            /// What dumps call its stub.
            pub const fn name(self) -> &'static str {
                match self { $(Service::$service => $name,)* }
            }

            pub const fn parameters(self) -> &'static [Type] {
                match self { $(Service::$service => &[$($parameter),*],)* }
            }
        }
    };
}

services! {
    /// Fills in the constant pool cache for a method's bytecode.
    Resolve "resolve" (Int, Int),
    Initialize "initialize_class" (Int),
    New "new_instance" (Int),
    /// Takes the array's class and length.
    NewArray "new_array" (Int, Int),
    /// Takes the array's class and a count of lengths, which are in the transfer area, last first.
    NewMultiArray "new_multi_array" (Int, Int),
    NullPointer "throw_null_pointer" (),
    DivisionByZero "throw_division_by_zero" (),
    /// Takes the index and the length.
    OutOfBounds "throw_out_of_bounds" (Int, Int),
    BadCast "throw_class_cast" (Reference, Int),
    BadStore "throw_array_store" (Reference),
    /// Takes a receiver, and the interface method that its class lacks.
    NoImplementation "throw_incompatible_class" (Reference, Int),
    /// Takes a method, a bytecode and the bytes that its monitors take. Gives a bytecode, or 0.
    FindHandler "find_handler" (Int, Int, Int),
    /// The poll of a new frame, which may be too deep.
    Enter "enter_method" (),
    /// The poll of a loop.
    Poll "safepoint" (),
    /// Returns once the object's lock is free.
    AwaitLock "await_lock" (Reference),
    Hot "method_is_hot" (Int),
    /// Takes a method and the head of its loop. Gives compiled code to go on in, or 0.
    HotLoop "loop_is_hot" (Int, Int),
    UncommonTrap "uncommon_trap" (),
    /// Lays out the interpreter frames for the deoptimized caller.
    Unpack "fetch_unroll_info" (),
    /// These three lie on the way of a call, and go on to its method.
    LinkFromInterpreter "link_from_interpreter" (Int),
    LinkFromCompiled "link_from_compiled" (Int),
    InlineCacheMiss "inline_cache_miss" (Int),
}

/// The number that `_start` passes. A service's is its place in [`Service::ALL`], and a native
/// method's is its address.
pub const RUN_THREAD: i64 = 100;

impl Service {
    /// Whether its caller has dropped its expression stack, as an exception is on its way.
    pub fn is_for_an_exception(self) -> bool {
        use Service::*;
        matches!(self, NullPointer | DivisionByZero | OutOfBounds | BadCast | BadStore)
            || matches!(self, NoImplementation | FindHandler)
    }

    /// Whether every reference is in an oop map during it, so that objects may move.
    pub fn is_safepoint(self) -> bool {
        !matches!(self, Service::Unpack | Service::LinkFromInterpreter | Service::LinkFromCompiled)
    }
}
