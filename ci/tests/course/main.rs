//! Tests that run the `course` command itself.

mod honesty;
mod kept_cells;
mod lab;
mod mistakes;
mod runner;

use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn course() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_course"));
    command.current_dir(root()).env_remove("GPU_LAB_DEVICE");
    command
}

/// Whether the command succeeded, and all that it printed.
fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The cell that loads this checkout's gpu-lab, in a notebook kept anywhere.
fn setup_cell() -> String {
    format!(":dep gpu-lab = {{ path = {:?} }}\nuse gpu_lab::*;", root().join("gpu-lab"))
}

/// Writes a notebook of code cells, each given as its id and its source.
fn notebook(folder: &Path, name: &str, cells: &[(&str, &str)]) -> PathBuf {
    let cell = |(id, source): &(&str, &str)| json!({"cell_type": "code", "id": id, "source": source, "metadata": {}, "outputs": [], "execution_count": null});
    let cells: Vec<_> = cells.iter().map(cell).collect();
    let metadata = json!({"kernelspec": {"display_name": "Rust", "language": "rust", "name": "rust"}});
    let path = folder.join(format!("{name}.ipynb"));
    let document = json!({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5});
    std::fs::write(&path, document.to_string()).unwrap();
    path
}

/// Whether the process is gone, or dies within ten seconds: a signal takes a moment to arrive.
fn has_ended(pid: &str) -> bool {
    (0..100).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |state| state.contains(") Z "))
    })
}
