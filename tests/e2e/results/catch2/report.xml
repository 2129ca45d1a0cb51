<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="bench" xml-format-version="3" catch2-version="3.7.1">
  <TestCase name="sort">
    <Section name="vector&lt;int>">
      <BenchmarkResults name="fill" samples="100">
        <!-- All values in nano seconds -->
        <mean value="220.5" lowerBound="219" upperBound="222" ci="0.95"/>
        <standardDeviation value="7" lowerBound="5" upperBound="9" ci="0.95"/>
      </BenchmarkResults>
      <BenchmarkResults name="fill" samples="100">
        <mean value="1.5e+06" lowerBound="1.49e+06" upperBound="1.51e+06" ci="0.95"/>
      </BenchmarkResults>
    </Section>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="load">
    <BenchmarkResults name="open">
      <failed message="no such file"/>
    </BenchmarkResults>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="setup">
    <Failure>no input</Failure>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="2" expectedFailures="0" skips="0"/>
</Catch2TestRun>
