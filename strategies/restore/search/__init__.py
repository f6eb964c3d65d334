"""AO* over belief states for the restore job. docs/restore-search.md has the proofs.

These terms are used throughout:

- The circuit is a series of *stages*, each a function of a few switches. It is open if any stage
  is open. A *world* of a stage is a set of its switches that are open, written as bits.
- A *mend* is a replacement or a repair. An *unsure* repair may fail, on all its switches at once.
- A *section test* reads a function of several switches, which may lie in several stages.
- A *move* is what one action does to one stage.
- A *stage belief* is a probability distribution over the worlds of one stage.
- A *belief* about the whole circuit is a mixture of *terms*. A term has a stage belief for each
  stage, and a *conflict*: a set of stages of which at least one is known to be open.
- *Work* is the kernels' own estimate of their running time, in nanoseconds. The numbers that they
  add to `scratch.work` are the rough times of their loops. Counting makes a search repeatable.

| Part | Modules, each building on those before it |
|---|---|
| Layouts and settings | `tables`, `tuning`, `hashing`, `cache`, `graph` |
| Preparation | `stages`, `stage_tables`, `initial_belief`, `inputs` |
| Bayesian updates | `stage_beliefs`, `witnesses`, `beliefs` |
| The lower bound | `curves`, `cure_costs`, `search_cost`, `lower_bound` |
| The search | `candidates`, `expansion`, `extraction`, `ao_star`, `incumbent`, `optimal` |
"""
