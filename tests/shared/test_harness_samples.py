"""The public files of cargo, Go and JMH in samples/more give the values of its SOURCES.md."""
from reading import Read


def test_libtest_in_other_units(lnt, shared):
    got = Read(lnt, shared / "samples/more/libtest-units.txt")
    assert got.values("cmov", "cycles", unit="cycles", better="lower") == [2835]
    assert got.values("upload", "throughput", unit="MS/s") == [1911]
    assert len(got.tests()) == 5


def test_the_sizes_of_gos_bent(lnt, shared):
    path = shared / "samples/more/go-bent.benchsize"
    got = Read(lnt, path)
    assert got.values("Benchmarkk8s_schedulercache_total", "total-bytes", unit="B") == [33871255]
    assert len(got.rows) == path.read_text().count("Benchmark")


def test_jmhs_csv(lnt, shared):
    got = Read(lnt, shared / "samples/more/jmh-arraycopy.csv")
    test = "net.greypanther.BenchmarkByteArrayCopy.benchmarkArrayManualCopy/arraySizeInKb=1"
    assert got.values(test, "throughput", unit="ops/s") == [2953256.471106]
    assert len(got.tests()) == len(got.rows) == 116
