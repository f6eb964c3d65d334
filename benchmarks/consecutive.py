"""How often Berlekamp's Theorem IV, as Banks prints it, fails on random networks.

python -m benchmarks.consecutive
"""

from switchdiag.scenarios import random_network
from switchdiag.strategies.insight.consecutive import consecutive_losses


def main() -> None:
    pairs = [
        pair
        for family in ("mixed", "binary", "reliable")
        for seed in range(400)
        for pair in consecutive_losses(random_network(family, 4 + seed % 9, seed))
    ]
    losing = [pair for pair in pairs if pair.loss]
    print(
        f"{len(pairs):,} pairs, {len(losing):,} with a loss, "
        f"{sum(not pair.holds for pair in pairs)} over the bound; "
        f"the worst loss is {max(pair.loss / pair.bound for pair in losing):.2f} times its bound"
    )


if __name__ == "__main__":
    main()
