import pytest

from tickerstorm.companies import load_registry
from tickerstorm.settings import Settings


@pytest.fixture(scope="session")
def registry():
    return load_registry(Settings())
