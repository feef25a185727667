"""A function for udf run, and a plain script that does the same: add_total.py INPUT OUTPUT."""

import pyarrow as pa
import pyarrow.compute as pc


def add_total(trips: pa.RecordBatch) -> pa.RecordBatch:
    return trips.append_column("total", pc.add(trips["fare"], trips["tip"]))


if __name__ == "__main__":
    import sys

    from pyarrow import csv

    csv.write_csv(add_total(csv.read_csv(sys.argv[1])), sys.argv[2])
