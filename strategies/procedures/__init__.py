"""The search for a fault that defeats a written procedure, in any job.

`following.py`, one folder up, says what counts as a defeat. Here:

    audit       the entry point, and the search of one world
    worlds      what the audit needs to know of a job
    faults      that knowledge for a D-matrix
    switches    the same for a network of switches
    candidates  the choice of a network's worlds to try
    walks       the search for a defeating world by satisfiability
    tuning      how much work the audit may do
"""
