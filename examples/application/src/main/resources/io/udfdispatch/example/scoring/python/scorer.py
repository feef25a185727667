"""What PythonScoring calls. Each parameter takes the payment's component of its name."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Score:
    tenant: str
    risk: float
    reasons: list[str]


class Scorer:
    def __init__(self, tenant: str) -> None:
        """Runs once in each worker. A real service would load the tenant's model here."""
        self.tenant = tenant
        self.limit = Decimal(1000)

    def __call__(self, amount: Decimal, country: str, prior_payments: int) -> Score:
        if amount <= 0:
            raise ValueError(f"An amount must be positive, not {amount}")
        reasons = [] if prior_payments else [f"first payment from {country}"]
        return Score(self.tenant, float(amount / (amount + self.limit)), reasons)
