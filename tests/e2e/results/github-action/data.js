window.BENCHMARK_DATA = {
 "lastUpdate": 1709510400000,
 "entries": {
  "Rust": [
   {
    "commit": {"id": "bbbb", "url": "https://example.org/p/commit/bbbb"},
    "date": 1709251200000,
    "tool": "cargo",
    "benches": [{"name": "parse", "value": 1500, "unit": "ns/iter", "range": "\u00b1 20"}]},
   {
    "commit": {"id": "ffff", "url": "https://example.org/p/pull/7/commits/ffff"},
    "date": 1709337600000,
    "tool": "cargo",
    "benches": [{"name": "parse", "value": 9, "unit": "us/iter"}]},
   {
    "commit": {"id": "aaaa", "url": "https://example.org/p/commit/aaaa"},
    "date": 1709424000000,
    "tool": "cargo",
    "benches": [{"name": "parse", "value": 1.6, "unit": "us/iter"}]}],
  "Go": [
   {
    "commit": {"id": "bbbb", "url": "https://example.org/p/commit/bbbb"},
    "date": 1709251200000,
    "tool": "go",
    "benches": [
     {
      "name": "BenchmarkA",
      "value": 10,
      "unit": "ns/op\t 16 B/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkA - ns/op",
      "value": 10,
      "unit": "ns/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkA - B/op",
      "value": 16,
      "unit": "B/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkB - ns/op",
      "value": 20,
      "unit": "ns/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkB - B/op",
      "value": 32,
      "unit": "B/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkB - ns/op",
      "value": 21,
      "unit": "ns/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkB - B/op",
      "value": 32,
      "unit": "B/op",
      "extra": "100 times\n4 procs"},
     {
      "name": "BenchmarkB - ns/op",
      "value": 7,
      "unit": "ns/op",
      "extra": "100 times\n8 procs"},
     {
      "name": "BenchmarkB - B/op",
      "value": 64,
      "unit": "B/op",
      "extra": "100 times\n8 procs"}]}],
  "C++": [
   {
    "commit": {"id": "bbbb", "url": "https://example.org/p/commit/bbbb"},
    "date": 1709251200000,
    "tool": "googlecpp",
    "benches": [
     {"name": "parse", "value": 3, "unit": "ms/iter"},
     {"name": "parse", "value": 5, "unit": "ms/iter"},
     {"name": "parse_mean", "value": 4, "unit": "ms/iter"},
     {"name": "parse_stddev", "value": 1.4, "unit": "ms/iter"}]}],
  "Free": [
   {
    "commit": {"id": "bbbb", "url": "https://example.org/p/commit/bbbb"},
    "date": 1709251200000,
    "tool": "customBiggerIsBetter",
    "benches": [{"name": "memory", "value": 150, "unit": "MB"}]}]}}
