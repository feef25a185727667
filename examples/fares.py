# /// script
# dependencies = ["scikit-learn"]
# ///
"""A model as a class, which each worker trains once.

bin/udf run examples/fares.py --param history=examples/trips.csv \
  --input examples/trips.csv --keep-input
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge


class ExpectedFare:
    def __init__(self, history: Path, alpha: float = 1.0) -> None:
        trips = pd.read_csv(history).dropna(subset=["distance", "fare"])
        self.model = Ridge(alpha).fit(trips[["distance"]], trips["fare"])

    def __call__(self, distance: pd.Series) -> pd.Series:
        known = distance.dropna()
        fares = self.model.predict(known.to_frame("distance")) if len(known) else np.empty(0)
        return pd.Series(fares, known.index).reindex(distance.index).round(2)
