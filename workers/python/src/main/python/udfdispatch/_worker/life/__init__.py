"""Ends a function as Python ends a program, and leaves the worker as the function found it.

One rule says whose a thing is. What happens while an installed module is imported belongs to the
worker and stays, since that module is never imported again. All else belongs to the function.
"""
