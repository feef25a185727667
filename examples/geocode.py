"""Asks a web service about each row. An address that it refuses goes to the rejects.

bin/udf run examples/geocode.py --param url=http://localhost:8000/search --input addresses.csv \
  --keep-input --output places.csv --rejects unknown.csv
"""

import asyncio
import json
from urllib.parse import urlencode
from urllib.request import urlopen

from udfdispatch import udf


def _fetch(url: str) -> str:
    with urlopen(url, timeout=10) as answer:
        return str(json.load(answer)["place"])


@udf(concurrency=50, rate="100/s", retries=3, timeout="10s")
async def geocode(address: str, url: str) -> str:
    # An async client, such as httpx, needs no thread.
    return await asyncio.to_thread(_fetch, f"{url}?{urlencode({'q': address})}")
