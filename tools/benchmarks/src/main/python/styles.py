"""One job in each style for udf run, and as a plain pandas script: styles.py STYLE INPUT OUTPUT."""

import pandas as pd


def row(fare: float, tip: float) -> float:
    return fare + tip


def series(fare: pd.Series, tip: pd.Series) -> pd.Series:
    return fare + tip


def frame(trips: pd.DataFrame) -> pd.DataFrame:
    return trips.assign(total=trips["fare"] + trips["tip"])


if __name__ == "__main__":
    import sys

    style, source, target = sys.argv[1:]
    table = pd.read_csv(source)
    if style == "row":
        table["total"] = list(map(row, table["fare"], table["tip"]))
    elif style == "groups":
        table = pd.concat(frame(group) for _, group in table.groupby("distance"))
    else:
        table = frame(table)
    table.to_csv(target, index=False)
