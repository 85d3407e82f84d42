"""What lab 7 claims, and its things to try."""

from lesson import Tests

tests = Tests()
tests.claims = {
    "race": lambda out: (
        out["atomic"] == out["threads"]
        and all(lost < n for n, lost in zip(out["threads"][1:], out["plain"][1:], strict=True))
        and (not out.simulated or "race" in out.findings)
    ),
    "race-report": lambda out: out.findings[0] == "race",
    "counts": lambda out: (
        (n := out["atomics"])[0] == 256 * n[1]
        and n[1] == n[2] > n[3]
        and out["barriers"][1] == 9 * out["barriers"][2]
    ),
    "last-warp": lambda out: out.findings[0] == "race",
    "across-blocks": lambda out: out.findings[0] == "race",
    "rounding": lambda out: 100 * out["error"][2] < min(out["error"][:2]),
    "repeat": lambda out: len(set(out["tree"])) == 1,
    "histogram": lambda out: not out.simulated or out["global atomics"] == [32768, 32768, 1024, 1024],
    "bin-addresses": lambda out: not out.simulated or out["global atomics"] == [32768] * 4,
    "graded": lambda out: "FAILED" in out,
}
tests.no_edit = ["Do the exercises"]


@tests.tried("remove the barrier", after="counts")
def tree(lab):
    lab.change("counts", "1 << 20", "1 << 16")  # the same lessons, sooner
    lab.edit("tree-kernel", "half];\n        __syncthreads();", "half];")
    assert "race" in lab.fails("counts")
    lab.edit("tree-kernel", "THREADS = 256", "THREADS = 192")
    assert "wrong" in lab.fails("counts")
    lab.edit("tree-kernel", "THREADS = 256", "THREADS = 512")  # unlike 192, a valid size
    assert lab.run("counts")["atomics"][1] == 128
    lab.edit("tree-kernel")


@tests.tried("try `LOADS = 1`", after="counts")
def loads(lab):
    for count, atomics in [(1, 32), (8, 4)]:
        lab.edit("tuned-kernel", "LOADS = 4", f"LOADS = {count}")
        assert lab.run("counts")["atomics"][4] == atomics


@tests.tried("raise `n`", after="rounding")
def more_tenths(lab):
    assert "added 1048576 times" in lab.edit("rounding", "1 << 18", "1 << 20")
