"""Work in the field as one kind of problem: `Job(model, tariff, goal, floors, agreement)`.

`job.py` puts the parts together, and `posing.py` chooses them for a scenario. The models are in
`plain.py`, `sections`, `matrix` and `outage`.
"""
