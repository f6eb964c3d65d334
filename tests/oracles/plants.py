"""Plants as planners have them: a line of sites with alarms, spares, loop-backs and a deadline."""

from random import Random


def plant(sites, seed, **errors):
    """The dict of a scenario. Each site has four cards and a pair, and a loop-back after it."""
    rng, stages, switches, tests, routes = Random(seed), [], {}, {}, []
    for site in range(sites):
        names = [f"{kind}{site}" for kind in ("a", "b", "c", "d", "left", "right")]
        for name in names:
            switches[name] = {
                "mtbf": f"{rng.randint(8, 90)} y",
                "mttr": "30 min",
                "cost": rng.randint(2, 30),
                "duration": f"{rng.randint(2, 20)} min",
                "part_cost": rng.choice([20, 200, 1500]),
                "site": f"site{site}",
                "on_failure": "alarm" if rng.random() < 0.2 else "hidden",
            }
        stages += [*names[:4], f"(OR {names[4]} {names[5]})"]
        loop = {"checks": f"(AND {' '.join(stages)})", "cost": 3, "duration": "3 min"}
        tests[f"loop{site}"] = loop | errors
        routes.append(
            {"between": [f"site{site - 1}", f"site{site}"], "cost": 40, "duration": "25 min"}
        )
    agreement = {"downtime_cost": "400 EUR/h", "deadline": "3 h", "penalty": 800}
    return {
        "cost_unit": "EUR",
        "network": f"(AND {' '.join(stages)})",
        "switches": switches,
        "tests": tests,
        "sites": {"base": "site0", "routes": routes[1:]},
        "simulation": {"job": "restore", "circuits": 20, "inspect_every": "1 y"} | agreement,
    }
