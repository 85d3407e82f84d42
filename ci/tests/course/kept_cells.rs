//! A headless run reuses a compiled cell only when nothing that went into it has changed.

use crate::{course, notebook, outcome, root};
use std::fs::{self, File};
use std::process::Command;
use std::time::SystemTime;

#[test]
fn an_edit_shows_in_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let included = folder.path().join("included.txt");
    let include = format!("println!(\"includes {{}}\", include_str!({included:?}));");
    let run = |steps: &str, text: &str| {
        fs::write(&included, text).unwrap();
        let cells = [
            ("type", "struct Count(i32);\nlet mut count = Count(1);"),
            ("include", include.as_str()),
            (
                "steps",
                &format!("// The same lines, in either order.\n{steps}\nprintln!(\"is {{}}\", count.0);"),
            ),
        ];
        let (passed, said) = outcome(course().arg("notebooks").arg(notebook(folder.path(), "kept", &cells)));
        assert!(passed, "{said}");
        said
    };
    let first = run("count.0 += 1;\ncount.0 *= 10;", "old");
    assert!(first.contains("includes old") && first.contains("is 20"), "{first}");
    let second = run("count.0 *= 10;\ncount.0 += 1;", "new");
    assert!(second.contains("includes new") && second.contains("is 11"), "{second}");
}

/// Stands in for rustc: its library is the number of times that it has run.
const COMPILER: &str = r#"echo >>../runs; ! grep -q mistake src/lib.rs || exit 3
wc -l <../runs >out/libctx.so; echo "$PWD/out/libctx.so: src/lib.rs" >out/ctx.d"#;

#[test]
fn slots_share_a_cell_until_its_code_flags_or_libraries_change() {
    let pool = tempfile::tempdir().unwrap();
    let at = |name: &str| pool.path().canonicalize().unwrap().join(name);
    fs::copy(root().join("ci/src/common/kernel/cells.sh"), at("cells.sh")).unwrap();
    fs::write(at("sent"), "a cell").unwrap();
    let library = File::create(at("library.rlib")).unwrap();
    let compile = |slot: &str, code: &str, flag: &str| {
        let (slot, mut command) = (at(slot), Command::new("sh"));
        ["src", "out"].iter().for_each(|part| fs::create_dir_all(slot.join(part)).unwrap());
        fs::write(slot.join("src/lib.rs"), code).unwrap();
        command.arg(at("cells.sh")).args(["/bin/sh", "-c", COMPILER, "--crate-name", "ctx"]);
        command.args(["--emit=dep-info,link", flag, "--extern", "library=../library.rlib", "--out-dir"]);
        command.arg(slot.join("out")).current_dir(&slot).env("COURSE_CELLS_SENT", at("sent"));
        match command.status().unwrap().code().unwrap() {
            0 => Ok(fs::read_to_string(slot.join("out/libctx.so")).unwrap().trim().parse::<u32>().unwrap()),
            failure => Err(failure),
        }
    };
    assert_eq!(compile("0", "a\nb\n", "-g"), Ok(1));
    assert_eq!(compile("1", "b\na\n", "-g"), Ok(1));
    assert_eq!(compile("1", "b\nc\n", "-g"), Ok(2));
    assert_eq!(compile("1", "a\nb\n", "-O"), Ok(3));
    assert_eq!(compile("1", "a\nb\n", "-g"), Ok(1));
    library.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(compile("0", "a\nb\n", "-g"), Ok(4));
    assert_eq!([compile("0", "mistake", "-g"), compile("0", "mistake", "-g")], [Err(3), Err(3)]);
}
