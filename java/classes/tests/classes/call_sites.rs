//! Hidden classes do what `invokedynamic` does.

use std::path::Path;
use std::process::Command;

use sparcwalk_classes::{ClassPath, Constant, Member};
use sparcwalk_oracles::stdout_of;

use crate::assembly::main_class;
use crate::support::{SAMPLES, assert_refused, files_in, open, printed_by, with_hidden, write};
use crate::writer::{Pool, as_loaded, counted, short};

#[test]
fn java_prints_the_same_with_hidden_classes_in_place_of_call_sites() {
    let path = open(&SAMPLES, "Sites");
    let is_interface =
        |name: &str| path.load(name).unwrap().is_some_and(|class| class.access.is_interface());
    let folder = tempfile::tempdir().unwrap();
    let mut hidden = 0;
    for file in files_in(&SAMPLES) {
        for class in with_hidden(&path, file.file_stem().unwrap().to_str().unwrap()).unwrap() {
            write(
                folder.path(),
                &format!("{}.class", class.name),
                &as_loaded(&class, is_interface),
            );
            hidden += usize::from(class.is_hidden);
        }
    }
    assert!(hidden > 40, "{hidden}");
    let mut unverified = Command::new("java");
    unverified.args(["-Xverify:none", "-Dfile.encoding=UTF-8", "-cp"]).arg(folder.path());
    assert_eq!(stdout_of(unverified.arg("Sites")), printed_by(&SAMPLES, "Sites"));
}

#[test]
fn older_targets_call_a_lambdas_body_by_invokespecial() {
    let folder = tempfile::tempdir().unwrap();
    let source = "public class Old { int n; Runnable r = () -> n++; \
                  public static void main(String[] a) {} }";
    let source = write(folder.path(), "Old.java", source.as_bytes());
    sparcwalk_oracles::javac(&[source], folder.path(), &["--release", "8"]);
    let classes = with_hidden(&open(folder.path(), "Old"), "Old").unwrap();
    assert_eq!(classes[1].name, "Old$$Lambda$1");
    let run = classes[1].methods.iter().find(|method| method.name == "run").unwrap();
    assert!(run.code.as_ref().unwrap().bytes.contains(&0xb7));
}

#[test]
fn a_hidden_class_needs_a_call_site() {
    assert!(open(&SAMPLES, "Sites").load("Sites$$Lambda$999").unwrap().is_none());
}

fn with_bootstrap(folder: &Path, class: &str, name: &str) -> ClassPath {
    let mut pool = Pool::new(0);
    let (class, name, descriptor) = (class.into(), name.into(), "()V".into());
    let method = pool.entry(&Constant::Method(Member { class, name, descriptor }), false);
    let method = pool.add(method);
    let handle = pool.add([&[15, 6][..], &method].concat());
    let named = [&[12], &pool.text("go")[..], &pool.text("()V")].concat();
    let named = pool.add(named);
    let [high, low] = pool.add([&[18, 0, 0][..], &named].concat());
    let bootstraps = pool.attribute("BootstrapMethods", &counted(&[[handle, short(0)].concat()]));
    let body = format!("invokedynamic #{high} #{low} #0 #0 return");
    let method = crate::assembly::method(&mut pool, "static f()V", &body);
    let bytes = pool.finish(1, &["Odd", "java/lang/Object"], [&[], &[method], &[bootstraps]]);
    let main = write(folder, "Main.class", &main_class("Main"));
    ClassPath::open(&[main, write(folder, "Odd.class", &bytes)]).unwrap()
}

#[test]
fn other_bootstrap_methods_and_misused_ones_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(
        with_bootstrap(folder.path(), "my/Linker", "link").load("Odd"),
        "Odd.class: method f()V: bci 0: invokedynamic: the bootstrap method my/Linker.link is not",
    );
    let path = with_bootstrap(folder.path(), "java/lang/invoke/LambdaMetafactory", "metafactory");
    assert_refused(path.load("Odd$$Lambda$1"), "do not fit the call site");
}
