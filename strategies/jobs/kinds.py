"""The kinds of job, in the words that messages use. Each follows from a model and a goal."""

FIELD_CHECK = "the check job with field work"
FIELD_ISOLATION = "isolation with field work"
MATRIX_RESTORE = "the restore job on a D-matrix"
RESTORE = "the restore job"
DOWN = "a circuit that is down"
