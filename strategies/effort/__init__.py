"""Counted work: budgets, the meter that spends them, and what each operation is taken to cost."""
