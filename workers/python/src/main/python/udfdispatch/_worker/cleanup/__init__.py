"""Ends a function as Python ends a program, and leaves the worker as the function found it.

One rule decides who owns a thread, a process, an exit handler or a changed setting. If an installed
module made it while being imported, the worker owns it and it stays, since that module is never
imported again. The function owns everything else.
"""
