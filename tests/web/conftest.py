import os
from functools import partial

import pytest

from tests.web.filled import fill
from tests.web.support import service


@pytest.fixture
def open_market(open_market):
    """With no prior, a score is the plain mean of what a test feeds."""
    return partial(open_market, prior_weight=0)


@pytest.fixture(scope="package")
def filled_settings(tmp_path_factory):
    """Of one store that many tests read, and none changes."""
    folder = tmp_path_factory.mktemp("filled")
    (folder / "empty.toml").touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TICKERSTORM_")]:
            patch.delenv(name)
        patch.setenv("TICKERSTORM_CONFIG", str(folder / "empty.toml"))
        return fill(folder)


@pytest.fixture(scope="module")
def filled(filled_settings):
    """A client of a service over that store."""
    with service(filled_settings) as client:
        yield client
