"""A search as users meet it: held against the rules, with the best plan and bound kept."""
