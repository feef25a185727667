"""The function that a handle and the sidecar both call."""


def score(fare: float, tip: float, passengers: int, borough: str) -> float:
    return (fare + tip) / passengers + len(borough)
