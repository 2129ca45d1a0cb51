-- The tables of an LNT instance that hold results. The suite nts has the results of lnt/v2.json.
CREATE TABLE TestSuite (ID INTEGER PRIMARY KEY, Name, DBKeyName);
INSERT INTO TestSuite VALUES (1, 'nts', 'NT'), (2, 'web', 'web'), (3, 'unused', 'unused');
CREATE TABLE SampleType (ID INTEGER PRIMARY KEY, Name);
INSERT INTO SampleType VALUES (1, 'Real'), (2, 'Status'), (3, 'Hash');
CREATE TABLE TestSuiteSampleFields (ID INTEGER PRIMARY KEY, TestSuiteID, Name, Type, bigger_is_better);
INSERT INTO TestSuiteSampleFields (TestSuiteID, Name, Type, bigger_is_better) VALUES
    (1, 'execution_time', 1, 0), (1, 'compile_time', 1, 0), (1, 'code_size', 1, NULL),
    (1, 'execution_status', 2, 0), (1, 'hash', 3, 0), (2, 'delay', 1, 0), (2, 'served', 1, 1);
CREATE TABLE TestSuiteOrderFields (ID INTEGER PRIMARY KEY, TestSuiteID, Name, Ordinal);
INSERT INTO TestSuiteOrderFields VALUES
    (1, 1, 'llvm_project_revision', 0), (2, 2, 'minor', 1), (3, 2, 'major', 0);
CREATE TABLE TestSuiteJSONSchemas (TestSuiteName, JSONSchema BLOB);
INSERT INTO TestSuiteJSONSchemas VALUES
    ('web', CAST('{"name": "web", "metrics": [{"name": "delay", "unit": "milliseconds", "unit_abbrev": "ms"}]}' AS BLOB));

CREATE TABLE NT_Machine (ID INTEGER PRIMARY KEY, Name, os);
INSERT INTO NT_Machine VALUES (1, 'box', 'Linux');
CREATE TABLE NT_Order (ID INTEGER PRIMARY KEY, llvm_project_revision);
INSERT INTO NT_Order VALUES (1, '    101');
CREATE TABLE NT_Run (ID INTEGER PRIMARY KEY, MachineID, OrderID, StartTime, EndTime);
INSERT INTO NT_Run VALUES (5, 1, 1, '2024-03-01 01:00:00.000000', '2024-03-01 01:10:00.000000');
CREATE TABLE NT_Test (ID INTEGER PRIMARY KEY, Name);
INSERT INTO NT_Test VALUES
    (1, 'apps/zip'), (2, 'apps/sat'), (3, 'micro/loops.test:BM_Sum/8'), (4, 'micro/loops');
CREATE TABLE NT_Sample (ID INTEGER PRIMARY KEY, RunID, TestID, hash, execution_status,
                        execution_time, compile_time, code_size);
INSERT INTO NT_Sample VALUES
    (1, 4, 1, NULL, NULL, 99, NULL, NULL), -- of a run that was deleted
    (2, 5, 1, 'aa11', NULL, 0.83, NULL, 41824), (3, 5, 1, NULL, NULL, 0.84, NULL, NULL),
    (4, 5, 2, NULL, 1, NULL, NULL, NULL), (5, 5, 3, NULL, NULL, 84.5, NULL, NULL),
    (6, 5, 4, 'bb22', NULL, NULL, 1.5, NULL);

CREATE TABLE web_Machine (ID INTEGER PRIMARY KEY, Name);
INSERT INTO web_Machine VALUES (1, 'box');
CREATE TABLE web_Order (ID INTEGER PRIMARY KEY, minor, major);
INSERT INTO web_Order VALUES (1, '10', '2');
CREATE TABLE web_Run (ID INTEGER PRIMARY KEY, MachineID, OrderID, StartTime, EndTime);
INSERT INTO web_Run VALUES (1, 1, 1, NULL, NULL);
CREATE TABLE web_Test (ID INTEGER PRIMARY KEY, Name);
INSERT INTO web_Test VALUES (1, 'login');
CREATE TABLE web_Sample (ID INTEGER PRIMARY KEY, RunID, TestID, delay, served);
INSERT INTO web_Sample VALUES (1, 1, 1, 12.5, 900);
