"""Sample values as users and files spell them."""


def parse_value(text: str) -> float:
    """A whole number stays whole, since floats cannot tell 64-bit labels apart."""
    value = float(text)
    return int(text) if text.strip().lstrip("+-").isdecimal() and -(2**63) <= int(text) < 2**64 else value
