//! Why a class is refused.

use std::{io, ops::Range};

use sparcwalk_files::Refusal;
use sparcwalk_walker::printable;

use crate::{DecodeError, Method, limits::*};

const MAIN: &str = "`public static void main(String[])`";

/// A file that cannot be read, or a class that is malformed or past a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", printable(file), printable(&cause.to_string()))]
pub struct ClassError {
    file: String,
    cause: Box<Cause>,
}

impl ClassError {
    pub(crate) fn new(file: impl ToString, cause: Cause) -> Self {
        ClassError { file: file.to_string(), cause: cause.into() }
    }
}

/// A result to whose error callers add the place.
pub(crate) type Checked<T = ()> = Result<T, Cause>;

/// What is wrong with a file. Types are spelled as in Java source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    // Where.
    #[error("method {0}: {1}")]
    InMethod(String, Box<Cause>),
    #[error("bci {0}: {1}")]
    AtBci(u32, Box<Cause>),
    #[error("{0}: {1}")]
    InInstruction(&'static str, Box<Cause>),
    #[error("on the way to {0}, {1}")]
    OnBranch(i32, Box<Cause>),

    // The class path.
    /// What the host or the zip reader says.
    #[error("{0}")]
    Unreadable(String),
    #[error("it is a link that leads out of the class path")]
    LinkLeadsOut,
    #[error("it {}", Refusal::Outside)]
    NotGranted,
    #[error("it is not a regular file")]
    NotRegularFile,
    #[error("it is larger than {} MiB", .0 / MIB)]
    TooLarge(usize),
    #[error("it has more than {JAR_ENTRIES} entries")]
    TooManyEntries,
    #[error("not a class file or a jar: {0}")]
    NotJar(String),
    #[error("the jar inflates to more than {} MiB", JAR_BYTES / MIB)]
    InflatesTooFar,
    #[cfg(target_family = "wasm")]
    #[error("this build runs no Java")]
    NoJava,
    #[error("the class path's files and text come to more than {} MiB", PATH_BYTES / MIB)]
    PathTooLarge,
    #[error("it holds the class {0}, not {1}")]
    OtherClass(String, String),
    #[error("its Main-Class, {0}, is not on the class path")]
    MissingMainClass(String),
    #[error("only the runtime's library may define {0}")]
    ReservedName(String),
    #[error("no class has {MAIN}")]
    NoMain,
    #[error("both {0} and {1} have {MAIN}; set Main-Class in the manifest")]
    TwoMains(String, String),

    // The format of a class file.
    #[error("not a class file: it does not begin with 0xCAFEBABE")]
    BadMagic,
    #[error("compiled for {java} (class file version {0}), but only {oldest} to {newest} can be read; \
         compile it with `javac --release 17`", java = release(*.0), oldest = release(*VERSIONS.start()), newest = release(*VERSIONS.end()))]
    Version(u16),
    #[error("compiled with the preview features of {}", release(*.0))]
    Preview(u16),
    #[error("there is no class file version {0}.{1}")]
    MinorVersion(u16, u16),
    #[error("its names and strings come to more than {} MiB", TEXT_BYTES / MIB)]
    TooMuchText,
    #[error("the class file is cut short")]
    Truncated,
    #[error("constant {0} has the unknown tag {1}")]
    UnknownTag(usize, u8),
    #[error("the constants overrun their count of {0}")]
    PoolOverrun(usize),
    #[error("constant {0} cannot refer to constant {1}")]
    BadReference(usize, usize),
    #[error("there are bytes after the end of the class")]
    TrailingBytes,
    #[error("an attribute has no name")]
    UnnamedAttribute,
    #[error("there are two {0} attributes")]
    RepeatedAttribute(String),
    #[error("a Code attribute is longer than its contents")]
    CodeAttributeTooLong,
    #[error("a string is not in modified UTF-8")]
    BadUtf8,
    #[error("malformed class file: {0}")]
    Malformed(String),
    #[error("its name is longer than {NAME_BYTES} bytes")]
    NameTooLong,
    #[error("{0} is not the name of a class")]
    BadClassName(String),
    #[error("it has no superclass")]
    NoSuperclass,
    #[error("an interface cannot extend a class")]
    InterfaceExtendsClass,
    #[error("field {0} of an interface is not static")]
    InstanceFieldOfInterface(String),
    #[error("field {0} begins with a value of another type")]
    BadConstantValue(String),
    #[error("method {0} has the type {1}")]
    BadSignature(String, String),
    #[error("it has no code")]
    NoCode,
    #[error("it has code, but is abstract or native")]
    UnexpectedCode,
    #[error("it is abstract, and static, private or native")]
    BadAbstractFlags,
    #[error("an initializer cannot have the flags {0:#06x}")]
    BadInitializerFlags(u16),
    #[error("a line begins past the end of the code")]
    LineOutsideCode,
    #[error("local {0} lies outside the frame or the code")]
    LocalOutsideFrame(String),
    #[error("{0} is not a type")]
    BadFieldType(String),
    #[error("{0} is not a method's type")]
    BadMethodType(String),
    #[error("more than 255 dimensions")]
    TooManyDimensions,
    #[error("the parameters take more than 255 slots")]
    TooManyParameters,

    // Call sites of `invokedynamic`.
    #[error("it has no bootstrap method")]
    NoBootstrap,
    #[error("the bootstrap method {0:.200}.{1:.200} is not supported")]
    UnknownBootstrap(String, String),
    #[error("the arguments of its bootstrap method do not fit the call site")]
    BadArguments,
    #[error("its class needs too many constants")]
    TooManyConstants,
    #[error("{0} does not widen to {1}")]
    NoWidening(String, String),
    #[error("a lambda cannot implement {0}")]
    LambdaOfInitializer(String),
    #[error("a lambda cannot stand for the field {0}")]
    LambdaOfField(String),
    #[error("a record cannot have {0} components")]
    TooManyComponents(usize),
    #[error("a record has no generated method {0}")]
    UnknownRecordMethod(String),

    // The hierarchy of classes.
    #[error("{0} inherits from itself")]
    InheritsItself(String),
    #[error("its supertypes form a cycle or go more than {SUPERTYPE_DEPTH} deep")]
    SupertypesTooDeep,
    #[error("{0} extends the interface {1}")]
    ExtendsInterface(String, String),
    #[error("{0} extends the final class {1}")]
    ExtendsFinal(String, String),
    #[error("{0} implements {1}, which is not an interface")]
    ImplementsClass(String, String),

    // A method as a whole, and its stack map.
    #[error("verifying takes more than {VERIFIER_STEPS} steps")]
    ClassTooSlow,
    #[error("verifying all classes takes more than {PATH_STEPS} steps")]
    PathTooSlow,
    #[error(transparent)]
    Decode(DecodeError),
    #[error("its frame has {0} slots; the limit is {FRAME_SLOTS}")]
    FrameTooLarge(usize),
    #[error("its code cannot be {0} bytes long")]
    BadCodeLength(usize),
    #[error("execution runs off the end of the code")]
    RunsOffEnd,
    #[error("the handler at {0} covers {1:?}, which is no run of instructions")]
    BadHandlerRange(u32, Range<u32>),
    #[error("the handler at {0} catches {1}, which is no Throwable")]
    BadCatchType(u32, String),
    #[error("it follows a jump, but the stack map has no frame for it")]
    NoFrameAfterJump,
    #[error("the stack outgrows max_stack, {0}")]
    StackOverflow(u16),
    #[error("the stack map has no frame at {0}")]
    NoFrameAtTarget(i32),
    #[error("the parameters exceed max_locals")]
    ParametersExceedLocals,
    #[error("the stack map has a frame at {0}, where no instruction begins")]
    MisplacedFrame(u32),
    #[error("the stack map drops more locals than there are")]
    ChopsTooMany,
    #[error("the stack map exceeds max_locals")]
    MapExceedsLocals,
    #[error("the stack map exceeds max_stack")]
    MapExceedsStack,
    #[error("the stack map has an object from bci {0}, which is no new")]
    MapNamesNoNew(u32),
    #[error("the stack has {0} slots, but the stack map says {1}")]
    DepthDiffers(usize, usize),
    #[error("{0} {1} holds {2}, but the stack map says {3}")]
    SlotDiffers(&'static str, usize, String, String),
    #[error("this is uninitialized, but the stack map does not say so")]
    ThisDiffers,
    #[error("one path holds {0} locks and another {1}")]
    LocksDiffer(u16, u16),
    #[error("monitorexit with no lock held")]
    NoLockHeld,
    #[error("it returns with a lock held")]
    ReturnsLocked,
    #[error("an exception here would leave with a lock held")]
    ThrowsLocked,

    // One instruction.
    #[error("the stack is empty")]
    EmptyStack,
    #[error("it needs {0}, but finds {1}")]
    Operand(String, String),
    #[error("it needs an array, but finds {0}")]
    NotArray(String),
    #[error("it needs {0}, but local {1} holds {2}")]
    Local(String, u16, String),
    #[error("local {0} is past max_locals, {1}")]
    PastLocals(usize, u16),
    #[error("it names no primitive type")]
    NoPrimitive,
    #[error("it cannot be used on an array of {0}")]
    OtherElements(String),
    #[error("{0} cannot be made from {1} lengths")]
    BadLengths(String, u8),
    #[error("the stack has too few slots")]
    TooFewSlots,
    #[error("it moves a slot that holds no value")]
    MovesTop,
    #[error("it splits a long or double")]
    SplitsValue,
    #[error("the method returns {0}")]
    OtherResult(String),
    #[error("the constructor has not called another")]
    ReturnsUninitialized,
    #[error("constant {0} is not a number, a string or a class")]
    NotLoadable(u16),
    #[error("it cannot load constant {0}, of type {1}")]
    OtherWidth(u16, String),
    #[error("constant {0} is not a class")]
    NotClass(u16),
    #[error("constant {0} is not a field")]
    NotField(u16),
    #[error("it cannot make an array")]
    NewOfArray,
    #[error("its last object is still uninitialized")]
    StillUninitialized,
    #[error("it cannot call constant {0}")]
    NotCallable(u16),
    #[error("its last two bytes must be {0:?}")]
    BadTrailer(Vec<u8>),
    #[error("it cannot call {0}{1}")]
    CallsInitializer(String, String),
    #[error("{0} is an interface")]
    VirtualOfInterface(String),
    #[error("{0} is not a supertype of this class")]
    NotSupertype(String),
    #[error("there is no new at bci {0}")]
    NoNew(u32),
    #[error("it needs an uninitialized object, but finds {0}")]
    AlreadyInitialized(String),
    #[error("a constructor of {0} cannot initialize {1}")]
    OtherConstructor(String, String),
}

impl Cause {
    pub fn at(self, bci: u32) -> Cause {
        Cause::AtBci(bci, self.into())
    }

    pub fn in_method(self, method: &Method) -> Cause {
        Cause::InMethod(format!("{}{}", method.name, method.descriptor), self.into())
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Cause {
        Cause::Unreadable(error.to_string())
    }
}

/// The release of Java that a class file's major version stands for.
fn release(major: u16) -> String {
    match major.saturating_sub(44) {
        early @ ..5 => format!("Java 1.{early}"),
        release => format!("Java {release}"),
    }
}

macro_rules! ensure {
    ($holds:expr, $cause:expr $(,)?) => {
        let holds: bool = $holds;
        if !holds {
            return Err($cause);
        }
    };
}

pub(crate) use ensure;
