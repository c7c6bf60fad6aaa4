//! Headers that add to glibc's what source written on Solaris takes for granted.

use std::{fs, io};

use tempfile::TempDir;

const GETOPT: &str = "extern char *optarg;\nextern int optind, opterr, optopt;\n";

/// The streams are constants. The library gives a `FILE` the size that it has on Solaris.
const STDIO: &str = "#include_next <stdio.h>
#undef stdin
#undef stdout
#undef stderr
extern char __iob[];
#define __stream(n) ((FILE *) (__iob + (n) * (sizeof (long) == 8 ? 128 : 16)))
#define stdin __stream(0)
#define stdout __stream(1)
#define stderr __stream(2)
";

const TYPES: &str = "#include_next <sys/types.h>
#include <stdint.h>
typedef unsigned char uchar_t;
typedef unsigned short ushort_t;
typedef unsigned int uint_t;
typedef unsigned long ulong_t;
typedef long long longlong_t, hrtime_t, offset_t;
typedef unsigned long long u_longlong_t;
typedef unsigned long major_t, minor_t;
typedef enum { B_FALSE, B_TRUE } boolean_t;
";

const DEVICES: &str = "#include <sys/types.h>
#define NBITSMINOR (sizeof (long) == 8 ? 32 : 18)
#define makedev(high, low) ((dev_t) (high) << NBITSMINOR | (low))
#define major(device) ((major_t) ((dev_t) (device) >> NBITSMINOR))
#define minor(device) ((minor_t) ((device) & (((dev_t) 1 << NBITSMINOR) - 1)))
";

const STACK: &str = "#ifdef __arch64__
#define STACK_BIAS 2047
#define STACK_ALIGN 16
#define WINDOWSIZE 128
#define ARGPUSHSIZE 48
#define MINFRAME 176
#else
#define STACK_BIAS 0
#define STACK_ALIGN 8
#define WINDOWSIZE 64
#define ARGPUSHSIZE 24
#define ARGPUSH 68
#define MINFRAME 92
#endif
#define SA(size) (((size) + (STACK_ALIGN - 1)) & ~(STACK_ALIGN - 1))
";

const LINKAGE: &str = "#include <sys/stack.h>
#include <sys/trap.h>
#define ALTENTRY(name) .global name; .type name, @function; name:
#define ENTRY(name) .text; .align 4; ALTENTRY(name)
#define ENTRY_NP(name) ENTRY(name)
#define SET_SIZE(name) .size name, . - name
";

const TRAPS: &str = "#define ST_OSYSCALL 0
#define ST_BREAKPOINT 1
#define ST_DIV0 2
#define ST_FLUSH_WINDOWS 3
#define ST_CLEAN_WINDOWS 4
#define ST_SYSCALL 8
";

const HEADERS: &[(&str, &[&str])] = &[
    ("stdio.h", &[STDIO, GETOPT]),
    ("stdlib.h", &["#include_next <stdlib.h>\n", GETOPT]),
    ("strings.h", &["#include_next <strings.h>\n#include <string.h>\n"]),
    ("ieeefp.h", &["#include <math.h>\n"]),
    ("sunmath.h", &["#include <math.h>\n"]),
    ("sys/types.h", &[TYPES]),
    ("sys/int_types.h", &["#include <stdint.h>\n"]),
    ("sys/inttypes.h", &["#include <inttypes.h>\n"]),
    ("sys/varargs.h", &["#include <stdarg.h>\n"]),
    ("sys/filio.h", &["#include <sys/ioctl.h>\n"]),
    ("sys/mkdev.h", &[DEVICES]),
    ("sys/stack.h", &[STACK]),
    ("sys/trap.h", &[TRAPS]),
    ("sys/asm_linkage.h", &[LINKAGE]),
];

/// A folder that holds them, until it is dropped.
pub fn headers() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    fs::create_dir(folder.path().join("sys"))?;
    for (name, parts) in HEADERS {
        let guard = format!("__solaris_{}", name.replace(['/', '.'], "_"));
        let text = format!("#ifndef {guard}\n#define {guard}\n{}#endif\n", parts.concat());
        fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}
