//! Starts evcxr in a slot of the pool, spared the work that would delay its first result.

use super::{BUILD_FLAGS, Pool, build_in_own_folder};
use crate::common::context::{Run, cannot_start, remove_folder, write};
use crate::common::tools;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

/// evcxr learns to allow `?` from the first cell that fails to compile for want of it. It also blames that
/// failure on the cell's rich display, and shows plain text. So the first `?` is spent here.
const ALLOW_QUESTION_MARK: &str = "Ok::<(), String>(())?;";

/// How much to optimise the cells themselves. Only a GPU's large inputs and CPU baselines repay the wait.
fn cell_opt_level() -> String {
    let has_gpu = ["/dev/nvidiactl", "/dev/kfd", "/dev/dxg"].iter().any(|driver| Path::new(driver).exists());
    let is_simulated = std::env::var("GPU_LAB_DEVICE").is_ok_and(|device| device.starts_with("sim"));
    let usual = if has_gpu && !is_simulated { "2" } else { "0" };
    std::env::var("COURSE_CELL_OPT_LEVEL").unwrap_or_else(|_| usual.into())
}

fn write_script(path: &Path, script: &str) -> Result<()> {
    write(path, script)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

impl Pool<'_> {
    /// Becomes evcxr, so it returns only an error.
    pub fn launch(&self, connection_file: &Path) -> Result<()> {
        let (slot, slot_lock) = self.free_slot()?;
        self.refresh(&slot)?;
        self.configure(&slot, &cell_opt_level())?;
        write_script(&slot.join("cargo.sh"), include_str!("cargo.sh"))?;
        write_script(&slot.join("bin/rustup"), include_str!("rustup.sh"))?;
        let mut settings = format!(":build_env CARGO_ENCODED_RUSTFLAGS={BUILD_FLAGS}\n");
        if std::env::var_os("COURSE_CELLS_SENT").is_some() {
            // One path for all slots: Cargo hashes it into the identity of a cell's types.
            let keeper = self.folder.join("cells.sh");
            write_script(&keeper, include_str!("cells.sh"))?;
            settings += &format!(":build_env RUSTC_WORKSPACE_WRAPPER={}\n", keeper.display());
        }
        write(&slot.join("init.evcxr"), &format!("{settings}{ALLOW_QUESTION_MARK}\n"))?;
        // Read second. `:opt` changes only evcxr's manifest, which has it load the standard library's source afresh.
        write(&slot.join("prelude.rs"), ":opt 3\n")?;

        // Cells link the standard library dynamically, and only rustup's shims say where it is.
        let mut libraries =
            OsString::from(self.course.command("rustc").args(["--print", "target-libdir"]).text()?);
        if let Some(others) = std::env::var_os("LD_LIBRARY_PATH").filter(|others| !others.is_empty()) {
            libraries.extend([":".into(), others]);
        }
        let mut evcxr = self.course.command(tools::evcxr(self.course)?);
        build_in_own_folder(&mut evcxr)
            .arg("--control_file")
            .arg(connection_file)
            .current_dir(std::env::current_dir()?)
            .env("EVCXR_TMPDIR", slot.join("project"))
            .env("RUST_SRC_PATH", self.library_link(&slot)?)
            .env("PATH", tools::path_with([slot.join("bin")])?)
            .env("COURSE_CARGO", self.toolchain_program("cargo")?)
            .env("LD_LIBRARY_PATH", libraries)
            // evcxr would load the reader's own start-up files, and rewrite a kernel.json that it finds.
            .env("EVCXR_CONFIG_DIR", &slot)
            .env("JUPYTER_PATH", &slot);
        // The lock passes to evcxr and its children, so the slot is free when the last of them ends.
        rustix::io::fcntl_setfd(&slot_lock, rustix::io::FdFlags::empty())?;
        let error = evcxr.exec();
        Err(error).context(cannot_start(&evcxr))
    }

    /// A link to the standard library's source: empty until `cargo.sh` moves it, and then without its SIMD
    /// intrinsics and its own dependencies, which halves evcxr's analysis and needs no network.
    fn library_link(&self, slot: &Path) -> Result<PathBuf> {
        let (whole, library) = (tools::rust_src(self.course)?, slot.join("library"));
        remove_folder(&library)?;
        write(&library.join("empty/core/src/lib.rs"), "")?;
        fs::create_dir(library.join("short"))?;
        for part in ["core", "alloc", "std"] {
            symlink(whole.join(part), library.join("short").join(part))?;
        }
        symlink("empty", library.join("current"))?;
        Ok(library.join("current"))
    }
}
