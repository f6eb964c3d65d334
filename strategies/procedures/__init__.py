"""Written procedures, and the search for a fault that defeats one, in any job.

A fault defeats a procedure if it can make a crew end wrongly or too soon, take a forbidden step, or
go round for ever. `core/following.py` has those rules. Here:

    procedure         a flowchart in words, and how it is compiled for a problem
    audit             the search for a defeat, one world at a time
    worlds            what the audit needs to know of a job
    faults            that knowledge for a D-matrix
    switches          the same for a network of switches
    models            the choice between those two
    candidates        the choice of a network's worlds to try
    bounded_checking  the search for a defeating world by satisfiability
    tuning            how much work the audit may do
"""
