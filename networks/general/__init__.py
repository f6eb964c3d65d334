"""Networks that are not series-parallel as written: repeated switches, ATLEAST, NOT and bridges.

All but a pure k-out-of-n network become a binary decision diagram (`bdd`), in one of two ways:

- Gates are brought into one form (`logic`), rewritten (`rewriting`) and split into independent
  `modules`. Each module is compiled (`compiler`, `ordering`), and the results joined (`assembly`).
- A graph (`circuit`) is reduced (`mesh`) and then swept by the frontier method (`frontier`).

`read_once` then finds out whether the network is series-parallel after all.
"""

from .bdd_network import BddNetwork
from .building import build_general
from .general_network import GeneralNetwork
from .k_out_of_n import KOutOfN
from .tuning import DEFAULT_TUNING, DiagramTuning

__all__ = [
    "DEFAULT_TUNING",
    "BddNetwork",
    "DiagramTuning",
    "GeneralNetwork",
    "KOutOfN",
    "build_general",
]
