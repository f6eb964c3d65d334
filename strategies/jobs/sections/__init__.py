"""The check job with section tests, switches that have no test, and tests that err."""
