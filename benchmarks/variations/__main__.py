"""Write made-up cases that vary those of traps.py in wording, spelling and language.

python benchmarks/variations OUT_DIR [SEED]
"""

import sys
from pathlib import Path

import dates
import identifiers
import lookalikes
import names
import placeholders
import places
import records
from maker import Maker

if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
out, seed = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "0"
for theme in dates, identifiers, lookalikes, names, placeholders, places, records:
    for name, make in theme.CASES.items():
        # Each case has its own seed, so that adding one leaves the others as they were.
        maker = Maker(f"{seed} {name}")
        maker.write(make(maker), out / name)
