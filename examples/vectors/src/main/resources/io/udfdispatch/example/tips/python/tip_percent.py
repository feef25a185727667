"""The function that PythonTips runs. Each parameter takes the column of its name."""

import pyarrow as pa
import pyarrow.compute as pc


def tip_percent(fare: pa.Array, tip: pa.Array) -> pa.Array:
    lowest = pc.min(fare).as_py()
    if lowest is not None and lowest <= 0:
        raise ValueError(f"A fare must be positive, not {lowest}")
    return pc.divide(pc.multiply(tip, 100), fare)
