"""Sensitivity analysis of plans, and the papers' theorems checked on a given problem.

    break_even      which plan is optimal at each value of one figure
    difference      how much more one plan costs than another, as a formula
    merit_curve     the merit factors as one figure varies
    worth           what the job would cost without each test
    identities      Banks's Lemma I and Theorem I
    enumeration     Banks's counts of the trees that can be optimal
    consecutive     Berlekamp's Theorem IV
    splitting_gap   Garey and Graham's bounds on the splitting rule

"The memo" is Banks's. A figure is one cost or chance of a problem, named as in C_a or p_a.
"""
