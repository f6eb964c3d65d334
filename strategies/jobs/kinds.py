"""The names of the kinds of job, in the words that messages use.

A goal says which of these it makes of its model, in `Goal.kind`. `strategies/kinds.py` finds the
strategies for each name.
"""

FIELD_CHECK = "the check job with field work"
FIELD_ISOLATION = "isolation with field work"
MATRIX_RESTORE = "the restore job on a D-matrix"
RESTORE = "the restore job"
DOWN = "a circuit that is down"
