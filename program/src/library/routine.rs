//! The routines whose work the simulator does.

macro_rules! routines {
    ($($routine:ident $name:literal $(| $alias:literal)*,)*) => {
        /// A routine of the built-in library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Routine {
            $(#[doc = concat!("`", $name, "`.")] $routine,)*
        }

        impl Routine {
            /// Every name, with its routine.
            pub const NAMES: &[(&str, Routine)] =
                &[$(($name, Routine::$routine), $(($alias, Routine::$routine),)*)*];
        }
    };
}

routines! {
    Printf "printf" | "__nldbl_printf", Fprintf "fprintf" | "__nldbl_fprintf",
    Sprintf "sprintf" | "__nldbl_sprintf", Snprintf "snprintf" | "__nldbl_snprintf",
    PrintfChecked "__printf_chk", FprintfChecked "__fprintf_chk", SprintfChecked "__sprintf_chk",
    SnprintfChecked "__snprintf_chk",
    Scanf "scanf" | "__isoc99_scanf" | "__isoc23_scanf" | "__nldbl___isoc99_scanf",
    Fscanf "fscanf" | "__isoc99_fscanf" | "__isoc23_fscanf" | "__nldbl___isoc99_fscanf",
    Sscanf "sscanf" | "__isoc99_sscanf" | "__isoc23_sscanf" | "__nldbl___isoc99_sscanf",
    Puts "puts", Fputs "fputs", Putchar "putchar" | "writeChar", Fputc "fputc" | "putc" | "_IO_putc",
    Getchar "getchar" | "readChar", Fgetc "fgetc" | "getc" | "_IO_getc", Ungetc "ungetc",
    Gets "gets", Fgets "fgets", Fread "fread", Fwrite "fwrite", Feof "feof", Perror "perror",
    Fopen "fopen", Fclose "fclose", Fseek "fseek", Ftell "ftell", Rewind "rewind",
    Fflush "fflush" | "setbuf" | "setvbuf" | "setlinebuf",
    Vprintf "vprintf", Vfprintf "vfprintf", Vsprintf "vsprintf", Vsnprintf "vsnprintf",
    Filbuf "__filbuf" | "_filbuf", Flsbuf "__flsbuf" | "_flsbuf", Getline "getline",
    Ferror "ferror", Clearerr "clearerr", Fileno "fileno", Fdopen "fdopen", Freopen "freopen",
    Strerror "strerror", Dup "dup", Dup2 "dup2", Isatty "isatty", Stat "stat", Fstat "fstat",
    Unlink "unlink" | "remove", Rename "rename", Access "access", Getpid "getpid",
    System "system", Getenv "getenv", Setlocale "setlocale", SunosMain "__main",
    Getopt "getopt", PosixGetopt "__posix_getopt", GetoptLong "getopt_long",
    Open "open", Creat "creat", Read "read", Write "write", Close "close", Lseek "lseek",
    Exit "exit" | "_exit" | "_Exit", Abort "abort" | "__stack_chk_fail" | "__libc_abort",
    AssertFail "__assert_fail" | "__assert" | "_assert" | "__assert_c99",
    Malloc "malloc" | "__libc_malloc", Calloc "calloc", Realloc "realloc",
    Free "free" | "__libc_free", Sbrk "sbrk", Bcopy "bcopy",
    Memmove "memcpy" | "memmove" | "__memcpy_chk" | "__memmove_chk" | "__libc_memmove",
    Memset "memset" | "__memset_chk", Bzero "bzero", Memcmp "memcmp" | "bcmp",
    Memchr "memchr", Strlen "strlen", Strcmp "strcmp" | "strcoll",
    Strncmp "strncmp", Strcasecmp "strcasecmp",
    Strcpy "strcpy" | "__strcpy_chk", Stpcpy "stpcpy" | "__stpcpy_chk",
    Strncpy "strncpy" | "__strncpy_chk", Strcat "strcat" | "__strcat_chk",
    Strncat "strncat" | "__strncat_chk",
    Strncasecmp "strncasecmp", Strnlen "strnlen", Strndup "strndup", Strpbrk "strpbrk",
    StrtokR "strtok_r", Strchr "strchr" | "index", Strrchr "strrchr" | "rindex",
    Strstr "strstr", Strdup "strdup", Strtok "strtok",
    Strspn "strspn", Strcspn "strcspn",
    Atoi "atoi", Atol "atol", Atof "atof", Strtod "strtod", Strtof "strtof", Atoll "atoll",
    Strtoll "strtoll" | "__isoc23_strtoll", Strtoull "strtoull" | "__isoc23_strtoull",
    Strtol "strtol" | "__isoc23_strtol", Strtoul "strtoul" | "__isoc23_strtoul",
    Isalpha "isalpha", Isdigit "isdigit", Isalnum "isalnum", Isspace "isspace", Isupper "isupper",
    Islower "islower", Ispunct "ispunct", Isprint "isprint", Isxdigit "isxdigit", Iscntrl "iscntrl",
    Isgraph "isgraph", Isblank "isblank", Isascii "isascii", Toupper "toupper", Tolower "tolower",
    Abs "abs", Labs "labs", Llabs "llabs", Rand "rand", Srand "srand",
    Random "random", Srandom "srandom", Drand48 "drand48", Lrand48 "lrand48", Srand48 "srand48",
    Time "time", Clock "clock", Gettimeofday "gettimeofday", Difftime "difftime",
    Gmtime "gmtime" | "localtime", Mktime "mktime", Asctime "asctime", Ctime "ctime",
    Strftime "strftime",
    Mul ".mul", Umul ".umul", Div ".div", Udiv ".udiv", Rem ".rem", Urem ".urem",
    LongMul "__muldi3", LongDiv "__divdi3", LongUdiv "__udivdi3", LongRem "__moddi3",
    LongUrem "__umoddi3", LongToDouble "__floatdidf", DoubleToLong "__fixdfdi",
    LongToSingle "__floatdisf", SingleToLong "__fixsfdi", UnsignedToDouble "__floatundidf",
    UnsignedToSingle "__floatundisf", DoubleToUnsigned "__fixunsdfdi",
    SingleToUnsigned "__fixunssfdi", LongShiftLeft "__ashldi3", LongShiftRight "__ashrdi3",
    UnsignedShiftRight "__lshrdi3",
    Sqrt "sqrt", Pow "pow", Exp "exp", Log "log", Log10 "log10", Sin "sin", Cos "cos", Tan "tan",
    Atan "atan", Atan2 "atan2", Fabs "fabs", Floor "floor", Ceil "ceil", Fmod "fmod",
    Asin "asin", Acos "acos", Sinh "sinh", Cosh "cosh", Tanh "tanh", Log2 "log2", Cbrt "cbrt",
    Hypot "hypot", Round "round", Trunc "trunc", Rint "rint", Fmin "fmin", Fmax "fmax",
    Modf "modf", Frexp "frexp", Ldexp "ldexp" | "scalbn",
    Sqrtf "sqrtf", Fabsf "fabsf", Powf "powf", Expf "expf", Logf "logf", Sinf "sinf", Cosf "cosf",
    Floorf "floorf", Ceilf "ceilf", Roundf "roundf",
    WriteInt "writeInt", WriteString "writeString", ReadInt "readInt",
    ReadFloat "readFloat", WriteFloat "writeFloat",
    InputInt "inputInt", InputFloat "inputFloat", PrintFloat "printFloat",
}

impl Routine {
    /// The routine that a linker name stands for.
    pub fn named(name: &str) -> Option<Routine> {
        Routine::NAMES.iter().find(|(known, _)| *known == name).map(|(_, routine)| *routine)
    }
}
