//! Every rung is right, with no findings or warnings, at both widths and at awkward sizes.

use crate::{device, ladder};
use gpu_lab::{ErrorKind, Grid, Ladder};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");
/// Empty, single, prime, and a prime past several of the largest tiles.
const LENGTHS: &[&str] = &["0", "1", "97", "4099", "100003"];
const PRODUCTS: &[&str] = &["0x8x8", "8x0x8", "128x128x0", "1", "37x131x17", "130x136x24", "48x16x80"];

fn is_right_at(name: &str, sizes: &[&str]) {
    let ladder = ladder(name);
    for gpu in ["sim:h100", "sim:mi300x"].map(device) {
        let mut never_ran: Vec<_> =
            ladder.rungs().iter().filter(|rung| rung.unmet_need(&gpu).is_none()).collect();
        for size in sizes {
            let run = ladder
                .check(&gpu, size.parse::<gpu_lab::Size>().unwrap())
                .unwrap_or_else(|error| panic!("{} at {size}: {error}", gpu.name()));
            for (rung, result) in ladder.rungs().iter().zip(&run.rungs) {
                let is_portable = !rung.source().contains("// needs:");
                assert!(result.error.is_some() || !is_portable, "{} did not run at {size}", rung.name());
                for launch in &result.launches {
                    assert!(launch.warnings().is_empty(), "{} at {size}: {launch}", rung.name());
                }
            }
            never_ran.retain(|rung| run.rung(rung.name()).unwrap().skipped.is_some());
        }
        assert!(never_ran.is_empty(), "no size suits {}", never_ran[0].name());
    }
}

#[test]
fn vector_add() {
    is_right_at("vector-add", LENGTHS);
}

#[test]
fn saxpy() {
    is_right_at("saxpy", LENGTHS);
}

#[test]
fn transpose() {
    is_right_at("transpose", &["0x5", "5x0", "1", "31x67", "128x130", "132x68"]);
}

#[test]
fn sum() {
    is_right_at("sum", LENGTHS);
}

#[test]
fn histogram() {
    is_right_at("histogram", LENGTHS);
}

#[test]
fn scan() {
    is_right_at("scan", LENGTHS);
}

#[test]
fn scan_carries_past_one_block_of_tile_sums() {
    ladder("scan").launch(&device("sim"), "02-shuffles", 512 * 513 + 1).unwrap();
}

#[test]
fn look_back_is_right_in_any_order_of_blocks() {
    for (name, seed) in [("sim:h100", 1), ("sim:h100", 2), ("sim:mi300x", 3)] {
        ladder("scan")
            .only(["04-look-back", "05-tuned", "06-by-shape"])
            .unwrap()
            .check(&device(name).with_seed(seed), 150_001)
            .unwrap();
    }
}

#[test]
fn softmax() {
    is_right_at("softmax", &["0x7", "3x0", "1", "3x97", "3x100", "2x4099", "2x5000"]);
}

/// Frameworks mask a score with the lowest float, and may mask a whole row so.
#[test]
fn softmax_shares_a_row_of_the_lowest_float_equally() {
    let (gpu, ladder) = (device("sim"), ladder("softmax"));
    for (rung, threads) in [("03-fused", 256), ("04-registers", 128)] {
        let softmax = gpu.kernel(ladder.rung(rung).unwrap().source()).unwrap();
        for cols in [4, 97, 100, 5000] {
            let (scores, out) = (gpu.upload(&vec![f32::MIN; cols]).unwrap(), gpu.zeros::<f32>(cols).unwrap());
            softmax.launch(Grid::new(1, threads), (&scores, &out, cols as i32)).unwrap();
            assert_eq!(out.to_vec().unwrap(), vec![1.0 / cols as f32; cols], "{rung} at {cols}");
        }
    }
}

#[test]
fn matmul_fp32() {
    is_right_at("matmul-fp32", PRODUCTS);
}

#[test]
fn matmul_bf16() {
    is_right_at("matmul-bf16", PRODUCTS);
}

#[test]
fn convolution() {
    is_right_at("convolution", &["0x5", "1", "2x3", "19x132", "35x131"]);
}

#[test]
fn sort() {
    is_right_at("sort", &["0", "1", "1031"]);
}

#[test]
fn a_sort_of_several_tiles_is_right_in_any_order_of_blocks() {
    let by_digits = ladder("sort").only(["02-eight-bits", "03-sorted-tiles", "04-look-back"]).unwrap();
    for seed in [1, 2] {
        by_digits.check(&device("sim").with_seed(seed), 45_001).unwrap();
    }
}

#[test]
fn sparse_matvec() {
    is_right_at("sparse-matvec", &["0", "1", "97", "4099"]);
}

#[test]
fn attention() {
    is_right_at("attention", &["1x1x0x64", "1x1x1x64", "2x1x67x128"]);
}

#[test]
fn attention_causal() {
    is_right_at("attention-causal", &["1x2x131x64"]);
}

#[test]
fn rmsnorm() {
    is_right_at("rmsnorm", &["0x8", "3x0", "1", "3x97", "2x4104"]);
}

#[test]
fn int4_matvec() {
    is_right_at("int4-matvec", &["0x128", "3x0", "1x128", "7x4224"]);
}

#[test]
fn a_rung_that_cannot_launch_is_skipped_with_the_reason() {
    let (gpu, copy) = (device("sim"), "__global__ void f(float* out) {}");
    for (lines, cause) in [
        ("// launch: f<<<dim3(1, 65536), 1>>>(out)", "65536 blocks along y"),
        ("// scratch: float big[1 << 40]\n// launch: f<<<1, 1>>>(out)", "scratch memory"),
        ("// when: rows > 9\n// launch: f<<<1, 1>>>(out)", "none of its `when` lines"),
    ] {
        let mine = ladder("transpose").with_rung("mine", &format!("{lines}\n{copy}")).unwrap();
        let run = mine.only(["mine"]).unwrap().check(&gpu, 2).unwrap();
        assert!(run.rungs[0].skipped.as_ref().unwrap().contains(cause), "{:?}", run.rungs[0]);
    }
}

#[test]
fn a_shape_limit_is_refused_by_name() {
    let (gpu, ladder) = (device("sim"), ladder("matmul-bf16").only(["03-wmma"]).unwrap());
    let error = ladder.launch(&gpu, "03-wmma", (16, 17, 16)).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("03-wmma") && error.message().contains("n % 16 == 0"), "{error}");
    assert!(ladder.run(&gpu, 17).unwrap().rungs[0].skipped.as_ref().unwrap().contains("n % 16 == 0"));
}

#[test]
fn missing_hardware_is_named() {
    let ladder = ladder("matmul-bf16");
    for (gpu, rung, need) in [
        ("sim:a100", "07-tma", "sm_90a"),
        ("sim:t4", "03-wmma", "sm_80"),
        ("sim:rx7900xtx", "03-wmma", "NVIDIA"),
    ] {
        assert!(ladder.rung(rung).unwrap().unmet_need(&device(gpu)).unwrap().contains(need));
    }
}

#[test]
fn bad_sizes_are_explained() {
    for (name, size, cause) in [
        ("sum", "-1", "not a size"),
        ("sum", "2x2", "not a size"),
        ("attention", "1x1x8x96", "not a size"),
        ("int4-matvec", "4x100", "not a size"),
        ("sum", "2^31", "too large"),
        ("matmul-fp32", "2^40", "too large"),
    ] {
        let run = |size: gpu_lab::Size| ladder(name).run(&device("sim"), size);
        let error = size.parse().and_then(run).unwrap_err();
        assert!(error.message().contains(cause) && error.help().is_some(), "{error}");
    }
}

#[test]
fn every_file_is_a_rung() {
    for name in Ladder::names() {
        let folder = std::fs::read_dir(format!("{KERNELS}/{}", name.trim_end_matches("-causal"))).unwrap();
        let mut files: Vec<_> = folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        files.retain(|file| !file.ends_with(".cuh"));
        files.sort();
        assert_eq!(
            files,
            ladder(name).rungs().iter().map(|rung| format!("{}.cu", rung.name())).collect::<Vec<_>>()
        );
    }
}

#[test]
fn every_line_fits_the_page() {
    let entries = |path| std::fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths =
        entries(KERNELS.into()).flat_map(|path: std::path::PathBuf| entries(path.clone()).chain([path]));
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "cu" || end == "cuh")) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(text.lines().find(|line| line.len() > 100), None, "{}", path.display());
    }
}
