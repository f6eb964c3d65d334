"""Read a log of trouble tickets, and group its tickets into failures, for `rates.py`.

A log is read in these steps, which `log.py` leads:

- `tables` opens the table, and `layout` finds what each column holds, by the `vocabulary`.
- `doubts` refuses an unused column that may hold a better figure.
- `moments` reads columns as points in time, through `dates`, `clock_times`, `stamps` and `zones`.
- `timeline` turns those into hours from the start of the period that the log covers.
- `ticket_times` chooses the opening and the closing of each ticket, and weighs any `durations`.
- `resolutions` tells which tickets were failures, and `failures` joins those that overlap.
"""
