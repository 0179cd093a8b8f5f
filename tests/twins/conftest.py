import os

import pytest

from fidelity.tree.twins import COMPILED


@pytest.fixture(autouse=True)
def compiled_core():
    if not COMPILED:
        assert not os.environ.get("FIDELITY_REQUIRE_COMPILED"), "no compiled core of these sources; install again"
        pytest.skip("needs the compiled core")
