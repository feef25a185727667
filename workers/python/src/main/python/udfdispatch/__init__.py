"""The Python worker of UDF Dispatch. A function needs none of these names, and may use them all.

The subpackages are the worker itself, and are private.
"""

from udfdispatch.declaration import udf
from udfdispatch.session_context import Context, context

__all__ = ["Context", "context", "udf"]
