"""What a worker keeps from task to task, as PySpark's own do."""

import pyarrow as pa

from udfdispatch.spark import map_in_arrow

BILLING = """
import decimal
decimal.getcontext().rounding = decimal.ROUND_HALF_UP
def cents(text): return str(decimal.Decimal(text).quantize(decimal.Decimal("0.01")))
"""


def test_every_task_is_on_the_main_thread_with_the_state_that_an_import_set(classic, tmp_path):
    def look(batches):
        import threading

        import billing

        is_main = threading.current_thread() is threading.main_thread()
        yield pa.record_batch({"cents": [billing.cents("2.665")], "is_main": [is_main]})

    (tmp_path / "billing.py").write_text(BILLING)
    with classic("local[2]") as spark:
        spark.sparkContext.addPyFile(str(tmp_path / "billing.py"))
        found = map_in_arrow(spark.range(0, 8, 1, 8), look, "cents string, is_main boolean")
        assert [tuple(row) for row in found.collect()] == [("2.67", True)] * 8
