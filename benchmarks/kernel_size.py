"""How many of the package's lines a check of a theorem's certificate loads."""

import json
import sys
from pathlib import Path

from combexact import kernel

package = Path(kernel.__file__).parents[1]
kernel.check(json.loads((package / "catalog/certificates/monotone-chain-long.json").read_text()))
lines = {
    name: len(Path(module.__file__).read_text(encoding="utf-8").splitlines())
    for name, module in sys.modules.items()
    if name.partition(".")[0] == "combexact"
}
own = sum(count for name, count in lines.items() if name.startswith("combexact.kernel"))
print(f"{sum(lines.values()):,} lines in {len(lines)} modules, of which the kernel has {own:,}")
