"""The restore job: an alarm calls a crew, which tests and repairs until the circuit closes."""
