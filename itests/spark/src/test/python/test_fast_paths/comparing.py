"""Random tables, and what a query gives on both kinds of workers."""

import re

from behaviour import ALL_TYPES, same_on_both


def table(spark, dice, names, size=900):
    """A third of the rows are one group. A column has no nulls, a few, many, or nothing else."""
    salt = dice.randrange(1000)
    key = f"if(id % 3 = 0, 50, pmod(hash(id, {salt}), 100)) as key"
    columns = [
        f"if(pmod(hash(n, {salt}, '{name}'), 100) < {dice.choice([0, 0, 4, 40, 100])}, null,"
        f" {ALL_TYPES[name]}) as {name}"
        for name in names
    ]
    base = spark.range(0, size, 1, 1).selectExpr(
        key, "id as n", f"bigint(pmod(hash(id, -{salt}), 18)) as id"
    )
    return base.selectExpr("key", "n", *columns)


def some(dice, names):
    return dice.sample(list(names), dice.randint(1, min(len(names), 8)))


def outcome(query):
    """The rows in their order, or the error. Only a function's own frames are compared."""
    try:
        return list(map(repr, query().collect()))
    except Exception as error:
        text = str(error).split("JVM stacktrace")[0].split("\tat ")[0]
        lines = [line for line in text.splitlines() if line and not line.startswith(" ")]
        own = [
            line
            for line in text.splitlines()
            if line.startswith("  File") and "pyspark" not in line
        ]
        return re.sub(r"o\d+\.|(stage|TID) [\d.]+", "", f"{type(error).__name__} {lines} {own}")


def agrees(spark, query):
    return same_on_both(spark, lambda: outcome(query))


def gives_rows(spark, query):
    found = agrees(spark, query)
    assert isinstance(found, list), found
    assert found


def in_groups(spark, count=4):
    return spark.range(0, 3 * count, 1, 1).selectExpr(f"id % {count} as k", "id")
