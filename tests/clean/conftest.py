from pathlib import Path

import pytest

KNOWN_GAPS = Path(__file__).with_name("known_gaps.txt").read_text().splitlines()


@pytest.fixture(autouse=True)
def _expect_known_gaps(request):
    """Strictly, so that the list cannot outlive the gaps."""
    if f"{request.node.path.name}::{request.node.name}" in KNOWN_GAPS:
        request.applymarker(
            pytest.mark.xfail(reason="a known gap of the judge", raises=AssertionError, strict=True)
        )
