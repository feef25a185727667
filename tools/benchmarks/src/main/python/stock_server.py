"""A grpcio server with its own settings, for the baselines."""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc


def serve(service: "grpc.GenericRpcHandler", socket: str) -> None:
    """Prints a line once it listens at that path, and returns when stdin ends."""
    server = grpc.server(ThreadPoolExecutor(), [service])
    server.add_insecure_port("unix:" + socket)
    server.start()
    print("listening", flush=True)
    sys.stdin.read()
    server.stop(None)
