"""The function that the soak's handles call."""

import os


def f(n: int, disturbance: str) -> int:
    if disturbance == "THROW":
        raise ValueError("as asked")
    if disturbance == "EXIT":
        os._exit(3)
    return 2 * n
