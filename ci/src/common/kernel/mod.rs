//! Build folders for evcxr in which gpu-lab is already compiled.
//!
//! Each checkout has a pool of such folders. `warm` is built by Cargo and never used by a kernel. Each
//! kernel locks a numbered slot, which is copied from `warm` whenever that has been rebuilt.
//! `cells` holds the compiled cells of headless runs, until then.

mod evcxr;
mod jupyter;

use crate::common::context::{Course, Run, entries, lock, on_path, open_lock, remove_folder, write};
use anyhow::{Context, Result, ensure};
use course_notebook::digest;
use serde_json::json;
use std::fs::{self, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Command;

fn holds_build(folder: &Path, built: &str) -> bool {
    fs::read_to_string(folder.join("built")).is_ok_and(|held| held == built)
}

/// Overrides the profile that evcxr writes, for the cells (`ctx`) and for what they depend on.
fn cargo_config(cell_opt_level: &str) -> String {
    // With nothing to optimise, dividing a cell into units costs more than it saves.
    let units = if cell_opt_level == "0" { "codegen-units = 1\nincremental = false" } else { "" };
    format!(
        r#"# Builds override these flags, so only evcxr's type analysis sees them: see gpu-lab's manifest.
[build]
rustflags = ["--cfg", "evcxr_analysis"]

[profile.dev]
opt-level = 1
debug = false
strip = "debuginfo"
rpath = true
codegen-units = 16
debug-assertions = false
overflow-checks = false

[profile.dev.package.gpu-lab-sim]
opt-level = 3

[profile.dev.package.ctx]
opt-level = {cell_opt_level}
{units}
"#
    )
}

/// What evcxr and the warm build must agree on. Given encoded, they outrank the RUSTFLAGS that evcxr sets.
/// The cfg leaves out what only the `gpu-lab` command depends on.
const BUILD_FLAGS: &str = "-Cprefer-dynamic\x1f--cfg=gpu_lab_library_only";

pub struct Pool<'a> {
    course: &'a Course,
    folder: PathBuf,
}

impl<'a> Pool<'a> {
    pub fn of(course: &'a Course) -> Result<Self> {
        let checkout = course.root.to_string_lossy();
        let folder = pools_folder(course)?.join(&digest(&*checkout)[..12]);
        open_lock(&folder.join("warm.lock"))?;
        write(&folder.join("checkout"), &checkout)?;
        Ok(Self { course, folder })
    }

    /// Brings `warm` up to date with the checkout's gpu-lab. When nothing has changed this takes no time.
    pub fn warm(&self) -> Result<()> {
        let _lock = self.lock_warm()?;
        let warm = self.folder.join("warm");
        let project = warm.join("project");
        if !project.join("target").exists() {
            eprintln!("==> Building gpu-lab for the notebooks");
            self.borrow_from_other_checkouts(&warm);
        }
        self.configure(&warm, "2")?;
        let gpu_lab = json!(self.course.root.join("gpu-lab").to_string_lossy());
        let manifest = format!(
            "[package]\nname = \"ctx\"\nversion = \"1.0.0\"\nedition = \"2024\"\n\n[lib]\n\
             crate-type = [\"cdylib\"]\n\n[dependencies]\ngpu-lab = {{ path = {gpu_lab} }}\n\n[workspace]\n"
        );
        write(&project.join("Cargo.toml"), &manifest)?;
        write(&project.join("src/lib.rs"), "")?;
        fs::copy(warm.join("Cargo.lock"), project.join("Cargo.lock"))?;

        let host = self.course.command("rustc").args(["--print", "host-tuple"]).text()?;
        // As evcxr sets it, since some build scripts run again when it changes.
        let rustc = self.toolchain_program("rustc")?;
        let cargo = |arguments: &str| {
            let mut command = self.course.cargo(arguments);
            command.env("RUSTC", &rustc).env("CARGO_ENCODED_RUSTFLAGS", BUILD_FLAGS);
            build_in_own_folder(command.current_dir(&project));
            command
        };
        // evcxr reads the metadata of every platform's dependencies, so all must be here to work offline.
        cargo("fetch --quiet").run()?;
        let mut build = cargo(&format!("build --target {host}"));
        let resuming = project.join("target").exists();
        let mut outcome = build.run();
        if outcome.is_err() && resuming && self.course.cargo("check --quiet --package gpu-lab").text().is_ok()
        {
            eprintln!("==> The notebooks' build folder is damaged; building it again");
            remove_folder(&project.join("target"))?;
            outcome = build.run();
        }
        outcome.context("gpu-lab does not build")?;
        let built = fs::metadata(project.join(format!("target/{host}/debug/libctx.so")))?;
        let built = format!("{}.{}", built.mtime(), built.mtime_nsec());
        if !holds_build(&warm, &built) {
            remove_folder(&self.folder.join("cells"))?;
        }
        write(&warm.join("built"), &built)
    }

    /// Where this checkout's set-up writes its logs.
    pub fn logs_folder(&self) -> Result<PathBuf> {
        let logs = self.folder.join("logs");
        fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;
        Ok(logs)
    }

    /// The program behind rustup's shim, as evcxr finds it.
    fn toolchain_program(&self, name: &str) -> Result<PathBuf> {
        let direct = self.course.command("rustup").args(["which", name]).text().ok();
        direct
            .map(PathBuf::from)
            .or_else(|| on_path(&[name]))
            .with_context(|| format!("{name} is not on PATH"))
    }

    fn lock_warm(&self) -> Result<File> {
        lock(&self.folder.join("warm.lock"), "preparing the notebooks' build folder")
    }

    fn free_slot(&self) -> Result<(PathBuf, File)> {
        for number in 0..64 {
            let file = open_lock(&self.folder.join(format!("{number}.lock")))?;
            if file.try_lock().is_ok() {
                return Ok((self.folder.join(number.to_string()), file));
            }
        }
        anyhow::bail!("64 notebooks are running\nhelp: shut some down in JupyterLab's Kernel menu")
    }

    fn refresh(&self, slot: &Path) -> Result<()> {
        let _lock = self.lock_warm()?;
        let warm = self.folder.join("warm");
        let Ok(built) = fs::read_to_string(warm.join("built")) else { return Ok(()) };
        if !holds_build(slot, &built) {
            remove_folder(slot)?;
            self.copy_build(&warm, slot)?;
            write(&slot.join("built"), &built)?;
        }
        // evcxr keeps a library for every cell that it has run.
        let outputs =
            entries(&slot.join("project/target")).into_iter().flat_map(|t| entries(&t.join("debug")));
        for file in outputs.filter(|file| file.extension().is_some_and(|end| end == "so")) {
            fs::remove_file(file)?;
        }
        Ok(())
    }

    fn copy_build(&self, from: &Path, to: &Path) -> Result<()> {
        self.copy_outputs(&from.join("project/target"), &to.join("project/target"))
    }

    /// Keeps modification times, by which Cargo sees that the copy is fresh. Leaves out the compiler's
    /// incremental state, which is large, and serves only to rebuild `warm`.
    fn copy_outputs(&self, from: &Path, to: &Path) -> Result<()> {
        fs::create_dir_all(to)?;
        for part in entries(from).iter().filter(|part| !part.ends_with("incremental")) {
            if part.ends_with("debug") || part.join("debug").is_dir() {
                self.copy_outputs(part, &to.join(part.strip_prefix(from)?))?;
            } else {
                self.course.command("cp").arg("-a").arg(part).arg(to).text()?;
            }
        }
        Ok(())
    }

    fn configure(&self, slot: &Path, cell_opt_level: &str) -> Result<()> {
        write(&slot.join(".cargo/config.toml"), &cargo_config(cell_opt_level))?;
        // Ends Cargo's search for a workspace here, in case the cache lies inside one.
        write(&slot.join("Cargo.toml"), "[workspace]\nresolver = \"3\"\nexclude = [\"project\"]\n")?;
        write(&slot.join("Cargo.lock"), &fs::read_to_string(self.course.root.join("Cargo.lock"))?)
    }

    /// Starts from another checkout's compiled dependencies, and clears out the pools of deleted checkouts.
    fn borrow_from_other_checkouts(&self, warm: &Path) {
        for other in entries(self.folder.parent().unwrap_or(&self.folder)) {
            let Ok(checkout) = fs::read_to_string(other.join("checkout")) else { continue };
            let Ok(in_use) = open_lock(&other.join("warm.lock")) else { continue };
            if in_use.try_lock().is_err() {
                continue;
            }
            // Neither step is needed for a correct build, so a failure is no error.
            if other.join("warm/built").exists() && !warm.join("project/target").exists() {
                self.copy_build(&other.join("warm"), warm).ok();
            }
            if !Path::new(&checkout).exists() {
                remove_folder(&other).ok();
            }
        }
    }
}

/// Overrides a reader's own choice of folder, as evcxr does.
fn build_in_own_folder(command: &mut Command) -> &mut Command {
    command.env("CARGO_TARGET_DIR", "target").env("CARGO_BUILD_BUILD_DIR", "target")
}

/// evcxr cannot load a cell from a path with a space, so such a cache keeps its pools in /var/tmp.
fn pools_folder(course: &Course) -> Result<PathBuf> {
    open_lock(&course.cache.join("locks/kernels"))?;
    let cache = course.cache.canonicalize()?;
    if cache.to_str().is_some_and(|path| !path.contains(' ')) {
        return Ok(cache.join("kernels"));
    }
    let user = rustix::process::geteuid().as_raw();
    let folder = PathBuf::from(format!("/var/tmp/gpu-course-{user}"));
    fs::DirBuilder::new().mode(0o700).create(&folder).ok();
    ensure!(
        fs::symlink_metadata(&folder)
            .is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o077 == 0),
        "evcxr cannot build in {}, which has a space in it, and {} is not a private folder of yours\n\
         help: set GPU_LAB_CACHE to a path without spaces",
        cache.display(),
        folder.display()
    );
    Ok(folder)
}
