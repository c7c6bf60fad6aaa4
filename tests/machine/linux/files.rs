use std::{fs, os::unix::fs::symlink, path::Path};

use sparcwalk_isa::Arch;
use sparcwalk_simulator::{BufferConsole, Config, Stop, Until};

use super::{HOSTED, build, limit, output_under_qemu, run, text};
use crate::{
    process::c_program,
    support::{Program, config},
};

fn granting(program: &Program, name: &str) -> Config {
    let folder = program.executable.beside(name);
    fs::create_dir(&folder).unwrap();
    let arguments = vec![folder.as_os_str().as_encoded_bytes().to_vec()];
    Config { arguments, allowed: vec![folder], ..config(8) }
}

#[test]
fn files_behave_as_under_qemu() {
    for arch in HOSTED {
        let program = build("files.c", arch);
        let [ours, theirs] = ["ours", "theirs"].map(|name| granting(&program, name));
        let console = run(&program, &ours);
        assert_eq!(text(&console.stdout), output_under_qemu(&program, &[&theirs.allowed[0]]));
        assert_eq!(console.notices, [""; 0]);
        let left = |config: &Config| fs::read(config.allowed[0].join("folder/moved")).unwrap();
        assert_eq!(left(&ours), left(&theirs));
    }
}

#[test]
fn a_checkpoint_sees_the_files_as_they_were() {
    let program = build("files.c", Arch::V9);
    let config = granting(&program, "folder");
    let (mut machine, mut console) =
        (sparcwalk_linux::start(&program.image, &config).unwrap(), BufferConsole::default());
    let mut checkpoints = Vec::new();
    for step in (0..).step_by(5000).map(Some) {
        if machine.run(&mut console, &Until { step, ..limit() }) != Stop::StepReached {
            break;
        }
        checkpoints.push((machine.clone(), console.clone()));
    }
    assert!(checkpoints.len() > 5);
    fs::remove_dir_all(config.allowed[0].join("folder")).unwrap();
    for (mut checkpoint, mut replayed) in checkpoints {
        assert_eq!(checkpoint.run(&mut replayed, &limit()), Stop::Exited(0));
        assert_eq!((replayed, checkpoint.stats()), (console.clone(), machine.stats()));
    }
    assert_eq!(fs::read_dir(&config.allowed[0]).unwrap().count(), 0, "a replay writes nothing");
}

#[test]
fn nothing_outside_a_granted_folder_can_be_reached() {
    let main = r#"chdir(argv[1]);
        for (int n = 2; n < argc; n++) {
            struct stat facts;
            printf("%d", (open(argv[n], O_RDONLY) >= 0) + !stat(argv[n], &facts) + (open(argv[n], O_CREAT | O_WRONLY, 0600) >= 0));
        }
        printf(" %d", !rename("inside", "../stolen") + !unlink("../secret") + !mkdir("up/made", 0700) + !rmdir("."));"#;
    let program = c_program(main, Arch::V9);
    let mut config = granting(&program, "granted");
    let (granted, secret) = (config.allowed[0].clone(), program.executable.beside("secret"));
    let sysroot = program.executable.beside("sysroot");
    fs::create_dir_all(sysroot.join("etc")).unwrap();
    for file in [&secret, &granted.join("inside"), &sysroot.join("etc/settings")] {
        fs::write(file, "kept").unwrap();
    }
    let links: [(&Path, _); 7] = [
        (&secret, granted.join("absolute")),
        ("../secret".as_ref(), granted.join("relative")),
        ("..".as_ref(), granted.join("up")),
        ("loop".as_ref(), granted.join("loop")),
        (&granted.join("inside"), granted.join("harmless")),
        ("/etc/settings".as_ref(), sysroot.join("within")),
        (&secret, sysroot.join("without")),
    ];
    links.iter().for_each(|(target, link)| symlink(target, link).unwrap());
    let outside = [
        "../secret",
        secret.to_str().unwrap(),
        "absolute",
        "relative",
        "up/secret",
        "up/new",
        "loop",
        "..",
        "/without",
        "/../secret",
    ];
    let inside = ["inside", "harmless", "../granted/inside", "/etc/settings", "/within"];
    config.arguments.extend(outside.iter().chain(&inside).map(|path| path.as_bytes().to_vec()));
    config.sysroot = Some(sysroot);
    let console = run(&program, &config);
    assert_eq!(text(&console.stdout), concat!("0000000000", "333", "22", " 0"));
    assert_eq!(
        console.notices,
        [r#"the program cannot open "../secret", which is in no folder granted with --allow"#]
    );
    assert_eq!(fs::read(secret).unwrap(), b"kept");
    assert!(["new", "made", "stolen"].iter().all(|name| !program.executable.beside(name).exists()));
}

#[test]
fn no_call_leaves_a_granted_folder_by_a_descriptor_or_a_link() {
    let main = r#"chdir(argv[1]); mkdir("a", 0700); mkdir("a/b", 0700);
        int folder = open("a/b", O_RDONLY); char text[99]; struct stat facts;
        rename("a/b", "b"); mkdir("a/b", 0700); rename("deep/link", "link");
        #define TRY(call) if ((call) >= 0) puts(#call);
        TRY(openat(folder, "../../../secret", O_RDONLY)) TRY(openat(folder, "../../..", O_RDONLY))
        TRY(fstatat(folder, "../../../secret", &facts, AT_SYMLINK_NOFOLLOW))
        TRY(faccessat(folder, "../../../secret", F_OK, 0)) TRY(mkdirat(folder, "../../../made", 0700))
        TRY(unlinkat(folder, "../../../secret", 0)) TRY(renameat(folder, "../../../secret", folder, "mine"))
        TRY(readlinkat(folder, "../../../outer", text, 99)) TRY(rename(".", "../moved"))
        TRY(open("link", O_RDONLY)) TRY(truncate("link", 0)) TRY(chdir("..")) TRY(chdir("/"))
        TRY(symlink("../secret", "own")) TRY(link("../secret", "hard")) TRY(open("/proc/self/cwd/../secret", O_RDONLY))
        TRY(open("/cwd/Cargo.toml", O_RDONLY)) TRY(openat(folder, "../deep", O_RDONLY))"#;
    let program = c_program(&format!("\n{main}\nreturn 0;"), Arch::V9);
    let config = granting(&program, "granted");
    let secret = program.executable.beside("secret");
    fs::write(&secret, "kept").unwrap();
    symlink("secret", program.executable.beside("outer")).unwrap();
    fs::create_dir(config.allowed[0].join("deep")).unwrap();
    // It leads outside only once the guest has moved it.
    symlink("../secret", config.allowed[0].join("deep/link")).unwrap();
    assert_eq!(text(&run(&program, &config).stdout), "openat(folder, \"../deep\", O_RDONLY)\n");
    assert_eq!(fs::read(secret).unwrap(), b"kept");
}

#[test]
fn a_program_cannot_name_a_loader_outside_the_sysroot() {
    let program = c_program("return 0;", Arch::V9);
    let sysroot = program.executable.beside("sysroot");
    fs::create_dir(&sysroot).unwrap();
    let outside = program.executable.beside("loader");
    fs::copy(&program.executable.path, &outside).unwrap();
    let config = Config { sysroot: Some(sysroot.clone()), ..config(8) };
    let starts_with_loader = |name: &str| {
        let mut image = program.image.clone();
        image.elf.as_mut().unwrap().interpreter = Some(name.into());
        sparcwalk_linux::start(&image, &config).is_ok()
    };
    assert!(!starts_with_loader("/../loader") && !starts_with_loader(outside.to_str().unwrap()));
    fs::rename(&outside, sysroot.join("loader")).unwrap();
    assert!(starts_with_loader("/../loader"));
}
