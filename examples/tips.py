"""Adds a column: the tip as a percentage of the fare. It is null where there is no fare."""

import pandas as pd


def tip_percent(trips: pd.DataFrame) -> pd.DataFrame:
    fare = trips["fare"].where(trips["fare"] > 0)
    return trips.assign(tip_percent=(100 * trips["tip"] / fare).round(1))
