"""Reading a log of tickets, and estimating failure rates from it."""
