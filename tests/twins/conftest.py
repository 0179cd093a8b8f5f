import os

import pytest

from fidelity.tree.twins import COMPILED


@pytest.fixture(autouse=True)
def compiled_core():
    if not COMPILED:
        assert not os.environ.get("FIDELITY_REQUIRE_COMPILED"), "the compiled core was not built, or does not load"
        pytest.skip("needs the compiled core")
